// Adding videos, by drop or by the file chooser. They are sent one at a time.

import { upload } from "./api.js";
import { thumbnail } from "./cards.js";
import { byId, el, iconButton, setProgress } from "./dom.js";
import { complain } from "./notices.js";
import { seek } from "./player.js";
import { state, update } from "./state.js";
import { refresh } from "./sync.js";

let queue = Promise.resolve();

function add(file) {
  const aborter = new AbortController();
  const [status, bar] = [el("span.detail", {}, "Waiting"), el("progress", { "aria-label": "Copying" })];
  const cancel = iconButton("close", `Cancel ${file.name}`, () => {
    aborter.abort();
    row.remove();
  });
  const about = el("span.about", {}, el("bdi.name", {}, file.name), status, bar);
  const row = el("li.video", {}, el("div.entry", {}, thumbnail(null), about), cancel);
  const onShare = (share) => {
    status.textContent = share < 1 ? `Copying, ${Math.floor(100 * share)}%` : "Opening";
    setProgress(bar, share < 1 ? share : 0);
  };
  byId("uploads").append(row);
  update({ uploads: state.uploads + 1, panel: "videos" });
  queue = queue
    .then(() => !aborter.signal.aborted && upload(file, onShare, aborter.signal))
    .then((job) => job && showAdded(job))
    .catch(complain)
    .finally(() => {
      row.remove();
      update({ uploads: state.uploads - 1 });
    });
}

async function showAdded(job) {
  await refresh();
  const video = state.videos.find((video) => video.sha256 === job.video);
  if (video && state.panel === "videos" && byId("video").paused) seek(video, 0, false);
}

byId("add").onclick = byId("add-first").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  [...target.files].forEach(add);
  target.value = "";
};

const bringsFiles = (event) => event.dataTransfer.types.includes("Files");

addEventListener("dragenter", (event) => (byId("dropping").hidden = !bringsFiles(event)));
addEventListener("dragover", (event) => bringsFiles(event) && event.preventDefault());
byId("dropping").ondragleave = () => (byId("dropping").hidden = true);
addEventListener("drop", (event) => {
  if (!bringsFiles(event)) return;
  event.preventDefault();
  byId("dropping").hidden = true;
  [...event.dataTransfer.files].forEach(add);
});

addEventListener("beforeunload", (event) => state.uploads && event.preventDefault());

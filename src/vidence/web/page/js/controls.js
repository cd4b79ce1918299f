// The row under the picture. The browser's own controls would show a converted clip's time, not the video's.

import { byId, el, fill, icon, warningItems } from "./dom.js";
import * as format from "./format.js";
import { togglePlay } from "./player.js";
import { watch } from "./state.js";

const element = byId("video");

function label(id, name, text) {
  Object.assign(fill(byId(id), icon(name)), { ariaLabel: text, title: text });
}

function showButtons() {
  label("play", ...(element.paused ? ["play", "Play"] : ["pause", "Pause"]));
  label("mute", ...(element.muted ? ["muted", "Turn the sound on"] : ["sound", "Mute"]));
}

for (const event of ["play", "pause", "emptied", "volumechange"]) element.addEventListener(event, showButtons);
showButtons();

byId("play").onclick = element.onclick = togglePlay;
byId("mute").onclick = () => (element.muted = !element.muted);
byId("speed").onchange = ({ target }) => (element.playbackRate = element.defaultPlaybackRate = Number(target.value));
byId("expand").hidden = !document.fullscreenEnabled;
byId("expand").onclick = () =>
  document.fullscreenElement ? document.exitFullscreen() : byId("deck").requestFullscreen();

let shownClock = "";
watch(["video", "time"], ({ video, time }) => {
  const clock = video ? `${format.time(time)} / ${format.time(video.duration)}` : "";
  if (clock + video?.recorded_at === shownClock) return;
  shownClock = clock + video?.recorded_at;
  const day = video?.recorded_at && format.timeOfDay(video.recorded_at, time);
  fill(byId("clock"), clock, day && el("span.tag", { title: day.full }, day.clock));
});

watch(["video"], ({ video }) => {
  Object.assign(byId("title"), { textContent: format.fileName(video?.video ?? ""), title: video?.video ?? "" });
  fill(byId("video-warnings"), warningItems((video?.warnings ?? []).map(format.sentence)));
  byId("watching").hidden = byId("reading").hidden = !video;
  byId("screen").classList.toggle("sound-only", video?.has_picture === false);
});

// The Answer panel: a question under way, then its answer. The address names the answer that is shown.

import { answerView, headline } from "./answer.js";
import { get } from "./api.js";
import { keyTime } from "./cards.js";
import { button, byId, el, emptyState, fill, icon, setProgress } from "./dom.js";
import * as format from "./format.js";
import { announce } from "./notices.js";
import { seek } from "./player.js";
import { scopeFields, state, update, videoAt, watch } from "./state.js";
import { stepItem, tellingSteps } from "./steps.js";
import { ending, shareDone, startJob, stopJob } from "./sync.js";

const panel = byId("answer");
let following = null; // the job on show, and the function that redraws it

function showMessage(...message) {
  fill(panel, emptyState(...message));
  update({ answer: null, steps: [] });
}

function showInvitation() {
  showMessage(
    "speech",
    "Ask a question",
    "Type it above and press Enter. The answer comes with the moments that prove it.",
  );
}

function runView(job) {
  const [bar, doing, list] = [el("progress", { "aria-label": "Progress" }), el("p.detail"), el("ol.steps")];
  const stop = button(
    "button",
    () => {
      Object.assign(stop, { disabled: true, textContent: "Stopping…" });
      stopJob(job);
    },
    icon("stop"),
    "Stop",
  );
  const heading = el("div.heading", {}, el("h2.headline", {}, "Looking…"), stop);
  fill(panel, el("p.question", { dir: "auto" }, job.question), heading, bar, doing, list);
  return (now) => {
    setProgress(bar, shareDone(now));
    doing.textContent = now.progress?.text ?? "";
    list.append(
      ...tellingSteps(now.steps)
        .slice(list.children.length)
        .map((step) => stepItem(step)),
    );
    update({ steps: now.steps });
  };
}

async function follow(job) {
  following = { job, draw: runView(job) };
  if (location.hash) history.pushState(null, "", location.pathname);
  update({ panel: "answer", answer: null, steps: [] });
  const ended = await ending(job);
  if (following?.job !== job) return;
  following = null;
  if (ended.answer_id) location.hash = `answer/${ended.answer_id}`;
  else if (ended.error) showMessage("warning", "That question could not be answered", format.sentence(ended.error));
  else showMessage("stop", "Stopped", "What was indexed so far is kept.");
}

async function ask(question) {
  if (following) stopJob(following.job);
  following = null;
  update({ panel: "answer" });
  try {
    await follow(await startJob({ kind: "ask", question, ...scopeFields() }));
  } catch (error) {
    showMessage("warning", "That question could not be asked", error.message);
  }
}

export async function showLinkedAnswer() {
  const { hash } = location;
  const id = hash.match(/^#answer\/(\w+)$/)?.[1];
  following = null;
  if (!id) return showInvitation();
  update({ panel: "answer" });
  try {
    const answer = await get(`answers/${id}`);
    if (location.hash === hash) showAnswer(answer);
  } catch (error) {
    showMessage("nothing", "This answer cannot be shown", error.message);
  }
}

function showAnswer(answer) {
  fill(panel, answerView(answer));
  update({ answer, steps: answer.trace });
  announce(`${headline(answer)}. ${format.STATUSES[answer.status].label}.`);
  const [first] = answer.evidence;
  const video = first && videoAt(first.video, answer.sources);
  if (video && byId("video").paused) seek(video, keyTime(first), false);
}

/** After a reload, go on showing the question under way. */
export function resume() {
  const job = state.jobs.findLast((job) => job.kind === "ask" && job.state === "running");
  if (job && !location.hash) follow(job);
  else showLinkedAnswer();
}

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  const question = byId("words").value.trim();
  if (question) ask(question);
  else byId("words").focus();
};

byId("words").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("ask").requestSubmit();
};

addEventListener("hashchange", showLinkedAnswer);

watch(["jobs"], ({ jobs }) => {
  const now = jobs.find((job) => job.id === following?.job.id && job.state === "running");
  if (now) following.draw(now);
});

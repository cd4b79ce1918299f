// The index sets where chapters start. Titles take a chat model, so they are written on request.

import { thumbnail, watchFrom } from "./cards.js";
import { button, byId, el, fill } from "./dom.js";
import * as format from "./format.js";
import { complain } from "./notices.js";
import { runningJob, state, watch } from "./state.js";
import { ending, shareDone, startJob, stopJob } from "./sync.js";

const SETTLED_SECONDS = 3; // a chapter is pictured just after any fade into it
const titled = new Map();
let chapters = [];

/** Until it has a title, a chapter goes by the first words in it. */
function firstWords({ start, end }, { speech, screen_text }) {
  const isInside = (cue) => start - 0.5 <= cue.start && cue.start < end - 0.5;
  return (speech.find(isInside) ?? screen_text.find(isInside))?.text;
}

function chapterCard(chapter, number) {
  const words = !chapter.title && firstWords(chapter, state.contents);
  const card = button(
    "card",
    () => watchFrom(state.video, chapter.start),
    thumbnail(
      state.video,
      Math.min(chapter.start + SETTLED_SECONDS, (chapter.start + chapter.end) / 2),
      el("span.badge", {}, format.time(chapter.start)),
    ),
    el(
      "span.about",
      {},
      el(words ? "q.words" : "span.words", { dir: "auto" }, words || chapter.title || `Chapter ${number + 1}`),
    ),
  );
  return el("li", { title: chapter.summary }, card);
}

function draw() {
  chapters = state.contents ? (titled.get(state.video.sha256) ?? state.contents.chapters) : [];
  byId("chapters").hidden = chapters.length < 2;
  fill(byId("chapter-list"), chapters.map(chapterCard));
  drawButton();
}

function drawButton() {
  if (!state.video) return;
  const job = runningJob("outline", state.video);
  Object.assign(byId("title-chapters"), {
    hidden: titled.has(state.video.sha256) || !state.video.complete,
    textContent: job ? `Writing titles, ${Math.round(100 * shareDone(job))}% · Stop` : "Write titles",
    onclick: job ? () => stopJob(job) : () => writeTitles(state.video).catch(complain),
  });
}

async function writeTitles({ sha256 }) {
  const job = await ending(await startJob({ kind: "outline", video: sha256 }));
  if (job.error) throw new Error(format.sentence(job.error));
  if (job.chapters) titled.set(sha256, job.chapters);
  draw();
}

watch(["contents"], draw);
watch(["jobs", "video"], drawButton);

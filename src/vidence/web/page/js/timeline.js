// Draws the timeline: chapters, a strip of frames, then what was searched, looked at, found and unreadable.

import { thumbnail } from "./cards.js";
import { byId, el, fill } from "./dom.js";
import * as format from "./format.js";
import { state, videoAt, watch } from "./state.js";

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400, 604800];
const TICK_PIXELS = 70;
const FILM_FRAMES = 10;
const KINDS = {
  searched: "Searched",
  unreadable: "Unreadable",
  looked: "Looked at",
  hit: "Matches",
  nearest: "Came closest",
  evidence: "Evidence",
};

export const percent = (seconds) => `${(100 * seconds) / state.video.duration}%`;

export const chapterAt = (time) => state.contents?.chapters.findLastIndex((chapter) => chapter.start <= time) ?? -1;

function placed(element, { start, end }) {
  element.style.left = percent(start);
  if (end != null) element.style.width = percent(end - start);
  return element;
}

let filmed = null;

function drawStrip({ video, contents }) {
  fill(
    byId("chapter-bands"),
    (contents?.chapters ?? []).map((chapter) => placed(el("div.chapter"), chapter)),
  );
  const shown = video?.has_picture && !video.missing ? video : null;
  if (shown?.sha256 === filmed?.sha256) return;
  filmed = shown;
  const frame = (_, number) => thumbnail(video, (video.duration * (number + 0.5)) / FILM_FRAMES);
  fill(byId("strip"), shown && Array.from({ length: FILM_FRAMES }, frame));
}

/** The stretches of the video in the player, by kind. */
export function marks({ video, panel, hits, answer, steps }) {
  const here = (stretches = []) =>
    stretches.filter((one) => videoAt(one.video, answer?.sources)?.sha256 === video.sha256);
  if (panel === "moments") return { unreadable: video.unreadable, hit: here(hits) };
  return {
    searched: here(answer?.coverage.searched),
    unreadable: video.unreadable,
    looked: here(steps.filter((step) => ["look", "check"].includes(step.kind)).flatMap((step) => step.stretches)),
    nearest: here(answer?.nearest),
    evidence: here(answer?.evidence),
  };
}

function drawMarks() {
  const kinds = state.video ? Object.entries(marks(state)).filter(([, stretches]) => stretches.length) : [];
  fill(
    byId("marks"),
    kinds.flatMap(([kind, stretches]) => stretches.map((one) => placed(el(`div.mark.${kind}`), one))),
  );
  fill(
    byId("keys"),
    kinds.toReversed().map(([kind]) => el("li", {}, el(`span.mark.${kind}`), KINDS[kind])),
  );
}

function drawTicks() {
  if (!state.video) return;
  const secondsPerLabel = (state.video.duration * TICK_PIXELS) / byId("timeline").clientWidth;
  const step = TICK_SECONDS.find((seconds) => seconds >= secondsPerLabel) ?? state.video.duration;
  const length = Math.max(1, Math.ceil((state.video.duration - secondsPerLabel * 0.7) / step));
  const tick = (_, number) => placed(el("span", {}, format.time(number * step)), { start: number * step });
  fill(byId("ticks"), Array.from({ length }, tick));
}

export function drawSelection(stretch) {
  byId("selection").hidden = !stretch;
  if (stretch) placed(byId("selection"), stretch);
}

function drawPlayhead({ video, time }) {
  if (!video) return;
  byId("playhead").style.left = percent(time);
  const chapter = chapterAt(time);
  [...byId("chapter-bands").children].forEach((band, number) => band.classList.toggle("current", number === chapter));
  const ariaValueText = `${format.time(time)} of ${format.time(video.duration)}`;
  Object.assign(byId("timeline"), { ariaValueMax: video.duration, ariaValueNow: Math.floor(time), ariaValueText });
}

watch(["video", "contents"], drawStrip);
watch(["video", "panel", "hits", "answer", "steps"], drawMarks);
watch(["video"], drawTicks);
watch(["video", "contents", "time"], drawPlayhead);
watch(["stretch"], ({ stretch }) => drawSelection(stretch));
new ResizeObserver(drawTicks).observe(byId("timeline"));

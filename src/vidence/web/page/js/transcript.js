// Speech and screen text beside the player. Each list follows playback, and is one stop for the Tab key.

import { watchFrom } from "./cards.js";
import { byId, el, emptyState, fill } from "./dom.js";
import * as format from "./format.js";
import { state, watch } from "./state.js";
import { tabs } from "./tabs.js";

const READING_MS = 4000; // after the reader scrolls, the list holds still this long
const LINGER_SECONDS = 2;
const NOTHING = {
  speech: ["No speech", "Nothing that is said was found in this video."],
  screen_text: ["No text on screen", "Signs, slides and captions would be listed here."],
};
let shown = "speech";
let scrolledAt = -Infinity;
let latest = null; // the last line to have started
const showPanel = tabs(byId("transcript-tabs"), choose);

function choose(name) {
  showPanel((shown = name));
  follow();
}

function line(cue, number) {
  const words = el("span", { dir: "auto" }, cue.speaker && el("b", {}, `${cue.speaker}: `), cue.text);
  const onclick = () => watchFrom(state.video, cue.start);
  return el("button.line", { tabIndex: number ? -1 : 0, onclick }, el("time", {}, format.time(cue.start)), words);
}

function draw({ video, contents }) {
  for (const name of Object.keys(NOTHING)) {
    const [heading, text] = video?.complete ? NOTHING[name] : ["Not indexed yet", "Lines appear as they are read."];
    const lines = contents?.[name].map(line);
    fill(byId(name), lines && (lines.length ? lines : emptyState(name, heading, text)));
  }
  if (contents?.[shown].length === 0) shown = contents.screen_text.length ? "screen_text" : "speech";
  choose(shown);
}

function follow() {
  const [panel, cues] = [byId(shown), state.contents?.[shown] ?? []];
  const number = cues.findLastIndex((cue) => cue.start <= state.time + 0.01);
  const next = cues.length ? panel.children[Math.max(number, 0)] : null;
  if (next !== latest) {
    if (latest) latest.ariaCurrent = null;
    if (next) bringIntoView(panel, next);
    latest = next;
  }
  if (latest) latest.ariaCurrent = (number >= 0 && state.time < cues[number].end + LINGER_SECONDS) || null;
}

function bringIntoView(panel, line) {
  if (!panel.contains(document.activeElement)) makeTabStop(line);
  if (performance.now() - scrolledAt > READING_MS) panel.scrollTop = line.offsetTop - panel.clientHeight / 3;
}

function makeTabStop(line) {
  line.parentElement.querySelector('[tabindex="0"]').tabIndex = -1;
  line.tabIndex = 0;
}

for (const panel of Object.keys(NOTHING).map(byId)) {
  for (const event of ["wheel", "touchmove", "pointerdown", "keydown"]) {
    panel.addEventListener(event, () => (scrolledAt = performance.now()), { passive: true });
  }
  panel.onkeydown = (event) => {
    const next = { ArrowUp: event.target.previousElementSibling, ArrowDown: event.target.nextElementSibling }[
      event.key
    ];
    if (!next?.matches(".line")) return;
    event.preventDefault();
    makeTabStop(next);
    next.focus();
  };
}

watch(["contents"], draw);
watch(["time"], follow);

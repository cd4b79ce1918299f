// The steps of a run, as they happen and afterwards.

import { watchFrom } from "./cards.js";
import { button, el } from "./dom.js";
import * as format from "./format.js";
import { videoAt } from "./state.js";

const VERBS = { plan: "Plan", search: "Search", look: "Look", think: "Think", check: "Check", warning: "Note" };
const MOST_PLACES = 4;

/** Model calls and the closing line are left to `vidence show --trace`. */
export const tellingSteps = (steps) => steps.filter((step) => step.kind in VERBS);

export function stepItem(step, sources) {
  const places = step.stretches.slice(0, MOST_PLACES).map((stretch) => {
    const video = videoAt(stretch.video, sources);
    return video && button("tag", () => watchFrom(video, stretch.start), format.time(stretch.start));
  });
  return el("li", {}, el("b", {}, VERBS[step.kind]), el("span", {}, el("bdi", {}, step.text), " ", places));
}

// A moment as a card that plays it.

import { frameUrl } from "./api.js";
import { byId, el, icon } from "./dom.js";
import * as format from "./format.js";
import { seek } from "./player.js";
import { state, videoAt } from "./state.js";

const VERDICTS = { supported: "Confirmed", unclear: "Unclear", contradicted: "Contradicted", unchecked: "Not checked" };

/** The icon behind it shows for sound files, and where no frame can be read. */
export function thumbnail(video, time, ...overlay) {
  const hasFrame = video?.has_picture && !video.missing;
  const onerror = ({ target }) => target.remove();
  const image = hasFrame && el("img", { alt: "", loading: "lazy", draggable: false, onerror, src: frameUrl(video, time) });
  return el("span.thumbnail", {}, icon(video?.has_picture === false ? "sound" : "picture"), image, ...overlay);
}

export function watchFrom(video, time) {
  seek(video, time, true);
  byId("deck").scrollIntoView({ block: "nearest" });
}

/** For a hit or a piece of evidence. `sources` is its answer's. */
export function momentCard(moment, sources) {
  const video = videoAt(moment.video, sources);
  const shown = moment.frames?.[Math.floor(moment.frames.length / 2)] ?? (moment.start + moment.end) / 2;
  const day = moment.time_of_day && format.timeOfDay(moment.time_of_day);
  const quote = moment.source === "picture" ? "span.words" : "q.words";
  const card = el(
    "button.card",
    { disabled: !video, onclick: play },
    thumbnail(video, shown, el("span.badge", {}, format.span(moment)), el("span.play", {}, icon("play"))),
    el(
      "span.about",
      {},
      el(
        "span.source",
        {},
        icon(moment.source),
        format.SOURCES[moment.source],
        moment.verdict && el(`span.verdict.${moment.verdict}`, {}, VERDICTS[moment.verdict]),
      ),
      moment.text && el(quote, { dir: "auto", title: moment.text }, moment.text),
      day && el("span.detail", {}, day.full),
      (state.videos.length > 1 || !video) && el("bdi.detail.one-line", {}, format.fileName(moment.video)),
    ),
  );
  function play() {
    for (const other of document.querySelectorAll(".card[aria-current]")) other.ariaCurrent = null;
    card.ariaCurrent = true;
    watchFrom(videoAt(moment.video, sources) ?? video, moment.start);
  }
  return el("li", {}, card);
}

// Search as you type. One request is out at a time; when it returns, the newest words go next.

import { postBytes } from "./api.js";
import { momentCard } from "./cards.js";
import { button, byId, el, emptyState, fill, warningItems } from "./dom.js";
import { trackingLine, trackObjects } from "./tracking.js";
import * as format from "./format.js";
import { announce } from "./notices.js";
import { scopeFields } from "./scope.js";
import { state, update, watch } from "./state.js";
import { onJobEnd } from "./sync.js";

const PAUSE_MS = 200;
const LIKELY_SCORE = 0.5;
const TOPS = [24, 96, 400]; // each "Show more" takes the next
const WEAKER_SHOWN = 6;
const panel = byId("found");
const [tracking, offer] = [trackingLine(), el("div.offer", { hidden: true })];
let timer;
let shown = {}; // what the panel holds the results of
let untracked = 0;

const isOneVideo = () => scopeFields().video && !scopeFields().camera;

function grid(hits) {
  const namesFile = state.videos.length > 1 && !isOneVideo();
  const cards = hits.map((hit) => momentCard(hit, { namesFile }));
  return cards.length && el("ul.grid", {}, cards);
}

function showHits(found, top, hasGrown) {
  const likely = found.hits.filter((hit) => hit.score >= LIKELY_SCORE);
  const others = found.hits.filter((hit) => hit.score < LIKELY_SCORE).slice(0, WEAKER_SHOWN);
  const [isCut, next] = [likely.length === top, TOPS[TOPS.indexOf(top) + 1]];
  const count = likely.length ? format.count(likely.length, "likely moment") : "No likely moment";
  const soFar = (isOneVideo() ? [state.video] : state.videos).some((video) => !video.complete) ? " so far" : "";
  const searched = `${format.time(found.coverage.searched_seconds)} searched${soFar}`;
  const summary = `${isCut ? `${top} or more likely moments` : count} in the ${searched}.`;
  const more = next
    ? button("button.more", () => search(next), "Show more")
    : el("p.detail", {}, "Mark a stretch to see the rest.");
  fill(
    panel,
    el("p.detail", {}, summary, !state.like && " Press Enter to ask it as a question."),
    grid(likely),
    isCut && more,
    others.length && el("h3", {}, likely.length ? "Weaker matches" : "The closest there is"),
    grid(others),
    el("ul.warnings", {}, warningItems(found.warnings.map(format.sentence))),
  );
  if (hasGrown) panel.querySelectorAll(".card")[TOPS[TOPS.indexOf(top) - 1]]?.focus();
  announce(summary);
  untracked = found.untracked;
  update({ hits: likely.length ? likely : others });
}

function showNothing(...message) {
  fill(panel, emptyState(...message));
  untracked = 0;
  update({ hits: [] });
}

async function search(top) {
  const [query, { like }] = [{ phrase: state.words.trim(), ...scopeFields() }, state];
  const isSame = JSON.stringify(query) === shown.query && like === shown.like;
  if (panel.ariaBusy || (isSame && !top && !shown.isStale)) return;
  shown = { query: JSON.stringify(query), like, top: top ?? (isSame ? shown.top : TOPS[0]) };
  if (!query.phrase && !like) {
    return showNothing("search", "Find a moment", "Type what is seen, said or written, or drop a picture of it.");
  }
  if (!panel.querySelector(".card")) {
    const blanks = Array.from({ length: 4 }, () => el("li.thumbnail.skeleton"));
    fill(panel, el("p.detail", {}, "Searching. The first search loads the models."), el("ul.grid", {}, blanks));
  }
  panel.ariaBusy = true;
  await postBytes("search", { ...query, top: shown.top }, like).then(
    (found) => showHits(found, shown.top, Boolean(top)),
    (error) => showNothing("warning", "The search failed", error.message),
  );
  panel.ariaBusy = null;
  searchSoon();
}

function searchSoon() {
  clearTimeout(timer);
  if (state.panel === "moments") timer = setTimeout(search, PAUSE_MS);
}

function searchAgain() {
  shown.isStale = true;
  searchSoon();
}

/** A box or a picture finds single things only where objects are tracked. */
function drawOffer({ jobs }) {
  tracking.draw(untracked && jobs.find((job) => job.kind === "objects" && job.state === "running"));
  offer.hidden = !untracked || !tracking.hidden;
  offer.firstChild.textContent = `Small things may be missed in ${format.count(untracked, "video")}.`;
}

fill(
  offer,
  el("span.detail"),
  button("button.quiet", () => trackObjects(scopeFields()), "Track objects"),
);
fill(byId("untracked"), offer, tracking);

byId("words").oninput = ({ target }) => update({ words: target.value, panel: "moments" });

watch(["words"], ({ words }) => {
  if (byId("words").value !== words) byId("words").value = words;
});
watch(["panel", "words", "like", "scope", "stretch", "region", "video"], searchSoon);
watch(["videos", "isOnline"], () => panel.contains(document.activeElement) || searchAgain());
watch(["hits", "jobs"], drawOffer);
onJobEnd(({ kind }) => kind === "objects" && searchAgain());
search();

// Search as you type. One request is out at a time; when it returns, the newest words go next.

import { get } from "./api.js";
import { momentCard } from "./cards.js";
import { byId, el, emptyState, fill } from "./dom.js";
import * as format from "./format.js";
import { announce } from "./notices.js";
import { scopeFields, state, update, watch } from "./state.js";

const PAUSE_MS = 200;
const LIKELY_SCORE = 0.5;
const panel = byId("moments");
let timer;
let shown = null;

const wanted = () => ({ phrase: byId("words").value.trim(), ...scopeFields() });

function grid(hits) {
  const namesFile = state.videos.length > 1 && !scopeFields().video;
  const cards = hits.map((hit) => momentCard(hit, { namesFile }));
  return cards.length && el("ul.grid", {}, cards);
}

function showHits({ hits, coverage }) {
  const likely = hits.filter((hit) => hit.score >= LIKELY_SCORE);
  const others = hits.filter((hit) => hit.score < LIKELY_SCORE);
  const found = likely.length ? format.count(likely.length, "likely moment") : "No likely moment";
  const summary = `${found} in the ${format.time(coverage.searched_seconds)} searched`;
  const isIndexing = state.videos.some((video) => !video.complete);
  fill(
    panel,
    el("p.detail", {}, summary, isIndexing && " so far", ". Press Enter to ask it as a question."),
    grid(likely),
    others.length && el("h3", {}, likely.length ? "Weaker matches" : "The closest there is"),
    grid(others),
  );
  announce(summary);
  update({ hits: likely.length ? likely : others });
}

function showNothing(...message) {
  fill(panel, emptyState(...message));
  update({ hits: [] });
}

async function search() {
  const query = wanted();
  if (panel.ariaBusy || JSON.stringify(query) === shown) return;
  shown = JSON.stringify(query);
  if (!query.phrase)
    return showNothing("search", "Find a moment", "Type what is seen, said or written. Matches appear as you type.");
  if (!panel.querySelector(".card")) {
    const blanks = Array.from({ length: 4 }, () => el("li.thumbnail.skeleton"));
    fill(panel, el("p.detail", {}, "Searching. The first search loads the models."), el("ul.grid", {}, blanks));
  }
  panel.ariaBusy = true;
  await get("search", query).then(showHits, (error) => showNothing("warning", "The search failed", error.message));
  panel.ariaBusy = null;
  searchSoon();
}

function searchSoon() {
  clearTimeout(timer);
  if (state.panel === "moments") timer = setTimeout(search, PAUSE_MS);
}

byId("words").oninput = () => {
  shown = null;
  update({ panel: "moments" });
  searchSoon();
};

watch(["videos"], () => (shown = null));
watch(["panel", "scope", "stretch", "video", "videos"], searchSoon);
search();

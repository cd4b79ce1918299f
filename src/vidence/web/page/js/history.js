// Earlier answers, each a link.

import { headline, statusPill } from "./answer.js";
import { get } from "./api.js";
import { byId, el, emptyState, fill } from "./dom.js";
import { update, watch } from "./state.js";

function entry(answer) {
  const when = new Date(answer.asked_at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const link = el(
    "a.entry",
    { href: `#answer/${answer.answer_id}` },
    el("strong.words", { dir: "auto" }, answer.question),
    answer.answer && el("span.words", { dir: "auto" }, headline(answer)),
    el("span.heading", {}, statusPill(answer.status), el("time.detail", {}, when)),
  );
  link.onclick = () => {
    if (link.hash === location.hash) update({ panel: "answer" }); // no hashchange will come
  };
  return el("li", {}, link);
}

watch(["panel", "videos"], async ({ panel }) => {
  if (panel !== "history") return;
  try {
    const answers = await get("answers");
    const nothing = emptyState("link", "No answers yet", "Every answer is kept here, with a link of its own.");
    fill(byId("history"), answers.length ? el("ul.rows", {}, answers.map(entry)) : nothing);
  } catch (error) {
    fill(byId("history"), emptyState("warning", "The answers cannot be listed", error.message));
  }
});

// Messages that belong to no panel. Errors stay until they are dismissed.

import { byId, el, icon, iconButton } from "./dom.js";

const NOTICE_MS = 4000;

export function notify(text) {
  const notice = el("div.notice", {}, icon("check"), el("p", {}, text));
  byId("notices").append(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

export function complain(error) {
  const dismiss = iconButton("close", "Dismiss", () => notice.remove());
  const notice = el("div.notice.error", { role: "alert" }, icon("warning"), el("p", {}, error.message), dismiss);
  byId("notices").append(notice);
}

/** For screen readers alone. */
export function announce(text) {
  byId("announcer").textContent = text;
}

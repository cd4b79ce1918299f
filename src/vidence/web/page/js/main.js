// Each part wires itself up when imported. This file starts them, and holds the keys that work anywhere.

import { resume } from "./asking.js";
import "./chapters.js";
import "./controls.js";
import { byId } from "./dom.js";
import "./history.js";
import "./library.js";
import { togglePlay } from "./player.js";
import "./scope.js";
import "./scrubbing.js";
import "./search.js";
import { state, update, watch } from "./state.js";
import { refresh } from "./sync.js";
import { tabs } from "./tabs.js";
import "./transcript.js";
import "./uploads.js";

const showPanel = tabs(byId("panel-tabs"), (panel) => update({ panel }));
showPanel(state.panel);
watch(["panel"], ({ panel }) => {
  const hadFocus = document.activeElement.closest("#finding [role=tabpanel]");
  showPanel(panel);
  if (hadFocus) byId(`tab-${panel}`).focus();
});

let hasStarted = false;
watch(["videos", "uploads"], ({ videos, uploads, video }) => {
  const isEmpty = !videos?.length && !uploads;
  byId("welcome").hidden = !isEmpty;
  byId("workspace").hidden = isEmpty;
  byId("watching").hidden = byId("reading").hidden = !video;
  if (videos && !hasStarted) {
    hasStarted = true;
    resume();
  }
});

addEventListener("keydown", (event) => {
  if (event.target.matches("textarea, select, dialog *") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") byId("words").focus();
  else if (event.key === "k" || (event.key === " " && event.target === document.body)) togglePlay();
  else return;
  event.preventDefault();
});

refresh();

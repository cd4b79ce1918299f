// The chips under the search box that say where to look.

import { byId } from "./dom.js";
import * as format from "./format.js";
import { update, watch } from "./state.js";

byId("scope-all").onclick = () => update({ scope: "all", stretch: null });
byId("scope-video").onclick = () => update({ scope: "video", stretch: null });
byId("scope-stretch").onclick = () => {
  update({ stretch: null });
  byId("words").focus();
};

watch(["scope", "stretch", "videos"], ({ scope, stretch }) => {
  byId("scope-all").ariaPressed = !stretch && scope === "all";
  byId("scope-video").ariaPressed = !stretch && scope === "video";
  byId("scope-stretch").hidden = !stretch;
  byId("stretch-times").textContent = stretch ? format.span(stretch) : "";
  byId("words").placeholder = stretch ? `Ask about ${format.span(stretch)}` : "Search, or ask a question";
});

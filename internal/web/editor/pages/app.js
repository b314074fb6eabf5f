// The frame around the pages: the top bar, with undo and redo.
import { button, fill, route, session } from "./shared/ui.js";
import { build } from "./build.js";
import { confusions } from "./confusions.js";
import { folder, load, step, user, watch } from "./folder.js";
import { groups } from "./groups.js";
import { objects } from "./objects.js";

const { role, controls } = await session();
user.edits = role === "teach";

// They are never disabled, as that would lose the keyboard's focus.
const steps = { undo: button("Undo", () => step("undo"), "quiet"), redo: button("Redo", () => step("redo"), "quiet") };
fill(document.getElementById("tools"), user.edits && Object.values(steps), controls);
watch(() => {
  document.getElementById("folder").textContent = folder.name;
  document.title = `${folder.name} · Turnsight`;
  for (const [way, control] of Object.entries(steps)) {
    control.ariaDisabled = !folder[way];
    control.title = folder[way] && `${control.textContent}: ${folder[way]}`;
  }
});
addEventListener("keydown", (event) => {
  if (!user.edits || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target.matches("input:not([type=checkbox])")) return;
  event.preventDefault();
  steps[event.shiftKey ? "redo" : "undo"].click();
});

const afterLoading = (page) => async (main, context) => {
  await load(context.signal);
  await page(main, context);
};
route(Object.fromEntries(Object.entries({ objects, groups, confusions, build }).map(([name, page]) => [name, afterLoading(page)])));

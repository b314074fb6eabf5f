// The Build page: the model, as `pack build` makes it.
import { count, empty, h, note, sentence } from "./shared/ui.js";
import { folder, inUse, nothingYet } from "./folder.js";
import { jobPage } from "./job.js";

const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

// unready says what stands in the way of learning, if anything. A still that is in no folder is just not learnt.
export function unready() {
  const unlabelled = inUse().filter((o) => !o.class), blocking = unlabelled.filter((o) => o.kind !== "stills" || o.files[0] !== o.source);
  if (!folder.objects.length) return nothingYet("A model is learnt from a few views of each object.");
  if (!blocking.length && unlabelled.length < inUse().length) return false;
  const [title, text] = unlabelled.length ? [`${count(unlabelled.length, "object has", "objects have")} no class yet`, "Assign a class to each, or leave it out."]
    : ["Every object is left out", "Put some back to learn from them."];
  return h(".card", empty(title, text, h("a.button.primary", { href: "#objects" }, "Go to the objects")));
}

export const build = (main, { signal }) => jobPage(main, signal, "build", {
  title: "Build", verb: "Build the model", again: "Build again", working: "Building the model", blocked: unready,
  invitation() {
    const objects = inUse().filter((o) => o.class);
    return ["Ready to build", `${count(objects.length, "object")} in ${count(new Set(objects.map((o) => o.class)).size, "class", "classes")} will be learnt. ` +
      (folder.output ? `The model is saved as ${folder.output}, and can be downloaded.` : "The model can then be downloaded.")];
  },
  outdated: "The folder or its edits have changed since this model was built. Build again to include that.",
  result: (model) => [
    model.not_saved && note("bad", `The model was not saved, so download it. ${sentence(model.not_saved)}`),
    h(".card", empty("The model is ready",
      `${count(model.classes, "class", "classes")}, ${size(model.bytes)}. ${!folder.output ? "It is kept until the editor ends, so download it." : model.not_saved ? "" : `Saved as ${folder.output}.`}`,
      h("a.button.primary", { href: "api/model", download: true }, "Download the model"))),
  ],
});

// The folder as the server last told it, and the changes to it.
import { api, empty, fill, h, toast } from "./shared/ui.js";

export const folder = {};
export const user = { edits: false };
const changes = new EventTarget();

// watch calls back after each change, until the signal aborts.
export const watch = (callback, signal) => changes.addEventListener("change", callback, { signal });

function take(answer) {
  Object.assign(folder, answer, { bySource: new Map(answer.objects.map((o) => [o.source, o])) });
  changes.dispatchEvent(new Event("change"));
}

export const load = async (signal) => take(await api("GET", "api/folder", undefined, signal));

// edit makes one change. settle runs once that is stored, and before the pages are drawn again.
export async function edit(change, settle) {
  const answer = await api("POST", "api/edits", change);
  const changed = answer.undo !== folder.undo || answer.state !== folder.state;
  settle?.();
  take(answer);
  toast(changed ? `Saved: ${folder.undo}` : "Nothing needed to change");
}

// step is "undo" or "redo".
export async function step(way) {
  if (!folder[way]) return;
  take(await api("POST", `api/${way}`));
  toast(way === "undo" ? `Undone: ${folder.redo}` : `Redone: ${folder.undo}`);
}

// framesOf reads VIDEO#FIRST-LAST or VIDEO#FRAME.
const framesOf = (object, name) => {
  const [, first, last = first] = (object.kind === "video" && name.match(/#(\d+)(?:-(\d+))?$/)) || [];
  return first && [Number(first), Number(last)].sort((a, b) => a - b);
};

export function overlap(object, name, other) {
  const [a, b] = [framesOf(object, name), framesOf(object, other)];
  return a && b ? a[0] <= b[1] && b[0] <= a[1] : name === other;
}

// leaving returns the lines of the edits that leave out a view.
export const leaving = (object, name) => object.left_out.filter((line) => overlap(object, line, name));
export const isOut = (object) => object.left_out.includes(object.source) || object.files.every((file) => object.left_out.includes(file));
// keepingOut returns the lines that leave out a whole object. Its views' own lines stay, if there is one for the whole.
export const keepingOut = (object) => (object.left_out.includes(object.source) ? [object.source] : object.left_out);
export const inUse = () => folder.objects.filter((o) => !isOut(o));
export const ownerOf = (view) => folder.objects.find((o) => o.files.includes(view) || o.files.includes(view.replace(/#\d+$/, "")));

// redraw is fill, but the focus stays with the control of the same data-key, or else in the element.
export function redraw(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  fill(element, ...children);
  if (!focused) return;
  const twin = [...element.querySelectorAll("[data-key]")].find((control) => control.dataset.key === focused.dataset.key);
  (focused.isConnected ? focused : twin ?? element.closest("main, dialog"))?.focus({ preventScroll: true });
}

// classInput takes a class's name, and offers those that there are.
export const classInput = (attributes) => h("input", { list: "classes", required: true, autocomplete: "off", ...attributes });
const known = document.body.appendChild(h("datalist", { id: "classes" }));
watch(() => fill(known, folder.classes.map((value) => h("option", { value }))));

export const nothingYet = (text) => h(".card", empty("There are no objects yet", text, h("a.button", { href: "#objects" }, "See how to add them")));

// What all pages know of the station, and the words that they use for it.
import { api, h, session } from "./shared/ui.js";

// station is the body of api/status, with the user's role, and lost while the station does not answer.
export const station = {};
const watchers = new Set();

export async function refresh() {
  try {
    Object.assign(station, await api("GET", "api/status", undefined, AbortSignal.timeout(5000)).then((s) => ({ camera_error: "", outbox_error: "", ...s, lost: false })));
  } catch {
    station.lost = true;
  }
  for (const watcher of watchers) watcher(station);
  return !station.lost;
}

// watch calls watcher now, and at each refresh until the signal aborts.
export function watch(watcher, signal) {
  if (signal?.aborted) return;
  watchers.add(watcher);
  signal?.addEventListener("abort", () => watchers.delete(watcher));
  if (station.station) watcher(station);
}

// whenChanged skips calls with the same value as the last, so that redrawing takes neither the focus nor a selection away.
export function whenChanged(draw) {
  let last;
  return (value) => {
    const key = JSON.stringify(value);
    if (key !== last) draw(value);
    last = key;
  };
}

export async function signIn() {
  const { role, controls } = await session();
  station.role = role;
  return controls;
}

// barred says why this user cannot change the model or the regions, or nothing.
export function barred() {
  if (station.role !== "teach") return "You are signed in to watch. To make changes, sign out and use the teach token.";
  return station.teaching ? "" : "Teaching is off on this station, as it is wherever models must be signed. Whoever installed it can turn it on with the setting “teach”.";
}

export const clutterNote = "This model finds objects in clutter, and is learnt from folders of pictures with “pack build --scene clutter”. To teach it more, build it again and install it.";

const reasons = {
  wrong_class: "Not the expected class", unknown_object: "Unknown object", extra_object: "An extra object", missing_object: "An object is missing",
  unsure: "Not sure enough", cut: "Cut off by the picture's edge", scale: "Not framed like the taught pictures", grey: "The picture has no colour",
  no_object: "No object in view", no_expectation: "No class was expected", camera_down: "The camera is down", timeout: "No steady answer in time",
  program_changed: "The program changed", no_model: "Nothing has been taught",
};
export const reason = (code) => reasons[code] ?? code;

export const verdicts = { pass: ["good", "Pass"], fail: ["bad", "Fail"], none: ["warn", "No verdict"] };
export const verdictBadge = (verdict) => verdict && h(`span.badge.${verdicts[verdict][0]}`, verdicts[verdict][1]);

export const dataURL = (jpeg) => `data:image/jpeg;base64,${jpeg}`;
export const picture = (src, alt = "", missing = "No picture") => (src ? h("img.picture", { src, alt, loading: "lazy" }) : h("span.picture.none", missing));

// classInput takes a new name, and suggests the known ones.
export function classInput() {
  const input = h("input", { required: true, maxlength: 100, autocomplete: "off", autocapitalize: "none", spellcheck: "false", list: "known-classes", placeholder: "such as m8-nut" });
  return [input, h("datalist", { id: "known-classes" }, station.classes.map((value) => h("option", { value })))];
}

// One stored decision: its tile, why it was made, and its correction.
import { api, busy, button, count, dialog, field, h, note, percent, when } from "./shared/ui.js";
import { preview } from "./preview.js";
import { barred, classInput, clutterNote, dataURL, picture, reason, station, verdictBadge } from "./station.js";

const title = (d) => d.class || "No object";
const url = (d, kind) => d[kind] && `api/history/${d.id}/${kind}`;

function shortTime(time) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : date.toLocaleString(undefined, { dateStyle: "short", timeStyle: "short" });
}

export function tile(d, open, brief = false) {
  const named = d.class && d.class !== "unknown";
  return button([
    picture(url(d, "crop") || url(d, "scene")),
    h("span.caption", h(named ? "b.clip" : "b.clip.stranger", title(d)), named && !brief && h("span.soft.small", percent(d.confidence))),
    !brief && h("span.soft.small", shortTime(d.time)),
    h("span.flags", verdictBadge(d.verdict), d.corrected_to && !brief && h("span.badge.info", "Corrected")),
  ], () => open(d.id), "tile", { "aria-label": [title(d), d.verdict, when(d.time)].filter(Boolean).join(", ") });
}

// distance shows a novelty against its limit of 1, which is the middle of the bar.
const distance = (novelty) => novelty > 0 && [
  h(`.limit.${novelty <= 1 ? "good" : "warn"}`, h("progress", { value: Math.min(novelty, 2), max: 2, "aria-hidden": true })),
  h("span.soft.small", `Distance ${novelty.toFixed(2)}, ${novelty <= 1 ? "within" : "beyond"} the limit of 1`),
];

const candidate = (heading, c, missing) => h("figure.stack.tight.taught", h("h3.soft", heading),
  picture(c?.jpeg && dataURL(c.jpeg), c && `A taught view of ${c.class}`, c ? "The model keeps no picture" : missing),
  c && [h("b.clip", { title: c.view }, c.class), distance(c.novelty)]);

function summary(d) {
  if (!d.class) return "";
  if (d.class !== "unknown") return `Named “${d.class}” with ${percent(d.confidence)} confidence, from ${count(Math.max(d.views, 1), "view")}.`;
  return d.novelty > 1 && !["cut", "scale", "grey"].includes(d.reason) ? `Too unlike its nearest class, “${d.nearest}”, to be given that name.` : "No name was given.";
}

function correction(d, done) {
  if (barred()) return h("p.soft.small", barred());
  if (station.clutter) return h("p.soft.small", clutterNote);
  if (!d.teachable) return d.class && h("p.soft.small", "This picture cannot be taught, as it does not show a whole, outlined object.");
  const [input, known] = classInput();
  const submit = busy(async () => {
    if (await preview(`Teach this picture as “${input.value.trim()}”`, { decision: d.id, class: input.value })) done();
  });
  return h("form.row.bottom.correction", { onsubmit: submit },
    h(".grow", field(d.class === "unknown" ? "Teach it as" : "Correct it to", input)), known, h("button.primary", "Preview change"));
}

// openDecision calls changed if the user corrects it.
export async function openDecision(id, changed) {
  const d = await api("GET", `api/history/${id}`);
  const { nearest, runner_up, version } = d.why;
  const facts = [when(d.time), d.program && `program ${d.program}`, d.request && `request ${d.request}`, version && `model version ${version}`];
  const box = dialog(d.class ? `Why “${d.class}”` : "No object",
    h("p.row", verdictBadge(d.verdict), h("span.grow", d.reason && `${reason(d.reason)}. `, summary(d))),
    h("p.soft.small", facts.filter(Boolean).join(" · ")),
    d.corrected_to && note("info", `This picture has since been taught as “${d.corrected_to}”.`),
    nearest && !version && note("info", "The model that made this decision is no longer kept."),
    nearest && h(".compare",
      h("figure.stack.tight", h("h3.soft", "What the camera saw"), picture(url(d, "crop"), "The object")),
      candidate("Nearest taught view", nearest), !station.clutter && candidate("Runner-up", runner_up, nearest.novelty ? "No other class" : "None")),
    d.scene && h("details", { open: !nearest }, h("summary", "All that the trigger saw"), h("img.scene", { src: url(d, "scene"), alt: "The whole picture" })),
    correction(d, () => {
      box.close();
      changed?.();
    }));
}

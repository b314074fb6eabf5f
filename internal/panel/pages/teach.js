// The Teach page. The lesson lives on the station, so a reload or a second tablet finds it as it was.
import { api, busy, button, confirm, count, empty, field, fill, h, note, sentence, sleep } from "./shared/ui.js";
import { stage } from "./stage.js";
import { barred, classInput, clutterNote, refresh, station, whenChanged } from "./station.js";

const warnings = (texts) => texts.map((text) => note("warn", sentence(text)));

function advice({ phase, sees, views, error }) {
  if (error) return ["bad", sentence(error)];
  if (phase === "learning") return ["info", "That is enough. Learning…"];
  if (phase === "ready") return ["good", views.length < 8 ? "That is enough, unless the object has other sides to show. Ready to save." : "That is enough. Ready to save."];
  return {
    nothing: ["info", "Put the object in view, on a plain backdrop."],
    cut: ["warn", "The object touches the picture's edge. Move it in."],
    whole: ["info", "Turn the object slowly, or pass a few."],
    several: ["warn", "Several objects are in view, and the largest is gathered. Take away any that should not have this name."],
  }[sees];
}

export async function teach(main, { signal }) {
  const why = barred() || (station.clutter && clutterNote) || (await api("GET", "api/classes", undefined, signal)).fixed;
  if (why) return fill(main, h(".card", empty("Objects cannot be taught here", sentence(why))));

  const [panel, gallery] = [h("section.card.stack"), h("section.card.stack", { hidden: true })];
  let shown; // the class of the lesson on show, or null for the form
  let update = () => {};
  // An answer that was asked for before a change is out of date.
  let changes = 0;
  async function change(method, path, body) {
    changes++;
    try {
      return await api(method, path, body);
    } finally {
      changes++;
    }
  }
  const act = async (...request) => show((await change(...request)).lesson);

  function form(...outcome) {
    const [input, known] = classInput();
    [shown, gallery.hidden] = [null, true];
    fill(panel, h("h1", "Teach an object"), outcome,
      h("form.stack", { onsubmit: busy(() => act("POST", "api/lesson", { class: input.value })) }, field("Name", input), known, h("button.primary", "Start")),
      h("ol.steps", h("li", "Type the name that your controller will receive. An old name gets more views."),
        h("li", "Turn the object in front of the camera, or let a few pass. Keep other objects out of view."), h("li", "Save when the page has enough.")),
      station.cameras && note("info", `Only ${station.station} learns this. For the other cameras, download the model from the Model page and install it as their model file.`),
      station.trial && note("warn", "This is a trial on a recording, so the next run starts afresh. To take what you teach along, download it from the Model page."));
    input.focus({ preventScroll: true });
  }

  async function save() {
    const saved = await change("POST", "api/lesson/save");
    await refresh();
    form(h("div", { role: "status" }, note("good", `Saved as version ${saved.number}. The station now knows “${saved.class}”.`)), warnings(saved.warnings));
  }

  async function discard() {
    if (await confirm("Discard these views?", "The model stays as it is.", "Discard", "danger")) await act("DELETE", "api/lesson");
  }

  function lesson(name) {
    const [total, bar, status, cautions] = [h("b"), h("progress", { max: 1, "aria-label": "Progress" }), h("div", { role: "status" }), h(".stack", { role: "alert" })];
    const saveButton = button("Save", save, "primary.grow");
    const more = button("Gather more", () => act("POST", "api/lesson/resume").then(() => heading.focus()));
    const heading = h("h1", { tabindex: -1 }, `Teaching “${name}”`);
    const [tiles, byNumber] = [h(".tiles.views"), new Map()];
    let added = 0;
    const drop = (number) => async () => {
      const tile = byNumber.get(number);
      (tile.nextSibling ?? tile.previousSibling ?? heading).focus();
      await act("DELETE", `api/lesson/views/${number}`);
    };
    const showStatus = whenChanged(([tone, text]) => fill(status, note(tone, text)));
    const showCautions = whenChanged((texts) => (fill(cautions, warnings(texts)).hidden = !texts.length));
    update = (state) => {
      total.textContent = count(state.views.length, "distinct view");
      [bar.value, bar.className] = [state.progress, state.phase === "ready" && !state.error ? "good" : ""];
      [saveButton.disabled, more.hidden, gallery.hidden] = [!state.views.length, state.phase === "gathering", !state.views.length];
      showStatus(advice(state));
      showCautions(state.warnings);
      for (const [number, tile] of byNumber) if (!state.views.includes(number) && byNumber.delete(number)) tile.remove();
      for (const number of state.views.filter((n) => !byNumber.has(n))) {
        byNumber.set(number, tiles.appendChild(button(h("img", { src: `api/lesson/views/${number}`, alt: "" }), drop(number), "tile", { "aria-label": `Leave out view ${++added}` })));
      }
    };
    shown = name;
    fill(panel, heading, h("p.total", total), bar, status, cautions, h(".row", saveButton, more, button("Discard", discard, "quiet")));
    fill(gallery, h(".row", h("h2.grow", "Views"), h("span.soft.small", "Choose a view to leave it out, if it shows a hand or another object.")), tiles);
    heading.focus({ preventScroll: true });
  }

  function show(state) {
    if (!state) return shown === null || form();
    if (state.class !== shown) lesson(state.class);
    update(state);
  }

  fill(main, h(".split", h("section.card", stage(signal).element), panel), gallery);
  for (; !signal.aborted; await sleep(250)) {
    const asked = changes;
    const answer = await api("GET", "api/lesson", undefined, signal).catch(() => null); // The top bar says what is wrong.
    if (answer && asked === changes && (answer.lesson || !panel.querySelector("[aria-busy]"))) show(answer.lesson);
  }
}

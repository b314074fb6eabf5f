// One object, with all its views.
import { busy, button, dialog, field, fill, h, note, sentence } from "./shared/ui.js";
import { classInput, edit, folder, isOut, keepingOut, leaving, overlap, redraw, user, watch } from "./folder.js";
import { looks, picture, show, turning, viewsOf, whenSeen } from "./pictures.js";

const HINTS = {
  stills: "Choose a view to leave it out, or to put it back.",
  video: "Each picture stands for the frames up to the next. Choose one to leave them out, or to put them back.",
  mesh: "This is one turn of the mesh. It is taught from all sides.",
};

// openObject opens the window of an object, at the view of that name if one is given.
export async function openObject(source, viewName) {
  const object = () => folder.bySource.get(source), { kind, files } = object();
  const closed = new AbortController(), { signal } = closed;
  // A still is fetched when its tile is seen. A video or a mesh comes whole.
  let views = kind === "stills" ? files.map((name) => ({ name })) : [], at = 0;
  const loaded = async (i, until) => {
    if (!views[i].jpeg) Object.assign(views[i], kind === "stills" && (await viewsOf(views[i].name, false, until))[0]);
    return (views[i].jpeg || views[i].error) && views[i];
  };
  const label = (view, i) => (kind === "mesh" && !view.error ? `${Math.round((360 * i) / views.length)}°`
    : view.name.split("/").at(-1).replace(/^.*#(\d+)-(\d+)$/, (_, first, last) => (first === last ? `Frame ${first}` : `${first}–${last}`)));
  const isLeft = (view) => leaving(object(), view.name).length > 0;

  const face = picture(), hint = h("p.soft.small", HINTS[kind]), about = h(".stack.about"), actions = h(".row"), tiles = h("ul.tiles.views", h("li.spinner"));
  const stage = turning(h(".stage", { tabindex: 0, role: "slider", "aria-label": "Turn", "aria-valuemin": 1 }, face), () => views.length, turnTo, () => at);
  async function turnTo(i) {
    at = i;
    const view = await loaded(i, signal);
    if (at !== i || !view) return;
    show(face, view);
    stage.style.setProperty("--turn", (i + 1) / views.length);
    Object.assign(stage, { ariaValueNow: i + 1, ariaValueMax: views.length, ariaValueText: label(view, i) });
    hint.hidden = views.length === 1;
    fill(about, h("p.clip", h("b", label(view, i)), h("span.soft", ` · ${i + 1} of ${views.length}`), isLeft(view) && " · left out"),
      view.error ? note("bad", view.error) : view.doubt && note("warn", sentence(view.doubt)));
  }

  function toggle(view) {
    if (isLeft(view)) return edit({ put_back: leaving(object(), view.name) });
    // A video with no frame left would stop a build.
    const last = kind === "video" && views.every((other) => other === view || isLeft(other));
    return edit({ leave_out: [last ? source : view.name] });
  }
  function viewTile(view, i) {
    const small = picture(), content = [small, h("span.small.clip", label(view, i))], look = () => turnTo(i);
    const control = user.edits && view.name && view.name !== source ? button(content, () => toggle(view), "tile", { onfocus: look }) : h(".tile", content);
    control.addEventListener("pointermove", look);
    return whenSeen(h("li", control), async (seen) => {
      show(small, await loaded(i, seen));
      control.classList.toggle("doubtful", Boolean(view.doubt));
    });
  }
  function draw() {
    if (!object()) return box.close();
    const out = isOut(object());
    name.value = object().class;
    redraw(actions, out && h("span.badge.warn", "Left out of the model"),
      user.edits && button(out ? "Put the object back" : "Leave the object out", () => edit(out ? { put_back: keepingOut(object()) } : { leave_out: [source] }), "", { "data-key": "whole" }));
    views.forEach((view, i) => {
      const control = tiles.children[i].firstChild;
      control.classList.toggle("out", isLeft(view));
      if (control.type) control.ariaLabel = `${isLeft(view) ? "Put back" : "Leave out"} ${label(view, i)}`;
    });
    if (views.length) turnTo(at);
  }

  const name = classInput({ readonly: !user.edits, placeholder: "No class yet" });
  const box = dialog(source,
    h(".object", stage, h(".stack",
      h("form.row.bottom", { onsubmit: busy(() => edit({ assign: { [source]: name.value } })) }, h(".grow", field("Class", name)), user.edits && h("button.primary", "Assign")),
      h(".row.apart", looks(), actions), about)),
    (user.edits || kind === "mesh") && hint, tiles);
  box.classList.add("wide");
  box.addEventListener("close", () => {
    closed.abort();
    // An edit has replaced the tile that had the focus.
    if (document.activeElement === document.body) [...document.querySelectorAll("[data-key]")].find((control) => control.dataset.key === `open ${source}`)?.focus();
  });
  stage.focus();
  if (kind !== "stills") {
    draw();
    views = await viewsOf(files[0], false, signal);
  }
  fill(tiles, views.map(viewTile));
  at = Math.max(views.findIndex((view) => viewName && overlap(object(), view.name, viewName)), 0);
  watch(draw, signal);
  draw();
}

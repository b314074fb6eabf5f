// The Objects page: every object by its class.
import { busy, button, count, dialog, empty, field, fill, h, note, sentence } from "./shared/ui.js";
import { classInput, edit, folder, isOut, keepingOut, load, redraw, user, watch } from "./folder.js";
import { openObject } from "./object.js";
import { looks, turntable } from "./pictures.js";

const LAYOUTS = [["nut/*.jpg", "pictures of one object"], ["cup/red/*.jpg", "one of several objects of a class"], ["gear/turn.mp4", "a turntable video"], ["bracket.stl", "a mesh"]];

function summary(object) {
  const out = object.left_out.length;
  if (object.kind !== "stills") return `${object.kind === "mesh" ? "Mesh" : "Video"}${out ? ", in part" : ""}`;
  return `${out ? `${object.files.length - out} of ` : ""}${count(object.files.length, "view")}`;
}

// tile shows an object. With chosen, a set of sources, it has a box to tick.
export function tile(object, chosen, onchange, caption = summary(object)) {
  const { source } = object;
  const tick = (event) => {
    chosen[event.target.checked ? "add" : "delete"](source);
    onchange?.();
  };
  return h(isOut(object) ? "li.tile.out" : "li.tile",
    turntable(object, { "aria-label": `Open ${source}`, "aria-keyshortcuts": "ArrowLeft ArrowRight", "data-key": `open ${source}`, onclick: () => openObject(source) }),
    h("label.caption", h("span.grow", h("b.clip", { title: source }, source.split("/").at(-1)), h("span.soft.small.clip", isOut(object) ? "Left out" : caption)),
      user.edits && h("input", { type: "checkbox", "aria-label": `Select ${source}`, "data-key": `select ${source}`, checked: chosen.has(source), onchange: tick })));
}

// rename renames a class, or merges it into the one whose name is typed.
export function rename(from, to = from) {
  const name = classInput({ value: to }), verb = h("button.primary"), effect = h("p.soft");
  const explain = () => {
    const typed = name.value.trim().normalize(), others = folder.classes.filter((c) => c !== from);
    const other = others.find((c) => c === typed) ?? others.find((c) => c.toLowerCase() === typed.toLowerCase());
    verb.textContent = other ? "Merge" : "Rename";
    effect.textContent = other ? `The objects of “${from}” join “${other}”. No file is moved.` : "Type a new name, or that of another class to merge the two. No file is moved.";
  };
  const box = dialog(`Rename or merge “${from}”`,
    h("form.stack", { oninput: explain, onsubmit: busy(() => edit({ rename: from, to: name.value }, () => box.close())) },
      field("Name", name), effect, h(".row.end", h("button", { type: "button", onclick: () => box.close() }, "Cancel"), verb)));
  box.classList.add("narrow");
  explain();
  name.select();
  name.focus();
}

function notes() {
  const { stale, notices } = folder, listed = stale.slice(0, 5).join(", ") + (stale.length > 5 ? ` and ${stale.length - 5} more` : "");
  return [
    stale.length > 0 && h(".note.warn.row", h("p.grow", `The edits name what is no longer in the folder: ${listed}.`),
      user.edits && button("Forget those edits", () => edit({ forget_stale: true }))),
    notices.slice(0, 3).map((text) => note("info", sentence(text))),
  ];
}

export function objects(main, { query, signal }) {
  const chosen = new Set(), list = h(".classes"), standing = h(".stack.notes"), totals = h("span.soft.grow");
  const find = h("input.find", { type: "search", placeholder: "Find a class or object", "aria-label": "Find", value: query.get("find"), oninput: draw });

  const target = classInput({ placeholder: "Class", "aria-label": "Class" }), howMany = h("b.grow");
  const picked = () => [...chosen].map((source) => folder.bySource.get(source));
  const change = (request) => edit(request, () => {
    [...list.querySelectorAll("input:checked")].at(-1)?.focus({ preventScroll: true });
    chosen.clear();
    target.value = "";
  });
  const leaveOut = button("Leave out", () => change({ leave_out: [...chosen] }));
  const putBack = button("Put back", () => change({ put_back: picked().filter(isOut).flatMap(keepingOut) }));
  const selection = h("form.selection.row", { "aria-label": "Selected objects", onsubmit: busy(() => change({ assign: Object.fromEntries([...chosen].map((source) => [source, target.value])) })) },
    howMany, target, h("button.primary", "Assign"), leaveOut, putBack, button("Clear", () => { chosen.clear(); draw(); main.focus({ preventScroll: true }); }, "quiet"));
  function showSelection() {
    selection.hidden = !chosen.size;
    howMany.textContent = `${count(chosen.size, "object")} selected`;
    leaveOut.hidden = picked().every(isOut);
    putBack.hidden = !picked().some(isOut);
  }
  // The form may be hundreds of Tabs away.
  list.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.type !== "checkbox") return;
    event.preventDefault();
    if (!event.target.checked) event.target.click();
    target.focus();
  });

  function section(name, members) {
    const all = members.every((o) => chosen.has(o.source));
    const tickAll = (event) => {
      for (const o of members) chosen[event.target.checked ? "add" : "delete"](o.source);
      draw();
    };
    const title = h("h2.clip", { title: name }, name || "No class yet");
    return h(name ? "section.card.class" : "section.card.class.unlabelled",
      h("header", name && user.edits ? h("button.quiet.name", { "aria-label": `Rename or merge ${name}`, "data-key": `rename ${name}`, onclick: () => rename(name) }, title, h("span.pencil")) : title,
        h("span.soft.small.grow.clip", name ? members.length > 1 && count(members.length, "object") : user.edits && ["Select them and assign a class, or ", h("a", { href: "#groups" }, "find groups")]),
        user.edits && members.length > 1 && h("label.check.small", "All", h("input", { type: "checkbox", "aria-label": `Select all of ${name || "no class"}`, "data-key": `all ${name}`, checked: all, onchange: tickAll }))),
      h("ul.objects", members.map((o) => tile(o, chosen, showSelection))));
  }

  function draw() {
    const wanted = find.value.trim().toLowerCase();
    const shown = Map.groupBy(folder.objects.filter((o) => `${o.class}\n${o.source}`.toLowerCase().includes(wanted)), (o) => o.class);
    for (const source of chosen) if (!folder.bySource.has(source)) chosen.delete(source);
    const out = folder.objects.filter(isOut).length;
    totals.textContent = `${count(folder.objects.length, "object")} in ${count(folder.classes.length, "class", "classes")}${out ? `, ${out} left out` : ""}`;
    redraw(standing, notes());
    redraw(list, shown.size ? ["", ...folder.classes].filter((name) => shown.has(name)).map((name) => section(name, shown.get(name)))
      : h(".card.grow", empty("Nothing matches", `No class or object has “${find.value}” in its name.`)));
    showSelection();
    if (!folder.objects.length) {
      fill(main, standing, h(".card", empty("This folder has no objects yet", `Put each class's pictures in a folder of its own, inside “${folder.name}”.`,
        h("dl.layouts", LAYOUTS.map(([path, what]) => [h("dt.mono", path), h("dd.soft", what)])), button("Look again", () => load(signal), "primary"))));
    } else if (!list.isConnected) {
      fill(main, h(".row", h("h1", "Objects"), totals, find, looks()), standing, list, selection);
    }
  }
  watch(draw, signal);
  draw();
}

// The Confusions page: what `pack eval` finds by cross-validation.
import { button, count, h, note, percent, sentence } from "./shared/ui.js";
import { unready } from "./build.js";
import { edit, folder, ownerOf, user } from "./folder.js";
import { jobPage } from "./job.js";
import { openObject } from "./object.js";
import { rename } from "./objects.js";
import { looks, picture } from "./pictures.js";

// As many columns as fit a tablet, and as many pairs as anyone acts on at once.
const MOST_CLASSES = 16, MOST_PAIRS = 8;

function figures(e) {
  const figure = (label, part, whole, tone) => h(".figure", h(part ? `b.${tone}` : "b", whole ? percent(part / whole) : "–"), label, h("span.soft.small", `${part} of ${count(whole, e.unit)}`));
  return h("section.card.figures", figure("Nearest class is right", e.nearest_right, e.pictures, "info"), figure("Named right", e.named_right, e.pictures, "good"),
    figure("Named wrong", e.named_wrong, e.pictures, "bad"), figure("Unknown", e.unknown, e.pictures, "warn"), figure("Strangers let in", e.strangers_let_in, e.strangers, "bad"));
}

function matrix(e, cells, wrong) {
  const all = e.classes.filter((c) => c.pictures || cells.some((cell) => cell.nearest === c.name));
  const worst = new Set([...new Set([...wrong.flatMap((c) => [c.class, c.nearest]), ...all.map((c) => c.name)])].slice(0, MOST_CLASSES));
  const shown = all.filter((c) => worst.has(c.name));
  const cell = (row, column) => {
    const n = cells.find((c) => c.class === row.name && c.nearest === column.name)?.pictures;
    return n ? h(row === column ? "td.right" : "td.wrong", { style: { "--share": n / row.pictures } }, `${n}`) : h("td");
  };
  const name = (scope) => (c) => h("th", { scope }, h("span.clip", { title: c.name }, c.name));
  return h("section.card.stack", h("h2", "Nearest class"),
    h("p.soft.small", `Each row counts a class's ${e.unit}s by the class that they were nearest to, named or not.`, all.length > shown.length && ` These are the ${shown.length} most confused of ${all.length}.`),
    h(".scroll", h("table.matrix", h("thead", h("tr", h("td"), shown.map(name("col")))), h("tbody", shown.map((row) => h("tr", name("row")(row), shown.map((column) => cell(row, column))))))));
}

function pairs(e, wrong) {
  const pair = (c) => h("li", h("p.grow", h("b", c.class), " taken for ", h("b", c.nearest), h("span.soft.small", `${count(c.pictures, e.unit)}; ${c.named || "none"} got the wrong name`)),
    user.edits && [c.class, c.nearest].every((name) => folder.classes.includes(name)) &&
      button("Merge…", () => rename(c.class, c.nearest), "quiet", { "aria-label": `Merge ${c.class} into ${c.nearest}` }));
  return h("section.card.stack", h("h2", "Most confused"),
    wrong.length ? h("ul.pairs", wrong.slice(0, MOST_PAIRS).map(pair)) : e.pictures ? note("good", "No class was taken for another.") : note("warn", "No class had enough to be tested."));
}

function mistakes(e) {
  const said = (m) => ({ named_wrong: ["bad", `Named ${m.nearest}`], stranger_let_in: ["bad", `Let in as ${m.nearest}`], unknown: ["warn", "Unknown"], no_object: ["warn", "No object"] })[m.kind];
  const open = (m) => () => ownerOf(m.source) && openObject(ownerOf(m.source).source, m.source);
  const tile = (m, i) => h("li", h("button.tile", { "aria-label": `Open ${m.source}`, "data-key": `mistake ${i}`, onclick: open(m) },
    picture({ name: m.source, ...m }), h("b.clip", m.class), h("span.soft.small.clip", { title: m.source }, m.source.split("/").at(-1)), h("span", h(`span.badge.${said(m)[0]}`, said(m)[1]))));
  return e.mistakes.length > 0 && h("section.card.stack", h(".row", h("h2.grow", "The worst mistakes"), looks()),
    e.strangers_let_in > 0 && h("p.soft.small", "A view is “let in” if a model that lacked its class gave it another's name."), h("ul.tiles.mistakes", e.mistakes.map(tile)));
}

function unreadable(e) {
  const files = (e.unreadable ?? []).filter((u) => ownerOf(u.source)?.left_out.includes(u.source) === false);
  return files.length > 0 && h(".note.bad.row", h("p.grow", `${count(files.length, "file")} could not be read, which stops a build. ${sentence(files[0].error)}`),
    user.edits && button(files.length > 1 ? "Leave them out" : "Leave it out", () => edit({ leave_out: files.map((u) => u.source) })));
}

export const confusions = (main, { signal }) => jobPage(main, signal, "confusions", {
  title: "Confusions", verb: "Find confusions", again: "Test again", working: "Testing on views that were held out", blocked: unready,
  invitation: () => ["See which classes are mixed up", "Several models are learnt, each from part of the folder, and tested on the rest. That takes up to eight times as long as a build."],
  outdated: "The folder or its edits have changed since this test. Test again to include that.",
  result(e) {
    const cells = (e.confusions ?? []).filter((c) => !c.stranger), wrong = cells.filter((c) => c.class !== c.nearest).sort((a, b) => b.named - a.named || b.pictures - a.pictures);
    return [unreadable(e), figures(e), h(".split", matrix(e, cells, wrong), pairs(e, wrong)), mistakes(e)];
  },
});

// The Groups page: the objects that `pack cluster` finds alike, to be accepted as classes.
import { busy, button, count, field, h } from "./shared/ui.js";
import { classInput, edit, folder, inUse, nothingYet, user } from "./folder.js";
import { jobPage } from "./job.js";
import { tile } from "./objects.js";
import { looks } from "./pictures.js";

// propose names each group after the class that most of it has, if that class is mostly here. Any other gets a new name.
function propose(groups) {
  const sizes = Map.groupBy(inUse(), (o) => o.class);
  const taken = new Set(folder.classes.map((c) => c.toLowerCase()));
  let number = 0;
  const newName = () => (taken.has(`group-${++number}`) ? newName() : `group-${number}`);
  return groups.map((sources) => {
    const members = sources.map((source) => folder.bySource.get(source)).filter(Boolean);
    const [name = newName()] = [...Map.groupBy(members, (o) => o.class)].find(([c, { length }]) => c && 2 * length > Math.max(members.length, sizes.get(c)?.length ?? 0)) ?? [];
    return { sources, chosen: new Set(sources), name: classInput({ value: name, readonly: !user.edits }) };
  });
}

export function groups(main, { signal }) {
  const unlabelled = inUse().filter((o) => !o.class).length;
  const number = h("input", { type: "number", min: 1, max: 1000, placeholder: "Automatic" });
  const among = h("select", h("option", { value: "" }, "All objects"), h("option", { value: "unlabelled", selected: unlabelled > 1 }, "Those with no class"));
  // The names that were typed and the ticks outlive an edit, which draws the page again.
  let found, proposals;
  function accept(some) {
    const classes = some.flatMap((g) => [...g.chosen].filter((source) => folder.bySource.has(source)).map((source) => [source, g.name.value]));
    if (!classes.length) throw new Error("Tick the objects that belong to the class");
    return edit({ assign: Object.fromEntries(classes) });
  }

  function card(g, i) {
    const members = g.sources.map((source) => folder.bySource.get(source)).filter(Boolean);
    const accepted = members.every((o) => !g.chosen.has(o.source) || o.class.toLowerCase() === g.name.value.trim().toLowerCase());
    g.name.ariaLabel = `Class of group ${i + 1}`;
    return h("section.card.stack",
      h("form.row.group", { onsubmit: busy(() => accept([g])) }, h("h2", `Group ${i + 1}`), h("span.soft", count(members.length, "object")),
        h("span.grow", accepted && h("span.badge.good", "Assigned")), g.name,
        user.edits && h("button", { "aria-label": `Accept group ${i + 1}`, "data-key": `accept ${i}` }, "Accept")),
      h("ul.objects", members.map((o) => tile(o, g.chosen, null, o.class || "No class yet"))));
  }
  return jobPage(main, signal, "groups", {
    title: "Groups", verb: "Find groups", again: "Find again", working: "Comparing the objects",
    options: [unlabelled > 0 && field("Among", among), field("Number of groups", number)],
    request: () => ({ count: Math.min(Math.max(Math.round(number.value), 0), 1000), unlabelled: Boolean(among.value) }),
    blocked: () => !folder.objects.length && nothingYet("Groups are found among objects that each have a folder or a video of their own."),
    invitation: () => ["Let like objects find each other", "Objects are grouped by their looks alone. Nothing changes until you name a group and accept it as a class."],
    result(result) {
      if (found !== result) proposals = propose((found = result).groups);
      return [
        h(".row", h("p.soft.grow", `${count(proposals.length, "group")}. `, user.edits && "Name each, untick any stray, and accept it."), looks(),
          user.edits && button("Accept all", () => accept(proposals), "primary", { "data-key": "all" })),
        proposals.map(card),
      ];
    },
  });
}

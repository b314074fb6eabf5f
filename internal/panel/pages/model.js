// The Model page: what the station knows, and the log of its versions.
import { api, button, count, empty, fill, h, when } from "./shared/ui.js";
import { preview } from "./preview.js";
import { barred, clutterNote, dataURL, picture, station } from "./station.js";

const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

export async function model(main, { signal }) {
  const [{ classes, fixed }, { versions }] = await Promise.all(["classes", "versions"].map((path) => api("GET", `api/${path}`, undefined, signal)));
  if (!versions.length && !classes.length) {
    return fill(main, h(".card", empty("There is no model yet", "Each change that you make is kept here as a version, which can be restored or downloaded.",
      h("a.button.primary", { href: "#teach" }, "Teach the first object"))));
  }
  const change = (title, request) => async () => {
    if (await preview(title, request)) await model(main, { signal }).then(() => main.focus());
  };
  const classTile = (c) => h("li.tile", picture(c.jpeg && dataURL(c.jpeg)), h("b.clip", { title: c.name }, c.name),
    h("span.caption", h("span.soft.small", c.views > 0 && count(c.views, "view")),
      !barred() && !fixed && classes.length > 1 && button("Remove", change(`Remove “${c.name}”`, { remove: c.name }), "quiet.small", { "aria-label": `Remove ${c.name}` })));
  const row = (v) => h("tr",
    h("th", { scope: "row" }, `${v.number}`),
    h("td", h("p", v.change), h("p.soft.small", [when(v.time), v.by && `from ${v.by}`, v.program && `program ${v.program}`,
      v.altered !== undefined && `would alter ${count(v.altered, "stored decision")}`].filter(Boolean).join(" · "))),
    h("td.soft.small.facts", h("p", `${count(v.classes, "class", "classes")}, ${size(v.bytes)}`), h("p.mono", v.model)),
    h("td", h(".row.end.actions", v.current && h("span.badge.good", "Running"),
      !v.digest ? h("span.soft.small", "Deleted to make room") : [
        !v.current && !barred() && button("Restore", change(`Restore version ${v.number}`, { restore: v.number }), "", { "aria-label": `Restore version ${v.number}` }),
        h("a.button", { href: `api/versions/${v.number}`, download: true, "aria-label": `Download version ${v.number}` }, "Download"),
      ])));
  fill(main, h(".row", h("h1", "Model"), h("span.soft.grow", count(classes.length, "class", "classes"), station.program && ` for program ${station.program}`),
    !barred() && !fixed && h("a.button.primary", { href: "#teach" }, "Teach an object")),
    station.clutter && h("p.soft", clutterNote),
    classes.length > 0 && h("ul.tiles.classes", classes.map(classTile)),
    h("section.card.stack", h("h2", "Versions and changes"), barred() && h("p.soft.small", barred()),
      h(".scroll", h("table", h("thead", h("tr", h("th", "Version"), h("th", "Change"), h("th", "Model"), h("td"))), h("tbody", versions.map(row))))));
}

// The History page. Its filters are in the address, so that a view can be bookmarked.
import { api, button, count, empty, field, fill, h, toast } from "./shared/ui.js";
import { openDecision, tile } from "./decision.js";
import { station, verdicts, watch } from "./station.js";

export async function history(main, { query, signal }) {
  if (!station.history) return fill(main, h(".card", empty("The history is off", "This station's setting “history” is 0, so it keeps no pictures.")));
  const fetchPage = (more = {}) => api("GET", `api/history?${new URLSearchParams({ ...Object.fromEntries(query), ...more })}`, undefined, signal);
  const first = await fetchPage();
  const [results, total, exporter] = [h(".stack"), h("span.soft"), h("a.button", { download: true }, "Export CSV")];
  let newest = 0;
  let asked = 0;

  async function load() {
    const turn = ++asked;
    const page = await fetchPage();
    if (turn === asked) show(page);
  }
  const newer = button("Show newer", () => load().then(() => results.querySelector("button")?.focus()), "", { hidden: true });

  function show(page) {
    const tiles = h(".tiles");
    const tileOf = (d) => {
      const element = tile(d, (id) => openDecision(id, async () => {
        const fresh = tileOf(await api("GET", `api/history/${id}`));
        element.replaceWith(fresh);
        fresh.focus();
      }));
      return element;
    };
    let oldest;
    const append = ({ decisions, more }) => {
      const added = decisions.map(tileOf);
      tiles.append(...added);
      [oldest, older.hidden] = [decisions.at(-1)?.id, !more];
      return added[0];
    };
    const older = button("Show older", async () => append(await fetchPage({ before: oldest }))?.focus());
    append(page);
    [newest, newer.hidden, total.textContent, exporter.href] = [page.decisions[0]?.id ?? 0, true, count(page.total, "decision"), `api/history.csv?${query}`];
    if (page.total) fill(results, tiles, h(".row.middle", older));
    else if (query.size) fill(results, h(".card", empty("No decision matches", "Try another class or verdict.")));
    else fill(results, h(".card", empty("No decisions yet", `Each object or trigger that the station decides appears here with its picture. The last ${station.history.toLocaleString("en")} are kept.`)));
  }

  function filter(label, key, choices) {
    const select = h("select", choices.map(([value, text]) => h("option", { value, selected: value === (query.get(key) ?? "") }, text)));
    select.onchange = () => {
      if (select.value) query.set(key, select.value);
      else query.delete(key);
      window.history.replaceState(null, "", `#history?${query}`);
      load().catch((error) => signal.aborted || toast(error.message, "bad"));
    };
    return field(label, select);
  }

  const classes = [...new Set([...station.classes, ...first.classes])].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  fill(main, h(".row", h("h1", "History"), total),
    h(".row.bottom.filters",
      filter("Class", "class", [["", "All"], ["unknown", "Unknown only"], ...classes.map((name) => [name, name])]),
      filter("Verdict", "verdict", [["", "All"], ...Object.entries(verdicts).map(([value, [, text]]) => [value, text])]),
      newer, h(".grow"), exporter),
    results);
  show(first);
  // New decisions wait to be asked for, so that nothing moves under a finger.
  watch(async () => {
    const turn = asked;
    const page = await fetchPage({ limit: 1 }).catch(() => null); // The top bar says what is wrong.
    if (turn !== asked || !(page?.decisions[0]?.id > newest)) return;
    if (newest) newer.hidden = false;
    else await load().catch(() => null);
  }, signal);
}

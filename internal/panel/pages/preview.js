// Every change but a lesson is shown before it goes live.
import { api, button, count, dialog, fill, h, note, sentence, toast } from "./shared/ui.js";
import { picture, refresh } from "./station.js";

// More pictures than this tell no more than the totals do.
const mostShown = 60;

function alterations({ altered, checked }) {
  if (!altered.length) return note("info", checked ? `It would alter none of the ${count(checked, "stored decision")}.` : "There are no stored decisions to try it on.");
  const totals = new Map();
  for (const { from, to } of altered) totals.set(`${from} → ${to}`, (totals.get(`${from} → ${to}`) ?? 0) + 1);
  return [
    h("p", h("b", `It would alter ${altered.length.toLocaleString("en")} of ${count(checked, "stored decision")}. `), h("span.soft", "What was published stays as it is.")),
    h(".row", [...totals].map(([change, n]) => h("span.badge.clip", `${change}: ${n}`))),
    h("ul.tiles.altered", { tabindex: 0, "aria-label": "The decisions that would be altered" }, altered.slice(0, mostShown).map(({ decision, from, to }) =>
      h("li.tile", picture(`api/history/${decision}/crop`), h("s.soft.small.clip", from), h("b.clip", { title: to }, to)))),
  ];
}

// preview drafts a change, shows what it would do, and resolves to whether the user applied it.
export function preview(title, request) {
  return new Promise((resolve) => {
    const closed = new AbortController();
    const body = h(".stack", { role: "status" }, h("p.row.waiting", h("span.spinner"), "Working out what this would change…"));
    const cancel = h("button", { onclick: () => box.close() }, "Cancel");
    const actions = h(".row.end", cancel);
    const box = dialog(title, body, actions);
    let applying = Promise.resolve(false);
    box.addEventListener("close", () => {
      closed.abort();
      resolve(applying.catch(() => false));
    });
    cancel.focus();

    api("POST", "api/drafts", request, closed.signal).then((draft) => {
      fill(body, draft.warnings.map((text) => note("warn", sentence(text))), alterations(draft));
      actions.append(button("Apply", () => (applying = api("POST", `api/drafts/${draft.id}/apply`).then(async (version) => {
        await refresh();
        box.close();
        setTimeout(() => toast(`Version ${version.number} is live`), 100); // once every dialog has closed
        return true;
      })), "primary"));
    }, (error) => fill(body, note("bad", sentence(error.message))));
  });
}

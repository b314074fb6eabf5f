// What the pages that run a long job share.
import { api, button, empty, h, note, sentence, sleep } from "./shared/ui.js";
import { edit, folder, ownerOf, redraw, user, watch } from "./folder.js";
import { openObject } from "./object.js";

const POLL_MS = 300;

// jobPage shows the latest job of a kind under a heading. The page gives:
//   title, verb, again and working: its heading, its button before and after a first run, and what it says meanwhile;
//   invitation(): a title and a text for before that; options and request(): its form's controls, and what they ask for;
//   blocked(): why it cannot start, if so; outdated: what to say once the folder has changed; result(job): what was found.
export async function jobPage(main, signal, kind, page) {
  const path = `api/${kind}`, stage = h("p.soft"), bar = h("progress", { "aria-label": "Progress" });
  let job = await api("GET", path, undefined, signal);

  async function start() {
    job = await api("POST", path, page.request?.());
    follow();
  }
  async function stop() {
    job = await api("DELETE", path);
    draw();
  }
  async function follow() {
    draw();
    while (job.phase === "running" && !signal.aborted) {
      stage.textContent = job.total ? `${job.stage[0].toUpperCase()}${job.stage.slice(1)}: ${job.done} of ${job.total}` : "Starting…";
      if (job.total) Object.assign(bar, { max: job.total, value: job.done });
      await sleep(POLL_MS);
      try {
        job = await api("GET", path, undefined, signal);
      } catch (error) {
        job = { phase: "failed", error: error.message, notices: [] };
      }
    }
    if (!signal.aborted && bar.isConnected) draw();
  }

  function failure() {
    const owner = job.file && ownerOf(job.file), retry = () => edit({ leave_out: [job.file] }).then(start);
    return h(".card.stack", { role: "alert" }, h("h2", "It could not be finished"), note("bad", sentence(job.error)),
      owner && h(".row", user.edits && button("Leave that file out and try again", retry, "primary"), button("Show it", () => openObject(owner.source, job.file))));
  }
  function draw() {
    const blocked = job.phase !== "running" && page.blocked?.(), running = job.phase === "running";
    const controls = user.edits && !blocked && (running ? button("Stop", stop, "", { "data-key": "job" })
      : [page.options, button(job.phase === "done" ? page.again : page.verb, start, job.phase === "none" ? "primary" : "", { "data-key": "job" })]);
    redraw(main, h(".row.bottom", h("h1.grow", page.title), job.phase !== "none" && controls), blocked, {
      none: () => !blocked && h(".card", empty(...page.invitation(), h(".row.bottom", controls))),
      running: () => h(".card.empty", h("h2.row", h("span.spinner"), page.working), bar, stage, h("p.small", "It goes on if you leave this page.")),
      failed: failure,
      done: () => [page.outdated && job.state !== folder.state && note("warn", page.outdated), page.result(job.result)],
    }[job.phase](), !running && job.notices.length > 0 && h("section.card.stack", h("h2", "To look into"), h("ul.notices", job.notices.map((text) => h("li", sentence(text))))));
  }
  watch(draw, signal);
  follow();
}

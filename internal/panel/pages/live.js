// The Live page.
import { api, busy, button, empty, field, fill, h, toast } from "./shared/ui.js";
import { openDecision, tile } from "./decision.js";
import { editRegions } from "./regions.js";
import { stage } from "./stage.js";
import { barred, reason, refresh, station, verdictBadge, watch, whenChanged } from "./station.js";

const programName = (name) => name || "Default";

function tools(view) {
  const holder = h("div");
  const mask = button("Show mask", () => {
    mask.ariaPressed = view.mask = !view.mask;
    view.draw();
  }, "", { "aria-pressed": false });
  const edit = button("Edit regions", () => {
    if (!station.size[0]) throw new Error("there is no picture yet to draw on");
    fill(holder, editRegions(view, () => fill(holder, usual) && edit.focus())).querySelector("button").focus();
  }, "", { disabled: !!barred(), title: barred() });
  const about = h("span.soft.small.grow.right");
  const usual = h(".row", mask, edit, about);
  return { element: fill(holder, usual), about };
}

function counts(signal) {
  const body = h(".stack");
  const figure = (label, n, tone = "") => h(`.figure${n ? tone : ""}`, h("b", n.toLocaleString("en")), h("span.soft.small", label));
  const show = whenChanged(({ classes, verdicts }) => {
    const rows = Object.entries(classes).sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
    const scrolled = body.querySelector("ul")?.scrollTop;
    fill(body,
      h(".figures", figure("Decided", rows.reduce((sum, [, n]) => sum + n, 0)), figure("Unknown", classes.unknown ?? 0, ".warn"),
        figure("Pass", verdicts.pass ?? 0, ".good"), figure("Fail", verdicts.fail ?? 0, ".bad")),
      rows.length > 0 && h("ul.bars", rows.map(([name, n]) =>
        h("li", h("span.clip", { title: name }, name), h(name === "unknown" ? "progress.unknown" : "progress", { value: n, max: rows[0][1], "aria-hidden": true }), h("b", n.toLocaleString("en"))))));
    body.querySelector("ul")?.scrollTo(0, scrolled);
  });
  watch((s) => show(s.counts), signal);
  const reset = button("Reset counts", () => api("DELETE", "api/counts").then(refresh), "quiet", { disabled: station.role !== "teach" });
  return h("section.card.stack.tight.counts", h(".row", h("h2.grow", "Counts"), reset), body);
}

function trigger(signal) {
  const [expect, result] = [h("select"), h("div", { role: "status" })];
  const showChoices = whenChanged(([classes, expected]) => fill(expect,
    h("option", { value: "" }, expected.length ? expected.length > 1 ? "The program's list" : `${expected[0]}, as the program` : "Nothing"), classes.map((name) => h("option", { value: name }, name))));
  watch((s) => showChoices([s.classes, s.expect]), signal);
  const fire = busy(async () => {
    const answer = await api("POST", "api/trigger", { expect: expect.value ? [expect.value] : [] });
    const seen = answer.objects.map((o) => o.class ?? "unknown").join(", ");
    fill(result, h("p.row", verdictBadge(answer.verdict), h("span.grow", answer.reason && `${reason(answer.reason)}. `, seen && `Saw ${seen}.`),
      h("span.soft.small", new Date().toLocaleTimeString())));
  });
  return h("form.card.stack", { onsubmit: fire }, h("h2", "Trigger"),
    h(".row.bottom", h(".grow", field("Expect", expect)), h("button.primary", { disabled: station.role !== "teach" }, "Fire trigger")), result);
}

// programs needs its button: the arrow keys pass through a list's choices, and each would reach the line.
function programs(signal) {
  const choice = h("select", station.programs.map((name) => h("option", { value: name }, programName(name))));
  const running = h("span.badge.info.clip");
  const show = whenChanged((name) => ([choice.value, running.textContent] = [name, programName(name)]));
  watch((s) => show(s.program), signal);
  const change = busy(async () => {
    await api("PUT", "api/program", { program: choice.value });
    await refresh();
    toast(`Now running “${programName(choice.value)}”`);
  });
  return h("form.card.stack", { onsubmit: change }, h(".row", h("h2.grow", "Program"), running),
    h(".row.bottom", h(".grow", field("Next program", choice)), h("button", { disabled: station.role !== "teach" }, "Switch")));
}

// latest keeps its tiles still while one has the focus or the pointer, so that it can be chosen.
function latest(signal) {
  const list = h(".strip");
  const card = h("section.card.stack", { hidden: true }, h(".row", h("h2.grow", "Latest decisions"), h("a.small", { href: "#history" }, "All decisions")), list);
  const show = whenChanged((decisions) => {
    card.hidden = !decisions.length;
    fill(list, decisions.map((d) => tile(d, openDecision, true)));
  });
  watch(async () => {
    const answer = await api("GET", "api/history?limit=8").catch(() => null); // The top bar says what is wrong.
    const held = document.querySelector("dialog") || list.querySelector(":focus-visible") || (matchMedia("(hover)").matches && list.matches(":hover"));
    if (answer && !held) show(answer.decisions);
  }, signal);
  return card;
}

export function live(main, { signal }) {
  const view = stage(signal);
  const { element, about } = tools(view);
  const welcome = h(".card", empty("Nothing has been taught yet", "The station decides nothing until it knows an object. That takes about a minute.",
    h("a.button.primary", { href: "#teach" }, "Teach the first object")));
  const working = [counts(signal), trigger(signal)];
  watch((s) => {
    welcome.hidden = !!s.model;
    for (const card of working) card.hidden = !s.model;
    about.textContent = [s.size[0] && s.size.join(" × "), s.version && `model version ${s.version}`, s.clutter && "finds only taught objects, on any backdrop", s.trigger_only && "decides only when triggered"].filter(Boolean).join(" · ");
  }, signal);
  fill(main, h("h1.unseen", "Live"), h(".split.overview", h("section.card.stack", view.element, element),
    h(".stack.side", welcome, working, station.programs.some(Boolean) && programs(signal)), latest(signal)));
}

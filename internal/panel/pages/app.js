// The frame around the pages: the top bar, and what is wrong with the station.
import { fill, h, note, route, sentence, sleep } from "./shared/ui.js";
import { history } from "./history.js";
import { live } from "./live.js";
import { model } from "./model.js";
import { refresh, signIn, station, watch, whenChanged } from "./station.js";
import { teach } from "./teach.js";

const lamp = (tone, text) => h(`span.lamp.${tone}`, text);
const cameraTone = (c) => (c.camera === "up" ? (c.slow ? "warn" : "good") : c.camera_error ? "bad" : c.camera === "ended" ? "off" : "warn");

function lamps(s) {
  if (s.lost) return [["bad", "No connection"]];
  if (s.ended) return [s.camera_error ? ["bad", "Camera down"] : ["off", "Source ended"]];
  return [
    [cameraTone(s), s.camera === "up" ? `Camera ${Math.round(s.fps)} fps` : s.camera_error ? "Camera down" : "Camera starting"],
    { connected: ["good", "Broker connected"], down: ["bad", "Broker down"], none: ["off", "No broker"] }[s.broker],
  ];
}

function alerts(s) {
  if (s.lost) return [["bad", "The station does not answer, so what is shown here is old. Trying again…"]];
  return [
    s.camera_error && ["bad", `No pictures from the camera: ${s.camera_error}`],
    s.slow && ["warn", "The frame rate is low, so fast parts may be missed."],
    s.ended && ["info", "This camera's station has stopped, and is offline until the daemon is restarted."],
    s.broker === "down" && !s.ended && ["warn", `The broker at ${s.broker_url} cannot be reached. Messages that wait for it: ${s.outbox_depth}`],
    s.name_conflict && ["bad", "Another station has this one's name."],
    s.outbox_error && ["bad", s.outbox_error],
  ].filter(Boolean);
}

const show = (id, make) => whenChanged((items) => fill(document.getElementById(id), items.map(make)));
const showLamps = show("lamps", ([tone, text]) => lamp(tone, text));
const showAlerts = show("alerts", ([tone, text]) => note(tone, sentence(text)));

// The links to the daemon's cameras are made once, so that they keep the focus. Each leads to the same page there.
function showCameras(cameras = []) {
  const bar = document.getElementById("cameras");
  if (!bar.firstChild) fill(bar, cameras.map((c) => h("a", { "aria-current": c.station === station.station }, h("span.clip", c.station), h("span")))).hidden = !cameras.length;
  cameras.forEach((c, i) => {
    const link = bar.children[i];
    link.href = c.path + location.hash.split("?")[0];
    Object.assign(link.lastChild, { className: `lamp ${cameraTone(c)}`, textContent: c.camera_error ? "down" : c.camera });
  });
}
addEventListener("hashchange", () => showCameras(station.cameras));

watch((s) => {
  showCameras(s.cameras);
  showLamps(lamps(s));
  showAlerts(alerts(s));
});

while (!(await refresh())) await sleep(1000);
document.getElementById("station").textContent = station.station;
document.title = `${station.station} · Turnsight`;
document.getElementById("lamps").after(...(await signIn()).filter(Boolean));
route({ live, teach, history, model });
for (;;) {
  await sleep(700);
  if (!document.hidden) await refresh();
}

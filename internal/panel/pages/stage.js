// The camera's picture, with outlines, names, regions and the line.
import { api, empty, fill, h, percent, sleep } from "./shared/ui.js";
import { dataURL, station, watch, whenChanged } from "./station.js";

const colours = { known: "#16a34a", unknown: "#f97316", ignored: "#7b8798" };
// Frames are drawn at least this wide, so that outlines stay thin on a small one.
const leastWidth = 1000;

// place gives the style that lays an element over a box of the frame.
export function place([x, y, width, height], [frameWidth, frameHeight]) {
  const share = (part, whole) => `${(100 * part) / whole}%`;
  return { left: share(x, frameWidth), top: share(y, frameHeight), width: share(width, frameWidth), height: share(height, frameHeight) };
}

const kindOf = (o) => (o.outside || o.reason === "cut" ? "ignored" : o.class === null ? "unknown" : "known");

// outline draws each object's mask a little too large, and then cuts the mask itself out.
function outline(pen, objects, k, filled) {
  const runs = (o, grow, draw) => {
    for (let i = 0; i < o.mask.length; i += 3) draw(k * o.mask[i + 1] - grow, k * o.mask[i] - grow, k * (o.mask[i + 2] - o.mask[i + 1]) + 2 * grow, k + 2 * grow);
  };
  const thickness = Math.round(pen.canvas.width / 400);
  pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
  if (filled) {
    pen.fillStyle = "#0b1220e6";
    pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  }
  for (const o of objects) {
    pen.fillStyle = pen.strokeStyle = colours[kindOf(o)];
    pen.lineWidth = thickness;
    if (!o.mask.length) pen.strokeRect(...o.box.map((n) => k * n));
    runs(o, thickness, pen.fillRect.bind(pen));
    pen.fillStyle = "#fff";
    runs(o, 0, (filled ? pen.fillRect : pen.clearRect).bind(pen));
  }
}

function tag(o, size) {
  const [x, y, width] = o.box;
  const kind = kindOf(o);
  const middle = (x + width / 2) / size[0];
  const side = middle < 0.12 ? ".left" : middle > 0.88 ? ".right" : "";
  return kind !== "ignored" && h(`.tag.${kind}${side}${y < 0.1 * size[1] ? ".below" : ""}`, { style: place(o.box, size) },
    h("span", h("b.clip", o.class ?? "unknown"), kind === "known" && percent(o.confidence)));
}

// stage shows pictures until the signal aborts. It asks for the next when it has drawn the last, so a slow link never lags.
export function stage(signal) {
  const [photo, overlay] = [h("canvas", { role: "img", "aria-label": "The camera's picture" }), h("canvas")];
  const [tags, marks, message] = [h(".layer"), h(".layer"), h(".message")];
  const frame = h(".frame", photo, overlay, marks, tags);
  const self = { element: h(".stage", frame, message), frame, marks, mask: false, draw };
  let last;

  function draw() {
    if (!last) return;
    const k = Math.ceil(leastWidth / last.size[0]);
    if (overlay.width !== k * last.size[0] || overlay.height !== k * last.size[1]) [overlay.width, overlay.height] = last.size.map((n) => k * n);
    outline(overlay.getContext("2d"), last.objects, k, self.mask);
    fill(tags, last.objects.map((o) => tag(o, last.size)));
  }

  const say = whenChanged((words) => {
    fill(message, words && empty(...words));
    message.hidden = !words;
  });
  const showMarks = whenChanged(([regions, line, size]) => {
    if (!size[0]) return;
    frame.style.setProperty("--shape", size[0] / size[1]);
    fill(marks, regions.map((box) => h(".region", { style: place(box, size) })),
      line && h(".line", { style: place(line.axis === "x" ? [line.at, 0, 0, size[1]] : [0, line.at, size[0], 0], size) }));
  });
  watch((s) => showMarks([s.regions, s.line, s.size]), signal);

  (async () => {
    say(["Waiting for the camera", ""]);
    for (let misses = 0; !signal.aborted; ) {
      try {
        if (document.hidden) {
          await sleep(300);
          continue;
        }
        const { picture } = await api("GET", `api/live?seen=${last?.number ?? 0}`, undefined, AbortSignal.timeout(10000));
        if (!picture) {
          if (station.camera_error) say(["No picture", "Check the camera and its cable. The station keeps trying."]);
          else if (++misses > 2) say(["Waiting for the camera", ""]);
          continue;
        }
        const image = h("img", { src: dataURL(picture.jpeg) });
        await image.decode();
        if (photo.width !== image.width || photo.height !== image.height) [photo.width, photo.height] = [image.width, image.height];
        photo.getContext("2d").drawImage(image, 0, 0);
        [last, misses] = [picture, 0];
        draw();
        say(null);
      } catch (error) {
        say(error.status === 429 ? ["Too many viewers", "The picture returns when another viewer leaves."] : ["No connection", "The picture returns when the station answers."]);
        await sleep(1000);
      }
    }
  })();
  return self;
}

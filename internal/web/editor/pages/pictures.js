// Pictures: fetched when they are needed, a few at a time, and shown turning.
import { api, h, sentence } from "./shared/ui.js";
import { leaving } from "./folder.js";

// Of the browser's six connections, some stay free for edits.
const AT_ONCE = 3;
// About 30 MB.
const MOST_KEPT = 3000;
// A tile's width has no room for more steps.
const MOST_IN_TURN = 36;

const kept = new Map(), waiting = [];
let keptViews = 0, fetching = 0;

const pathOf = (file, cover) => `api/views?file=${encodeURIComponent(file)}${cover ? "&cover" : ""}`;

// viewsOf resolves to a file's views. One that cannot be read has a single view, with an error.
// The latest request goes first, as that is what the user is looking at.
export async function viewsOf(file, cover, signal) {
  const path = pathOf(file, cover);
  if (kept.has(path)) return kept.get(path);
  if (fetching < AT_ONCE) fetching++;
  else await new Promise((resolve) => waiting.push(resolve));
  try {
    const views = kept.get(path) ?? (await api("GET", path, undefined, signal)).views;
    if (!kept.has(path)) keptViews += views.length;
    kept.set(path, views);
    for (const [oldest, { length }] of kept) {
      if (keptViews <= MOST_KEPT) break;
      kept.delete(oldest);
      keptViews -= length;
    }
    return views.length ? views : [{ name: file, error: "It has no frames." }];
  } catch (error) {
    return signal?.aborted ? [] : [{ name: file, error: sentence(error.message), unanswered: error.status !== 422 }];
  } finally {
    if (waiting.length) waiting.pop()();
    else fetching--;
  }
}

const sight = new IntersectionObserver((entries) => entries.reverse().forEach((entry) => entry.target.onsight(entry.isIntersecting)), { rootMargin: "200px" });
const watched = new Set();

// whenSeen runs work when an element comes into sight, and aborts its signal when that leaves.
export function whenSeen(element, work) {
  if (!watched.size) setTimeout(forgetRemoved, 1000);
  let seen;
  element.onsight = (visible) => {
    seen?.abort();
    if (visible) work((seen = new AbortController()).signal);
  };
  watched.add(element);
  sight.observe(element);
  return element;
}

function forgetRemoved() {
  for (const element of watched) if (!element.isConnected && watched.delete(element)) sight.unobserve(element);
  if (watched.size) setTimeout(forgetRemoved, 1000);
}

// picture holds a view in colour and as its mask. The style sheet shows one of them.
export const picture = (view) => show(h("span.picture"), view);

export function show(element, view) {
  if (!view) return element;
  element.dataset.view = view.name;
  element.title = view.error ?? "";
  if (view.error) {
    element.replaceChildren(h("span.badge.bad", view.unanswered ? "Not loaded" : "Unreadable"));
    return element;
  }
  if (!element.querySelector("img")) element.replaceChildren(h("img.colour", { alt: "", draggable: "false" }), h("img.mask", { alt: "", draggable: "false" }));
  element.children[0].src = `data:image/jpeg;base64,${view.jpeg}`;
  element.children[1].src = `data:image/png;base64,${view.mask}`;
  return element;
}

// looks chooses between colour, grey and the mask, for every picture.
export function looks() {
  const choose = (look) => {
    document.body.dataset.look = look;
    for (const control of document.querySelectorAll(".looks button")) control.ariaPressed = control.value === look;
  };
  return h(".looks", { role: "group", "aria-label": "Show as" }, ["Colour", "Grey", "Mask"].map((look) =>
    h("button", { type: "button", value: look, "aria-pressed": (document.body.dataset.look ?? "Colour") === look, onclick: () => choose(look) }, look)));
}

// turning makes a control turn through n() views: by the pointer's or a finger's place on it, and by the arrow keys.
export function turning(control, n, turnTo, from = () => 0) {
  control.classList.add("turning");
  control.addEventListener("pointermove", (event) => {
    const { left, width } = control.getBoundingClientRect();
    if (n()) turnTo(Math.min(Math.max(Math.floor(((event.clientX - left) / width) * n()), 0), n() - 1));
  });
  control.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || event.altKey || !n()) return;
    event.preventDefault();
    turnTo((from() + by + n()) % n());
  });
  return control;
}

// turntable is a button that shows an object, and fetches the rest of its turn when it is pointed at or has the focus.
export function turntable(object, attributes) {
  const stills = object.kind === "stills", used = object.files.filter((file) => !object.left_out.includes(file));
  const all = used.length ? used : object.files, n = Math.min(all.length, MOST_IN_TURN);
  const files = Array.from({ length: n }, (_, i) => all[Math.floor((i * all.length) / n)]);
  const face = picture(kept.get(pathOf(files[0], !stills))?.[0]), control = h("button.turntable", { type: "button", ...attributes }, face);
  let turn = [], at = 0, fetched;
  const turnTo = (i) => {
    control.style.setProperty("--turn", ((at = i) + 1) / turn.length);
    show(face, turn[i]);
  };
  function start() {
    if (fetched) return;
    fetched = new AbortController();
    if (stills) turn.length = n;
    files.toReversed().forEach(async (file) => {
      const views = await viewsOf(file, false, fetched.signal);
      if (!views.length) return;
      if (stills) turn[files.indexOf(file)] = views[0];
      else turn = views.filter((view) => !leaving(object, view.name).length);
      show(face, turn[at]);
    });
  }
  // A finger leaves each time that it is lifted.
  function stop(event) {
    if (event.pointerType === "touch" || control.matches(event.type === "blur" ? ":hover" : ":focus")) return;
    fetched?.abort();
    [fetched, turn] = [null, []];
  }
  for (const [name, listener] of Object.entries({ pointerenter: start, focus: start, pointerleave: stop, blur: stop })) control.addEventListener(name, listener);
  whenSeen(control, async (signal) => {
    const [cover] = face.firstChild ? [] : await viewsOf(files[0], !stills, signal);
    if (!face.firstChild) show(face, cover);
  });
  return turning(control, () => turn.length, turnTo, () => at);
}

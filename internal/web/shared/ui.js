// What every page needs. Nothing here parses HTML, so users' text stays text.

// h makes an element: h("button.primary", { onclick }, "Save"). The attributes may be left out.
// A string child is text; lists are flattened, and null, undefined and false are skipped.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (name === "style") for (const [property, text] of Object.entries(value)) element.style.setProperty(property, text);
      else if (name.startsWith("aria-") || (value !== false && value != null)) element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
    }
  }
  return fill(element, ...children);
}

// fill replaces an element's children, under the rules of h.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return element;
}

// api calls the server. A failure is thrown with the server's words and its status, which is 0 if nothing answered.
export async function api(method, path, body, signal) {
  let response, answer;
  try {
    response = await fetch(path, { method, signal, body: body && JSON.stringify(body), headers: { "Content-Type": "application/json" } });
    answer = response.headers.get("Content-Type") === "application/json" ? await response.json() : { error: await response.text() };
  } catch (error) {
    throw signal?.aborted ? error : Object.assign(new Error("Turnsight does not answer; check the network, and that it is running"), { status: 0 });
  }
  if (response.status === 401) location.reload(); // to the sign-in page
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

// sentence gives a message from the server its capital and its full stop.
export const sentence = (text) => text.trim().replace(/^[a-z](?=[a-z]*[ ,;'])/, (first) => first.toUpperCase()).replace(/([^.!?…])$/, "$1.");
export const count = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
// percent never rounds up, so that 100% is not claimed lightly.
export const percent = (share) => `${Math.floor(share * 100 + 1e-9)}%`;
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// toast says something for a few seconds. kind is "good" or "bad".
export function toast(text, kind = "good") {
  const note = h(`p.toast.${kind}`, { role: kind === "bad" ? "alert" : "status" }, sentence(text));
  document.querySelector(".toast")?.remove();
  (document.querySelector("dialog[open]") ?? document.body).append(note);
  setTimeout(() => note.remove(), kind === "bad" ? 9000 : 4000);
}

// busy wraps an event handler: its control shows a spinner and ignores repeats until the work ends, and a failure is shown.
// The control is not disabled, as that would lose the keyboard's focus.
export const busy = (work) => async (event) => {
  event.preventDefault();
  const control = event.submitter ?? event.currentTarget;
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  document.querySelector(".toast.bad")?.remove();
  try {
    await work(event);
  } catch (error) {
    if (error.name !== "AbortError") toast(error.message, "bad");
  } finally {
    control.ariaBusy = null;
  }
};

// button makes a button whose work is wrapped in busy. kind is "", "primary", "danger" or "quiet", or several with dots between.
export const button = (label, work, kind = "", attributes = {}) =>
  h(kind ? `button.${kind}` : "button", { type: "button", onclick: busy(work), ...attributes }, label);

// field labels a control.
export const field = (label, control) => h("label.field", label, control);

// note is a standing message. kind is "info", "good", "warn" or "bad".
export const note = (kind, ...content) => h(`p.note.${kind}`, content);

// empty stands where there is nothing to show, and says what to do about it.
export const empty = (title, text, ...actions) => h(".empty", h("h2", title), h("p", text), actions);

// dialog opens a modal window and returns it. Escape closes it, and the focus then goes back to where it was.
export function dialog(title, ...content) {
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() },
    h("header", h("h2", title), h("button.quiet.close", { "aria-label": "Close", onclick: () => element.close() }, "×")),
    h(".stack", content));
  document.body.append(element);
  element.showModal();
  return element;
}

// confirm resolves to whether the user chose verb.
export function confirm(title, text, verb, kind = "primary") {
  return new Promise((resolve) => {
    const element = dialog(title, h("p", text), h(".row.end",
      h("button", { onclick: () => element.close() }, "Cancel"),
      h(`button.${kind}`, { autofocus: true, onclick: () => element.close("yes") }, verb)));
    element.classList.add("narrow");
    element.addEventListener("close", () => resolve(element.returnValue === "yes"));
  });
}

// session returns the user's role, "view" or "teach", and the controls that belong in the top bar.
export async function session() {
  const { role, tokens } = await api("GET", "/session");
  const signOut = () => api("DELETE", "/session").then(() => location.reload());
  return { role, controls: [role === "view" && h("span.badge", "View only"), tokens && button("Sign out", signOut, "quiet")] };
}

// route shows in <main> the page that the address names after its #, as in #history?class=nut. The first is the default.
// A page is async (main, { query, signal }); the signal aborts when the user leaves. route returns a function that shows the page afresh.
export function route(pages) {
  let leave;
  async function show() {
    leave?.abort();
    const { signal } = (leave = new AbortController());
    const [asked, query] = location.hash.slice(1).split("?");
    const name = Object.hasOwn(pages, asked) ? asked : Object.keys(pages)[0];
    for (const link of document.querySelectorAll("nav a[href^='#']")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    for (const open of document.querySelectorAll("dialog")) open.close();
    // A page that is slow to load can then only fill an element that is gone.
    const main = h("main", { tabindex: -1 });
    document.querySelector("main").replaceWith(main);
    try {
      await pages[name](main, { query: new URLSearchParams(query), signal });
    } catch (error) {
      if (!signal.aborted) fill(main, h(".card", empty("This page could not be loaded", sentence(error.message), button("Try again", show, "primary"))));
    }
  }
  addEventListener("hashchange", show);
  show();
  return show;
}

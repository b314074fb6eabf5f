// Drawing regions of interest on the stage, with a pointer or with the keyboard.
import { api, button, h, toast } from "./shared/ui.js";
import { place } from "./stage.js";
import { refresh, station } from "./station.js";

const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// One press of an arrow, as a share of the picture; and the least side of a region, in pixels.
const [step, leastSide] = [0.02, 8];
const clamp = (n, low, high) => Math.round(Math.min(Math.max(n, low), high));

// editRegions lays an editor over a stage, and returns its tools. It calls done when it is over.
export function editRegions(stage, done) {
  const { size, program } = station;
  const layer = h(".layer.editor");
  const boxes = new Map(); // by element

  function set(element, box) {
    boxes.set(element, box);
    Object.assign(element.style, place(box, size));
    element.ariaLabel = `Region at ${box[0]}, ${box[1]}, ${box[2]} by ${box[3]} pixels`;
  }
  const moved = ([x, y, w, h], dx, dy) => [clamp(x + dx, 0, size[0] - w), clamp(y + dy, 0, size[1] - h), w, h];
  const resized = ([x, y, w, h], dx, dy) => [x, y, clamp(w + dx, leastSide, size[0] - x), clamp(h + dy, leastSide, size[1] - y)];
  function remove(element) {
    boxes.delete(element);
    element.remove();
    addButton.focus();
  }

  function add(box) {
    const element = h(".region", { tabindex: 0, role: "application", "aria-describedby": "region-help", onkeydown },
      h("span.remove", { title: "Remove", onclick: () => remove(element) }, "×"), h("span.handle"));
    function onkeydown(event) {
      if (event.key === "Delete" || event.key === "Backspace") remove(element);
      else if (arrows[event.key]) set(element, (event.shiftKey ? resized : moved)(boxes.get(element), ...arrows[event.key].map((sign, axis) => sign * Math.round(step * size[axis]))));
      else return;
      event.preventDefault();
    }
    set(element, box);
    layer.append(element);
    return element;
  }

  layer.onpointerdown = (down) => {
    if (down.button !== 0 || down.target.matches(".remove")) return;
    const bounds = layer.getBoundingClientRect();
    const at = (event) => [clamp(((event.clientX - bounds.x) * size[0]) / bounds.width, 0, size[0]), clamp(((event.clientY - bounds.y) * size[1]) / bounds.height, 0, size[1])];
    const [x0, y0] = at(down);
    let element = down.target.closest(".region");
    const before = boxes.get(element);
    layer.setPointerCapture(down.pointerId);
    layer.onpointermove = (event) => {
      const [x, y] = at(event);
      const drawn = [Math.min(x, x0), Math.min(y, y0), Math.abs(x - x0), Math.abs(y - y0)];
      if (before) set(element, (down.target.matches(".handle") ? resized : moved)(before, x - x0, y - y0));
      else if (Math.min(drawn[2], drawn[3]) >= leastSide) set((element ??= add(drawn)), drawn);
    };
    layer.onlostpointercapture = () => {
      layer.onpointermove = null;
      element?.focus();
    };
  };

  function end() {
    layer.remove();
    stage.marks.hidden = false;
    done();
  }
  const save = (body, said) => async () => {
    await api("PUT", "api/regions", { program, ...body() });
    await refresh();
    toast(said);
    end();
  };
  const addButton = button("Add region", () => add([size[0] / 4, size[1] / 4, size[0] / 2, size[1] / 2].map(Math.floor)).focus());
  const tools = h(".stack",
    h(".row", addButton, station.regions_drawn && button("Reset", save(() => ({ reset: true }), "The regions are those of the settings again")), h(".grow"),
      button("Cancel", end), button("Save regions", save(() => ({ regions: [...boxes.values()] }), "Regions saved"), "primary")),
    h("p.soft.small", { id: "region-help" }, "Drag on the picture to draw a region. The arrow keys move it, Shift with an arrow resizes it, and Delete removes it. With no region, the whole picture counts."));

  station.regions.forEach(add);
  stage.marks.hidden = true;
  stage.frame.append(layer);
  return tools;
}

const SVG = "http://www.w3.org/2000/svg";
const TOOLS = { floor: "Floor point", robot: "Robot place", warning: "Warning zone", stop: "Stop zone" };
const NUMBERS = { stop_gap_m: "Stop under (m)", warning_gap_m: "Warn under (m)", hold_s: "Keep a hidden person (s)" };
const LAYOUT = `
  <div class="bar"><span class="tools"></span>
    <button class="close">Close zone</button><button class="save">Save layout</button></div>
  <div class="stage"><img alt="A frame to draw the layout on" draggable="false">
    <svg viewBox="0 0 1 1" preserveAspectRatio="none"></svg><div class="marks"></div></div>
  <small>Click to add a point. Close a zone at its first corner. Drag a point to move it.</small>
  <div class="rows"></div>`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function numberInput(label, holder, key) {
  const input = make("input", { type: "number", step: "any", value: holder[key] ?? "", ariaLabel: label });
  input.oninput = () => (holder[key] = input.value === "" ? null : input.valueAsNumber);
  return input;
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (parentElement.querySelector(".editor")) return;
  const root = parentElement.appendChild(make("div", { className: "editor", innerHTML: LAYOUT }));
  const find = (selector) => root.querySelector(selector);
  const stage = find(".stage");
  const layout = structuredClone(data.layout);
  let [open, dragged] = [null, null];
  find("img").src = data.picture;
  for (const [value, name] of Object.entries(TOOLS)) {
    const input = make("input", { type: "radio", name: "tool", value, checked: value === "floor", onchange: close });
    find(".tools").append(make("label", {}, input, name));
  }

  function place(event) {
    const box = stage.getBoundingClientRect();
    // Near the border a point snaps to it: a sliver left out of a zone is a blind spot.
    const snap = (offset, size) => (offset < 6 ? 0 : offset > size - 6 ? 1 : offset / size);
    return [snap(event.clientX - box.left, box.width), snap(event.clientY - box.top, box.height)];
  }

  function close() {
    layout.zones = layout.zones.filter((zone) => zone.corners.length > 2);
    open = null;
    list();
  }

  function draw() {
    const outline = (className, corners, closed) => {
      const shape = document.createElementNS(SVG, closed ? "polygon" : "polyline");
      shape.setAttribute("points", corners.join(" "));
      shape.setAttribute("class", className);
      return shape;
    };
    const floor = layout.floor.map((point) => point.picture);
    find("svg").replaceChildren(
      outline("floor", floor, floor.length === 4),
      ...layout.zones.map((zone) => outline(zone.kind, zone.corners, zone !== open)),
    );
    const mark = (point, name = "") => {
      const dot = make("i", { point, className: name && "named" }, name);
      dot.style.cssText = `left:${point[0] * 100}%;top:${point[1] * 100}%`;
      return dot;
    };
    find(".marks").replaceChildren(
      ...layout.zones.flatMap((zone) => zone.corners.map((corner) => mark(corner))),
      ...floor.map((point, at) => mark(point, `${at + 1}`)),
      ...layout.robots.map((point, at) => mark(point, `R${at + 1}`)),
    );
    find(".close").disabled = !open || open.corners.length < 3;
  }

  function list() {
    const row = (among, at, name, ...fields) => {
      const remove = make("button", { ariaLabel: `Remove ${name}` }, "Remove");
      remove.onclick = () => {
        among.splice(at, 1);
        close();
      };
      return make("p", {}, make("b", {}, name), ...fields, remove);
    };
    const metres = (point, at) => ["x", "y"].map((axis, key) => make("label", {}, `${axis} (m)`, numberInput(`Floor point ${at + 1} ${axis}`, point.metres, key)));
    const named = (zone) => make("input", { value: zone.name, ariaLabel: "Zone name", oninput: (event) => (zone.name = event.target.value) });
    find(".rows").replaceChildren(
      ...layout.floor.map((point, at) => row(layout.floor, at, `Floor point ${at + 1}`, ...metres(point, at))),
      ...layout.robots.map((_, at) => row(layout.robots, at, `Robot place R${at + 1}`)),
      ...layout.zones.map((zone, at) => row(layout.zones, at, TOOLS[zone.kind], named(zone))),
      make("p", { className: "wide" }, ...Object.entries(NUMBERS).map(([key, label]) => make("label", {}, label, numberInput(label, layout, key)))),
    );
    draw();
  }

  stage.onpointerdown = (event) => {
    const [tool, { point }] = [find(".tools :checked").value, event.target];
    if (point && point === open?.corners[0] && open.corners.length > 2) return close();
    dragged = point ?? place(event);
    stage.setPointerCapture(event.pointerId);
    if (point) return;
    if (tool === "robot") layout.robots.push(dragged);
    else if (tool !== "floor") {
      if (!open) layout.zones.push((open = { name: `Zone ${layout.zones.length + 1}`, kind: tool, corners: [] }));
      open.corners.push(dragged);
    } else if (layout.floor.length < 4) layout.floor.push({ picture: dragged, metres: [null, null] });
    list();
  };
  stage.onpointermove = (event) => {
    dragged?.splice(0, 2, ...place(event));
    if (dragged) draw();
  };
  stage.onpointerup = stage.onpointercancel = () => (dragged = null);
  find(".close").onclick = close;
  find(".save").onclick = () => {
    close();
    const empty = [...root.querySelectorAll(".rows input")].find((input) => input.value === "");
    if (empty) Object.assign(empty, { required: true }).reportValidity();
    else setTriggerValue("saved", structuredClone(layout));
  };
  list();
}

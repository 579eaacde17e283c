const SVG = "http://www.w3.org/2000/svg";
const LAYOUT = `
  <div class="bar">
    <label><input type="radio" name="kind" value="watch" checked> Watch this area</label>
    <label><input type="radio" name="kind" value="ignore"> Ignore this area</label>
    <span></span>
    <button class="close">Close shape</button>
    <button class="undo">Undo</button>
    <button class="save">Save mask</button>
  </div>
  <div class="stage"><img alt="A frame to draw the mask on" draggable="false">
    <svg viewBox="0 0 1 1" preserveAspectRatio="none"></svg><div class="corners"></div></div>
  <small>Click the corners of an area, and its first corner again to close it. Drag a corner to move it.</small>`;

export default function ({ data, parentElement, setTriggerValue }) {
  if (parentElement.querySelector(".editor")) return;
  const root = parentElement.appendChild(document.createElement("div"));
  root.className = "editor";
  root.innerHTML = LAYOUT;
  const find = (selector) => root.querySelector(selector);
  const stage = find(".stage");
  find("img").src = data.picture;

  const shapes = [];
  let open = null;
  let dragged = null;
  const finished = () => shapes.filter((shape) => shape.corners.length > 2);

  function place(event) {
    const box = stage.getBoundingClientRect();
    // Within a few pixels of the border, a corner snaps to it: a sliver left out is a blind spot.
    const snap = (offset, size) => (offset < 8 ? 0 : offset > size - 8 ? 1 : offset / size);
    return [snap(event.clientX - box.left, box.width), snap(event.clientY - box.top, box.height)];
  }

  function draw() {
    find("svg").replaceChildren(
      ...shapes.map((shape) => {
        const outline = document.createElementNS(SVG, shape === open ? "polyline" : "polygon");
        outline.setAttribute("points", shape.corners.join(" "));
        outline.setAttribute("class", shape.kind);
        return outline;
      }),
    );
    find(".corners").replaceChildren(
      ...shapes.flatMap((shape) =>
        shape.corners.map((corner) => {
          const dot = Object.assign(document.createElement("i"), { corner });
          dot.style.cssText = `left:${corner[0] * 100}%;top:${corner[1] * 100}%`;
          return dot;
        }),
      ),
    );
    find(".close").disabled = !open || open.corners.length < 3;
    find(".undo").disabled = !shapes.length;
    find(".save").disabled = !finished().length;
  }

  stage.onpointerdown = (event) => {
    const corner = event.target.corner;
    if (corner && corner === open?.corners[0] && open.corners.length > 2) open = null;
    else if (corner) dragged = corner;
    else {
      if (!open) shapes.push((open = { kind: find("input:checked").value, corners: [] }));
      open.corners.push((dragged = place(event)));
    }
    stage.setPointerCapture(event.pointerId);
    draw();
  };
  stage.onpointermove = (event) => {
    if (!dragged) return;
    dragged.splice(0, 2, ...place(event));
    draw();
  };
  stage.onpointerup = stage.onpointercancel = () => (dragged = null);

  find(".close").onclick = () => {
    open = null;
    draw();
  };
  find(".undo").onclick = () => {
    if (open) open.corners.pop();
    else open = shapes.at(-1);
    if (!open.corners.length) {
      shapes.pop();
      open = null;
    }
    draw();
  };
  find(".save").onclick = () => {
    const of = (kind) => finished().filter((s) => s.kind === kind).map((s) => s.corners);
    setTriggerValue("saved", { watch: of("watch"), ignore: of("ignore") });
  };
  draw();
}

// What is drawn over the picture. Each line has a dark rim, so that it shows on any ground.

function rimmed(pen, path, colour, width, dashes = []) {
  pen.setLineDash(dashes);
  for (const [strokeStyle, lineWidth] of [["#000a", width + 2], [colour, width]]) {
    Object.assign(pen, { strokeStyle, lineWidth }).stroke(path);
  }
  pen.setLineDash([]);
}

function tag(pen, text, x, y, colour) {
  pen.font = "600 12px sans-serif";
  const [top, width] = [Math.max(0, y), pen.measureText(text).width + 11];
  Object.assign(pen, { fillStyle: "#000b" }).fillRect(x, top, width, 16);
  Object.assign(pen, { fillStyle: colour }).fillRect(x, top, 4, 16);
  Object.assign(pen, { fillStyle: "#fff" }).fillText(text, x + 7, top + 12);
}

/** A box of `whose` is another person's: dashed, and named below. `pale` is for false colours, which swallow ours. */
export function drawBox({ pen, to }, box, colour, { chosen, whose, dashed, key, pale, by }) {
  const [[left, top], [right, bottom]] = [to(box.x0, box.y0), to(box.x1, box.y1)];
  const outline = new Path2D(`M${left} ${top}H${right}V${bottom}H${left}z`);
  rimmed(pen, outline, whose || pale ? "#fff" : colour, chosen ? 2 : 1.5, whose || dashed ? [6, 4] : []);
  if (whose) return tag(pen, `${whose}: ${box.label}`, left - 1, bottom + 3, colour);
  // On a narrow box the class's key stands for its name, which would hide the neighbours.
  const name = chosen || !key || right - left > 7 * box.label.length ? box.label : key;
  tag(pen, by ? `${by}: ${box.label}` : name, left - 1, top - 21, colour);
  if (!chosen) return;
  const handles = new Path2D();
  for (const x of [left, right]) for (const y of [top, bottom]) handles.rect(x - 3, y - 3, 6, 6);
  Object.assign(pen, { fillStyle: "#fff" }).fill(handles);
  Object.assign(pen, { strokeStyle: "#000", lineWidth: 1 }).stroke(handles);
}

export function drawPoint({ pen, to }, point, { suggested }) {
  const [x, y] = to(...point);
  const path = new Path2D(suggested ? "" : `M${x - 16} ${y}h11m10 0h11M${x} ${y - 16}v11m0 10v11M${x + 10} ${y}`);
  path.arc(x, y, suggested ? 22 : 10, 0, 2 * Math.PI);
  rimmed(pen, path, suggested ? "#fff" : "#F0E442", 2, suggested ? [5, 4] : []);
}

/** The region mask's edge: whoever is outside it leaves a frame Ok. `outlines` are in shares of the sides. */
export function drawWatched({ pen, to }, outlines, width, height) {
  const shapes = outlines.map((corners) => `M${corners.map(([x, y]) => to(x * width, y * height)).join("L")}z`);
  rimmed(pen, new Path2D(shapes.join("")), "#fff", 1.5, [8, 6]);
}

export function drawCrossHairs({ pen, to, width, height }, point) {
  const [x, y] = to(...point);
  pen.globalAlpha = 0.45;
  rimmed(pen, new Path2D(`M0 ${y}H${width}M${x} 0V${height}`), "#fff", 0.75);
  pen.globalAlpha = 1;
}

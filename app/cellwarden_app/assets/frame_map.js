// Points are written straight into pixels: 50,000 canvas calls a frame would not stay fluid.
const SHAPES = {
  circle: (x, y) => Math.hypot(x, y) <= 0.85,
  "circle-open": (x, y) => Math.abs(Math.hypot(x, y) - 0.75) <= 0.25,
  x: (x, y) => Math.abs(Math.abs(x) - Math.abs(y)) <= 0.38,
  cross: (x, y) => Math.min(Math.abs(x), Math.abs(y)) <= 0.3,
  square: (x, y) => Math.max(Math.abs(x), Math.abs(y)) <= 0.75,
  diamond: (x, y) => Math.abs(x) + Math.abs(y) <= 1.1,
  "triangle-up": (x, y) => Math.abs(x) <= (y + 1) / 2,
  "triangle-down": (x, y) => Math.abs(x) <= (1 - y) / 2,
  star: (x, y) => Math.sqrt(Math.abs(x)) + Math.sqrt(Math.abs(y)) <= 1.25,
  hexagon: (x, y) => Math.abs(y) <= 0.87 && Math.abs(x) + Math.abs(y) * 0.58 <= 1,
};
const MARGIN = 24, REACH = 12, CARD = [280, 260];

const bytes = (text) => {
  const raw = atob(text), decoded = new Uint8Array(raw.length);
  for (let i = 0; i < raw.length; i++) decoded[i] = raw.charCodeAt(i);
  return decoded;
};

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The [x, y] pixel offsets of a shape. */
function stamp(symbol, radius) {
  const offsets = [];
  for (let y = -radius; y <= radius; y++)
    for (let x = -radius; x <= radius; x++)
      if (SHAPES[symbol](x / (radius + 0.3), y / (radius + 0.3))) offsets.push([x, y]);
  return offsets;
}

function swatch({ symbol, colour }) {
  const canvas = element("canvas", { width: 27, height: 27 }), pen = canvas.getContext("2d");
  pen.fillStyle = colour;
  for (const [x, y] of stamp(symbol, 12)) pen.fillRect(13 + x, 13 + y, 1, 1);
  return canvas;
}

class FrameMap {
  constructor(parent) {
    this.dots = element("canvas");
    this.top = element("canvas", { role: "img", ariaLabel: "Map of the frames" });
    this.legend = element("div", { className: "legend" });
    this.card = element("div", { className: "card", hidden: true });
    const zoomBy = (factor) => () => this.zoom(factor, this.width / 2, this.height / 2);
    const tools = [["+", "Zoom in", zoomBy(1.6)], ["−", "Zoom out", zoomBy(1 / 1.6)], ["Fit", "Show all", () => this.fit()]]
      .map(([text, title, onclick]) => element("button", { title, onclick }, text));
    const plot = element("div", { className: "plot" }, this.dots, this.top, element("div", { className: "tools" }, ...tools), this.card);
    parent.append(element("div", { className: "map" }, this.legend, plot));
    Object.assign(this, { view: { scale: 1, x: 0, y: 0 }, hidden: new Set(), chosen: new Set() });
    Object.assign(this.top, {
      onpointerdown: (event) => {
        this.top.setPointerCapture(event.pointerId);
        this.drag = { pans: event.shiftKey || event.button > 0, path: [[event.offsetX, event.offsetY]] };
      },
      onpointermove: (event) => this.moved(event.offsetX, event.offsetY),
      onpointerup: () => this.released(),
      onpointerleave: () => this.hover(-1),
      oncontextmenu: (event) => event.preventDefault(),
      onwheel: (event) => {
        if (!event.ctrlKey && !event.metaKey) return; // the wheel alone scrolls the page
        event.preventDefault();
        this.zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
      },
    });
    new ResizeObserver(() => this.redraw()).observe(plot);
  }

  show(data, report) {
    this.report = report;
    if (data.version === this.data?.version) return;
    if (data.colouring !== this.data?.colouring) this.hidden.clear();
    this.data = data;
    this.places = new Float32Array(bytes(data.places).buffer);
    this.hashes = bytes(data.hashes);
    for (const name of ["ids", "group", "recording", "position", "tag"]) this[name] = new Uint32Array(bytes(data[name]).buffer);
    this.legend.replaceChildren(...data.groups.map((group) => {
      const button = element("button", { title: "Hide or show", ariaPressed: !this.hidden.has(group.name) }, swatch(group), `${group.name} (${group.count.toLocaleString("en")})`);
      button.onclick = () => {
        if (!this.hidden.delete(group.name)) this.hidden.add(group.name);
        button.ariaPressed = !this.hidden.has(group.name);
        this.redraw();
      };
      return button;
    }));
    this.redraw();
  }

  /** Calls `visit(row, x, y)` for each point in view. */
  each(visit) {
    const { scale, x, y } = this.view, { width, height, places } = this;
    const shown = this.data.groups.map((group) => !this.hidden.has(group.name));
    for (let row = 0; row < this.ids.length; row++) {
      const across = (MARGIN + places[2 * row] * (width - 2 * MARGIN)) * scale + x;
      const down = (MARGIN + places[2 * row + 1] * (height - 2 * MARGIN)) * scale + y;
      if (shown[this.group[row]] && across >= 0 && down >= 0 && across < width && down < height) visit(row, across, down);
    }
  }

  redraw() {
    cancelAnimationFrame(this.waiting);
    this.waiting = requestAnimationFrame(() => this.draw());
  }

  draw() {
    [this.width, this.height] = [this.top.clientWidth, this.top.clientHeight];
    if (!this.width) return;
    const ratio = Math.min(devicePixelRatio, 2), [width, height] = [this.width, this.height].map((side) => Math.round(side * ratio));
    for (const canvas of [this.dots, this.top]) Object.assign(canvas, { width, height });
    this.top.getContext("2d").scale(ratio, ratio);
    const crowd = this.ids.length / this.view.scale, radius = Math.round(ratio * (crowd > 10000 ? 2 : crowd > 1000 ? 3 : 4));
    const image = new ImageData(width, height), pixels = new Uint32Array(image.data.buffer);
    const stamps = this.data.groups.map(({ symbol }) => Int32Array.from(stamp(symbol, radius), ([x, y]) => y * width + x));
    const inks = this.data.groups.map(({ colour }) => parseInt(colour.match(/\w\w/g).reverse().join(""), 16));
    this.each((row, across, down) => {
      const x = Math.round(across * ratio), at = Math.round(down * ratio) * width + x, own = this.group[row];
      if (x < radius || x >= width - radius) return;
      const ink = inks[own] | ((this.chosen.size && !this.chosen.has(this.ids[row]) ? 70 : 255) << 24);
      for (const offset of stamps[own]) if (ink < 0 || pixels[at + offset] >>> 24 < 255) pixels[at + offset] = ink;
    });
    this.dots.getContext("2d").putImageData(image, 0, 0);
  }

  fit() {
    this.view = { scale: 1, x: 0, y: 0 };
    this.redraw();
  }

  zoom(factor, x, y) {
    const view = this.view, scale = Math.min(500, Math.max(1, view.scale * factor)), by = scale / view.scale;
    if (scale === 1) return this.fit();
    this.view = { scale, x: x - (x - view.x) * by, y: y - (y - view.y) * by };
    this.hover(-1);
    this.redraw();
  }

  nearest(x, y) {
    let found = [-1], least = REACH ** 2;
    this.each((row, across, down) => {
      const distance = (across - x) ** 2 + (down - y) ** 2;
      if (distance <= least) [found, least] = [[row, across, down], distance];
    });
    return found;
  }

  /** Clears the top layer, and returns its pen. */
  pen() {
    const pen = this.top.getContext("2d");
    pen.clearRect(0, 0, this.width, this.height);
    pen.beginPath();
    return Object.assign(pen, { strokeStyle: getComputedStyle(this.top).color, lineWidth: 1.5 });
  }

  hover(row, x, y) {
    if (row === this.hovered) return;
    this.hovered = row;
    const pen = this.pen();
    clearTimeout(this.loading);
    this.card.hidden = row < 0;
    if (row < 0) return;
    pen.arc(x, y, 8, 0, 2 * Math.PI);
    pen.stroke();
    const { picture, tags, recordings } = this.data, image = element("img", { alt: "" });
    const hash = Array.from(this.hashes.subarray(32 * row, 32 * row + 32), (byte) => byte.toString(16).padStart(2, "0")).join("");
    // A pointer that is only passing over must not ask the server for every frame on its way.
    this.loading = setTimeout(() => (image.src = picture.replace("SHA256", hash)), 40);
    this.card.replaceChildren(image, element("div", {}, element("b", {}, tags[this.tag[row]])), element("div", {}, `${recordings[this.recording[row]]}, frame ${this.position[row]}`));
    this.card.style.left = `${Math.max(0, x + CARD[0] + 16 < this.width ? x + 16 : x - CARD[0] - 10)}px`;
    this.card.style.top = `${Math.max(0, Math.min(y - 40, this.height - CARD[1]))}px`;
  }

  moved(x, y) {
    if (!this.drag) return this.hover(...this.nearest(x, y));
    const { pans, path } = this.drag, [lastX, lastY] = path.at(-1);
    path.push([x, y]);
    this.hover(-1);
    if (pans) {
      Object.assign(this.view, { x: this.view.x + x - lastX, y: this.view.y + y - lastY });
      return this.redraw();
    }
    const pen = this.pen();
    for (const corner of path) pen.lineTo(...corner);
    pen.closePath();
    pen.stroke();
  }

  released() {
    const { pans, path } = this.drag ?? { pans: true };
    this.drag = null;
    if (pans) return;
    let rows = [];
    if (path.every(([x, y]) => Math.hypot(x - path[0][0], y - path[0][1]) < 5)) {
      rows = this.nearest(...path[0]).slice(0, 1).filter((row) => row >= 0);
    } else {
      // The lasso is filled once, so that each point is one look-up and not one polygon test.
      const pen = new OffscreenCanvas(this.width, this.height).getContext("2d");
      for (const corner of path) pen.lineTo(...corner);
      pen.fill();
      const inside = pen.getImageData(0, 0, this.width, this.height).data;
      this.each((row, x, y) => inside[4 * (Math.floor(y) * this.width + Math.floor(x)) + 3] > 127 && rows.push(row));
    }
    this.chosen = new Set(rows.map((row) => this.ids[row]));
    this.redraw();
    this.report("chosen", [...this.chosen]);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  (parentElement.frameMap ??= new FrameMap(parentElement)).show(data, setStateValue);
}

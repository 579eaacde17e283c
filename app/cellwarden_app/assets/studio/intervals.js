import { button, clamp, counted, fill, h, number, say, surface } from "./dom.js";
import { Timeline } from "./timeline.js";

const MISSING = 255;
const OK = "ok";
const HINT = "Drag across the traces or the timeline to choose rows, and press a label's key. The wheel zooms.";

const unpack = (text, Kind) => new Kind(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);

/** Sensors' traces above the studio's timeline. A step is one row, or several in a long recording. */
export class IntervalEditor {
  #visit = Math.random().toString(36).slice(2);
  #strokes = [];
  #undos = [];
  #range = null;
  #cursor = 0;
  #view = [0, 1];

  constructor(parent, data) {
    this.lanes = unpack(data.lanes, Uint8Array);
    this.rows = unpack(data.rows, Uint32Array);
    this.clock = unpack(data.clock, Float64Array);
    this.codes = new Uint8Array(this.clock.length);
    this.timeline = new Timeline({
      onSeek: (step) => this.#choose(step, null),
      onRange: (from, to) => this.#choose(to, [Math.min(from, to), Math.max(from, to)]),
      onView: (...view) => ((this.#view = view), this.#drawTraces()),
    });
    const height = clamp(data.sensors.length * 34, 240, 560);
    this.traces = h("canvas", { role: "img", "aria-label": "Traces", style: `height:${height}px` });
    // The traces share the timeline's columns, so it can take their pointer as its own, below its ruler.
    this.traces.onpointerdown = (down) => {
      const { pointerId, button, shiftKey, clientX } = down;
      this.timeline.element.onpointerdown({ pointerId, button, shiftKey, clientX, offsetY: Infinity });
    };
    const onWheel = (event) => {
      event.preventDefault();
      this.timeline.element.dispatchEvent(new WheelEvent("wheel", event));
    };
    this.traces.addEventListener("wheel", onWheel, { passive: false });
    this.buttons = h("div", { className: "bar" });
    this.chosen = h("span", { className: "chosen" });
    this.saving = h("small", { role: "status" });
    const status = h("div", { className: "bar" }, this.chosen, this.saving);
    const parts = [this.buttons, this.traces, this.timeline.element, status];
    this.root = h("div", { className: "intervals", tabIndex: 0, onkeydown: (e) => this.#key(e) }, ...parts);
    parent.append(this.root);
    new ResizeObserver(() => this.data && this.#show()).observe(this.root);
  }

  update(data, send) {
    Object.assign(this, { data, send });
    this.#show();
  }

  /** Strokes that the server has not confirmed yet. */
  get #waiting() {
    const [visit, count] = this.data.saved ?? [];
    return this.#strokes.slice(visit === this.#visit ? count : 0);
  }

  /** What holds between two rows, as strokes that would bring it back. */
  #between(start, end) {
    const over = [...this.data.intervals, ...this.#waiting].filter(([a, b]) => a < end && b > start);
    return [[start, end, OK], ...over.map(([a, b, label]) => [Math.max(a, start), Math.min(b, end), label])];
  }

  #stepOf(row) {
    let [low, high] = [0, this.codes.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.rows[middle] <= row) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  #choose(cursor, range) {
    [this.#cursor, this.#range] = [cursor, range];
    this.root.focus({ preventScroll: true });
    this.#show();
  }

  #label(label) {
    if (!this.#range || !label) return;
    const [start, end] = [this.rows[this.#range[0]], this.rows[this.#range[1] + 1]];
    this.#undos.push(this.#between(start, end));
    this.#add([[start, end, label]]);
  }

  #add(strokes = []) {
    this.#strokes.push(...strokes);
    this.#range = null;
    if (strokes.length) this.send({ visit: this.#visit, list: [...this.#strokes] });
    this.#show();
  }

  #key(event) {
    const key = event.key.toLowerCase();
    const way = { arrowleft: -1, arrowright: 1 }[key];
    if (key === "z") this.#add(this.#undos.pop());
    else if (event.ctrlKey || event.metaKey || event.altKey) return;
    else if (/^[0-9]$/.test(key)) this.#label([OK, ...this.data.labels][key]);
    else if (key === "escape") this.#choose(this.#cursor, null);
    else if (way) {
      const to = clamp(this.#cursor + way, 0, this.codes.length - 1);
      const from = this.#range?.find((step) => step !== this.#cursor) ?? this.#cursor;
      this.#choose(to, event.shiftKey ? [Math.min(from, to), Math.max(from, to)] : null);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #colour(code) {
    return this.data.colours[(code - 1) % this.data.colours.length];
  }

  #show() {
    const { labels, unit, keys } = this.data;
    this.codes.fill(0);
    for (const [start, end, label] of this.#between(this.rows[0], this.rows.at(-1))) {
      this.codes.fill(labels.indexOf(label) + 1, this.#stepOf(start), this.#stepOf(end - 1) + 1);
    }
    const name = (step) => number(Math.round(this.clock[step] * 100) / 100) + unit;
    const look = (code) => code && { colour: this.#colour(code), height: 1, striped: code % 2 === 0 };
    const range = this.#range;
    this.timeline.show({ codes: this.codes, look, name, cursor: this.#cursor, range, track: this.#visit });
    this.#drawTraces();

    fill(this.buttons, JSON.stringify([labels, !range, this.#undos.length]), () => [
      button("Normal", "0", () => this.#label(OK), { disabled: !range }),
      ...labels.map((label, at) => {
        const looks = { disabled: !range, style: `--colour:${this.#colour(at + 1)}` };
        return button(label, at < keys && `${at + 1}`, () => this.#label(label), looks);
      }),
      button("Undo", "Z", () => this.#add(this.#undos.pop()), { disabled: !this.#undos.length }),
    ]);
    const rows = range && counted(this.rows[range[1] + 1] - this.rows[range[0]], "row");
    const here = `At ${name(this.#cursor)}: ${labels[this.codes[this.#cursor] - 1] ?? "normal"}. ${HINT}`;
    say(this.chosen, range ? `${name(range[0])} to ${name(range[1])}: ${rows}` : here);
    say(this.saving, this.#waiting.length ? "Saving…" : "All saved");
  }

  #drawTraces() {
    const { pen, width, height } = surface(this.traces);
    const [[first, span], { sensors }, steps] = [this.#view, this.data, this.codes.length];
    const columns = Math.min(span, Math.ceil(width));
    const [wide, lane] = [width / columns, height / sensors.length];
    const from = (column) => first + Math.floor((column * span) / columns);
    const { color: ink, fontFamily } = getComputedStyle(this.traces);
    pen.globalAlpha = 0.16;
    for (let column = 0; column < columns; column++) {
      const code = this.codes[from(column)];
      if (!code) continue;
      pen.fillStyle = this.#colour(code);
      const [left, right] = [column, column + 1].map((edge) => Math.round(edge * wide));
      pen.fillRect(left, 0, right - left, height);
    }
    Object.assign(pen, { fillStyle: ink, strokeStyle: "#2b8cc4", font: `600 11px ${fontFamily}` });
    const [left, right] = this.#range ?? [this.#cursor, this.#cursor];
    pen.fillRect(((left - first) / span) * width, 0, Math.max(2, ((right + 1 - left) / span) * width), height);
    pen.globalAlpha = 1;
    sensors.forEach((sensor, at) => {
      const [lows, highs] = [0, 1].map((side) => this.lanes.subarray((2 * at + side) * steps));
      const y = (value) => (at + 0.95 - (0.8 * value) / MISSING) * lane;
      pen.beginPath();
      for (let column = 0; column < columns; column++) {
        let [low, high] = [MISSING, -1];
        for (let step = from(column); step < from(column + 1); step++) {
          if (lows[step] !== MISSING) [low, high] = [Math.min(low, lows[step]), Math.max(high, highs[step])];
        }
        if (high < 0) pen.stroke(), pen.beginPath();
        else for (const value of [low, high]) pen.lineTo((column + 0.5) * wide, y(value));
      }
      pen.stroke();
      pen.clearRect(0, at * lane, pen.measureText(sensor).width + 6, 14);
      pen.fillText(sensor, 2, at * lane + 11);
    });
  }
}

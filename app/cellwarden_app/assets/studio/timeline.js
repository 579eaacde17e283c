import { clamp, drag, h, surface } from "./dom.js";

const RULER = 18;
const FEWEST_SHOWN = 20;
const TICK_SPACING = 110;
const LATER_MS = 250;

/**
 * Steps in time: frames, cycles or samples. It knows nothing of what they are.
 *
 * `show` takes `codes` (one a step; where steps share a pixel, the highest shows), `look(code)`
 * ({colour, height from 0 to 1, striped}, or nothing), `name(step)`, `cursor`, and optionally `range`
 * ([first, last]) and `trace` (one a step, 0 to 255). Another `track` resets the zoom.
 *
 * The ruler scrubs. Below it a click seeks, and a drag or a Shift-click chooses a range.
 * `onView(first, span)` is told which steps are drawn.
 */
export class Timeline {
  element = h("canvas", { className: "timeline", role: "img", "aria-label": "Timeline" });
  #shown = { codes: [] };
  #first = 0;
  #span = 1;
  #drawnFor = null;
  #later = null;
  #onView;

  constructor({ onSeek, onRange, onView }) {
    this.#onView = onView;
    this.element.onpointerdown = (down) => {
      const from = this.#stepAt(down);
      if (down.button !== 0) return;
      if (down.shiftKey) return onRange(this.#shown.anchor ?? this.#shown.cursor, from);
      const scrubbing = down.offsetY < RULER;
      let moved = false;
      onSeek(from);
      drag(this.element, down, (event) => {
        moved ||= Math.abs(event.clientX - down.clientX) > 3;
        if (moved) scrubbing ? onSeek(this.#stepAt(event)) : onRange(from, this.#stepAt(event));
      });
    };
    this.element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  show(shown) {
    const { track, cursor } = this.#shown;
    if (shown.track !== track) [this.#first, this.#span] = [0, shown.codes.length];
    this.#shown = shown;
    const outside = shown.cursor < this.#first || shown.cursor >= this.#first + this.#span;
    if (shown.cursor !== cursor && outside) this.#scroll(shown.cursor - this.#span / 2);
    // Among 100,000 steps a key seldom moves anything by a pixel, and its frame should not wait for a redraw.
    const width = this.element.clientWidth;
    const pixels = [shown.cursor, ...(shown.range || [])].map((step) => Math.floor((step * width) / this.#span));
    const sign = `${width} ${this.#first} ${this.#span} ${pixels}`;
    if (sign !== this.#drawnFor || shown.track !== track || this.#span <= width) this.#draw();
    else this.#later ??= setTimeout(() => this.#draw(), LATER_MS);
    this.#drawnFor = sign;
  }

  #share(event) {
    const { left, width } = this.element.getBoundingClientRect();
    return (event.clientX - left) / width;
  }

  #stepAt(event) {
    const step = Math.floor(this.#first + this.#share(event) * this.#span);
    return clamp(step, 0, this.#shown.codes.length - 1);
  }

  #scroll(first) {
    this.#first = clamp(Math.round(first), 0, this.#shown.codes.length - this.#span);
  }

  #wheel(event) {
    event.preventDefault();
    const { length } = this.#shown.codes;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.#scroll(this.#first + ((event.deltaX || event.deltaY) * this.#span) / 800);
    } else {
      const under = this.#first + this.#share(event) * this.#span;
      const span = Math.round(this.#span * 1.003 ** event.deltaY);
      this.#span = clamp(span, Math.min(FEWEST_SHOWN, length), length);
      this.#scroll(under - this.#share(event) * this.#span);
    }
    this.#draw();
  }

  #draw() {
    clearTimeout(this.#later);
    this.#later = null;
    if (!this.element.isConnected) return;
    this.#onView?.(this.#first, this.#span);
    const { pen, width, height } = surface(this.element);
    const { cursor, range, name } = this.#shown;
    const { color: ink, fontFamily } = getComputedStyle(this.element);
    const x = (step) => ((step - this.#first) / this.#span) * width;
    this.#drawSteps(pen, width, height, ink);

    Object.assign(pen, { fillStyle: ink, strokeStyle: ink, font: `11px ${fontFamily}`, globalAlpha: 0.7 });
    const every = Math.ceil((this.#span * TICK_SPACING) / width);
    for (let step = Math.ceil(this.#first / every) * every; step < this.#first + this.#span; step += every) {
      pen.fillRect(x(step), 3, 1, RULER - 3);
      pen.fillText(name(step), x(step) + 4, 12);
    }
    if (range) {
      const box = [x(range[0]), RULER, x(range[1] + 1) - x(range[0]), height - RULER - 1];
      pen.globalAlpha = 0.2;
      pen.fillRect(...box);
      pen.globalAlpha = 1;
      pen.strokeRect(...box);
    }
    const middle = x(cursor + 0.5);
    pen.globalAlpha = 1;
    pen.fillRect(middle - 1, RULER - 6, 2, height);
    pen.fill(new Path2D(`M${middle - 6} ${RULER - 9}h12l-6 9z`));
  }

  #drawSteps(pen, width, height, ink) {
    const { codes, look, trace } = this.#shown;
    const columns = Math.min(this.#span, Math.ceil(width));
    const [wide, lane] = [width / columns, height - RULER];
    const line = new Path2D();
    let run = { code: 0, from: 0 };
    const close = (column) => {
      const { colour, height: share, striped } = look(run.code) ?? {};
      if (!colour) return;
      pen.fillStyle = colour;
      const [left, across] = [run.from * wide, (column - run.from) * wide];
      if (!striped) return pen.fillRect(left, height - lane * share, across, lane * share);
      for (let y = RULER; y < height; y += 8) pen.fillRect(left, y, across, 5);
    };
    for (let column = 0; column < columns; column++) {
      const [from, to] = [column, column + 1].map((n) => this.#first + Math.floor((n * this.#span) / columns));
      let [code, high] = [0, 0];
      for (let step = from; step < to; step++) {
        if (codes[step] > code) code = codes[step];
        if (trace && trace[step] > high) high = trace[step];
      }
      if (code !== run.code) close(column), (run = { code, from: column });
      if (trace) line.lineTo((column + 0.5) * wide, height - 2 - (high / 255) * (lane - 4));
    }
    close(columns);
    Object.assign(pen, { strokeStyle: ink, globalAlpha: 0.55 });
    if (trace) pen.stroke(line);
  }
}

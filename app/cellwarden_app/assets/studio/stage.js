import { clamp, drag, h, surface } from "./dom.js";
import { Tone } from "./palettes.js";

const MOST_ZOOM = 64;
// From this many screen pixels a pixel on, its edges are drawn sharp.
const SHARP_FROM = 4;

/** One picture under zoom and pan. The only place where screen and picture coordinates meet. */
export class Stage {
  element = h("canvas", { className: "picture", role: "img" });
  tone = new Tone();
  zoom = 1;
  /** The point of the picture that is in the middle, as shares of its width and height. */
  #centre = [0.5, 0.5];
  #size = [1, 1];

  /** `onPress` gets each press that does not pan. */
  constructor(onChange, onPress) {
    this.changed = onChange;
    this.element.oncontextmenu = (event) => event.preventDefault();
    this.element.onpointerdown = (down) => {
      if (down.button === 0 && !down.ctrlKey && !down.metaKey) return onPress(down);
      let last = down;
      drag(this.element, down, (event) => {
        this.pan(last.clientX - event.clientX, last.clientY - event.clientY);
        last = event;
      });
    };
    const wheel = (event) => {
      event.preventDefault();
      this.zoomBy(1.002 ** -event.deltaY, event);
    };
    this.element.addEventListener("wheel", wheel, { passive: false });
  }

  /** `scale` is in CSS pixels a pixel; `x` and `y` place the picture's corner on the canvas. */
  get view() {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const [across, down] = this.#size;
    const scale = Math.min(width / across, height / down) * this.zoom;
    const place = (room, side, centre) =>
      side <= room ? (room - side) / 2 : clamp(room / 2 - centre * side, room - side, 0);
    const [x, y] = [place(width, across * scale, this.#centre[0]), place(height, down * scale, this.#centre[1])];
    return { scale, x, y, left, top, width, height };
  }

  /** The picture's coordinates under the pointer. They may lie outside it. */
  pointAt({ clientX, clientY }) {
    const { scale, x, y, left, top } = this.view;
    return [(clientX - left - x) / scale, (clientY - top - y) / scale];
  }

  get middle() {
    const { left, top, width, height } = this.view;
    return this.pointAt({ clientX: left + width / 2, clientY: top + height / 2 });
  }

  pan(right, down) {
    const [{ scale }, [x, y]] = [this.view, this.middle];
    this.#centre = [(x + right / scale) / this.#size[0], (y + down / scale) / this.#size[1]];
    this.changed();
  }

  /** What is under `pointer` stays there. */
  zoomBy(factor, pointer) {
    const before = pointer && this.pointAt(pointer);
    this.zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    const [after, { scale }] = [pointer && this.pointAt(pointer), this.view];
    pointer ? this.pan((before[0] - after[0]) * scale, (before[1] - after[1]) * scale) : this.pan(0, 0);
  }

  /** Returns a pen in CSS pixels, and `to`, which takes a point of the picture there. */
  draw(bitmap, width, height) {
    this.#size = [width, height];
    const { scale, x, y } = this.view;
    const drawing = surface(this.element);
    drawing.pen.imageSmoothingEnabled = scale < SHARP_FROM;
    if (bitmap) drawing.pen.drawImage(this.tone.apply(bitmap), x, y, width * scale, height * scale);
    return { ...drawing, to: (across, down) => [x + across * scale, y + down * scale] };
  }
}

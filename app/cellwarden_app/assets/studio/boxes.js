import { clamp, drag } from "./dom.js";

// In CSS pixels: how near an edge the pointer grips it, and how far it moves before a press is a drag.
const GRIP = 6;
const SLIP = 3;
const SIDES = ["x0", "y0", "x1", "y1"];
const CURSORS = { x0: "ew", x1: "ew", y0: "ns", y1: "ns", x0y0: "nwse", x1y1: "nwse", x0y1: "nesw", x1y0: "nesw" };

export const exact = (value) => Math.round(value * 100) / 100;
const area = (box) => (box.x1 - box.x0) * (box.y1 - box.y0);

/** Drawing and changing the boxes of the frame on the stage. Every finished change is a stroke. */
export class BoxEditor {
  #chosen = { at: -1, index: -1 };
  /** The frame's boxes while a drag is under way. */
  #draft = null;
  /** Where the pointer is, for the cross-hairs. */
  pointer = null;

  constructor(work, actions, stage) {
    Object.assign(this, { work, actions, stage });
    [this.className] = work.frames.boxClasses;
  }

  get boxes() {
    return (this.#draft?.at === this.work.at ? this.#draft.boxes : this.work.state.boxes) ?? [];
  }

  get index() {
    const { at, index } = this.#chosen;
    return this.work.boxTool && at === this.work.at && index < this.boxes.length ? index : -1;
  }

  get chosen() {
    return this.boxes[this.index];
  }

  choose(index) {
    this.#chosen = { at: this.work.at, index };
    this.work.changed();
  }

  chooseNext(step) {
    const { length } = this.boxes;
    if (length) this.choose((Math.max(this.index, step < 0 ? 0 : -1) + step + length) % length);
  }

  setClass(label) {
    this.className = label;
    if (this.chosen && this.chosen.label !== label) this.#replace({ ...this.chosen, label });
    this.work.changed();
  }

  /** In the middle of what is in view, for the keyboard to move and size. */
  add() {
    const [[x, y], half] = [this.stage.middle.map(Math.round), Math.ceil(40 / this.stage.view.scale)];
    const box = this.#tidied({ label: this.className, x0: x - half, y0: y - half, x1: x + half, y1: y + half });
    this.actions.setBoxes([...this.boxes, box]);
    this.choose(this.boxes.length - 1);
  }

  /** With the last box gone the frame is not yet labelled: only N says that nothing is here. */
  remove() {
    const rest = this.boxes.filter((_, index) => index !== this.index);
    this.actions.setBoxes(rest.length ? rest : null);
    this.choose(-1);
  }

  nudge(right, down, resizing) {
    const box = this.chosen;
    const grown = { ...box, x1: Math.max(box.x0 + 1, box.x1 + right), y1: Math.max(box.y0 + 1, box.y1 + down) };
    this.#replace(resizing ? this.#tidied(grown) : this.#moved(box, right, down), `${this.work.at} ${this.index}`);
  }

  hover(event) {
    this.pointer = event && this.stage.pointAt(event);
    const { sides } = (event && !event.shiftKey && this.#gripped(this.pointer)) || {};
    const resize = `${CURSORS[sides?.join("")]}-resize`;
    if (!this.#draft) this.stage.element.style.cursor = !sides ? "" : sides.length ? resize : "move";
    this.work.changed();
  }

  /** An edge resizes, the inside moves, and anywhere else, or with Shift, draws. */
  press(down) {
    const { work, stage, boxes } = this;
    const [at, [x, y]] = [work.at, stage.pointAt(down)];
    const grip = down.shiftKey ? null : this.#gripped([x, y]);
    const index = grip?.index ?? boxes.length;
    const box = boxes[index] ?? { label: this.className, x0: x, y0: y, x1: x, y1: y };
    const sides = grip?.sides ?? ["x1", "y1"];
    this.choose(index);
    const move = (event) => {
      const slipped = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= SLIP;
      if (work.at !== at || (!this.#draft && !slipped)) return;
      const now = stage.pointAt(event);
      const pulled = Object.fromEntries(sides.map((side) => [side, now[side[0] === "x" ? 0 : 1]]));
      const changed = sides.length ? this.#tidied({ ...box, ...pulled }) : this.#moved(box, now[0] - x, now[1] - y);
      this.#draft = { at, boxes: boxes.toSpliced(index, 1, changed) };
      work.changed();
    };
    drag(stage.element, down, move, () => {
      const draft = this.#draft;
      this.#draft = null;
      if (draft?.at === work.at && area(draft.boxes[index]) > 0) this.actions.setBoxes(draft.boxes);
      else if (!grip) this.choose(-1);
      work.changed();
    });
  }

  #replace(box, series) {
    this.actions.setBoxes(this.boxes.with(this.index, box), series);
  }

  /** Edges before insides, the chosen box before others, and a small box before one around it. */
  #gripped([x, y]) {
    const reach = GRIP / this.stage.view.scale;
    const grips = this.boxes.flatMap((box, index) => {
      if (x < box.x0 - reach || x > box.x1 + reach || y < box.y0 - reach || y > box.y1 + reach) return [];
      // A small box keeps a middle to be moved by.
      const side = (value, low, high) => {
        const inward = Math.min(reach, (box[high] - box[low]) / 4);
        return value <= box[low] + inward ? [low] : value >= box[high] - inward ? [high] : [];
      };
      const sides = [...side(x, "x0", "x1"), ...side(y, "y0", "y1")];
      return [{ index, sides, rank: !sides.length ? 2 : index === this.index ? 0 : 1, area: area(box) }];
    });
    return grips.sort((a, b) => a.rank - b.rank || a.area - b.area)[0];
  }

  get #limits() {
    const { frames, at } = this.work;
    return [frames.width[at], frames.height[at]];
  }

  #tidied(box) {
    const [x0, y0, x1, y1] = SIDES.map((side, n) => exact(clamp(box[side], 0, this.#limits[n % 2])));
    return { label: box.label, x0: Math.min(x0, x1), y0: Math.min(y0, y1), x1: Math.max(x0, x1), y1: Math.max(y0, y1) };
  }

  /** It stops at the picture's edge, and keeps its size. */
  #moved(box, right, down) {
    const [width, height] = this.#limits;
    const [dx, dy] = [exact(clamp(right, -box.x0, width - box.x1)), exact(clamp(down, -box.y0, height - box.y1))];
    return this.#tidied({ ...box, x0: box.x0 + dx, y0: box.y0 + dy, x1: box.x1 + dx, y1: box.y1 + dy });
  }
}

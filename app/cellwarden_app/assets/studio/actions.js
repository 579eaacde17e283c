import { counted, range } from "./dom.js";

const MOST_UNDONE = 1000;
// Longer than it takes to see that the stretch on screen has changed.
const REACTION_MS = 400;

/** What a person does to frames. Each becomes a stroke, bound to the ids of the frames then in view. */
export class Actions {
  #done = [];
  #undone = [];
  /** Whether the pictures that the next stroke applies to are on screen. */
  inView = () => false;

  constructor(work) {
    this.work = work;
    this.frames = work.frames;
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  label(label) {
    const { work } = this;
    const point = work.point && label !== "ok" ? { point: work.point } : {};
    this.#answer({ act: this.#act, label, ...point });
  }

  clear() {
    if (this.#ready()) this.#stroke({ act: this.#act, label: null, boxes: null, point: null }, this.work.targets);
    this.work.link.renew(1000);
  }

  /** A click on a frame with an unsafe label is saved at once; otherwise it goes with the label. */
  mark(point) {
    const { work } = this;
    const { label, doubt } = work.state;
    if (!this.#ready()) return;
    if (label && label !== "ok" && !doubt) this.#stroke({ act: this.#act, label, point }, [work.at]);
    else work.point = point;
    work.changed();
  }

  /** `series` names a run of small steps, such as nudges, that is saved and undone as one. */
  setBoxes(boxes, series) {
    const { work } = this;
    if (!this.#ready()) return;
    const last = this.#done.at(-1);
    const joins = series && last?.series === series && last.letter === work.outbox.letters.at(-1) && !last.letter.sent;
    if (joins) work.outbox.remove([this.#done.pop().letter]);
    const step = this.#stroke({ act: this.#act, boxes }, [work.at]);
    Object.assign(step, { series }, joins && { before: last.before, open: last.open });
  }

  nothingHere() {
    this.#answer({ act: this.#act, boxes: [] });
  }

  unsure() {
    this.#answer({ act: "unsure" });
  }

  skip() {
    const { work } = this;
    const { targets } = work;
    if (work.idle) return;
    const open = targets.filter((at) => work.queue.isOpen(at));
    if (work.reviewing || work.order === "put-off") work.queue.pass(open);
    else if (open.length) this.#stroke({ act: "skip" }, open);
    work.advance(targets);
  }

  /** Enter: a reviewer accepts the label, an annotator the suggestion; boxes are saved already. */
  confirm() {
    const { work, frames } = this;
    if (work.reviewing) return this.accept();
    if (work.boxTool) {
      const boxes = work.targets.length === 1 && frames.suggestedBoxes(work.at);
      if (boxes && !this.#ready()) return;
      if (boxes) {
        // It stays in view, since a detector's boxes often need a nudge.
        this.#stroke({ act: "label", boxes, run: work.run, suggested: true }, [work.at]);
        return;
      }
      if (work.state.boxes === null) return work.notify("Draw a box, or press N if there is nothing here.");
      return work.state.doubt ? this.#answer({ act: "label", boxes: work.state.boxes }) : work.advance();
    }
    const { targets } = work;
    if (!targets.every((at) => frames.suggestion(at))) return work.notify("There is no suggestion to accept.");
    if (!this.#ready()) return;
    for (const [label, places] of Map.groupBy(targets, (at) => frames.suggestion(at))) {
      const point = label !== "ok" && targets.length === 1 && (work.point ?? frames.hints.peaks[work.at]);
      this.#stroke({ act: "label", label, suggested: true, ...(point && { point }) }, places);
    }
    work.advance(targets);
  }

  accept(side) {
    const { work, frames } = this;
    const states = work.targets.map((at) => frames.state(at));
    if (!side && states.some((state) => state.doubt === "clash")) {
      return work.notify("People disagree here. Take one side, or give the right label.");
    }
    if (!side && states.some((state) => state.label === null && state.boxes === null)) {
      return work.notify("There is no label to accept. Give one.");
    }
    this.#answer({ act: "accept", ...(side && { side }) });
  }

  sendBack(comment) {
    this.#answer({ act: "return", comment });
  }

  copyBoxes() {
    const from = this.#lastWithBoxes((state) => state.boxes?.length);
    if (from === undefined) return this.work.notify("No earlier frame of this recording has boxes.");
    const { boxes } = this.frames.state(from);
    if (this.#ready()) this.#stroke({ act: this.#act, boxes }, this.work.targets);
    this.work.unselect();
    this.work.notify(`Copied the boxes of frame ${this.frames.position[from]}.`);
  }

  /** Within the range or, with none, back to the last key frame. */
  interpolate() {
    const { work } = this;
    const from = work.anchor ?? this.#lastWithBoxes((state) => state.boxes && state.origin !== "interpolation");
    if (from === undefined || (work.anchor === null && !work.state.boxes)) {
      return work.notify("Draw boxes on an earlier frame and on this one; I then fills in those between.");
    }
    const places = range(Math.min(from, work.at), Math.max(from, work.at));
    this.#stroke({ act: "interpolate" }, places);
    work.unselect();
    work.notify(`Interpolating over ${counted(places.length, "frame")}.`);
  }

  undo() {
    const { work } = this;
    const step = this.#done.pop();
    if (!step) return work.notify("There is nothing to undo.");
    this.#send({ act: "undo", undoes: step.letter.stroke.key, items: [] }, step.before);
    this.#undone.push(step);
    work.queue.reopen(step.open);
    work.unselect();
    work.link.renew(1000);
    work.go(step.at);
  }

  redo() {
    const undone = this.#undone;
    const step = undone.pop();
    if (!step) return this.work.notify("There is nothing to redo.");
    this.work.go(step.at);
    this.#stroke(step.fields, step.places);
    this.#undone = undone;
  }

  get #act() {
    return this.work.reviewing ? "correct" : "label";
  }

  #ready() {
    const { work } = this;
    if (work.idle) return false;
    const settled = !work.stretch || !(Date.now() - work.grewAt < REACTION_MS);
    if (settled && this.inView()) return true;
    work.notify("That was not taken: the picture was not on screen yet.");
    return false;
  }

  #answer(fields) {
    const { targets } = this.work;
    if (!this.#ready()) return;
    this.#stroke(fields, targets);
    this.work.advance(targets);
  }

  #stroke(fields, places) {
    const { work, frames } = this;
    const before = places.map((at) => [at, frames.state(at)]);
    const open = places.filter((at) => work.queue.isOpen(at));
    const context = work.reviewing ? { seen: frames.version } : {};
    if (fields.label && places.some((at) => frames.suggestion(at))) context.run = work.run;
    if (fields.boxes && places.some((at) => frames.suggestedBoxes(at))) context.run = work.run;
    const letter = this.#send({ ...fields, ...context, items: places.map((at) => frames.item[at]) });
    work.queue.finish(places);
    this.#done.push({ letter, fields, places, before, open, at: work.at });
    if (this.#done.length > MOST_UNDONE) this.#done.shift();
    this.#undone = [];
    work.changed();
    return this.#done.at(-1);
  }

  #send(stroke, restores) {
    const { outbox, who, link } = this.work;
    const letter = Object.assign(outbox.add(who.user, stroke), { restores });
    this.frames.foresee(letter);
    link.soon();
    return letter;
  }

  #lastWithBoxes(fits) {
    const { at } = this.work;
    for (let back = at - 1; back >= this.frames.recordingOf[at].first; back--) {
      if (fits(this.frames.state(back))) return back;
    }
  }
}

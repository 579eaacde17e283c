import { ask } from "./api.js";
import { fill, h } from "./dom.js";

// Someone who races through frames asks for no history.
const SETTLE_MS = 200;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** All that was said about the frame on the stage. */
export class History {
  element = h("ol", { className: "history", "aria-label": "History" });
  #asked = null;
  #timer;
  #steps = [];

  constructor(work) {
    this.work = work;
  }

  /** The labels that stand against each other, if any do. */
  get sides() {
    const clashing = this.work.state.doubt === "clash" && this.#asked === this.work.state;
    return clashing ? this.#steps.filter((step) => step.standing && (step.label || step.boxes)) : [];
  }

  render() {
    const { work } = this;
    const { state, at } = work;
    if (state !== this.#asked || at !== this.at) {
      [this.#asked, this.at, this.#steps] = [state, at, []];
      clearTimeout(this.#timer);
      // A frame that looks blank to an annotator may hold a label that they are not to see yet.
      const told = work.reviewing || state.origin || state.flagged;
      if (told && !state.unsaved) this.#timer = setTimeout(() => this.#load(at, state), SETTLE_MS);
    }
    fill(this.element, this.#steps.length && this.#steps, () => this.#steps.toReversed().map(line));
  }

  async #load(at, state) {
    const { work } = this;
    const steps = await ask("history", { ...work.who, item: work.frames.item[at] }).catch(() => []);
    if (state !== this.#asked || at !== this.at) return;
    this.#steps = steps;
    work.changed();
  }
}

function line({ who, said, comment, time, undone }) {
  const what = h(undone ? "s" : "span", {}, h("b", {}, who), ` ${said}`, comment && `: “${comment}”`);
  return h("li", {}, what, h("small", {}, WHEN.format(new Date(time))));
}

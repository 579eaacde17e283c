// Pictures that stand for a stretch, and how near to its ends some are: that is where it is likeliest wrong.
const SAMPLES = 20;
const NEAR_THE_ENDS = [0, 1, 2, 4];

/** The frames that the server has handed to this person. */
export class Queue {
  #list = [];
  #handed = new Set();
  #done = new Set();
  #passed = new Set();
  #size = 0;
  /** How many keep their turn wherever the person is. The rest follow on from there. */
  #ranked = 0;
  waiting = 0;
  others = [];

  constructor(frames) {
    this.frames = frames;
  }

  /** `unsaved` tells the frames that were dealt with while the handout was on its way. */
  take({ items, urgent, waiting, others }, unsaved, inOrder) {
    this.#ranked = inOrder ? urgent : items.length;
    this.#list = items.map((item) => this.frames.place.get(item)).filter((at) => at !== undefined);
    this.#handed = new Set(this.#list);
    this.#done = new Set([...this.#done].filter(unsaved));
    this.#size = this.ahead().length;
    Object.assign(this, { waiting, others });
  }

  isOpen(at) {
    return this.#handed.has(at) && !this.#done.has(at) && !this.#passed.has(at);
  }

  /** The open frames in their turn, for someone who is at `at`. */
  ahead(at) {
    const [list, ranked] = [this.#list, this.#ranked];
    const turn = Math.max(ranked, list.indexOf(at) + 1);
    const line = [...list.slice(0, ranked), ...list.slice(turn), ...list.slice(ranked, turn)];
    return line.filter((one) => one !== at && this.isOpen(one));
  }

  get runsLow() {
    return this.waiting > this.#handed.size && this.ahead().length < (this.#size * 2) / 3;
  }

  finish(places) {
    for (const at of places) this.#done.add(at);
  }

  /** For a reviewer's skip, of which the server keeps no record. */
  pass(places) {
    for (const at of places) this.#passed.add(at);
  }

  reopen(places) {
    this.#list = [...places.filter((at) => !this.#handed.has(at)), ...this.#list];
    for (const at of places) this.#handed.add(at), this.#done.delete(at);
  }

  /** The open frames like `at` that follow it, up to `end`. */
  stretch(at, end = Infinity) {
    const numbers = this.frames.hints?.stretch;
    const alike = [at];
    if (this.frames.state(at).doubt) return alike;
    for (let next = at + 1; next <= end && numbers && numbers[next] === numbers[at]; next++) {
      if (this.isOpen(next)) alike.push(next);
    }
    return alike;
  }

  /** Its ends, its most and least novel frames, and an even spread. */
  samples(stretch) {
    if (stretch.length <= SAMPLES) return stretch;
    const { novelty } = this.frames.hints;
    const byNovelty = stretch.toSorted((a, b) => novelty[a] - novelty[b]);
    const ends = NEAR_THE_ENDS.flatMap((steps) => [stretch[steps], stretch.at(-1 - steps)]);
    const chosen = new Set([...ends, byNovelty[0], byNovelty.at(-1)]);
    const inner = stretch.filter((at) => !chosen.has(at));
    const spare = SAMPLES - chosen.size;
    for (let n = 0; n < spare; n++) chosen.add(inner[Math.floor(((n + 0.5) * inner.length) / spare)]);
    return [...chosen].sort((a, b) => a - b);
  }
}

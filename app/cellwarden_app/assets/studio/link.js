import { ask, Refusal } from "./api.js";

// Strokes wait this long for company: each write is a transaction and an audit entry.
const GATHER_MS = 400;
const POLL_MS = 2000;
const RETRY_MS = 1000;
// Well within the time for which the server holds a person's frames.
const RENEW_MS = 20_000;

/** Keeps a `Work` and the server in step, with one request at a time so that strokes keep their order. */
export class Link {
  #timer;
  #due = Infinity;
  #busy = false;
  #draining = false;
  #renewAt = 0;
  #jobId = null;
  /** Why the server cannot be reached, or will not have us. */
  trouble = null;
  closed = false;
  job = null;
  runs = [];

  constructor(work, onOutdated) {
    this.work = work;
    this.onOutdated = onOutdated;
  }

  close() {
    this.closed = true;
    clearTimeout(this.#timer);
  }

  /** Goes on until the outbox is empty, so that labels are saved while the person is on another page. */
  drain() {
    this.#draining = true;
    if (!this.work.outbox.letters.length) this.close();
  }

  soon(delay = GATHER_MS) {
    if (this.closed || this.#busy || this.#due <= Date.now() + delay) return;
    clearTimeout(this.#timer);
    this.#due = Date.now() + delay;
    this.#timer = setTimeout(() => this.sync(), delay);
  }

  renew(delay = 0) {
    this.#renewAt = Math.min(this.#renewAt, Date.now() + delay);
    this.soon(delay);
  }

  /** Has the server find the stretches, and the run's suggestions, unless it has them. */
  async survey() {
    try {
      this.#jobId = (await ask("survey", { ...this.work.who, run: this.work.run })).job;
    } catch (error) {
      this.work.notify(error.message);
    }
    this.soon(0);
  }

  async sync() {
    const { outbox } = this.work;
    clearTimeout(this.#timer);
    [this.#busy, this.#due] = [true, Infinity];
    try {
      await this.#exchange();
      this.trouble = null;
    } catch (error) {
      this.trouble = error instanceof Refusal ? error.message : "The server does not answer.";
      this.#renewAt = 0;
    }
    this.#busy = false;
    if (this.#draining) this.drain();
    if (this.closed) return;
    if (this.trouble) this.soon(RETRY_MS);
    else this.soon(outbox.letters.length || this.#renewAt <= Date.now() ? GATHER_MS : POLL_MS);
    this.work.changed();
  }

  async #exchange() {
    const { work } = this;
    const { outbox, frames, queue, order, run } = work;
    const batch = outbox.batch();
    for (const letter of batch) letter.sent = true;
    const question = { ...work.who, born: frames.born, strokes: batch.map((letter) => letter.stroke) };
    // Strokes left in this browser under another name go under that name, and bring no news.
    const user = batch[0]?.user ?? work.who.user;
    const own = user === work.who.user;
    // Only once all is saved: a frame that is given up unsaved could be handed to someone else.
    const renewing = own && !this.#draining && batch.length === outbox.letters.length && (this.#renewAt <= Date.now() || queue.runsLow);
    if (renewing) this.#renewAt = Date.now() + RENEW_MS;
    const answer = await ask("sync", {
      ...question,
      ...{ user, order, run, since: frames.version, job: this.#jobId },
      ...{ hand_out: renewing, start: frames.item[work.at] },
    });
    outbox.remove(batch);
    if (this.closed || this.#draining) return;
    work.refused(answer.refused);
    if (!own) return;
    if (answer.stamp !== frames.stamp) return this.close(), this.onOutdated();
    frames.version = answer.version;
    frames.update(answer.states, outbox.letters);
    [this.runs, this.job] = [answer.runs, answer.job];
    if (answer.handout && order === work.order) work.handed(answer.handout);
    if (answer.surveyed !== (frames.hints?.surveyed ?? "") && run === work.run) {
      const hints = await ask("hints", { ...work.who, run });
      if (run === work.run) work.hinted(hints);
    }
  }
}

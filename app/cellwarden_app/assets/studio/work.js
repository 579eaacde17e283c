import { clamp, range } from "./dom.js";
import { Outbox } from "./outbox.js";
import { Pictures } from "./pictures.js";
import { Queue } from "./queue.js";

const PAGE = 24;
const NEIGHBOURS = [1, -1, 2, -2, 3, 4, 5, 6];
const NOTICE_MS = 5000;

/** Where a person is in a dataset, and which frames their next key applies to. */
export class Work {
  at = 0;
  /** The other end of a range. */
  anchor = null;
  /** Tiles chosen in the grid, among those of `page`. */
  picked = new Set();
  page = [];
  grid = false;
  /** The last frame that the person lets count as part of the stretch. */
  cut = Infinity;
  /** A position that was clicked before the frame had a label. */
  point = null;
  /** The queue has run out. Keys then do nothing, or one too many would relabel the last frame. */
  idle = false;
  notice = null;
  #fromQueue = false;
  #seeking = false;

  constructor(frames, who, { reviewing, order, run, signedIn }, onChange) {
    Object.assign(this, { frames, who, reviewing, order, run, changed: onChange });
    this.boxTool = frames.byBoxes;
    this.outbox = new Outbox(frames.born, signedIn && who.user);
    this.queue = new Queue(frames);
    this.pictures = new Pictures(frames, (at) => at === this.at && this.changed());
    frames.update([], this.outbox.letters);
    for (const { stroke } of this.outbox.letters) this.queue.finish(stroke.items.map((item) => frames.place.get(item)));
  }

  get state() {
    return this.frames.state(this.at);
  }

  get #inOrder() {
    return this.order === "recording" || this.order === "stretches";
  }

  /** The stretch on offer, if the stage shows one. */
  get stretch() {
    const offered = this.order === "stretches" && this.grid && this.anchor === null;
    return offered && this.queue.isOpen(this.at) ? this.queue.stretch(this.at, this.cut) : null;
  }

  get targets() {
    if (this.picked.size) return [...this.picked];
    if (this.anchor !== null) return range(Math.min(this.anchor, this.at), Math.max(this.anchor, this.at));
    return this.stretch ?? [this.at];
  }

  go(wanted) {
    const { frames, queue } = this;
    const at = clamp(wanted, 0, frames.length - 1);
    if (this.anchor !== null && frames.recordingOf[at] !== frames.recordingOf[this.anchor]) this.anchor = null;
    if (at !== this.at) [this.point, this.cut] = [null, Infinity];
    if (this.grid && !this.page.includes(at)) this.#turnPage(at);
    Object.assign(this, { at, idle: false });
    [this.#fromQueue, this.#seeking] = [queue.isOpen(at), false];
    // Someone who jumps to unlabelled frames is handed the frames there.
    if (this.#inOrder && !this.#fromQueue && !frames.isLabelled(this.state)) this.link.renew(500);
    this.#prefetch();
    this.changed();
  }

  /** To the next frame of the queue or, for someone who is browsing, of the recording. */
  advance(past = [this.at]) {
    const last = past.reduce((a, b) => Math.max(a, b));
    const browsing = !this.#fromQueue && (this.order === "recording" || !this.queue.waiting);
    const onPage = this.grid && this.order !== "stretches" ? this.page.find((at) => this.queue.isOpen(at)) : undefined;
    const next = onPage ?? (browsing ? last + 1 : this.queue.ahead(this.at)[0]);
    this.unselect();
    if (next < this.frames.length) return this.go(next);
    this.idle = true;
    this.link.renew();
    this.changed();
  }

  /** To the head of the queue, once the server has said where that is. */
  seekQueue() {
    this.#seeking = true;
    this.link.renew();
  }

  handed(handout) {
    this.#offering(() => this.queue.take(handout, (at) => this.frames.state(at).unsaved, this.#inOrder));
    const [head] = this.queue.ahead();
    if ((this.idle || this.#seeking) && head !== undefined) {
      this.page = [];
      this.go(head);
    }
    this.#seeking = false;
    this.#fromQueue ||= this.queue.isOpen(this.at);
    this.#prefetch();
  }

  hinted(hints) {
    const first = !this.frames.hints?.compared || !this.frames.hints.suggestion.some(Boolean);
    this.#offering(() => (this.frames.hints = { ...hints, novelty: Uint8Array.from(hints.novelty) }));
    if (first && (this.order === "stretches" || this.order === "doubtful")) this.link.renew();
  }

  setOrder(order) {
    this.order = order;
    this.unselect();
    this.setGrid(order === "stretches");
    this.seekQueue();
  }

  setGrid(grid) {
    [this.grid, this.page] = [grid, []];
    this.picked.clear();
    this.go(this.at);
  }

  unselect() {
    this.picked.clear();
    Object.assign(this, { anchor: null, cut: Infinity, point: null });
  }

  refused(causes) {
    const [first, ...more] = Object.values(causes);
    if (first) this.notify(`Not saved: ${first}${more.length ? ` And ${more.length} more.` : ""}`, true);
    if (first) this.link.renew();
  }

  /** A `lasting` notice stays until it is clicked away. */
  notify(text, lasting = false) {
    if (this.notice?.lasting && !lasting) return;
    const notice = (this.notice = { text, lasting });
    if (!lasting) setTimeout(() => this.notice === notice && this.dismiss(), NOTICE_MS);
    this.changed();
  }

  dismiss() {
    this.notice = null;
    this.changed();
  }

  /** A stretch that grows under a finger about to label it must be seen first. */
  #offering(change) {
    const before = this.stretch?.length ?? 0;
    change();
    if (before && this.stretch?.length > before) this.grewAt = Date.now();
  }

  #turnPage(at) {
    const { length } = this.frames;
    const first = at === this.page[0] - 1 ? Math.max(0, at - PAGE + 1) : at;
    const queued = first === at && this.queue.isOpen(at);
    const ahead = queued ? this.queue.ahead(at).filter((one) => one > at || !this.#inOrder) : [];
    const last = ahead.at(-1) ?? first;
    const neighbours = queued && !this.#inOrder ? [] : range(last, Math.min(length, last + PAGE) - 1);
    this.page = [...new Set([first, ...ahead, ...neighbours])].slice(0, PAGE);
    this.picked.clear();
  }

  #prefetch() {
    const { at, frames } = this;
    const ahead = this.queue.ahead(at);
    const around = NEIGHBOURS.map((steps) => at + steps).filter((one) => one >= 0 && one < frames.length);
    const onward = this.#fromQueue ? [] : range(at, Math.min(frames.length - 1, at + 100));
    this.pictures.want([at, ...ahead.slice(0, 3), ...around, ...onward, ...(this.grid ? [] : ahead)]);
  }
}

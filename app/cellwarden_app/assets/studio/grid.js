import { clamp, drag, fill, h, say } from "./dom.js";
import { verdict } from "./wording.js";

const GAP = 6;
const CAPTION = 19;

/** Many frames at once: a page to choose from, or the samples that stand for a stretch. */
export class Grid {
  element = h("div", { className: "grid" });
  columns = 1;
  #shown = [];

  constructor(work) {
    this.work = work;
    this.element.onpointerdown = (down) => down.button === 0 && this.#press(down);
    this.element.ondblclick = () => {
      if (this.work.stretch) return;
      work.unselect();
      work.setGrid(false);
    };
  }

  get loaded() {
    return [...this.element.querySelectorAll("img")].every((image) => image.complete && image.naturalWidth);
  }

  /** Through the page in its own order, which need not be the recording's. */
  step(steps, choosing) {
    const { work } = this;
    const next = work.page[work.page.indexOf(work.at) + steps];
    if (choosing && next !== undefined) this.#pick(work.at, next, new Set(work.picked));
    work.go(next ?? (steps > 0 ? work.page.at(-1) + 1 : work.page[0] - 1));
  }

  /** The page's frames that have no label yet or, where all have one, all. */
  pickRest() {
    const { work } = this;
    const open = work.page.filter((at) => work.queue.isOpen(at));
    work.picked = new Set(open.length && open.length !== work.picked.size ? open : work.page);
    work.changed();
  }

  render() {
    const { work, element } = this;
    const { frames, stretch } = work;
    this.#shown = stretch ? work.queue.samples(stretch) : work.page;
    this.#arrange(frames.width[work.at] / frames.height[work.at]);
    const old = new Map([...element.children].map((tile) => [tile.at, tile]));
    fill(element, this.#shown.join(), () => this.#shown.map((at) => old.get(at) ?? this.#tile(at)));
    const targets = new Set(work.targets);
    for (const tile of element.children) {
      const state = frames.state(tile.at);
      const { text, colour } = verdict(frames, state);
      const suggestion = frames.suggestion(tile.at);
      const bare = !state.doubt && !state.skipped && !frames.isLabelled(state);
      say(tile.said, bare ? (suggestion ? `${frames.look(suggestion).title}?` : "") : text + (state.unsaved ? " ●" : ""));
      tile.style.setProperty("--colour", colour);
      tile.classList.toggle("suggested", bare);
      tile.classList.toggle("here", !stretch && tile.at === work.at);
      tile.classList.toggle("picked", !stretch && targets.has(tile.at) && (targets.size > 1 || work.picked.size > 0));
    }
  }

  /** As many columns as make the pictures largest. */
  #arrange(shape) {
    const { width, height } = this.element.getBoundingClientRect();
    const count = this.#shown.length;
    const across = (columns) => {
      const rows = Math.ceil(count / columns);
      return Math.min((width - GAP) / columns - GAP, ((height - GAP) / rows - GAP - CAPTION) * shape);
    };
    this.columns = this.#shown.reduce((best, _, n) => (across(n + 1) > across(best) ? n + 1 : best), 1);
    this.element.style.gridTemplateColumns = `repeat(${this.columns}, ${Math.floor(across(this.columns))}px)`;
    this.element.style.setProperty("--shape", shape);
  }

  #tile(at) {
    const { frames } = this.work;
    const src = `/api/pictures/${frames.sha256[at]}?width=480`;
    const alt = `${frames.recordingOf[at].name}, ${frames.placeName(at)}`;
    const image = h("img", { src, alt, draggable: false });
    image.onerror = () => setTimeout(() => image.isConnected && (image.src = src), 2000);
    const said = h("b");
    const caption = h("figcaption", {}, h("span", {}, String(frames.position[at])), said);
    return Object.assign(h("figure", { title: alt, "data-frame": frames.item[at] }, image, caption), { at, said });
  }

  #under({ clientX, clientY }) {
    return this.element.getRootNode().elementFromPoint(clientX, clientY)?.closest("figure")?.at;
  }

  #pick(from, to, kept) {
    const [low, high] = [from, to].map((at) => this.work.page.indexOf(at)).sort((a, b) => a - b);
    this.work.picked = new Set([...kept, ...this.work.page.slice(clamp(low, 0, high), high + 1)]);
  }

  #press(down) {
    const { work } = this;
    const at = this.#under(down);
    if (at === undefined) return;
    if (work.stretch) {
      work.cut = Math.max(work.at, at - 1);
      return work.changed();
    }
    const kept = new Set(work.picked);
    if (down.shiftKey) this.#pick(work.at, at, kept);
    else if (!work.picked.delete(at)) work.picked.add(at);
    work.anchor = null;
    work.go(at);
    drag(this.element, down, (event) => {
      const now = this.#under(event);
      if (now === undefined || now === work.at) return;
      this.#pick(at, now, kept);
      work.go(now);
    });
  }
}

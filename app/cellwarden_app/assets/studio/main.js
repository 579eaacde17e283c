import { Refusal, tell } from "./api.js";
import { h } from "./dom.js";
import { loadFrames } from "./frames.js";
import { press } from "./keys.js";
import { Studio } from "./studio.js";

const RETRY_MS = 1500;
const MARGIN = 12;
const TYPING = "input, textarea, select, [contenteditable], [role=dialog], [role=listbox], dialog";
const STREAMLIT_DIALOG = "[data-testid=stDialog]";

let open = null;

export function mount(parent, data) {
  if (open?.sign !== JSON.stringify(data)) {
    open?.close();
    open = new Mounted(data);
  }
  if (open.root.parentNode !== parent) parent.append(open.root), open.root.focus({ preventScroll: true });
  open.fit();
}

/** Streamlit also calls this just before it mounts again, so only a studio that stays away is closed. */
export function unmount() {
  const leaving = open;
  setTimeout(() => {
    if (open !== leaving || !open || open.root.isConnected) return;
    open.close();
    open = null;
  }, 500);
}

function recall(storage, name) {
  try {
    return JSON.parse(storage.getItem(name)) ?? {};
  } catch {
    return {};
  }
}

function keep(storage, name, changes) {
  try {
    storage.setItem(name, JSON.stringify({ ...recall(storage, name), ...changes }));
  } catch {
    // A full storage costs a preference here. The outbox reports it where it matters.
  }
}

/** The studio on the page: it loads, listens to the window, and remembers its place. */
class Mounted {
  root = h("div", { className: "studio", tabIndex: -1 }, h("p", { className: "loading" }, "Loading the frames…"));
  #listening = new AbortController();
  #resizing = new ResizeObserver(() => this.studio?.changed());
  // When the server is away, Streamlit opens a dialog that takes the keys. The studio works on, and says so itself.
  #interruptions = new MutationObserver(() => {
    if (this.root.isConnected) document.querySelector(`${STREAMLIT_DIALOG} [aria-label=Close]`)?.click();
  });

  constructor(data) {
    this.data = data;
    this.sign = JSON.stringify(data);
    const on = (type, then) => addEventListener(type, then, { capture: true, signal: this.#listening.signal });
    on("keydown", (event) => this.#key(event));
    on("resize", () => this.fit());
    on("pagehide", () => this.#leave());
    on("beforeunload", (event) => this.studio?.work.outbox.fragile && event.preventDefault());
    this.#resizing.observe(this.root);
    this.#interruptions.observe(document.body, { childList: true, subtree: true });
    this.#load();
  }

  fit() {
    if (document.fullscreenElement) return;
    this.root.style.setProperty("--room", `${innerHeight - this.root.getBoundingClientRect().top - MARGIN}px`);
    this.studio?.changed();
  }

  close() {
    this.#leave();
    this.#listening.abort();
    this.#resizing.disconnect();
    this.#interruptions.disconnect();
    this.root.remove();
    this.studio?.work.pictures.want([]);
    this.studio?.work.link.drain();
  }

  #leave() {
    const work = this.studio?.work;
    if (!work) return;
    keep(sessionStorage, this.#memory, { frame: work.frames.item[work.at], linked: this.data.frame });
    if (!work.outbox.letters.length) tell("leave", { ...work.who, order: work.order });
  }

  get #memory() {
    return `cellwarden studio ${this.born} ${this.data.reviewing ? "review" : "label"}`;
  }

  #key(event) {
    const [target] = event.composedPath();
    const within = (kinds) => target.closest?.(kinds) && !target.closest(STREAMLIT_DIALOG);
    if (!this.root.isConnected || within(TYPING)) return;
    if (within("button, a") && ["Enter", " "].includes(event.key)) return;
    if (!this.studio || this.renaming || !press(this.studio, event)) return;
    // Streamlit has keys of its own, such as C and R.
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  async #load() {
    const { data, root } = this;
    const user = (!data.signedIn && recall(localStorage, "cellwarden annotator").user) || data.user;
    let frames;
    try {
      frames = await loadFrames(data.dataset, user, data.reviewing);
    } catch (error) {
      if (this.#listening.signal.aborted) return;
      if (error instanceof Refusal && user !== data.user) localStorage.removeItem("cellwarden annotator");
      root.replaceChildren(h("p", { className: "loading" }, error instanceof Refusal ? error.message : "Waiting for the server…"));
      return void setTimeout(() => this.#load(), RETRY_MS);
    }
    if (this.#listening.signal.aborted) return;
    if (!frames.length) return root.replaceChildren(h("p", { className: "loading" }, "This dataset has no frames."));
    this.born = frames.born;
    const { order = "recording", run = null } = data.reviewing ? { order: "review" } : recall(localStorage, this.#memory);
    const hooks = { remember: (changes) => this.#remember(changes), onOutdated: () => this.#reload() };
    const studio = new Studio(root, frames, data, { reviewing: data.reviewing, signedIn: data.signedIn, order, run }, hooks);
    const { work } = studio;
    const last = recall(sessionStorage, this.#memory);
    const linked = last.linked !== data.frame && frames.place.has(data.frame);
    work.grid = order === "stretches" && !linked;
    work.go(frames.place.get(linked ? data.frame : last.frame) ?? 0);
    if (!linked && !frames.place.has(data.frame)) work.seekQueue();
    await work.link.sync();
    if (this.#listening.signal.aborted || work.link.closed) return work.link.close();
    // A frame counts as labelled from its first box on, but its annotator may not have finished it.
    const left = frames.place.get(last.frame);
    if (!linked && frames.byBoxes && frames.state(left).boxes?.length) work.go(left);
    this.studio = studio;
    root.replaceChildren(...studio.parts);
    if (!document.activeElement.closest(TYPING)) root.focus({ preventScroll: true });
    this.fit();
    if (!data.reviewing && (run || frames.counts.labelled < frames.length)) work.link.survey();
  }

  /** After an import, a new setup or a new name. */
  #reload() {
    this.#leave();
    this.studio?.work.link.close();
    this.studio?.work.pictures.want([]);
    [this.studio, this.renaming] = [undefined, false];
    this.root.replaceChildren(h("p", { className: "loading" }, "Loading the frames…"));
    this.#load();
  }

  #remember({ user, ...choices }) {
    if (!user) return keep(localStorage, this.#memory, choices);
    keep(localStorage, "cellwarden annotator", { user });
    this.renaming = true; // or a quick key would label under the old name
    // Not from within the field's own event, which ends with its removal from the page.
    setTimeout(() => this.#reload());
  }
}

import { clamp } from "./dom.js";

const AT_ONCE = 2;
// A request brings up to this many pictures, or pixels.
const BUNDLE = { pictures: 32, pixels: 10e6 };
// Files for the whole handout, so that work goes on while the server restarts.
const MOST_BYTES = 200e6;
// Decoded pictures take four bytes a pixel.
const MOST_PIXELS = 50e6;
const MOST_DECODED = 24;
const RETRY_MS = 1000;

/** Fetches and decodes pictures before they are asked for. */
export class Pictures {
  #files = new Map();
  #bitmaps = new Map();
  #fetching = new Set();
  #decoding = new Set();
  #wanted = [];
  #requests = 0;
  #resting = false;
  /** Why a frame's picture cannot be shown. */
  faults = new Map();

  constructor(frames, onReady) {
    this.frames = frames;
    this.onReady = onReady;
  }

  get(at) {
    return this.#bitmaps.get(at);
  }

  /** The most urgent first. All others are let go. */
  want(places) {
    const wanted = new Set(places);
    this.#wanted = [...wanted];
    for (const at of this.#files.keys()) if (!wanted.has(at)) this.#files.delete(at);
    this.#work();
  }

  #work() {
    const near = new Set();
    const missing = [];
    let [bytes, pixels] = [0, 0];
    for (const at of this.#wanted) {
      const file = this.#files.get(at);
      pixels += this.#pixels(at);
      bytes += file?.length ?? 0;
      if (near.size < 2 || (near.size < MOST_DECODED && pixels < MOST_PIXELS)) near.add(at);
      if (this.faults.has(at)) continue;
      if (file && near.has(at) && !this.#bitmaps.has(at)) this.#decode(at, file);
      if (!file && !this.#fetching.has(at) && bytes < MOST_BYTES) missing.push(at);
    }
    for (const [at, bitmap] of this.#bitmaps) {
      if (!near.has(at)) this.#bitmaps.delete(at), bitmap.close();
    }
    if (this.#resting || !missing.length) return;
    // The frame on screen goes alone, and has a connection kept for it.
    if (missing[0] === this.#wanted[0] && this.#requests <= AT_ONCE) this.#fetch(missing.splice(0, 1));
    const count = clamp(Math.floor(BUNDLE.pixels / this.#pixels(missing[0] ?? 0)), 1, BUNDLE.pictures);
    while (missing.length && this.#requests < AT_ONCE) this.#fetch(missing.splice(0, count));
  }

  #pixels(at) {
    return this.frames.width[at] * this.frames.height[at];
  }

  async #fetch(places) {
    for (const at of places) this.#fetching.add(at);
    this.#requests++;
    try {
      const response = await fetch(`/api/studio/pictures/${places.map((at) => this.frames.sha256[at])}`);
      const [sizes, all] = [JSON.parse(response.headers.get("Picture-Sizes")), await response.arrayBuffer()];
      let start = 0;
      sizes.forEach((size, n) => {
        if (typeof size === "string") this.#fail(places[n], size);
        else this.#files.set(places[n], new Uint8Array(all.slice(start, (start += size))));
      });
    } catch {
      this.#resting = true;
      setTimeout(() => ((this.#resting = false), this.#work()), RETRY_MS);
    }
    for (const at of places) this.#fetching.delete(at);
    this.#requests--;
    this.#work();
  }

  async #decode(at, file) {
    if (this.#decoding.has(at)) return;
    this.#decoding.add(at);
    try {
      // Without a colour profile, as the models read it.
      this.#bitmaps.set(at, await createImageBitmap(new Blob([file]), { colorSpaceConversion: "none" }));
      this.onReady(at);
    } catch {
      this.#fail(at, "The browser cannot decode this picture.");
    }
    this.#decoding.delete(at);
  }

  #fail(at, cause) {
    this.faults.set(at, cause);
    this.onReady(at);
  }
}

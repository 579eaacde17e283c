const AT_ONCE = 3;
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
    let [bytes, pixels] = [0, 0];
    for (const at of this.#wanted) {
      const file = this.#files.get(at);
      pixels += this.frames.width[at] * this.frames.height[at];
      if (near.size < 2 || (near.size < MOST_DECODED && pixels < MOST_PIXELS)) near.add(at);
      if (this.faults.has(at)) continue;
      if (file && near.has(at) && !this.#bitmaps.has(at)) this.#decode(at, file);
      // The frame on screen never waits for a free connection.
      const room = this.#fetching.size < AT_ONCE + (at === this.#wanted[0]) && bytes < MOST_BYTES;
      if (!file && room && !this.#resting) this.#fetch(at);
      bytes += file?.size ?? 0;
    }
    for (const [at, bitmap] of this.#bitmaps) {
      if (!near.has(at)) this.#bitmaps.delete(at), bitmap.close();
    }
  }

  async #fetch(at) {
    if (this.#fetching.has(at)) return;
    this.#fetching.add(at);
    try {
      const response = await fetch(`/api/studio/pictures/${this.frames.sha256[at]}`);
      if (response.ok) this.#files.set(at, await response.blob());
      else this.#fail(at, await response.text());
    } catch {
      this.#resting = true;
      setTimeout(() => ((this.#resting = false), this.#work()), RETRY_MS);
    }
    this.#fetching.delete(at);
    this.#work();
  }

  async #decode(at, file) {
    if (this.#decoding.has(at)) return;
    this.#decoding.add(at);
    try {
      // Without a colour profile, as the models read it.
      this.#bitmaps.set(at, await createImageBitmap(file, { colorSpaceConversion: "none" }));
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

// The server takes 500 strokes and 8 MB in one request.
const MOST_STROKES = 200;
const MOST_CHARACTERS = 2_000_000;

/**
 * Strokes that the server has not confirmed, oldest first. Each has a storage entry of its own, so
 * that two tabs cannot overwrite each other's; both may send one, and its key makes that harmless.
 */
export class Outbox {
  #prefix;
  #clock = 0;
  /** The browser refused to keep a stroke, which now lives in this tab alone. */
  fragile = false;

  /** With `only`, the strokes of others wait in this browser until they sign in again. */
  constructor(born, only) {
    this.#prefix = `cellwarden outbox ${born} `;
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.#prefix));
    this.letters = names.sort().flatMap((name) => this.#read(name)).filter(({ user }) => !only || user === only);
  }

  #read(name) {
    try {
      const text = localStorage.getItem(name);
      const { user, stroke } = JSON.parse(text);
      return Array.isArray(stroke.items) ? [{ user, stroke, size: text.length }] : [];
    } catch {
      return [];
    }
  }

  add(user, fields) {
    this.#clock = Math.max(this.#clock + 1, Date.now());
    const chance = crypto.getRandomValues(new Uint32Array(2)).join("");
    const stroke = { ...fields, key: `${this.#clock}-${chance}` };
    const text = JSON.stringify({ user, stroke });
    try {
      localStorage.setItem(this.#prefix + stroke.key, text);
    } catch {
      this.fragile = true;
    }
    this.letters.push({ user, stroke, size: text.length });
    return this.letters.at(-1);
  }

  /** The oldest strokes of one person, as many as a request takes. */
  batch() {
    const batch = [];
    let size = 0;
    for (const letter of this.letters.slice(0, MOST_STROKES)) {
      size += letter.size;
      if (batch.length && (letter.user !== batch[0].user || size > MOST_CHARACTERS)) break;
      batch.push(letter);
    }
    return batch;
  }

  remove(letters) {
    for (const { stroke } of letters) localStorage.removeItem(this.#prefix + stroke.key);
    this.letters = this.letters.filter((letter) => !letters.includes(letter));
    this.fragile &&= this.letters.length > 0;
  }
}

import { ask } from "./api.js";

const BLANK = Object.freeze({ label: null, boxes: null, point: null, doubt: null, people: [] });
// What the timeline draws. Where frames share a pixel, the highest code shows.
export const CODES = { none: 0, skipped: 1, calm: 2, firstClass: 3, doubt: 255 };

// What the last studio had, since 100,000 frames take 10 MB to send.
let held = null;

export async function loadFrames(dataset, user, reviewing) {
  const had = held;
  const { table: sent, ...answer } = await ask("frames", { dataset, user, held: had && [had.frames.born, had.frames.stamp] });
  const table = sent ? indexed(sent) : had.table;
  const frames = new Frames(answer, table);
  // A second opinion is blind, so states hold only for the same person at the same work.
  if (!sent && had.frames.user === frames.user && had.reviewing === reviewing) frames.resume(had.frames);
  held = { table, frames, reviewing };
  return frames;
}

function indexed(table) {
  const { length } = table.item;
  const recordings = table.recordings.map(([name, first], at, all) => {
    return { name, first, last: (all[at + 1]?.[1] ?? length) - 1, number: at };
  });
  const [recordingOf, place] = [new Array(length), new Map()];
  for (const one of recordings) recordingOf.fill(one, one.first, one.last + 1);
  table.item.forEach((item, at) => place.set(item, at));
  return { ...table, length, place, recordings, recordingOf };
}

/** A dataset's frames by their place in recording order, and what is said about each. */
class Frames {
  #saved;
  #unsaved = new Map();
  hints = null;
  version = 0;

  constructor(answer, table) {
    Object.assign(this, answer, table);
    this.looks = new Map(answer.looks.map(([name, title, colour], at) => [name, { title, colour, at }]));
    this.#saved = new Array(this.length);
    this.codes = new Uint8Array(this.length);
    this.counts = { labelled: 0, reviewed: 0, clash: 0, unsure: 0, returned: 0, flagged: 0 };
  }

  /** Takes over what the server has told `earlier`. */
  resume(earlier) {
    this.version = earlier.version;
    earlier.#saved.forEach((state, at) => this.#save(at, state));
  }

  state(at) {
    return this.#unsaved.get(at) ?? this.#saved[at] ?? BLANK;
  }

  isLabelled(state) {
    return !state.doubt && (this.byBoxes ? state.boxes : state.label) !== null;
  }

  look(name) {
    return this.looks.get(name) ?? { title: name, colour: "#8A8F98", at: this.looks.size };
  }

  suggestion(at) {
    return this.byBoxes ? null : [null, "ok", "ko"][this.hints?.suggestion[at] ?? 0];
  }

  /** A detector's boxes, for a frame that has none of its own yet. */
  suggestedBoxes(at) {
    return (this.state(at).boxes === null && this.hints?.boxes[at]) || null;
  }

  placeName(at) {
    const time = this.time_s[at] < 0 ? "" : ` · ${this.time_s[at].toFixed(1)} s`;
    return `frame ${this.position[at]}${time}`;
  }

  /** Takes the server's word for the frames in `rows`, and lays the outbox's strokes over it. */
  update(rows, letters) {
    for (const at of [...this.#unsaved.keys()]) this.#change(at, () => this.#unsaved.delete(at));
    for (const [items, label, boxes, x, y, origin, doubt, people, comment, reviewed, flagged, skipped] of rows) {
      const said = { label, boxes: JSON.parse(boxes), point: x === null ? null : [x, y], origin };
      const state = { ...said, doubt, people: people ?? [], comment, reviewed, flagged, skipped };
      for (const item of items) {
        const at = this.place.get(item);
        if (at !== undefined) this.#save(at, state);
      }
    }
    for (const letter of letters) this.foresee(letter);
  }

  /** Shows a stroke's effect before the server has confirmed it. */
  foresee({ user, stroke, restores }) {
    const lay = (at, state) => this.#change(at, () => this.#unsaved.set(at, { ...state, unsaved: true }));
    for (const [at, state] of restores ?? []) lay(at, state);
    for (const item of stroke.items) {
      const at = this.place.get(item);
      if (at !== undefined) lay(at, after(this.state(at), stroke, user));
    }
  }

  #save(at, state) {
    this.#change(at, () => (this.#saved[at] = state));
  }

  #change(at, write) {
    this.#count(this.state(at), -1);
    write();
    const state = this.state(at);
    this.#count(state, 1);
    const name = this.byBoxes ? state.boxes?.[0]?.label : state.label;
    if (state.doubt || state.flagged) this.codes[at] = CODES.doubt;
    else if (!this.isLabelled(state)) this.codes[at] = state.skipped ? CODES.skipped : CODES.none;
    else if (!name || name === "ok") this.codes[at] = CODES.calm;
    else this.codes[at] = Math.min(CODES.doubt - 1, CODES.firstClass + this.look(name).at);
  }

  #count(state, sign) {
    if (state.doubt) this.counts[state.doubt] += sign;
    else if (state.flagged) this.counts.flagged += sign;
    if (!this.isLabelled(state)) return;
    this.counts.labelled += sign;
    if (state.reviewed) this.counts.reviewed += sign;
  }
}

function after(state, stroke, user) {
  const { act, comment } = stroke;
  if (act === "interpolate") return state;
  if (act === "skip") return { ...state, skipped: true };
  if (act === "unsure") return { ...state, label: null, doubt: "unsure", people: [user] };
  if (act === "return") return { ...state, doubt: "returned", comment, flagged: false };
  const reviewed = act !== "label";
  const next = { ...state, doubt: null, origin: "person", people: [user], reviewed };
  for (const field of ["label", "boxes", "point"]) if (field in stroke) next[field] = stroke[field];
  return { ...next, flagged: state.flagged && !reviewed };
}

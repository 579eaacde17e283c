import { counted, number } from "./dom.js";

const DOUBTS = { clash: "Clash", unsure: "Unsure", returned: "Returned" };
const ORIGINS = {
  import: "imported",
  simulator: "from the simulator",
  suggestion: "an accepted suggestion",
  interpolation: "interpolated",
  "label-studio": "from Label Studio",
};
export const DOUBT_COLOUR = "#CC79A7";

export const digitFor = (index) => (index >= 0 && index < 10 ? String((index + 1) % 10) : "");
export const boxCount = (boxes) => (boxes.length === 1 ? "1 box" : boxes.length ? `${boxes.length} boxes` : "Nothing here");

/** A frame's state in a word or two, and its colour if it has one. */
export function verdict(frames, state) {
  if (state.doubt) return { text: `⚠ ${DOUBTS[state.doubt]}`, colour: DOUBT_COLOUR };
  if (!frames.isLabelled(state)) return { text: state.skipped ? "Skipped" : "Not yet labelled", colour: "transparent" };
  const { title, colour } = frames.look(frames.byBoxes ? (state.boxes[0]?.label ?? "ok") : state.label);
  return { text: `${state.flagged ? "⚑ " : ""}${frames.byBoxes ? boxCount(state.boxes) : title}`, colour };
}

export function provenance(frames, at) {
  const state = frames.state(at);
  if (state.doubt === "returned") return `“${state.comment}”`;
  const said = state.doubt || frames.isLabelled(state);
  const parts = [
    said && state.people.length && `${state.reviewed ? "reviewed by" : "by"} ${state.people.join(" and ")}`,
    said && !state.doubt && ORIGINS[state.origin],
    state.doubt && "no label until it is settled",
    state.flagged && "flagged for review",
    frames.test[at] && "test frame",
    state.unsaved && "not saved yet",
  ];
  return parts.filter(Boolean).join(" · ");
}

export function progress({ frames, reviewing }) {
  const { labelled, reviewed, clash, unsure, flagged, returned } = frames.counts;
  const doubts = Object.entries({ clashing: clash, unsure, flagged, returned }).filter(([, count]) => count);
  const open = doubts.map(([what, count]) => `${number(count)} ${what}`).join(", ");
  const done = reviewing
    ? `${number(reviewed)} of ${counted(labelled, "label")} reviewed`
    : `${number(labelled)} of ${counted(frames.length, "frame")} labelled`;
  return open ? `${done}; ${open}.` : `${done}.`;
}

export function saving({ outbox, link }) {
  const count = outbox.letters.length;
  if (!count) return link.trouble ? `⚠ ${link.trouble} All is saved.` : "✓ All saved";
  const kept = outbox.fragile ? " Keep this tab open." : link.trouble ? " This browser keeps them." : "";
  return `${link.trouble ? `⚠ ${link.trouble}` : "●"} ${number(count)} not saved yet${kept && "."}${kept}`;
}

/** Why there is nothing to do, where that is so. */
export function emptyQueue({ queue, order, link, outbox, frames }) {
  if (queue.ahead().length) return null;
  if (link.trouble) return "More frames come when the server answers.";
  if (outbox.letters.length) return "Saving…";
  if (queue.waiting && queue.others.length) return `The remaining frames are with ${queue.others.join(" and ")}.`;
  if (queue.waiting) return "Only frames that you skipped are left. Reload to see them again.";
  if (order === "review") return "Nothing waits for a review.";
  if (order === "put-off") return "You have no skipped or unsure frames.";
  if (frames.counts.labelled === frames.length) return "Every frame is labelled.";
  return "Your queue is done. What is left is skipped, or waits for a review.";
}

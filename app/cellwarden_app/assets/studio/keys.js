import { PALETTES } from "./palettes.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LONG_STEP = 10;
const PAN = 60;

/**
 * Every command, once: the keyboard, the buttons and the list of keys all read this.
 * One with a `button` is in the side panel. Where two share a key, the first that applies takes it.
 */
export function commands(studio) {
  const { work, actions, editor, stage, grid, panel } = studio;
  const { reviewing, frames } = work;
  const drawing = () => work.boxTool && !work.grid;
  const step = (steps) => (event) => work.go(work.at + steps * (event?.shiftKey ? LONG_STEP : 1));
  const palettes = Object.keys(PALETTES);
  const all = [
    ["Label", "Enter", "Accept", () => actions.confirm(), { button: true, when: () => reviewing }],
    ["Boxes", "Enter", "Next frame", () => actions.confirm(), { button: true, when: () => work.boxTool && !reviewing }],
    ["Label", "Enter", "Accept the suggestion", () => actions.confirm(), { when: () => !work.boxTool && !reviewing }],
    ["Boxes", "N", "Nothing here", () => actions.nothingHere(), { button: true, when: () => work.boxTool }],
    ["Label", "R", "Return", () => panel.askComment(), { button: true, when: () => reviewing }],
    ["Label", "U", "Unsure", () => actions.unsure(), { button: true, when: () => !reviewing }],
    ["Label", "S", "Skip", () => actions.skip(), { button: true, also: " " }],
    ["Label", "Z", "Undo", (event) => (event?.shiftKey ? actions.redo() : actions.undo()), { button: true, ctrl: true }],
    ["Label", "Y", "Redo", () => actions.redo(), { ctrl: true }],
    ["Boxes", "Delete", "Delete the chosen box", () => editor.remove(), { when: () => editor.chosen, also: "Backspace" }],
    ["Label", "Delete", "Take your label away", () => actions.clear(), { when: () => !drawing(), also: "Backspace" }],
    ["Boxes", "B", "Boxes or frame labels", () => (work.boxTool = !work.boxTool), { when: () => !frames.byBoxes }],
    ["Boxes", "K", "New box", () => editor.add(), { when: drawing }],
    ["Boxes", "E", "Choose the next box", (event) => editor.chooseNext(event?.shiftKey ? -1 : 1), { when: drawing }],
    ["Boxes", "C", "Copy last", () => actions.copyBoxes(), { button: true, when: () => work.boxTool }],
    ["Boxes", "I", "Interpolate", () => actions.interpolate(), { button: true, when: () => work.boxTool && !reviewing }],
    ["Move", "D", "Back a frame; with Shift, ten", step(-1)],
    ["Move", "F", "On a frame; with Shift, ten", step(1)],
    ["Move", "Home", "First frame of the recording", () => work.go(frames.recordingOf[work.at].first)],
    ["Move", "End", "Last frame of the recording", () => work.go(frames.recordingOf[work.at].last)],
    ["Move", "Q", "Back to your queue", () => work.seekQueue()],
    ["Many frames", "M", "Start a range here", () => studio.footer.startRange()],
    ["Many frames", "G", "Grid or one frame", () => work.setGrid(!work.grid)],
    ["Many frames", "A", "Choose the rest of the grid", () => grid.pickRest(), { when: () => work.grid && !work.stretch, ctrl: true }],
    ["Many frames", "Escape", "Choose nothing", () => (work.unselect(), editor.choose(-1), work.dismiss())],
    ["View", "+", "Zoom in", () => stage.zoomBy(1.5), { also: "=" }],
    ["View", "-", "Zoom out", () => stage.zoomBy(1 / 1.5)],
    ["View", "X", "Fit the picture", () => stage.zoomBy(0)],
    ["View", "P", "Next palette", () => (stage.tone.palette = palettes[(palettes.indexOf(stage.tone.palette) + 1) % palettes.length])],
    ["View", "?", "This list", () => studio.help.showModal()],
  ];
  return all.map(([group, key, text, run, more]) => ({ group, key, text, run, when: () => true, ...more }));
}

/** What the table above cannot say: the number keys, the arrows and the mouse. */
export const GESTURES = [
  ["Label", "1 … 0", "Give the label, or the box's class"],
  ["Label", "Click", "Mark the object's position"],
  ["Boxes", "Drag", "Draw, move or resize; with Shift, always draw"],
  ["Boxes", "Arrows", "Nudge the chosen box; Shift by ten, Alt resizes"],
  ["Move", "← →", "Back or on a frame"],
  ["Many frames", "Shift ← →", "Widen a range; or drag on the timeline"],
  ["View", "Wheel", "Zoom the picture or the timeline"],
  ["View", "Ctrl drag", "Pan; also right drag, or Ctrl and the arrows"],
];

/** Returns whether the key was the studio's. */
export function press(studio, event) {
  const { work, panel } = studio;
  const ctrl = event.ctrlKey || event.metaKey;
  if (event.key in ARROWS) return arrow(studio, event, ctrl);
  if (event.altKey) return false;
  // By place, since on some keyboards the digits need Shift; and a sign that lives there is a sign.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const fits = ({ key, also }) => [key.toLowerCase(), also?.toLowerCase()].includes(event.key.toLowerCase());
  const command = studio.commands.find((one) => fits(one) && one.when() && (one.ctrl || !ctrl));
  if (digit && !ctrl && !command) panel.choose((Number(digit) + 9) % 10, event.shiftKey);
  else if (command) command.run(event);
  else return false;
  work.changed();
  return true;
}

function arrow({ work, editor, stage, grid }, event, ctrl) {
  const [right, down] = ARROWS[event.key];
  const far = event.shiftKey ? LONG_STEP : 1;
  if (ctrl) stage.pan(right * PAN, down * PAN);
  else if (editor.chosen && !work.grid) editor.nudge(right * far, down * far, event.altKey);
  else if (event.altKey) return false;
  else if (work.grid && !work.stretch) grid.step(right + down * grid.columns, event.shiftKey);
  else if (right) {
    if (event.shiftKey) work.anchor ??= work.at;
    work.go(work.at + right);
  }
  return true;
}

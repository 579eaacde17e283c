import { button, fill, h, options, say } from "./dom.js";
import { CODES } from "./frames.js";
import { PALETTES } from "./palettes.js";
import { Timeline } from "./timeline.js";
import { DOUBT_COLOUR } from "./wording.js";

// A folder of loose stills has a recording for each, and a menu of thousands would be slow.
const MOST_LISTED = 400;

/** The recording's timeline, and the controls of the view. */
export class Footer {
  #recording = h("select", { "aria-label": "Recording" });
  #place = h("span", { className: "place" });
  #palette = h("select", { "aria-label": "Palette" }, ...options(Object.keys(PALETTES).map((name) => [name, name])));
  /** A range begun with its key goes on to wherever the next click is. */
  #begun = null;

  constructor(studio) {
    const { work, stage, root } = (this.studio = studio);
    const first = () => work.frames.recordingOf[work.at].first;
    this.timeline = new Timeline({
      onSeek: (step) => {
        if (work.anchor !== this.#begun) work.unselect();
        work.go(first() + step);
      },
      onRange: (from, to) => {
        work.unselect();
        work.anchor = first() + from;
        work.go(first() + to);
      },
    });
    const changing = (control, apply) => {
      control.oninput = () => (apply(control.value), work.changed());
      control.onchange = () => root.focus();
      return control;
    };
    const slider = (sign, title, field, min, max) => {
      const input = h("input", { type: "range", min, max, step: (max - min) / 100, value: 0, "aria-label": title });
      const set = (value) => (stage.tone[field] = Number(value));
      input.ondblclick = () => (set((input.value = 0)), work.changed());
      return h("label", { title: `${title}; a double click resets it` }, sign, changing(input, set));
    };
    this.gridButton = button("Grid", "G", () => work.setGrid(!work.grid));
    this.boxButton = button("Boxes", "B", () => ((work.boxTool = !work.boxTool), work.changed()));
    this.zoomButton = button("", "", () => stage.zoomBy(0), { title: "Fit the picture (X)" });
    const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());
    const tools = [
      changing(this.#recording, (number) => work.go(work.frames.recordings[number].first)),
      this.#place,
      this.gridButton,
      !work.frames.byBoxes && this.boxButton,
      changing(this.#palette, (name) => (stage.tone.palette = name)),
      slider("◐", "Contrast", "contrast", -1, 4),
      slider("☀", "Brightness", "brightness", -128, 128),
      this.zoomButton,
      button("⤢", "", fullScreen, { title: "Full screen", "aria-label": "Full screen" }),
      button("Keys", "?", () => studio.help.showModal()),
    ];
    this.element = h("footer", {}, h("div", { className: "tools" }, ...tools), this.timeline.element);
  }

  startRange() {
    const { work } = this.studio;
    work.unselect();
    this.#begun = work.anchor = work.at;
    work.notify("The range starts here. Go to its end, and give the label.");
  }

  render() {
    const { work, stage } = this.studio;
    const { frames, at, anchor, stretch } = work;
    const recording = frames.recordingOf[at];
    const { first, last, number } = recording;
    const from = Math.max(0, (Math.floor((2 * number) / MOST_LISTED) - 1) * (MOST_LISTED / 2));
    const listed = () => frames.recordings.slice(from, from + 1.5 * MOST_LISTED);
    fill(this.#recording, from, () => options(listed().map((one) => [one.number, one.name])));
    if (this.#recording.value !== String(number)) this.#recording.value = number;
    if (this.#palette.value !== stage.tone.palette) this.#palette.value = stage.tone.palette;
    say(this.#place, frames.placeName(at));
    say(this.zoomButton.lastChild, `${Math.round(stage.zoom * 100)}%`);
    this.gridButton.ariaPressed = work.grid;
    this.boxButton.ariaPressed = work.boxTool;
    if (anchor === null) this.#begun = null;

    const ends = stretch ? [at, stretch.at(-1)] : anchor !== null && [Math.min(anchor, at), Math.max(anchor, at)];
    const { compared, novelty } = frames.hints ?? {};
    this.timeline.show({
      track: recording,
      codes: frames.codes.subarray(first, last + 1),
      cursor: at - first,
      anchor: anchor === null ? null : anchor - first,
      range: ends && ends.map((end) => end - first),
      look: (code) => this.#look(code),
      name: (step) => (frames.time_s[first + step] < 0 ? frames.position[first + step] : clock(frames.time_s[first + step])),
      trace: compared ? novelty.subarray(first, last + 1) : null,
    });
  }

  /** Height and stripes say what the colours say. */
  #look(code) {
    const { frames } = this.studio.work;
    if (code === CODES.none) return null;
    if (code === CODES.doubt) return { colour: DOUBT_COLOUR, striped: true };
    if (code === CODES.skipped) return { colour: "#8A8F98", height: 0.12 };
    if (code === CODES.calm) return { colour: frames.look("ok").colour, height: 0.35 };
    const name = [...frames.looks.keys()][code - CODES.firstClass];
    return { colour: frames.look(name).colour, height: name === "ko" || name === "person" ? 1 : 0.7 };
  }
}

const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

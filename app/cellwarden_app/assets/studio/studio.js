import { Actions } from "./actions.js";
import { BoxEditor, exact } from "./boxes.js";
import { button, h, say } from "./dom.js";
import { Footer } from "./footer.js";
import { Grid } from "./grid.js";
import { Header } from "./header.js";
import { History } from "./history.js";
import { commands, GESTURES } from "./keys.js";
import { Link } from "./link.js";
import { drawBox, drawCrossHairs, drawPoint, drawWatched } from "./marks.js";
import { PALETTES } from "./palettes.js";
import { Panel } from "./panel.js";
import { Stage } from "./stage.js";
import { digitFor, emptyQueue } from "./wording.js";
import { Work } from "./work.js";

/** The parts, put together and drawn. */
export class Studio {
  #scheduled = false;
  /** The frame whose picture is on the stage. */
  #shown = null;
  #curtain = h("p", { className: "curtain" });
  #hint = h("p", { className: "hint" });
  #job = { bar: h("progress"), said: h("span") };

  constructor(root, frames, data, choices, { remember, onOutdated }) {
    this.root = root;
    const who = { dataset: data.dataset, user: frames.user };
    const work = (this.work = new Work(frames, who, choices, () => this.changed()));
    work.link = new Link(work, onOutdated);
    this.actions = new Actions(work);
    this.stage = new Stage(work.changed, (down) => this.#press(down));
    this.editor = new BoxEditor(work, this.actions, this.stage);
    this.grid = new Grid(work);
    this.history = new History(work);
    this.panel = new Panel(this);
    this.header = new Header(this, data, remember);
    this.footer = new Footer(this);
    this.commands = commands(this);
    this.help = this.#help();
    this.actions.inView = () => (work.grid ? this.grid.loaded : this.#shown === work.at);
    this.stage.element.onpointermove = (event) => work.boxTool && this.editor.hover(event);
    this.stage.element.onpointerleave = () => this.editor.hover(null);
    this.notice = h("p", { className: "notice", role: "alert", onclick: () => work.dismiss() });
    this.#job.line = h("p", { className: "job" }, this.#job.bar, this.#job.said);
    const view = h("div", { className: "view" }, this.stage.element, this.grid.element, this.#curtain, this.notice);
    this.parts = [this.header.element, h("main", {}, this.#hint, view, this.#job.line), this.panel.element];
    this.parts.push(this.footer.element, this.help);
  }

  /** Draws once for any number of changes, and before the next key is heard. */
  changed() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      if (this.header.element.isConnected) this.#render();
    });
  }

  #press(down) {
    const { work } = this;
    if (work.idle || this.#shown !== work.at) return;
    if (work.boxTool) return this.editor.press(down);
    const [x, y] = this.stage.pointAt(down).map(exact);
    const inside = x >= 0 && y >= 0 && x <= work.frames.width[work.at] && y <= work.frames.height[work.at];
    if (inside) this.actions.mark([x, y]);
  }

  #render() {
    const { work } = this;
    const { job } = work.link;
    this.stage.element.hidden = work.grid;
    this.grid.element.hidden = !work.grid;
    say(this.#hint, work.grid ? this.#gridHint() : "");
    say(this.notice, work.notice?.text ?? "");
    this.notice.classList.toggle("lasting", Boolean(work.notice?.lasting));
    this.#job.line.hidden = !job;
    if (job) say(this.#job.said, job.said), Object.assign(this.#job.bar, { value: job.share ?? 0, hidden: !job.running });
    const waiting = !work.grid && !work.pictures.get(work.at) && (work.pictures.faults.get(work.at) ?? "Loading…");
    const done = work.idle && `${emptyQueue(work) ?? "This is the last frame."} Z undoes; ← looks back.`;
    say(this.#curtain, done || waiting || "");
    this.#curtain.classList.toggle("patient", !done);
    this.history.render();
    this.header.render();
    this.panel.render();
    this.footer.render();
    work.grid ? this.grid.render() : this.#drawFrame();
  }

  #gridHint() {
    const { work } = this;
    if (!work.stretch) return "Click or drag to choose frames, or press A for the rest. Then give the label.";
    if (!work.frames.hints?.compared) return "The stretches are not found yet, so frames come one by one.";
    return "All alike? Give the label. If not, click the first picture that differs.";
  }

  #drawFrame() {
    const { work, editor, stage } = this;
    const { frames, at, state } = work;
    const bitmap = work.pictures.get(at);
    const drawing = stage.draw(bitmap, frames.width[at], frames.height[at]);
    this.#shown = bitmap ? at : null;
    stage.element.dataset.frame = bitmap ? frames.item[at] : "";
    stage.element.ariaLabel = `${frames.recordingOf[at].name}, ${frames.placeName(at)}`;
    if (!bitmap) return;
    drawWatched(drawing, frames.watched, frames.width[at], frames.height[at]);
    if (work.boxTool && editor.pointer) drawCrossHairs(drawing, editor.pointer);
    const pale = PALETTES[stage.tone.palette]?.length > 2;
    const { sides } = this.history;
    const onShow = sides.findLast(({ boxes }) => JSON.stringify(boxes) === JSON.stringify(state.boxes));
    editor.boxes.forEach((box, index) => {
      const how = { chosen: index === editor.index, dashed: state.origin === "interpolation", pale };
      const key = digitFor(frames.boxClasses.indexOf(box.label));
      drawBox(drawing, box, frames.look(box.label).colour, { ...how, key, by: onShow?.who });
    });
    for (const { who, boxes } of sides.filter((side) => side !== onShow)) {
      for (const box of boxes ?? []) drawBox(drawing, box, frames.look(box.label).colour, { whose: who });
    }
    for (const box of frames.suggestedBoxes(at) ?? []) {
      drawBox(drawing, box, frames.look(box.label).colour, { whose: "Suggested" });
    }
    const [point, peak] = [work.point ?? state.point, frames.hints?.peaks[at]];
    if (point || (peak && !work.boxTool)) drawPoint(drawing, point ?? peak, { suggested: !point });
  }

  #help() {
    const foreign = this.work.reviewing ? ["Unsure", "Accept the suggestion", "Next frame"] : ["Accept", "Return"];
    const rows = [...GESTURES, ...this.commands.map(({ group, key, text }) => [group, key, text])];
    const groups = Map.groupBy(rows.filter(([, , text]) => !foreign.includes(text)), ([group]) => group);
    const row = ([, key, text]) => h("p", {}, h("span", {}, h("kbd", {}, key)), text);
    const sections = [...groups].map(([name, own]) => h("section", {}, h("b", {}, name), ...own.map(row)));
    const help = h("dialog", { "aria-label": "Keys" }, h("div", {}, ...sections), button("Close", "Esc", () => help.close()));
    return help;
  }
}

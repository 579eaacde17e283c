import { button, counted, fill, h, say } from "./dom.js";
import { boxCount, digitFor, emptyQueue, provenance, verdict } from "./wording.js";

/** Beside the picture: what the frame is, and what can be done to it. */
export class Panel {
  #verdict = h("b", { className: "verdict" });
  #about = h("small", { className: "about" });
  #offer = h("div", { className: "offer" });
  #applies = h("small", { className: "applies" });
  #classes = h("div", { className: "classes" });
  #buttons = h("div", { className: "buttons" });
  #comment = h("input", { placeholder: "What is to be mended? Enter sends", maxLength: 2000, hidden: true });

  constructor(studio) {
    this.studio = studio;
    const { actions, history, root } = studio;
    const head = h("div", {}, this.#verdict, this.#about);
    const parts = [head, this.#offer, this.#comment, this.#applies, this.#classes, this.#buttons, history.element];
    this.element = h("aside", {}, ...parts);
    this.#comment.onblur = () => (this.#comment.hidden = true);
    this.#comment.onkeydown = ({ key, target }) => {
      const comment = target.value.trim();
      if (key === "Enter" && comment) actions.sendBack(comment), (target.value = "");
      if (key === "Escape" || (key === "Enter" && comment)) root.focus();
    };
  }

  get #names() {
    const { frames, boxTool } = this.studio.work;
    return boxTool ? frames.boxClasses : frames.labels;
  }

  /** A number key. With Shift, a reviewer takes that side of a clash. */
  choose(index, shifted) {
    const { work, actions, editor, history } = this.studio;
    const side = shifted && work.reviewing && history.sides[index];
    if (side) actions.accept(side.who);
    else if (index >= this.#names.length) work.notify("That key has no type yet. Add one under Set up.");
    else if (work.boxTool) editor.setClass(this.#names[index]);
    else actions.label(this.#names[index]);
  }

  askComment() {
    this.#comment.hidden = false;
    this.#comment.focus();
  }

  render() {
    const { work, editor, commands } = this.studio;
    const { frames, targets, boxTool } = work;
    const { text, colour } = verdict(frames, work.state);
    say(this.#verdict, targets.length > 1 ? counted(targets.length, work.stretch ? "like frame" : "frame") : text);
    this.#verdict.style.setProperty("--colour", targets.length > 1 ? "transparent" : colour);
    say(this.#about, targets.length > 1 ? this.#span(targets) : provenance(frames, work.at));
    say(this.#applies, this.#instruction(targets));
    this.#renderOffer(targets);

    const current = boxTool ? (editor.chosen?.label ?? editor.className) : null;
    fill(this.#classes, `${boxTool} ${current}`, () =>
      this.#names.map((name, index) => {
        const { title, colour } = frames.look(name);
        const look = { title, style: `--colour: ${colour}`, ...(boxTool && { "aria-pressed": name === current }) };
        return button(title, digitFor(index), () => this.choose(index), look);
      }),
    );
    const offered = commands.filter((one) => one.button && one.when());
    fill(this.#buttons, offered.map((one) => one.text).join(), () =>
      offered.map((one) => button(one.text, one.key === "Enter" ? "↵" : one.key, () => one.run())),
    );
  }

  #span(targets) {
    const { frames, picked } = this.studio.work;
    return picked.size ? "chosen in the grid" : `${frames.position[targets[0]]} to ${frames.position[targets.at(-1)]}`;
  }

  #instruction(targets) {
    const { work, editor } = this.studio;
    const box = editor.chosen;
    if (box && !work.grid) return `Class of the box (${box.x0}, ${box.y0}) to (${box.x1}, ${box.y1})`;
    if (work.boxTool) return "Class of the next box";
    const verb = work.reviewing ? "Correct" : "Label";
    if (targets.length > 1) return `${verb} all ${counted(targets.length, "frame")}`;
    return work.point ? "The position is marked. What is there?" : `${verb} this frame`;
  }

  /** The sides of a clash, a suggestion, or why the queue is empty. */
  #renderOffer(targets) {
    const { work, actions, history } = this.studio;
    const { frames } = work;
    const { sides } = history;
    const words = (side) => `${side.who}: ${side.label ? frames.look(side.label).title : boxCount(side.boxes)}`;
    if (sides.length) {
      return fill(this.#offer, `${work.at} ${sides.map(words)}`, () =>
        sides.map((side, index) =>
          work.reviewing ? button(words(side), `⇧${index + 1}`, () => actions.accept(side.who)) : h("p", {}, words(side)),
        ),
      );
    }
    const boxes = targets.length === 1 && !work.reviewing && frames.suggestedBoxes(work.at);
    if (boxes) {
      const text = `Suggested: ${boxCount(boxes)}`;
      return fill(this.#offer, text, () => [button(text, "↵", () => actions.confirm(), { className: "suggestion" })]);
    }
    const suggesting = work.run && !work.boxTool;
    const kinds = new Set(suggesting ? targets.map((at) => frames.suggestion(at)) : [null]);
    if (!kinds.has(null)) {
      const text = kinds.size > 1 ? "Accept the suggestions" : `Suggested: ${frames.look([...kinds][0]).title}`;
      return fill(this.#offer, text, () => [button(text, "↵", () => actions.confirm(), { className: "suggestion" })]);
    }
    const held = frames.test[work.at] && !frames.suggestOnTest;
    const why = suggesting ? (held ? "Test frames get no suggestion." : "No suggestion yet.") : !work.idle && emptyQueue(work);
    fill(this.#offer, why, () => [why && why !== "Saving…" && h("p", {}, why)]);
  }
}

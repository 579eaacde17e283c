// The timeline's codes. Where frames share a pixel, the highest shows.
const LOOKS = [
  undefined,
  { colour: "#8A8F98", height: 0.35 },
  { colour: "#0072B2", height: 0.35 },
  { colour: "#D55E00", height: 0.8 },
  { colour: "#009E73", height: 0.55 },
  { colour: "#E69F00", height: 1, striped: true },
  { colour: "#CC79A7", height: 1 },
];
const [STEP, SUGGESTED, CUT] = [4, 5, 6];
const LEGEND = ["Not labelled", "Correct", "Fault", "Step begins", "Suggested cut", "Cut"];

/** One recording on the studio's timeline. Each act goes to the page, and waits for its answer. */
class Editor {
  #at = 0;
  #waiting = [];
  #busy = false;

  constructor(root, { Timeline }, { h, button, clamp }) {
    this.go = (at) => ((this.#at = clamp(at, 0, this.data.times.length - 1)), this.#draw());
    this.timeline = new Timeline({ onSeek: this.go, onRange: (_, to) => this.go(to) });
    this.picture = h("img", { alt: "The frame at the cursor" });
    [this.place, this.saving] = [h("p", { className: "place" }), h("small", { role: "status" })];
    this.fault = h("input", { "aria-label": "Type of fault", value: "missing" });
    this.fault.setAttribute("list", "faults");
    this.faults = h("datalist", { id: "faults" });
    this.step = h("input", { "aria-label": "Name of the step", placeholder: "Name of the step" });
    this.option = (value) => h("option", { value });
    const acts = {
      C: ["Cut here", () => this.#act("cut")],
      G: ["Suggest cuts like this frame", () => this.#act("suggest")],
      A: ["Accept the suggested cuts", () => this.#act("accept")],
      O: ["This cycle is correct", () => this.#act("mark", "ok")],
      F: ["Fault from here", () => this.#act("mark", this.fault.value)],
      S: ["Step begins here", () => this.#nameStep()],
    };
    const buttons = (this.buttons = Object.fromEntries(Object.entries(acts).map(([key, [text, run]]) => [key, button(text, key, run)])));
    const group = (title, ...parts) => h("section", {}, h("b", {}, title), ...parts);
    const key = (text, at) => h("span", { style: `--colour:${LOOKS[at + 1].colour}` }, text);
    root.append(
      h("figure", {}, this.picture, this.place),
      h(
        "aside",
        {},
        group("Cycles", buttons.C, buttons.G, buttons.A),
        group("Label", buttons.O, this.fault, this.faults, buttons.F),
        group("Steps", this.step, buttons.S),
        this.saving,
      ),
      h("footer", {}, this.timeline.element, h("small", {}, ...LEGEND.map(key), "← → a frame, with Shift ten; [ ] a cut; the wheel zooms")),
    );
    this.step.onkeydown = (event) => event.key === "Enter" && (this.#nameStep(), root.focus());
    root.onkeydown = (event) => {
      event.stopPropagation(); // Streamlit has keys of its own, such as C
      if (event.target.tagName === "INPUT" || event.ctrlKey || event.metaKey || event.altKey) return;
      const [far, marks] = [event.shiftKey ? 10 : 1, [...this.data.cuts, ...this.data.suggested].sort((a, b) => a - b)];
      const to = {
        ArrowLeft: this.#at - far,
        ArrowRight: this.#at + far,
        "[": marks.findLast((at) => at < this.#at) ?? 0,
        "]": marks.find((at) => at > this.#at) ?? Infinity,
      }[event.key];
      if (to !== undefined) this.go(to);
      else if (event.key.toUpperCase() in buttons) buttons[event.key.toUpperCase()].click();
      else return;
      event.preventDefault();
    };
    root.onpointerdown = () => root.focus({ preventScroll: true });
    new ResizeObserver(() => this.data && this.#draw()).observe(root);
  }

  show(data, send) {
    if (data.track !== this.data?.track) [this.#at, this.#waiting, this.#busy] = [data.start, [], false];
    if (data.answered !== this.data?.answered) this.#busy = false;
    Object.assign(this, { data, send, codes: [...data.codes] });
    const marks = [[STEP, data.steps.map(([at]) => at)], [SUGGESTED, data.suggested], [CUT, data.cuts]];
    for (const [code, places] of marks) for (const at of places) this.codes[Math.min(at, this.codes.length - 1)] = code;
    this.faults.replaceChildren(...data.faults.map(this.option));
    this.#sendNext();
  }

  #nameStep() {
    const there = this.data.steps.some(([at]) => at === this.#at);
    if (!there && !this.step.value.trim()) return this.step.focus();
    this.#act("step", this.step.value);
    this.step.value = "";
  }

  #act(act, text = "") {
    this.#waiting.push({ act, text, at: this.#at });
    this.#sendNext();
  }

  /** One at a time, since Streamlit drops a value that follows another too soon. */
  #sendNext() {
    if (!this.#busy && this.#waiting.length) (this.#busy = true), this.send("act", this.#waiting.shift());
    this.#draw();
  }

  #draw() {
    const { data, codes, buttons } = this;
    const at = this.#at;
    const source = data.picture.replace("SHA", data.pictures[at]);
    if (this.picture.getAttribute("src") !== source) this.picture.src = source;
    const [first, , said] = data.cycles.find(([first, last]) => first <= at && at <= last) ?? [Infinity];
    const [begins, step] = data.steps.findLast(([own]) => first <= own && own <= at) ?? [];
    this.place.textContent = [`${data.times[at].toFixed(1)} s`, said ?? "outside any cycle", step].filter(Boolean).join(" · ");
    buttons.C.lastChild.textContent = codes[at] === CUT ? "Remove this cut" : "Cut here";
    buttons.S.lastChild.textContent = begins === at ? "Rename or remove this step" : "Step begins here";
    buttons.A.disabled = !data.suggested.length;
    for (const key of "OFS") buttons[key].disabled = !said;
    this.saving.textContent = this.#busy ? "Working…" : "All is saved.";
    this.timeline.show({ track: data.track, codes, cursor: at, look: (code) => LOOKS[code], name: (own) => `${data.times[own].toFixed(1)} s` });
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  let root = parentElement.querySelector(".editor");
  if (!root) {
    root = parentElement.appendChild(Object.assign(document.createElement("div"), { className: "editor", tabIndex: 0 }));
    const modules = ["timeline", "dom"].map((name) => import(`${location.origin}/api/studio/code/${name}.js`));
    root.editor = Promise.all(modules).then((loaded) => new Editor(root, ...loaded));
  }
  root.editor.then((editor) => editor.show(data, setTriggerValue));
}

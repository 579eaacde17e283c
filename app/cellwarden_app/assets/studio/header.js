import { fill, h, options, say } from "./dom.js";
import { progress, saving } from "./wording.js";

const ORDERS = [
  ["recording", "In order"],
  ["stretches", "Stretches of like frames"],
  ["doubtful", "Doubtful and novel first"],
  ["put-off", "Skipped and unsure"],
];

/** How far the work is, whether it is saved, and whose queue this is. */
export class Header {
  #progress = h("p", { className: "progress" });
  #saving = h("span", { className: "saving", role: "status" });
  #order = h("select", {}, ...options(ORDERS));
  #run = h("select");

  constructor({ work, root }, { synthetic, signedIn }, remember) {
    this.work = work;
    const name = h("input", { value: work.who.user, maxLength: 100, size: 9, disabled: signedIn });
    name.onkeydown = ({ key }) => key === "Enter" && root.focus();
    name.onchange = () => (name.value.trim() ? remember({ user: name.value }) : (name.value = work.who.user));
    this.#order.onchange = () => {
      work.setOrder(this.#order.value);
      remember({ order: work.order });
      root.focus();
    };
    this.#run.onchange = () => {
      [work.run, work.frames.hints] = [this.#run.value || null, null];
      if (work.run && work.order === "recording") work.setOrder("doubtful");
      work.link.survey();
      remember({ run: work.run, order: work.order });
      root.focus();
    };
    const field = (text, control) => h("label", {}, h("small", {}, text), control);
    this.runField = field("Suggestions", this.#run);
    const choices = work.reviewing ? [] : [field("Queue", this.#order), this.runField];
    const badge = synthetic && h("small", { className: "synthetic" }, "Synthetic data");
    const said = h("div", {}, this.#progress, badge, this.#saving);
    this.element = h("header", {}, said, ...choices, field("Your name", name));
  }

  render() {
    const { work } = this;
    const { runs, trouble } = work.link;
    say(this.#progress, progress(work));
    say(this.#saving, saving(work));
    this.#saving.classList.toggle("trouble", Boolean(trouble) || work.outbox.fragile);
    fill(this.#run, runs.join("\n"), () => options([["", "None"], ...runs.map((run) => [run, run])]));
    this.runField.hidden = !runs.length;
    if (this.#order.value !== work.order) this.#order.value = work.order;
    if (this.#run.value !== (work.run ?? "")) this.#run.value = work.run ?? "";
  }
}

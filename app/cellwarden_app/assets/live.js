const STATUS_MS = 250;
const PICTURE_MS = 200;
// A state that is older than this is not shown: the last "safe" must never stay on the screen.
const SILENCE_MS = 1500;
const REDRAW_MS = 1500;

const { h, say, fill, surface } = await import(`${location.origin}/api/live/dom.js`);

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const ms = (value) => (value === null ? "–" : `${value.toFixed(0)} ms`);
const figure = (value) => (Math.abs(value) > 1e30 ? "no number" : value.toPrecision(3));

function ask(path, query, options = {}) {
  const signal = AbortSignal.timeout(options.method ? 5000 : SILENCE_MS);
  return fetch(`/api/live/${path}?${new URLSearchParams(query)}`, { signal, ...options });
}

/** The look, the large word, the line under it, and why. */
function headline(status) {
  if (!status) return ["lost", "? NO CONTACT", "The monitor does not answer", "Do not take the cell for safe."];
  const output = (status.plc ? ["Line permitted", "Line stopped"] : ["No PLC is connected", "Stop, but no PLC is connected"])[+status.stop];
  if (status.state === "fault") return ["fault", "▲ FAULT", output, status.reason];
  if (status.state === "unsafe") {
    return ["unsafe", "✖ UNSAFE", status.stop ? output : "Judged again at the next cycle", status.reason];
  }
  if (status.maintenance) return ["maintenance", "■ MAINTENANCE", output, "The permit stays off."];
  if (status.stop) return ["held", "■ STOPPED", "The view is clear. Check the cell, then reset.", status.held];
  return ["safe", "✔ SAFE", output, status.mode === "triggered" ? "Judged at each cycle's start" : ""];
}

function facts({ plc, ...status }) {
  const line = plc?.line_running === null ? null : plc?.line_running ? "Running" : "Standing";
  return [
    ["PLC", !plc ? "None" : plc.fault ? `✖ ${plc.fault}` : `✔ ${plc.name}`],
    plc && ["Permit", plc.permit ? "On" : "Off"],
    plc && line && ["Simulated line", line],
    plc && ["Longest heartbeat gap", ms(plc.longest_gap_ms)],
    status.answer !== null && ["This cycle", status.answer ? "May start" : "Refused"],
    ["Latency, median", ms(status.median_ms)],
    ["Latency, 99%", ms(status.p99_ms)],
  ].filter(Boolean);
}

function notes(status) {
  const runs = (pick) => [...new Set(status.runs.filter(pick).map((run) => run.name))].join(", ");
  const [drifting, unsigned] = [runs((run) => run.drifting), runs((run) => !run.signed_off)];
  const drift = `Ok scores of ${drifting} are drifting towards the threshold. Expect false stops: clean the lens, check the light, or train again.`;
  return [
    drifting && ["warning", drift],
    ...status.notes.map((note) => ["warning", note]),
    unsigned && ["", `Not signed off: ${unsigned}.`],
    ...status.shadows.map((one) => ["", `${one.name} runs in shadow, and differs on ${one.only_active + one.only_shadow} of ${one.frames}.`]),
    status.synthetic && ["", "Trained on synthetic data."],
  ].filter(Boolean);
}

function drawTrace(canvas, run) {
  const { pen, width, height } = surface(canvas);
  const level = (score) => (score - run.typical) / Math.max(run.threshold - run.typical, 1e-9);
  const y = (score) => height - 3 - ((Math.min(Math.max(level(score), -0.5), 2.5) + 0.5) / 3) * (height - 6);
  pen.lineWidth = 1.5;
  pen.strokeStyle = "#8A8F98";
  pen.setLineDash([5, 4]);
  pen.stroke(new Path2D(`M0 ${y(run.threshold)}H${width}`));
  pen.lineWidth = 2;
  pen.strokeStyle = "#1F86C4";
  pen.setLineDash([]);
  pen.beginPath();
  run.trace.forEach((score, at) => pen.lineTo(width - ((run.trace.length - 1 - at) * width) / 239, y(score)));
  pen.stroke();
}

class Panel {
  constructor(root, { session, may, around }, changed) {
    Object.assign(this, { session, may, around, changed, heat: true, status: null, open: true, tiles: [] });
    const tap = (onclick, className = "") => h("button", { type: "button", onclick, className });
    this.word = h("strong");
    this.output = h("b");
    this.reason = h("span");
    this.banner = h("div", { className: "banner", role: "status" }, this.word, h("div", {}, this.output, this.reason));
    this.sources = h("div", { className: "sources" });
    this.reset = tap(() => this.command("reset"), "reset");
    this.toggle = tap(() => ((this.heat = !this.heat), this.show()));
    this.trigger = tap(() => this.command("trigger"));
    this.maintenance = tap(() => {
      if (this.status?.maintenance) return this.command("maintenance off");
      this.form.hidden = !this.form.hidden;
    });
    const why = h("input", { placeholder: "What for? (optional)", maxLength: 500, ariaLabel: "Reason" });
    const onsubmit = (event) => {
      event.preventDefault();
      this.form.hidden = true;
      this.command("maintenance on", why.value);
      why.value = "";
    };
    this.form = h("form", { hidden: true, onsubmit }, why, h("button", {}, "Stop the line for maintenance"));
    this.said = h("p", { className: "said", role: "alert" });
    this.facts = h("dl");
    this.notes = h("div", { className: "notes" });
    const controls = [this.reset, this.said, this.toggle, this.trigger, this.maintenance, this.form];
    const side = h("div", { className: "side" }, ...controls, this.facts, this.notes);
    this.element = root.appendChild(h("div", { className: "panel", hidden: true }, this.banner, this.sources, side));
    this.follow();
  }

  close() {
    this.open = false;
    this.element.remove();
  }

  async command(what, reason = "") {
    const body = JSON.stringify({ session: this.session, do: what, reason });
    const answer = ask("command", {}, { method: "POST", body }).then((response) => response.text());
    say(this.said, await answer.catch(() => "The dashboard does not answer."));
    clearTimeout(this.unsay);
    this.unsay = setTimeout(() => say(this.said, ""), 8000);
  }

  async follow() {
    let [drawn, drawnAt] = [this.around, 0];
    while (this.open) {
      const asked = ask("status", { session: this.session ?? "" }).then((response) => response.json());
      const { status = null, around = drawn } = await asked.catch(() => ({}));
      this.status = status;
      if (this.session) this.show();
      if (around !== drawn && performance.now() - drawnAt > REDRAW_MS && this.open) {
        this.changed(around);
        [drawn, drawnAt] = [around, performance.now()];
      }
      await pause(this.session ? STATUS_MS : 4 * STATUS_MS);
    }
  }

  show() {
    const { status, may } = this;
    const [look, ...words] = headline(status);
    this.element.hidden = false;
    this.banner.className = `banner ${look}`;
    [this.word, this.output, this.reason].forEach((element, at) => say(element, words[at]));
    say(this.reset, "Reset");
    this.reset.disabled = !status?.stop || !may.reset;
    this.reset.classList.toggle("ready", look === "held");
    say(this.toggle, `Heatmap ${this.heat ? "on" : "off"}`);
    this.toggle.ariaPressed = this.heat;
    say(this.trigger, "Start of a cycle");
    say(this.maintenance, status?.maintenance ? "End maintenance" : "Maintenance");
    this.maintenance.disabled = !status || !may.maintenance;
    this.tiles.forEach((tile) => tile.element.classList.toggle("stale", !status || tile.silent));
    const rows = status ? facts(status) : [];
    fill(this.facts, JSON.stringify(rows), () => rows.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
    this.trigger.hidden = status?.mode !== "triggered" || status.plc?.line_running === null || !may["trigger cycle"];
    if (!status) return;
    this.toggle.hidden = status.sources.every((source) => source.rows);
    const said = notes(status);
    fill(this.notes, JSON.stringify(said), () => said.map(([className, text]) => h("p", { className }, text)));
    if (!this.tiles.length) this.tiles = status.sources.map((source, at) => this.tile(source, at));
    this.tiles.forEach((tile, at) => {
      const { rate, rows, is_file } = status.sources[at];
      tile.silent = !rate;
      say(tile.rate, `${is_file ? "A file, " : ""}${rate.toFixed(0)} ${rows ? "rows" : "frames"} a second`);
      for (const { place, canvas, score } of tile.runs) {
        const run = status.runs[place];
        say(score, run.trace.length ? `Score ${figure(run.trace.at(-1))}, threshold ${figure(run.threshold)}` : "");
        drawTrace(canvas, run);
      }
    });
  }

  tile(source, number) {
    const picture = source.rows ? null : h("canvas", { className: "picture", width: 800, height: 450, role: "img", ariaLabel: source.name });
    const runs = this.status.runs
      .map((run, place) => ({ run, place, canvas: h("canvas", { className: "trace" }), score: h("span") }))
      .filter(({ run }) => run.source === number);
    const rate = h("span");
    const traces = runs.flatMap(({ run, canvas, score }) => [h("div", { className: "run" }, h("b", {}, run.name), score), canvas]);
    const caption = h("figcaption", {}, h("span", {}, source.name), rate);
    const element = this.sources.appendChild(h("figure", { className: source.rows ? "rows" : "" }, picture, caption, ...traces));
    if (picture) this.watch(picture, number);
    return { element, rate, runs };
  }

  /** One request at a time, and each picture freed once drawn: nothing can pile up. */
  async watch(canvas, source) {
    while (this.open) {
      const turn = pause(PICTURE_MS);
      try {
        if (document.hidden) throw new Error("nobody is looking");
        const response = await ask("picture", { session: this.session, source, heat: Number(this.heat) });
        const bitmap = await createImageBitmap(await response.blob());
        if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
          [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
        }
        canvas.getContext("2d").drawImage(bitmap, 0, 0);
        bitmap.close();
        canvas.dataset.shown = Number(canvas.dataset.shown ?? 0) + 1;
      } catch {
        // The banner says what is wrong, and the last picture turns grey.
      }
      await turn;
    }
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const sign = JSON.stringify({ ...data, around: null });
  if (parentElement.sign !== sign || !parentElement.panel.open) {
    parentElement.panel?.close();
    parentElement.panel = new Panel(parentElement, data, (around) => setTriggerValue("around", around));
    parentElement.sign = sign;
  }
  return () => parentElement.panel.close();
}

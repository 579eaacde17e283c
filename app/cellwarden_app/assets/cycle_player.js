const SVG = "http://www.w3.org/2000/svg";
const [WIDE, HIGH] = [1000, 100];

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

const panel = (picture, caption) => element("figure", {}, picture, element("figcaption", {}, caption));

/** The last of the rising `times` that is not after `time`. */
const placeOf = (times, time) => Math.max(0, times.findLastIndex((own) => own <= time + 0.001));

function player(data) {
  const end = Math.max(data.times.at(-1), 0.1);
  const left = (time) => `${(100 * time) / end}%`;
  const [own, reference] = ["This cycle", "The reference cycle"].map((alt) => element("img", { alt }));
  const where = element("img", { src: data.where.picture, alt: data.where.caption });
  const clock = element("output");
  const play = element("button", { textContent: "Play", onclick: () => toggle() });
  const cursor = element("i", { className: "cursor" });

  // A score many times the threshold would flatten the part of the curve that decides.
  const top = Math.min(4, Math.max(1.5, (1.1 * Math.max(...data.scores)) / data.threshold)) * data.threshold;
  const y = (score) => HIGH * (1 - Math.min(1, Math.max(0, score / top)));
  const curve = shape("svg", { viewBox: `0 0 ${WIDE} ${HIGH}`, preserveAspectRatio: "none" });
  const points = data.scores.map((score, at) => `${(WIDE * data.times[at]) / end},${y(score)}`);
  curve.append(
    shape("rect", { class: "faulty", width: WIDE, height: y(data.threshold) }),
    shape("line", { x2: WIDE, y1: y(data.threshold), y2: y(data.threshold) }),
    shape("polyline", { points: points.join(" ") }),
  );
  const placed = (className, textContent, style) => element("span", { className, textContent, title: textContent, style });
  const marks = data.marks.map(([time, text], at) =>
    placed(`mark ${time > end / 2 ? "late" : ""}`, text, `--at:${left(time)};padding-top:${at * 18}px`),
  );
  const steps = data.steps.map(([name, from, to]) => placed("step", name, `left:${left(from)};width:${left(to - from)}`));
  const every = [1, 2, 5, 10, 30, 60, 300, 1800].find((step) => end / step <= 16) ?? 3600;
  const ticks = Array.from({ length: Math.ceil((0.98 * end) / every) }, (_, n) => placed("tick", `${n * every} s`, `left:${left(n * every)}`));
  const track = element(
    "div",
    { className: "track", tabIndex: 0, role: "slider", ariaLabel: "Time", ariaValueMin: 0, ariaValueMax: end },
    element("div", { className: "curve" }, curve, placed("level", `threshold ${data.threshold.toPrecision(3)}`, `top:${y(data.threshold)}%`), ...marks),
    element("div", { className: "steps", hidden: !steps.length }, ...steps),
    element("div", { className: "ticks" }, ...ticks),
    cursor,
  );

  let [now, startedAt] = [0, null];
  function seek(time) {
    now = Math.min(end, Math.max(0, time));
    const at = placeOf(data.frames.times, now);
    [own.src, reference.src] = [data.frames.own[at], data.frames.reference[at]];
    const step = data.steps.findLast(([, from]) => from <= now)?.[0];
    const score = data.scores[placeOf(data.times, now)];
    clock.value = [`${now.toFixed(1)} s`, `score ${score.toFixed(2)}`, step].filter(Boolean).join(" · ");
    cursor.style.left = left(now);
    track.ariaValueNow = now.toFixed(1);
  }
  function advance(stamp) {
    if (startedAt === null || !track.isConnected) return;
    seek((stamp - startedAt) / 1000);
    now < end ? requestAnimationFrame(advance) : toggle(false);
  }
  function toggle(playing = startedAt === null) {
    startedAt = playing ? performance.now() - 1000 * (now < end ? now : 0) : null;
    play.textContent = playing ? "Pause" : "Play";
    if (playing) requestAnimationFrame(advance);
  }
  const jump = (time) => (toggle(false), seek(time));
  track.onpointerdown = track.onpointermove = (event) => {
    const { left, width } = track.getBoundingClientRect();
    if (event.buttons === 1) jump((end * (event.clientX - left)) / width);
  };
  track.onkeydown = (event) => {
    const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === " ") toggle();
    else if (steps) jump(data.frames.times[placeOf(data.frames.times, now) + steps] ?? now);
    else return;
    event.preventDefault();
  };
  where.onclick = () => jump(data.where.time);
  seek(data.start);
  return [
    element("div", { className: "panels" }, panel(own, data.name), panel(reference, data.reference), panel(where, data.where.caption)),
    element("div", { className: "bar" }, play, clock, element("small", {}, "Click the curve or a step to go there.")),
    track,
  ];
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".player") ?? parentElement.appendChild(element("div", { className: "player" }));
  const shown = JSON.stringify(data);
  if (root.shown === shown) return;
  root.shown = shown;
  root.replaceChildren(...player(data));
}

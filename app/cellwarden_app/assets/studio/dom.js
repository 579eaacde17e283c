export function h(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name in made && name !== "style") made[name] = value;
    else made.setAttribute(name, value);
  }
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

/** Leaves the page alone where nothing changed, which spares a layout on every key. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Builds an element's children again only when `sign` differs from the last time. */
export function fill(element, sign, build) {
  if (element.sign === sign) return;
  element.sign = sign;
  element.replaceChildren(...build().filter(Boolean));
}

export function button(text, key, onclick, properties = {}) {
  // The focus stays on the studio, so that Enter and Space keep their meaning after a click.
  const onmousedown = (event) => event.preventDefault();
  const cap = key && h("kbd", {}, key);
  return h("button", { onclick, onmousedown, ...properties }, cap, h("span", {}, text));
}

export const options = (pairs) => pairs.map(([value, text]) => h("option", { value }, text));

const digits = new Intl.NumberFormat("en");
export const number = (value) => digits.format(value);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

/** A context that draws in CSS pixels, on a canvas as fine as the screen. */
export function surface(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = canvas.getContext("2d");
  pen.setTransform(across / width, 0, 0, down / height, 0, 0);
  pen.clearRect(0, 0, width, height);
  return { pen, width, height };
}

/** Calls `move` until the button is let go, and then `end`. */
export function drag(element, down, move, end = () => {}) {
  const listening = new AbortController();
  const on = (type, then) => element.addEventListener(type, then, { signal: listening.signal });
  element.setPointerCapture(down.pointerId);
  on("pointermove", move);
  on("pointerup", move);
  on("lostpointercapture", () => {
    listening.abort();
    end();
  });
}

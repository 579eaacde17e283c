// Evenly spaced colours from cold to hot.
export const PALETTES = {
  "As recorded": null,
  "White hot": ["#000000", "#ffffff"],
  "Black hot": ["#ffffff", "#000000"],
  Iron: ["#000014", "#33008c", "#a0069b", "#e2462b", "#fa9a00", "#ffe030", "#ffffff"],
  Rainbow: ["#10105a", "#1060ff", "#00d0d0", "#40e040", "#ffe000", "#ff5000", "#ffffff"],
};

function ramp(stops) {
  const pen = new OffscreenCanvas(256, 1).getContext("2d");
  pen.fillStyle = pen.createLinearGradient(0.5, 0, 255.5, 0);
  stops.forEach((colour, at) => pen.fillStyle.addColorStop(at / (stops.length - 1), colour));
  pen.fillRect(0, 0, 256, 1);
  return new Uint32Array(pen.getImageData(0, 0, 256, 1).data.buffer);
}

/** How the picture is shown. It changes nothing that is stored. */
export class Tone {
  palette = "As recorded";
  /** Doublings. */
  contrast = 0;
  brightness = 0;
  #pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  #last = [];

  apply(bitmap) {
    const now = [bitmap, this.palette, this.contrast, this.brightness];
    if (!PALETTES[this.palette] && !this.contrast && !this.brightness) return bitmap;
    if (now.some((part, at) => part !== this.#last[at])) this.#paint(bitmap);
    this.#last = now;
    return this.#pen.canvas;
  }

  #paint(bitmap) {
    const pen = this.#pen;
    Object.assign(pen.canvas, { width: bitmap.width, height: bitmap.height });
    pen.drawImage(bitmap, 0, 0);
    const image = pen.getImageData(0, 0, bitmap.width, bitmap.height);
    const { data } = image;
    // Contrast spreads about the picture's own mean and draws it to the middle: a thermal frame is often all dark.
    let [sum, count] = [0, 0];
    for (let at = 1; at < data.length; at += 4 * 61) (sum += data[at]), count++;
    const [mean, gain] = [sum / count, 2 ** this.contrast];
    const middle = 128 + (mean - 128) / Math.max(1, gain) + this.brightness;
    const curve = Uint8ClampedArray.from({ length: 256 }, (_, value) => (value - mean) * gain + middle);
    if (PALETTES[this.palette]) {
      const [colours, pixels] = [ramp(PALETTES[this.palette]), new Uint32Array(data.buffer)];
      for (let at = 0; at < data.length; at += 4) {
        pixels[at / 4] = colours[curve[(77 * data[at] + 150 * data[at + 1] + 29 * data[at + 2]) >> 8]];
      }
    } else {
      for (let at = 0; at < data.length; at++) if (at % 4 !== 3) data[at] = curve[data[at]];
    }
    pen.putImageData(image, 0, 0);
  }
}

/* Scales, grid lines and text on a canvas. */
import { count, timeUnit } from "./format.js";
import { colour } from "./theme.js";

/** @typedef {{left: number, top: number, width: number, height: number}} Box */
/** @typedef {{share: number, label: string}} Tick its place from 0 to 1 along the axis */

/**
 * 1, 2 or 5 times a power of ten.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least * (1 - 1e-9)) || 10);
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} step
 * @param {(value: number) => string} spell
 * @returns {Tick[]}
 */
export function ticksEvery(from, to, step, spell) {
  const ticks = [];
  for (let i = Math.ceil(from / step - 1e-9) + 0; i * step <= to + step * 1e-9; i++) {
    ticks.push({ share: (i * step - from) / (to - from), label: spell(i * step) });
  }
  return ticks;
}

/**
 * A scale from 0 to `highest`, or to a round number if one is near.
 * @param {number} highest
 * @param {(value: number) => string} spell
 * @param {boolean} isBinary for bytes
 */
export function scaleUpTo(highest, spell, isBinary = false) {
  const least = (highest || 1) / 5;
  const step = isBinary ? 2 ** Math.max(0, Math.ceil(Math.log2(least))) : roundStep(least);
  const round = step * Math.max(1, Math.ceil(highest / step - 1e-9));
  const top = highest > 0 && round > 1.15 * highest ? 1.05 * highest : round;
  return { top, ticks: ticksEvery(0, top, step, spell) };
}

/**
 * A moment, with the digits that tell apart two that are `step` seconds apart.
 * @param {number} value
 * @param {number} step
 * @param {number} largest on the same axis, which decides the unit
 */
export function moment(value, step, largest) {
  const [size, unit] = timeUnit(largest);
  const digits = Math.max(0, -Math.floor(Math.log10(step / size) + 1e-9));
  return `${digits ? (value / size).toFixed(digits) : count(value / size)} ${unit}`;
}

/**
 * @param {number} from in seconds
 * @param {number} to
 * @param {number} width in pixels
 */
export function timeTicks(from, to, width) {
  const least = (to - from) / Math.max(2, width / 90);
  if (least < 120) {
    const step = roundStep(least);
    return ticksEvery(from, to, step, (value) => moment(value, step, to));
  }
  const [size, unit] = least > 1800 ? [3600, "h"] : [60, "min"];
  const step = size * roundStep(Math.max(1, least / size));
  return ticksEvery(from, to, step, (value) => `${count(value / size)} ${unit}`);
}

/**
 * Ticks at the middles of things that are numbered from 0, such as ranks.
 * @param {import("./range.js").Range} range
 * @param {number} room how many labels fit
 * @param {(place: number) => string} spell
 */
export function placeTicks(range, room, spell) {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(range.span / Math.max(room, 1))));
  return ticksEvery(range.from - 0.5, range.to - 0.5, step, spell);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} x
 * @param {number} y of its middle
 * @param {CanvasTextAlign} align
 */
export function drawText(context, text, x, y, align, ink = "muted") {
  context.fillStyle = colour(ink);
  context.textAlign = align;
  context.fillText(text, x, y);
}

/**
 * A name that fits: without its outer scopes or MPI_, and then cut. None if too little is left.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} width
 * @returns {string}
 */
export function fitted(context, text, width) {
  if (width < 20) return "";
  const whole = context.measureText(text).width;
  if (whole <= width) return text;
  const scope = /^(\w+::|MPI_)(?=.)/.exec(text);
  if (scope) return fitted(context, text.slice(scope[0].length), width);
  let length = Math.floor((text.length * width) / whole);
  while (length >= 3 && context.measureText(`${text.slice(0, length)}…`).width > width) length--;
  return length >= 3 ? `${text.slice(0, length)}…` : "";
}

/**
 * Labels to the left of the box, with a line across for each.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {Tick[]} ticks
 */
export function drawLeftAxis(context, box, ticks) {
  for (const { share, label } of ticks) {
    const y = Math.round(box.top + box.height * (1 - share));
    context.fillStyle = colour("line");
    context.fillRect(box.left, y, box.width, 1);
    drawText(context, label, box.left - 8, y, "right");
  }
}

/**
 * Upright, at the canvas's left edge.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {string} title
 */
export function drawLeftTitle(context, box, title) {
  context.save();
  context.rotate(-Math.PI / 2);
  drawText(context, title, -box.top - box.height / 2, 8, "center");
  context.restore();
}

/**
 * Labels under the box, without those that would touch.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {Tick[]} ticks
 */
export function drawBottomAxis(context, box, ticks, title = "") {
  const bottom = box.top + box.height;
  const edge = context.canvas.clientWidth;
  context.fillStyle = colour("axis");
  context.fillRect(box.left, bottom, box.width, 1);
  let free = -Infinity;
  for (const { share, label } of ticks) {
    const half = context.measureText(label).width / 2;
    const x = box.left + box.width * share;
    const middle = Math.min(x, edge - half);
    if (middle - half < free) continue;
    free = middle + half + 10;
    context.fillStyle = colour("axis");
    context.fillRect(Math.min(Math.round(x), box.left + box.width - 1), bottom, 1, 5);
    drawText(context, label, middle, bottom + 15, "center");
  }
  drawText(context, title, box.left + box.width / 2, bottom + 33, "center");
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {() => void} draw
 */
export function within(context, box, draw) {
  context.save();
  context.beginPath();
  context.rect(box.left, box.top, box.width, box.height);
  context.clip();
  draw();
  context.restore();
}

/**
 * Draws pixels that were worked out one by one.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {ImageData} image
 */
export function drawPixels(context, box, image) {
  const holder = document.createElement("canvas");
  holder.width = image.width;
  holder.height = image.height;
  /** @type {CanvasRenderingContext2D} */ (holder.getContext("2d")).putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(holder, box.left, box.top, box.width, box.height);
}

/**
 * @param {Box} box
 * @param {number} x
 * @param {number} y
 * @returns {[number, number] | null} the point as shares of the box, if it is inside
 */
export function sharesIn(box, x, y) {
  const [across, down] = [(x - box.left) / box.width, (y - box.top) / box.height];
  return across >= 0 && across < 1 && down >= 0 && down < 1 ? [across, down] : null;
}

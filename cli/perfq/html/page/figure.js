/* A chart on a canvas, with all that is the same for each: its size, the pointer, the keyboard,
 * the tooltip, and what a screen reader is told. */
import { button, element, fill, swatch } from "./dom.js";
import { clamp } from "./range.js";
import { onThemeChange } from "./theme.js";

/**
 * @typedef {object} Spot what the cursor is on
 * @property {import("./axes.js").Box} box
 * @property {string} title
 * @property {[label: string, value: string, colour?: string][]} facts
 */

/**
 * @typedef {object} Chart
 * @property {(width: number) => number} layOut returns the height
 * @property {(context: CanvasRenderingContext2D) => void} draw
 * @property {(x: number, y: number) => boolean} point moves the cursor; false if nothing is there
 * @property {(across: number, down: number, isFar: boolean) => void} step the same, by arrow keys
 * @property {() => Spot} spot
 * @property {(factor: number) => void} [zoom] around the cursor
 * @property {() => void} [reset]
 * @property {(x: number, y: number) => void} [pan] by so many pixels
 * @property {() => void} [open] for a click or Enter
 */

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FONT = '12px system-ui, "Segoe UI", Helvetica, Arial, sans-serif';
const LEAST_DRAG = 4;

/** @type {Figure[]} */
const figures = [];

/** For when they have their places in the page. Later ones draw themselves. */
export function drawAll() {
  figures.forEach((figure) => figure.redraw());
}

onThemeChange(drawAll);

export class Figure {
  /**
   * @param {Chart} chart
   * @param {string} label what it shows
   * @param {string} keys how to use it
   */
  constructor(chart, label, keys) {
    this.chart = chart;
    this.canvas = element("canvas", {
      tabindex: "0",
      role: "application",
      "aria-roledescription": "chart",
      "aria-label": `${label}. ${keys}`,
    });
    this.cursor = element("div", { class: "cursor", hidden: "" });
    this.tip = element("div", { class: "tip", hidden: "", "aria-hidden": "true" });
    this.spoken = element("div", { class: "unseen", role: "status" });
    this.element = element(
      "div", { class: "figure" }, this.canvas, this.cursor, this.tip, this.spoken,
    );
    this.width = 0;
    this.isDue = false;
    /** @type {{x: number, y: number, hasMoved: boolean} | null} */
    this.drag = null;
    /** Called after each drawing. */
    this.onDraw = () => {};
    this.listen();
    figures.push(this);
  }

  listen() {
    const { canvas } = this;
    canvas.addEventListener("keydown", (event) => this.onKey(event));
    canvas.addEventListener("pointerdown", (event) => this.onPress(event));
    canvas.addEventListener("pointermove", (event) => this.onMove(event));
    canvas.addEventListener("pointerup", (event) => this.onRelease(event));
    canvas.addEventListener("pointercancel", () => (this.drag = null));
    canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    canvas.addEventListener("mouseleave", () => this.hideSpot());
    canvas.addEventListener("blur", () => this.hideSpot());
    canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && this.tellSpot());
    new ResizeObserver(() => this.onResize()).observe(this.element);
  }

  /* A drawing may change the height, which an observer may do only in a later frame. */
  onResize() {
    if (this.element.clientWidth !== this.width) this.redrawSoon();
  }

  redraw() {
    this.width = this.element.clientWidth;
    if (this.width === 0) return;
    const height = this.chart.layOut(this.width);
    const ratio = window.devicePixelRatio;
    this.canvas.width = Math.round(this.width * ratio);
    this.canvas.height = Math.round(height * ratio);
    this.canvas.style.height = `${height}px`;
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    context.scale(ratio, ratio);
    context.font = FONT;
    context.textBaseline = "middle";
    this.chart.draw(context);
    this.onDraw();
  }

  redrawSoon() {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      this.redraw();
    });
  }

  /** @param {number} factor 0 for the whole */
  zoom(factor) {
    if (factor && this.chart.zoom) this.chart.zoom(factor);
    if (!factor && this.chart.reset) this.chart.reset();
    this.redraw();
  }

  /** For those who have neither wheel nor keys. */
  zoomButtons() {
    return element(
      "div",
      { class: "buttons", role: "group", "aria-label": "Zoom" },
      button("−", () => this.zoom(1 / 2), { "aria-label": "Zoom out" }),
      button("+", () => this.zoom(2), { "aria-label": "Zoom in" }),
      button("Reset", () => this.zoom(0)),
    );
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { chart } = this;
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) chart.step(arrow[0], arrow[1], event.shiftKey);
    else if (chart.zoom && ["+", "="].includes(event.key)) chart.zoom(2);
    else if (chart.zoom && event.key === "-") chart.zoom(1 / 2);
    else if (chart.reset && ["0", "Escape"].includes(event.key)) chart.reset();
    else if (chart.open && event.key === "Enter") chart.open();
    else return;
    event.preventDefault();
    this.redraw();
    this.tellSpot();
  }

  /** @param {PointerEvent} event */
  onPress(event) {
    if (event.button !== 0) return;
    this.drag = { x: event.offsetX, y: event.offsetY, hasMoved: false };
    this.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const { chart, drag } = this;
    const [x, y] = [event.offsetX, event.offsetY];
    if (drag && chart.pan && (drag.hasMoved || Math.hypot(x - drag.x, y - drag.y) >= LEAST_DRAG)) {
      chart.pan(drag.x - x, drag.y - y);
      this.drag = { x, y, hasMoved: true };
      this.hideSpot();
      this.redrawSoon();
    } else if (chart.point(x, y)) {
      this.showSpot(x);
    } else {
      this.hideSpot();
    }
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const isClick = this.drag && !this.drag.hasMoved;
    this.drag = null;
    if (!isClick || !this.chart.point(event.offsetX, event.offsetY)) return;
    if (this.chart.open) this.chart.open();
    this.redraw();
    this.showSpot(event.offsetX);
  }

  /**
   * Until the chart is clicked, the wheel scrolls the page. A pinch comes with Ctrl.
   * @param {WheelEvent} event
   */
  onWheel(event) {
    const isMeant = event.ctrlKey || document.activeElement === this.canvas;
    if (!isMeant || !this.chart.zoom || !this.chart.point(event.offsetX, event.offsetY)) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.chart.zoom(2 ** clamp(-pixels / 200, -1, 1));
    this.hideSpot();
    this.redrawSoon();
  }

  /** @param {number} [pointerX] */
  showSpot(pointerX) {
    const spot = this.chart.spot();
    const { left, top, width, height } = spot.box;
    Object.assign(this.cursor.style, {
      left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px`,
    });
    const facts = spot.facts.flatMap(([label, value, colour]) => [
      element("dt", {}, !!colour && swatch(colour), label), element("dd", {}, value),
    ]);
    fill(this.tip, element("strong", {}, spot.title), element("dl", {}, ...facts));
    this.cursor.hidden = false;
    this.tip.hidden = false;
    this.placeTip(spot.box, pointerX === undefined ? left + width / 2 : pointerX);
    return spot;
  }

  /**
   * Beside a tall spot, and under a low one unless the window ends there.
   * @param {import("./axes.js").Box} box
   * @param {number} x
   */
  placeTip(box, x) {
    const { tip } = this;
    tip.style.left = "0";
    const [width, height] = [tip.offsetWidth, tip.offsetHeight];
    const left = x + 14 + width <= this.width ? x + 14 : x - 14 - width;
    let top = box.height > 100 ? box.top + 8 : box.top + box.height + 8;
    const isCutOff = this.canvas.getBoundingClientRect().top + top + height > window.innerHeight;
    if (isCutOff && box.height <= 100) top = box.top - height - 8;
    tip.style.left = `${clamp(left, 0, this.width - width)}px`;
    tip.style.top = `${top}px`;
  }

  tellSpot() {
    const { title, facts } = this.showSpot();
    const lines = facts.map(([label, value]) => `${label}: ${value}`);
    this.spoken.textContent = [title, ...lines].join("; ");
  }

  hideSpot() {
    this.cursor.hidden = true;
    this.tip.hidden = true;
  }
}

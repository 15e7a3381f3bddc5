/* The call paths as a flame graph, with callers above their callees. */
import { drawText, fitted } from "./axes.js";
import {
  button, chooser, element, fill, legend, missing, note, searchBox, toolbar,
} from "./dom.js";
import { Figure } from "./figure.js";
import { count, counted, percent, seconds } from "./format.js";
import { kindOf } from "./kinds.js";
import { clamp } from "./range.js";
import { Table, tableOnDemand } from "./table.js";
import { colour } from "./theme.js";

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {string} group
 * @property {number} start along the whole graph
 * @property {number} total
 * @property {number} own
 * @property {number} calls
 * @property {boolean} isEstimate
 * @property {number} depth
 * @property {Frame | null} parent
 * @property {Frame[]} children widest first
 */

const ROW = 22;
const MOST_ROWS = 40;
const CALLERS_SHOWN = 3;
const NARROWEST = 0.5;
const KEYS = "Arrow keys move between frames, Enter zooms to one, and Escape shows all.";

/**
 * The root first. A run of several programs gets one above them.
 * @param {Flame} flame
 */
function framesOf(flame) {
  /** @type {Frame} */
  const top = {
    name: "all programs", group: "other", start: 0, total: 0, own: 0, calls: 0, isEstimate: false,
    depth: 0, parent: null, children: [],
  };
  /** @type {Frame[]} */
  const frames = [];
  for (const [above, place, total, own, calls, estimated] of flame.frames) {
    const parent = above < 0 ? top : frames[above];
    const [name, group] = flame.names[place];
    const before = parent.children[parent.children.length - 1];
    /** @type {Frame} */
    const frame = {
      name, group, total, own, calls, parent, depth: parent.depth + 1, children: [],
      start: before ? before.start + before.total : parent.start,
      isEstimate: !!estimated || group === "sampled",
    };
    parent.children.push(frame);
    frames.push(frame);
  }
  top.total = top.children.reduce((sum, frame) => sum + frame.total, 0);
  if (top.children.length !== 1) return [top, ...frames];
  frames[0].parent = null;
  return frames;
}

/**
 * From the root down to the frame.
 * @param {Frame} frame
 */
function pathTo(frame) {
  const path = [frame];
  for (let above = frame.parent; above; above = above.parent) path.push(above);
  return path.reverse();
}

class FlameChart {
  /** @param {Flame} flame */
  constructor(flame) {
    this.flame = flame;
    this.frames = framesOf(flame);
    this.focus = this.frames[0];
    this.cursor = this.frames[0];
    this.sought = "";
    this.width = 0;
    /** @type {Frame[]} */
    this.shown = [];
    this.isCutOff = false;
  }

  /**
   * @param {number} value
   * @param {Frame} frame
   */
  spell(value, frame) {
    return (frame.isEstimate ? "~" : "") + (this.flame.event ? count(value * 1e6) : seconds(value));
  }

  /** @param {Frame} frame */
  boxOf(frame) {
    const { focus, width } = this;
    const topDepth = Math.max(this.frames[0].depth, focus.depth - CALLERS_SHOWN);
    const top = (frame.depth - topDepth) * ROW;
    if (frame.depth <= focus.depth) return { left: 0, top, width, height: ROW - 1 };
    const scale = width / focus.total;
    const left = (frame.start - focus.start) * scale;
    return { left, top, width: frame.total * scale, height: ROW - 1 };
  }

  /** @param {number} width */
  layOut(width) {
    this.width = width;
    this.shown = pathTo(this.focus).slice(-CALLERS_SHOWN - 1);
    this.isCutOff = false;
    for (let i = this.shown.length - 1; i < this.shown.length; i++) {
      for (const child of this.shown[i].children) {
        const box = this.boxOf(child);
        if (box.width < NARROWEST) break;
        if (box.top < MOST_ROWS * ROW) this.shown.push(child);
        else this.isCutOff = true;
      }
    }
    return this.boxOf(this.shown[this.shown.length - 1]).top + ROW;
  }

  /** @param {Frame} frame */
  matches(frame) {
    return frame.name.toLowerCase().includes(this.sought);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    for (const frame of this.shown) {
      const { left, top, width, height } = this.boxOf(frame);
      const isFaint = this.sought ? !this.matches(frame) : frame.depth < this.focus.depth;
      context.fillStyle = colour(isFaint ? "line" : `${kindOf(frame.group).colour}-soft`);
      context.fillRect(left, top, width > 2 ? width - 1 : width, height);
      const label = fitted(context, frame.name, width - 10);
      drawText(context, label, left + 5, top + ROW / 2, "left", isFaint ? "muted" : "text");
    }
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  point(x, y) {
    const found = this.shown.find((frame) => {
      const { left, top, width } = this.boxOf(frame);
      return x >= left && x < left + width && y >= top && y < top + ROW;
    });
    this.cursor = found || this.cursor;
    return !!found;
  }

  /**
   * Any frame can be reached: the view follows to one that is not in it.
   * @param {number} across
   * @param {number} down
   */
  step(across, down) {
    const { cursor, focus } = this;
    const siblings = cursor.parent ? cursor.parent.children : [cursor];
    let next = siblings[clamp(siblings.indexOf(cursor) + across, 0, siblings.length - 1)];
    if (down < 0) next = cursor.parent || cursor;
    if (down > 0) next = (cursor.depth < focus.depth ? pathTo(focus) : []).find(
      (frame) => frame.parent === cursor) || cursor.children[0] || cursor;
    this.cursor = next;
    if (!this.shown.includes(next)) this.focus = next;
  }

  open() {
    this.focus = this.cursor;
  }

  reset() {
    this.focus = this.frames[0];
    this.cursor = this.frames[0];
  }

  spot() {
    const frame = this.cursor;
    const whole = this.frames[0].total;
    /** @type {import("./figure.js").Spot["facts"]} */
    const facts = [
      ["Kind", kindOf(frame.group).label],
      ["Inclusive", `${this.spell(frame.total, frame)} (${percent(frame.total / whole)})`],
      ["Exclusive", `${this.spell(frame.own, frame)} (${percent(frame.own / whole)})`],
    ];
    if (frame.calls) facts.push(["Calls", count(frame.calls)]);
    return { box: this.boxOf(frame), title: frame.name, facts };
  }

  /** What the search found, with nothing counted twice. */
  found() {
    let total = 0;
    for (const due = [this.frames[0]]; due.length;) {
      const frame = /** @type {Frame} */ (due.pop());
      if (this.matches(frame)) total += frame.total;
      else frame.children.forEach((child) => due.push(child));
    }
    return total ? `Matches have ${percent(total / this.frames[0].total)}` : "No match";
  }
}

/** @param {FlameChart} chart */
function pathTable(chart) {
  /** @type {(value: number, frame: Frame) => string} */
  const spell = (value, frame) => chart.spell(value, frame);
  /** @type {import("./table.js").Column<Frame>[]} */
  const columns = [
    { heading: "Routine", value: (frame) => frame.name },
    { heading: "Called by", value: (frame) => frame.parent && frame.parent.name },
    { heading: "Inclusive", value: (frame) => frame.total, spell },
    { heading: "Exclusive", value: (frame) => frame.own, spell },
    { heading: "Calls", value: (frame) => frame.calls || null, spell: count },
  ];
  return new Table("Call paths", columns, 2).show(chart.frames);
}

/** @param {FlameChart} chart */
function explain({ flame, isCutOff }) {
  const what = flame.event ? `counts of ${flame.event}` : "time";
  return [
    `Widths are ${what}, summed over ranks and threads.`,
    flame.names.some(([, group]) => group === "sampled") ? "Sampled frames are estimates." : "",
    `Click a frame to zoom to it. ${KEYS}`,
    isCutOff ? "Deeper frames appear as you zoom." : "",
    flame.left_out ? `Left out: the ${counted(flame.left_out, "narrowest path")}.` : "",
  ].join(" ");
}

/** @param {Flame} flame */
function legendOf(flame) {
  const kinds = [...new Set(flame.names.map(([, group]) => group))].map(kindOf);
  return legend([...new Set(kinds.map((kind) => kind.colour))].map((name) => {
    const labels = kinds.filter((kind) => kind.colour === name).map((kind) => kind.label);
    return { label: [...new Set(labels)].join(", "), colour: `${name}-soft` };
  }));
}

/**
 * @param {Flame} flame
 * @param {HTMLElement | null} choice between graphs
 */
function flameView(flame, choice) {
  const chart = new FlameChart(flame);
  const figure = new Figure(chart, "Flame graph", KEYS);
  const [status, explanation] = [element("span", { role: "status", class: "aside" }), note()];
  figure.onDraw = () => {
    const zoom = chart.focus.parent ? `Zoomed to ${chart.focus.name}` : "";
    status.textContent = chart.sought ? chart.found() : zoom;
    explanation.textContent = explain(chart);
  };
  const search = searchBox("Find a routine", (text) => {
    chart.sought = text;
    figure.redraw();
  });
  const reset = element("div", { class: "buttons" }, button("Reset", () => figure.zoom(0)));
  return [
    toolbar(search, choice, status, reset),
    figure.element,
    legendOf(flame),
    explanation,
    tableOnDemand(() => pathTable(chart)).element,
  ];
}

/** @param {Data} data */
export function flameSection(data) {
  const flames = data.flames.filter((flame) => flame.frames.length > 0);
  if (flames.length === 0) {
    return [missing({ missing: "No call paths have been published yet.", remedy: null })];
  }
  const holder = element("div");
  const names = flames.map(({ kind }) => (kind === "timed" ? "Timed calls" : "Samples alone"));
  const choice = chooser("From", names, (place) => {
    fill(holder, ...flameView(flames[place], choice));
    if (choice) choice.focus();
  });
  fill(holder, ...flameView(flames[0], choice));
  return [holder];
}

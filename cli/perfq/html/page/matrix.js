/* Who sent how much to whom, as a heat map with node boundaries. */
import {
  drawBottomAxis, drawLeftTitle, drawPixels, drawText, placeTicks, sharesIn, within,
} from "./axes.js";
import { chooser, element, fill, legend, missing, note, toolbar } from "./dom.js";
import { Figure } from "./figure.js";
import { bytes, capital, count, percent, rankRange } from "./format.js";
import { Range, clamp, firstWhere } from "./range.js";
import { Table, tableOnDemand } from "./table.js";
import { channels, colour } from "./theme.js";
import { Packed, records } from "./unpack.js";

/** @typedef {{row: number, column: number, messages: number, bytes: number}} Cell in blocks */
/** @typedef {"bytes" | "messages"} Metric */

const KINDS = { p2p: "Point-to-point", rma: "One-sided MPI", shmem: "OpenSHMEM" };
const KEYS = "Arrow keys move between cells, with Shift in strides; + and − zoom, and 0 shows all.";
const HEAT_STOPS = 5;
const LEAST_RATIO = 10;
const CLOSEST_BOUNDS = 4;

/**
 * In the order of rows, then columns.
 * @param {string} text
 * @param {number} side
 */
function cellsOf(text, side) {
  /** @type {Cell[]} */
  const cells = [];
  let place = 0;
  for (const numbers = new Packed(text); numbers.hasMore();) {
    place += numbers.next();
    const row = Math.floor(place / side);
    cells.push({ row, column: place % side, messages: numbers.next(), bytes: numbers.next() });
  }
  return cells;
}

/** 256 colours from cold to hot, as the legend's gradient has them. */
function heatColours() {
  return Array.from({ length: 256 }, (_, level) => {
    const at = (level / 255) * (HEAT_STOPS - 1);
    const stop = Math.min(Math.floor(at), HEAT_STOPS - 2);
    const next = channels(`heat-${stop + 1}`);
    return channels(`heat-${stop}`).map((value, i) => value + (next[i] - value) * (at - stop));
  });
}

class MatrixChart {
  /**
   * @param {Matrix} matrix
   * @param {number} ranks
   * @param {Set<number>} senders the ranks whose data is in the report
   */
  constructor(matrix, ranks, senders) {
    const nodeOf = new Map(records(matrix.nodes).map(({ rank, node }) => [rank, node]));
    this.senders = senders;
    this.matrix = matrix;
    this.ranks = ranks;
    this.nodeOf = nodeOf;
    this.bounds = [...nodeOf.keys()].filter((rank) => (
      nodeOf.has(rank - 1) && nodeOf.get(rank - 1) !== nodeOf.get(rank)));
    this.cells = cellsOf(matrix.kinds[0].cells, matrix.side);
    /** @type {Metric} */
    this.metric = "bytes";
    this.across = new Range(0, ranks, 4 * matrix.block);
    this.down = new Range(0, ranks, 4 * matrix.block);
    this.cursor = { row: this.cells[0].row, column: this.cells[0].column };
    this.box = { left: 60, top: 2, width: 0, height: 0 };
    this.hasBounds = false;
  }

  /** The ends of the scale. They are well apart, so that cells that are nearly equal look so. */
  extremes() {
    const { cells, metric } = this;
    const [least, most] = [Math.min, Math.max].map((pick) => (
      cells.reduce((value, cell) => pick(value, cell[metric]), cells[0][metric])));
    return [Math.min(least, Math.floor(most / LEAST_RATIO)), most];
  }

  /** @param {number} width */
  layOut(width) {
    const side = clamp(width - this.box.left - 4, 1, clamp(70 * this.ranks, 400, 560));
    Object.assign(this.box, { width: side, height: side });
    return this.box.top + side + 44;
  }

  /**
   * A block's first pixel and the one after its last. It has one at least.
   * @param {Range} range
   * @param {number} block
   */
  pixelsOf(range, block) {
    const { width } = this.box;
    const first = Math.floor(width * range.shareOf(block * this.matrix.block) + 1e-6);
    const after = Math.floor(width * range.shareOf((block + 1) * this.matrix.block) + 1e-6);
    return [clamp(first, 0, width), clamp(Math.max(after, first + 1), 0, width)];
  }

  /** @param {{row: number, column: number}} cell */
  boxOf({ row, column }) {
    const [left, right] = this.pixelsOf(this.across, column);
    const [top, bottom] = this.pixelsOf(this.down, row);
    const { box } = this;
    return { left: box.left + left, top: box.top + top, width: right - left, height: bottom - top };
  }

  /** From 0 to 255, by the logarithm. */
  leveller() {
    const [least, most] = this.extremes().map(Math.log1p);
    return (/** @type {Cell} */ cell) => (most === least ? 0
      : Math.round((255 * (Math.log1p(cell[this.metric]) - least)) / (most - least)));
  }

  /** A pixel has the hottest of its cells, so that no heavy pair is averaged away. */
  paint() {
    const side = this.box.width;
    const levels = new Int16Array(side * side).fill(-1);
    const levelOf = this.leveller();
    for (const cell of this.cells) {
      const [left, right] = this.pixelsOf(this.across, cell.column);
      const [top, bottom] = this.pixelsOf(this.down, cell.row);
      const level = levelOf(cell);
      for (let y = top; y < bottom; y++) {
        for (let at = y * side + left; at < y * side + right; at++) {
          levels[at] = Math.max(levels[at], level);
        }
      }
    }
    const image = new ImageData(side, side);
    const colours = heatColours().map((rgb) => Uint8ClampedArray.of(...rgb, 255));
    levels.forEach((level, at) => level >= 0 && image.data.set(colours[level], 4 * at));
    return image;
  }

  /** @param {CanvasRenderingContext2D} context */
  drawValues(context) {
    const levelOf = this.leveller();
    for (const cell of this.cells) {
      const { left, top, width, height } = this.boxOf(cell);
      if (width < 64 || height < 20) continue;
      const ink = levelOf(cell) > 140 ? "surface" : "text";
      const text = this.spell(cell[this.metric]);
      if (context.measureText(text).width > width - 4) continue;
      drawText(context, text, left + width / 2, top + height / 2, "center", ink);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  drawBounds(context) {
    const { box, across, down } = this;
    const apart = (box.width * this.nodeOf.size) / (this.bounds.length + 1) / across.span;
    this.hasBounds = apart >= CLOSEST_BOUNDS;
    if (!this.hasBounds) return;
    const lines = new Path2D();
    for (const rank of this.bounds) {
      const [x, y] = [across, down].map((range) => Math.floor(box.width * range.shareOf(rank)));
      lines.moveTo(box.left + x + 0.5, box.top);
      lines.lineTo(box.left + x + 0.5, box.top + box.height);
      lines.moveTo(box.left, box.top + y + 0.5);
      lines.lineTo(box.left + box.width, box.top + y + 0.5);
    }
    /* Where cells are wide, a rim sets the lines off from any colour. */
    context.strokeStyle = colour("surface");
    context.lineWidth = 5;
    if (box.width / across.span >= 20) context.stroke(lines);
    context.strokeStyle = colour("bound");
    context.lineWidth = 1;
    context.globalAlpha = clamp(apart / 80, 0.15, 1);
    context.stroke(lines);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const { box } = this;
    context.fillStyle = colour("well");
    context.fillRect(box.left, box.top, box.width, box.height);
    drawPixels(context, box, this.paint());
    within(context, box, () => {
      if (this.across.span / this.matrix.block <= box.width / 64) this.drawValues(context);
      this.drawBounds(context);
    });
    drawBottomAxis(context, box, placeTicks(this.across, box.width / 44, String), "To rank");
    for (const { share, label } of placeTicks(this.down, box.height / 30, String)) {
      drawText(context, label, box.left - 8, Math.max(box.top + box.height * share, 7), "right");
    }
    drawLeftTitle(context, box, "From rank");
  }

  /** @param {number} value */
  spell(value) {
    return this.metric === "bytes" ? bytes(value) : count(value);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  point(x, y) {
    const shares = sharesIn(this.box, x, y);
    if (shares) this.moveTo(shares[0], shares[1]);
    return !!shares;
  }

  /**
   * @param {number} across as a share of the view
   * @param {number} down
   */
  moveTo(across, down) {
    this.cursor = {
      row: Math.floor(this.down.valueAt(down) / this.matrix.block),
      column: Math.floor(this.across.valueAt(across) / this.matrix.block),
    };
  }

  /**
   * @param {number} across
   * @param {number} down
   * @param {boolean} isFar
   */
  step(across, down, isFar) {
    const { block, side } = this.matrix;
    const stride = isFar ? Math.ceil(this.across.span / block / 10) : 1;
    const row = clamp(this.cursor.row + down * stride, 0, side - 1);
    const column = clamp(this.cursor.column + across * stride, 0, side - 1);
    this.cursor = { row, column };
    this.down.reveal(row * block, (row + 1) * block);
    this.across.reveal(column * block, (column + 1) * block);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.across.zoom(factor, (this.cursor.column + 0.5) * this.matrix.block);
    this.down.zoom(factor, (this.cursor.row + 0.5) * this.matrix.block);
    this.step(0, 0, false);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) {
    this.across.set(this.across.valueAt(x / this.box.width));
    this.down.set(this.down.valueAt(y / this.box.height));
    this.moveTo(0.5, 0.5);
  }

  reset() {
    this.across.reset();
    this.down.reset();
  }

  /** @param {number} block */
  ranksOf(block) {
    const size = this.matrix.block;
    return rankRange(block * size, Math.min((block + 1) * size, this.ranks) - 1);
  }

  /** @param {number} block */
  membersOf(block) {
    return Array.from({ length: this.matrix.block }, (_, i) => block * this.matrix.block + i);
  }

  /** @param {number} block */
  nodesOf(block) {
    const ranks = this.membersOf(block);
    const nodes = [...new Set(ranks.map((rank) => this.nodeOf.get(rank)))].filter(Boolean);
    return nodes.length > 1 ? `${nodes.length} nodes` : nodes[0] || "unknown";
  }

  spot() {
    const { cells, cursor: { row, column } } = this;
    const cell = cells[firstWhere(cells.length, (place) => (
      (cells[place].row - row || cells[place].column - column) >= 0))];
    /** @type {import("./figure.js").Spot["facts"]} */
    const facts = [["Nodes", `${this.nodesOf(row)} → ${this.nodesOf(column)}`]];
    if (cell && cell.row === row && cell.column === column) {
      facts.push(["Messages", count(cell.messages)], ["Bytes", bytes(cell.bytes)],
        ["Average", bytes(cell.bytes / cell.messages)]);
    } else {
      const isKnown = this.membersOf(row).some((rank) => this.senders.has(rank));
      facts.push(["Messages", isKnown ? "none" : "the sender is not in this report"]);
    }
    const title = capital(`${this.ranksOf(row)} → ${this.ranksOf(column)}`);
    return { box: this.boxOf(this.cursor), title, facts };
  }
}

/** @param {MatrixChart} chart */
function totals({ cells, matrix, nodeOf, bounds }) {
  const sum = (/** @type {Cell[]} */ some, /** @type {Metric} */ metric) => (
    some.reduce((total, cell) => total + cell[metric], 0));
  const [allMessages, allBytes] = [sum(cells, "messages"), sum(cells, "bytes")];
  const facts = [
    ["Messages", count(allMessages)],
    ["Bytes", bytes(allBytes)],
    ["Average message", bytes(allBytes / allMessages)],
  ];
  if (matrix.block === 1) facts.push(["Pairs that talked", count(cells.length)]);
  const areAllPlaced = matrix.block === 1 && cells.every((cell) => nodeOf.has(cell.column));
  if (areAllPlaced && bounds.length > 0 && allBytes > 0) {
    const far = cells.filter((cell) => nodeOf.get(cell.row) !== nodeOf.get(cell.column));
    facts.push(["Bytes between nodes", percent(sum(far, "bytes") / allBytes)]);
  }
  return element("dl", { class: "facts" }, ...facts.flatMap(([label, value]) => [
    element("dt", {}, label), element("dd", {}, value)]));
}

/** @param {MatrixChart} chart */
function key(chart) {
  const [least, most] = chart.extremes();
  const ends = element("div", { class: "ramp-ends" },
    element("span", {}, chart.spell(least)), element("span", {}, chart.spell(most)));
  const entries = [{ label: "None", colour: "well" }];
  if (chart.bounds.length > 0) entries.push({ label: "Node boundary", colour: "stroke" });
  return [
    element("h3", {}, `${capital(chart.metric)} in a cell, on a log scale`),
    element("div", { class: "ramp" }), ends, legend(entries),
  ];
}

/** @param {MatrixChart} chart */
function explain({ matrix, bounds, hasBounds, across, box }) {
  return [
    matrix.block > 1 ? `To keep the file small, a cell adds up ${matrix.block} by ${matrix.block} `
      + "ranks; --rank shows single senders." : "",
    across.span / matrix.block > box.width ? "A pixel shows the heaviest of its cells." : "",
    bounds.length > 0 && !hasBounds ? "Node boundaries appear as you zoom in." : "",
    `Collectives are not in the matrix. ${KEYS}`,
  ].join(" ");
}

/** @param {MatrixChart} chart */
function pairTable(chart) {
  /** @param {"row" | "column"} end */
  const ranks = (end) => ({
    value: (/** @type {Cell} */ cell) => cell[end],
    decorate: (/** @type {Cell} */ cell) => [chart.ranksOf(cell[end])],
  });
  /** @type {import("./table.js").Column<Cell>[]} */
  const columns = [
    { heading: "From", ...ranks("row") },
    { heading: "To", ...ranks("column") },
    { heading: "Messages", value: (cell) => cell.messages, spell: count },
    { heading: "Bytes", value: (cell) => cell.bytes, spell: bytes },
    { heading: "Average", value: (cell) => cell.bytes / cell.messages, spell: bytes },
  ];
  return new Table("Pairs of ranks", columns, 3).show(chart.cells);
}

/** @param {Data} data */
export function matrixSection({ matrix, balance, run }) {
  if ("missing" in matrix) return [missing(matrix)];
  const senders = new Set(records(balance.ranks).map(({ rank }) => rank));
  const chart = new MatrixChart(matrix, run.ranks_expected, senders);
  const figure = new Figure(chart, "Heat map of messages, with senders down", KEYS);
  const [panel, explanation] = [element("div"), note()];
  const table = tableOnDemand(() => pairTable(chart));
  figure.onDraw = () => (explanation.textContent = explain(chart));
  /** @param {Partial<MatrixChart>} change */
  function update(change) {
    Object.assign(chart, change);
    fill(panel, element("h3", {}, "In all"), totals(chart), ...key(chart));
    figure.redraw();
    table.refresh();
  }
  update({});
  const { kinds, side } = matrix;
  return [
    toolbar(
      chooser("Show", ["Bytes", "Messages"], (at) => update({ metric: at ? "messages" : "bytes" })),
      chooser("Of", kinds.map(({ kind }) => KINDS[kind]), (at) => (
        update({ cells: cellsOf(kinds[at].cells, side) })))
        || element("span", { class: "aside" }, KINDS[kinds[0].kind]),
      side > 4 && figure.zoomButtons(),
    ),
    element("div", { class: "beside" }, figure.element, element("div", {}, panel, explanation)),
    table.element,
  ];
}

/* The trace: a row for each thread, coloured by the call that it is in, with lines for messages. */
import {
  drawBottomAxis, drawLeftTitle, drawPixels, drawText, fitted, moment, sharesIn, timeTicks, within,
} from "./axes.js";
import { Palette, paintRows, timeByCode } from "./bands.js";
import { checkbox, command, element, legend, missing, note, toolbar } from "./dom.js";
import { Figure } from "./figure.js";
import { bytes, capital, count, counted, percent, rankRange, seconds } from "./format.js";
import { isOwnCode } from "./kinds.js";
import { selection } from "./overview.js";
import { Range, clamp, firstWhere } from "./range.js";
import { Table, tableOnDemand } from "./table.js";
import { colour } from "./theme.js";
import { messagesOf, rowsOf } from "./trace.js";

/** @typedef {import("./trace.js").Message} Message */
/** @typedef {import("./figure.js").Spot["facts"]} Facts */

const KEYS = "Arrow keys move between calls and rows, with Shift in strides; "
  + "Enter looks closer, + and − zoom, and 0 shows all.";
const CLOSEST_BOUNDS = 12;
const MOST_MESSAGE_FACTS = 3;
const PIXELS_PER_LINE = 4; /* of the chart's width: more lines would hide the rows */

/** @param {Label} label */
function shortLabel({ first_rank: first, last_rank: last, thread }) {
  if (first !== last) return `${first}–${last}`;
  return thread ? `${first}.${thread}` : `${first}`;
}

/** @param {Label} label */
function longLabel({ first_rank: first, last_rank: last, thread }) {
  return rankRange(first, last) + (thread ? `, thread ${thread}` : "");
}

/**
 * The rows that begin a node; none if lines there would hide the rows.
 * @param {Label[]} labels
 * @param {number} pitch
 */
function nodeBounds(labels, pitch) {
  const bounds = labels.flatMap(({ node }, row) => (
    row > 0 && node && labels[row - 1].node && node !== labels[row - 1].node ? [row] : []));
  return (labels.length * pitch) / (bounds.length + 1) >= CLOSEST_BOUNDS ? bounds : [];
}

class TimelineChart {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.rows = rowsOf(timeline);
    this.messages = messagesOf(timeline);
    this.palette = new Palette(timeline, this.rows);
    this.range = new Range(timeline.from_ns, timeline.to_ns, 20 * timeline.slice_ns || 200);
    this.cursor = { row: 0, time: this.range.valueAt(0.5) };
    this.showsMessages = true;
    this.lines = { drawn: 0, inView: 0 };
    this.pitch = clamp(Math.floor(520 / this.rows.length), 2, 48);
    this.rowHeight = this.pitch - (this.pitch >= 24 ? 8 : Math.floor(this.pitch / 6));
    const letters = Math.max(...timeline.labels.map((label) => shortLabel(label).length));
    this.bounds = nodeBounds(timeline.labels, this.pitch);
    this.box = { left: 30 + 8 * letters, top: 4, width: 0, height: this.rows.length * this.pitch };
  }

  /** @param {number} width */
  layOut(width) {
    this.box.width = Math.max(1, width - this.box.left - 2);
    return this.box.top + this.box.height + 44;
  }

  /** @param {number} time */
  xOf(time) {
    return this.box.left + this.box.width * this.range.shareOf(time);
  }

  /** @param {number} row */
  middleOf(row) {
    return this.box.top + row * this.pitch + this.rowHeight / 2;
  }

  /**
   * @param {number} row
   * @param {number} start
   * @param {number} end
   */
  boxOf(row, start, end) {
    const [left, right] = [start, end].map((time) => (
      this.xOf(clamp(time, this.range.from, this.range.to))));
    const top = this.box.top + row * this.pitch;
    return { left, top, width: right - left, height: this.rowHeight };
  }

  /**
   * Parts the calls that are wide enough, and names those that have room.
   * @param {CanvasRenderingContext2D} context
   */
  drawCalls(context) {
    const { range: { from, to, span }, palette } = this;
    const narrowest = (4 * span) / this.box.width;
    this.rows.forEach(({ starts, ends, codes }, row) => {
      let before = -1; /* the last piece that was wide enough */
      for (let i = firstWhere(ends.length, (at) => ends[at] > from); starts[i] < to; i++) {
        if (ends[i] - starts[i] < narrowest) continue;
        const { left, top, width, height } = this.boxOf(row, starts[i], ends[i]);
        context.fillStyle = colour("surface");
        if (before >= 0 && ends[before] >= starts[i] - narrowest
          && palette.bandOf[codes[before]] === palette.bandOf[codes[i]]) {
          context.fillRect(Math.round(left), top, 1, height);
        }
        before = i;
        if (height < 14 || isOwnCode(palette.routines[codes[i]].group)) continue;
        const name = fitted(context, palette.routines[codes[i]].name, width - 8);
        drawText(context, name, left + 4, top + Math.min(height / 2, 10), "left", "text");
      }
    });
  }

  /**
   * Keeps one of those whose lines would lie on each other.
   * @param {Message[]} messages
   */
  apart(messages) {
    const places = new Set();
    return messages.filter(({ from, to, received }) => {
      const place = `${from} ${to} ${Math.round(this.xOf(received) / PIXELS_PER_LINE)}`;
      return !places.has(place) && places.add(place);
    });
  }

  /** @param {CanvasRenderingContext2D} context */
  drawMessages(context) {
    const { from, to } = this.range;
    const inView = this.messages.filter(({ sent, received }) => received >= from && sent <= to);
    const most = this.box.width / PIXELS_PER_LINE;
    /* By the golden ratio, which keeps step with no loop. */
    const share = Math.min(1, most / inView.length);
    const drawn = this.apart(inView.filter((_, place) => (place * 0.6180339887) % 1 < share));
    this.lines = { drawn: drawn.length, inView: inView.length };
    const [lines, ends] = [new Path2D(), new Path2D()];
    for (const message of drawn) {
      const [x, y] = this.pointOn(message, message.received, message.to);
      lines.moveTo(...this.pointOn(message, message.sent, message.from));
      lines.lineTo(x, y);
      ends.moveTo(x + 2.25, y);
      if (message.received <= to) ends.arc(x, y, 2.25, 0, 2 * Math.PI);
    }
    context.strokeStyle = colour("text");
    context.fillStyle = colour("text");
    context.globalAlpha = share < 1 ? 0.4 : 0.7;
    context.stroke(lines);
    if (share === 1 && this.pitch >= 8) context.fill(ends);
  }

  /**
   * An end of a message's line, or where the line leaves the view: a canvas cannot draw from
   * millions of pixels away.
   * @param {Message} message
   * @param {number} time
   * @param {number} row
   * @returns {[number, number]}
   */
  pointOn({ sent, received, from, to }, time, row) {
    const seen = clamp(time, this.range.from, this.range.to);
    const rows = seen === time ? 0 : ((to - from) * (seen - time)) / (received - sent);
    return [this.xOf(seen), this.middleOf(row + rows)];
  }

  /** @param {CanvasRenderingContext2D} context */
  drawLabels(context) {
    const { box, pitch, timeline: { labels } } = this;
    const stride = 2 ** Math.max(0, Math.ceil(Math.log2(15 / pitch)));
    for (let row = 0; row < labels.length; row += stride) {
      const y = Math.max(this.middleOf(row), 7);
      drawText(context, shortLabel(labels[row]), box.left - 8, y, "right");
    }
    context.fillStyle = colour("bound");
    context.globalAlpha = pitch - this.rowHeight > 1 ? 1 : 0.35; /* where a line covers a row */
    for (const row of this.bounds) {
      const y = box.top + row * pitch - Math.ceil((pitch - this.rowHeight) / 2);
      context.fillRect(box.left - 6, y, box.width + 6, 1);
    }
    context.globalAlpha = 1;
    const title = labels.some((label) => label.thread) && box.height > 80 ? "Rank.thread" : "Rank";
    drawLeftTitle(context, box, title);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const { box, range, pitch } = this;
    const size = { width: box.width, pitch, height: this.rowHeight };
    drawPixels(context, box, paintRows(this.rows, this.palette, range, size));
    within(context, box, () => {
      if (!this.timeline.slice_ns) this.drawCalls(context);
      if (this.showsMessages) this.drawMessages(context);
    });
    const ticks = timeTicks(range.from / 1e9, range.to / 1e9, box.width);
    drawBottomAxis(context, box, ticks, "Time since the trace began");
    this.drawLabels(context);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  point(x, y) {
    const shares = sharesIn(this.box, x, y);
    if (!shares) return false;
    this.cursor.time = this.range.valueAt(shares[0]);
    this.cursor.row = Math.floor(shares[1] * this.rows.length);
    return true;
  }

  /** The first piece that ends after the cursor, and whether the cursor is in it. */
  piece() {
    const { starts, ends } = this.rows[this.cursor.row];
    const place = firstWhere(ends.length, (at) => ends[at] > this.cursor.time);
    const start = starts[place];
    return { place, start, end: ends[place], isHit: start <= this.cursor.time };
  }

  /**
   * @param {number} across
   * @param {number} down
   * @param {boolean} isFar
   */
  step(across, down, isFar) {
    const { cursor, range, rows } = this;
    const stride = isFar ? Math.ceil(rows.length / 10) : 1;
    cursor.row = clamp(cursor.row + down * stride, 0, rows.length - 1);
    const { starts, ends } = rows[cursor.row];
    const next = across < 0 ? this.piece().place - 1
      : firstWhere(starts.length, (at) => starts[at] > cursor.time);
    if (isFar) cursor.time += (across * range.span) / 10;
    else if (across && next in starts) cursor.time = (starts[next] + ends[next]) / 2;
    cursor.time = clamp(cursor.time, range.least, range.most - 0.5);
    range.reveal(cursor.time - range.span / 20, cursor.time + range.span / 20);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.range.zoom(factor, this.cursor.time);
  }

  /** Closer, until the call under the cursor fills half of the view. */
  open() {
    const { start, end, isHit } = this.piece();
    if (!isHit) return;
    const span = Math.max(2 * (end - start), this.range.span / 16);
    this.cursor.time = (start + end) / 2;
    this.range.set(this.cursor.time - span / 2, span);
    this.range.set(this.cursor.time - this.range.span / 2);
  }

  /** @param {number} x */
  pan(x) {
    this.range.set(this.range.valueAt(x / this.box.width));
    this.cursor.time = this.range.valueAt(0.5);
  }

  reset() {
    this.range.reset();
  }

  /**
   * @param {number} time
   * @param {number} precision
   */
  spellMoment(time, precision = this.range.span / 1000) {
    return moment(time / 1e9, Math.max(precision, 1) / 1e9, this.range.to / 1e9);
  }

  /**
   * Those that the call sent or received.
   * @param {import("./trace.js").Call} call
   * @returns {Facts}
   */
  messageFacts({ start, end }) {
    const { row } = this.cursor;
    const { labels } = this.timeline;
    const own = this.messages.filter(({ sent, received, from, to }) => (
      (from === row && sent >= start && sent < end)
      || (to === row && received > start && received <= end)));
    /** @type {Facts} */
    const facts = own.slice(0, MOST_MESSAGE_FACTS).map((message) => [
      message.from === row ? `To ${longLabel(labels[message.to])}`
        : `From ${longLabel(labels[message.from])}`,
      `${bytes(message.bytes)}, tag ${message.tag}`,
    ]);
    if (own.length > facts.length) facts.push(["More messages", count(own.length - facts.length)]);
    return facts;
  }

  /** @param {number} place */
  callSpot(place) {
    const row = this.rows[this.cursor.row];
    const { name, group, site } = this.palette.routines[row.codes[place]];
    const call = !isOwnCode(group) && row.calls[place];
    const { start, end } = call || { start: row.starts[place], end: row.ends[place] };
    const isCut = call ? !call.hasEntry || !call.hasReturn
      : start === this.range.least || end === this.range.most;
    /** @type {Facts} */
    const facts = [
      ["Start", this.spellMoment(start, Math.min((end - start) / 10, this.range.span / 1000))],
      ["Length", `${isCut ? "at least " : ""}${seconds((end - start) / 1e9)}`],
    ];
    if (site) facts.push(["Called from", site]);
    const caller = call && call.caller && this.palette.routines[call.caller.code];
    if (caller && !isOwnCode(caller.group)) facts.push(["Inside", caller.name]);
    if (call) facts.push(...this.messageFacts(call));
    return { box: this.boxOf(this.cursor.row, start, end), title: name, facts };
  }

  /** @param {number} place */
  sliceSpot(place) {
    const { starts, ends, codes, weights } = this.rows[this.cursor.row];
    /** @type {Facts} */
    const facts = [];
    for (let i = place; starts[i] === starts[place]; i++) {
      const share = `about ${Math.round(100 * weights[i])}%`;
      facts.push([this.palette.routines[codes[i]].name, share, this.palette.colourOf(codes[i])]);
    }
    const start = this.spellMoment(starts[place], this.timeline.slice_ns);
    const title = `${seconds((ends[place] - starts[place]) / 1e9)} from ${start}`;
    return { box: this.boxOf(this.cursor.row, starts[place], ends[place]), title, facts };
  }

  spot() {
    const { row, time } = this.cursor;
    const label = this.timeline.labels[row];
    const where = capital(`${longLabel(label)}${label.node ? ` on ${label.node}` : ""}`);
    const { place, isHit } = this.piece();
    if (!isHit) return { box: this.boxOf(row, time, time), title: `${where}: no data`, facts: [] };
    const spot = this.timeline.slice_ns ? this.sliceSpot(place) : this.callSpot(place);
    return { ...spot, title: `${where}: ${spot.title}` };
  }
}

/** @param {TimelineChart} chart */
function describeView(chart) {
  const { range, lines, showsMessages } = chart;
  const thinned = showsMessages && lines.drawn < lines.inView
    ? `; ${count(lines.drawn)} of ${count(lines.inView)} lines are drawn, and more as you zoom in`
    : "";
  return `${chart.spellMoment(range.from)} to ${chart.spellMoment(range.to)}`
    + ` (${seconds(range.span / 1e9)})${thinned}`;
}

/**
 * The command for a report with this view in full; where rows are shared, of the cursor's.
 * @param {TimelineChart} chart
 * @param {Run} run
 */
function closerLook({ range, timeline, cursor }, run) {
  const { first_rank: first, last_rank: last } = timeline.labels[cursor.row];
  const ranks = timeline.lanes_per_row > 1 ? `${first}-${last}` : selection(run);
  const digits = clamp(Math.ceil(-Math.log10(range.span / 1e9)) + 2, 0, 9);
  const [from, to] = [range.from, range.to].map((time) => (time / 1e9).toFixed(digits));
  return `perfq html ${run.naming}${ranks && ` --rank ${ranks}`} --from ${from} --until ${to}`
    + " -o detail.html";
}

/** @param {Timeline} timeline */
function coarseness({ slice_ns: slice, lanes_per_row: lanes, message_stride: stride }) {
  return [
    `This trace is too large to show call by call. Each ${seconds(slice / 1e9)} is divided among`,
    `the routines that took most of it${lanes > 1 ? `, and a row has ${lanes} threads` : ""}.`,
    stride > 1 ? `One message in ${count(stride)} is kept.` : "",
    `For every call, zoom to a short time${lanes > 1 ? " in one row" : ""} and run: `,
  ].join(" ");
}

/** @param {Timeline} timeline */
function explain({ dropped, strays, messages }) {
  return [
    "Where calls are narrower than a pixel, its height is divided among them by their time.",
    messages ? "A line is a message; up close, it ends in a dot where it is received." : "",
    strays ? `Not drawn: ${counted(strays, "message")} to or from other ranks.` : "",
    dropped ? `Dropped while recording: ${counted(dropped, "event")}.` : "",
    `Drag to move, click to look closer, and zoom by Ctrl and the wheel. ${KEYS}`,
  ].join(" ");
}

/** @param {TimelineChart} chart */
function viewTable({ rows, range, palette, timeline }) {
  const shares = rows.map((row) => {
    const byBand = palette.bands.map(() => 0);
    timeByCode([row], range.from, range.to).forEach((time, code) => {
      byBand[palette.bandOf[code]] += time / range.span;
    });
    return byBand;
  });
  /** @type {import("./table.js").Column<number>[]} */
  const columns = [
    { heading: "Row", value: (row) => row, decorate: (row) => [longLabel(timeline.labels[row])] },
    ...palette.bands.map(({ label }, band) => ({
      heading: label, value: (/** @type {number} */ row) => shares[row][band], spell: percent,
    })),
  ];
  return new Table("Shares of the time in view", columns).show(rows.map((_, row) => row));
}

/** @param {Data} data */
export function timelineSection({ timeline, run }) {
  if ("missing" in timeline) return [missing(timeline)];
  const chart = new TimelineChart(timeline);
  const figure = new Figure(chart, "Timeline of calls and messages", KEYS);
  const [view, closer] = [element("span", { class: "aside" }), command("")];
  const table = tableOnDemand(() => viewTable(chart));
  figure.onDraw = () => {
    view.textContent = describeView(chart);
    closer.textContent = closerLook(chart, run);
    table.refresh();
  };
  const messages = chart.messages.length > 0 && checkbox("Messages", (isOn) => {
    chart.showsMessages = isOn;
    figure.redraw();
  });
  return [
    toolbar(messages, view, figure.zoomButtons()),
    figure.element,
    legend([...chart.palette.bands,
      ...(chart.bounds.length > 0 ? [{ label: "Node boundary", colour: "stroke" }] : [])]),
    timeline.slice_ns > 0 && element("p", { class: "caveat" }, coarseness(timeline), closer),
    note(explain(timeline)),
    table.element,
  ];
}

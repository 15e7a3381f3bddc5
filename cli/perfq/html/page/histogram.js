/* How long calls took, and how large messages were, by powers of two. */
import { drawBottomAxis, drawLeftAxis, drawLeftTitle, scaleUpTo, sharesIn } from "./axes.js";
import { chooser, command, element, missing, note, toolbar } from "./dom.js";
import { Figure } from "./figure.js";
import { brief, bytes, count, percent, seconds, trimmed } from "./format.js";
import { kindOf } from "./kinds.js";
import { clamp } from "./range.js";
import { Table, tableOnDemand } from "./table.js";
import { colour } from "./theme.js";

/** @typedef {{bucket: number, count: number, sum: number}} Bar */

/**
 * @typedef {object} Subject
 * @property {string} title
 * @property {string} axis
 * @property {string} things what is counted
 * @property {(value: number) => string} spell
 * @property {number} base of the round numbers on the axis
 */

const KEYS = "Left and right arrows move between bars.";
const LEAST_BARS = 8;

/** @type {Subject} */
const TIMES = {
  title: "Lengths of calls", axis: "Time of one call", things: "Calls",
  spell: (nanoseconds) => trimmed(seconds(nanoseconds / 1e9)), base: 10,
};

/** @type {Subject} */
const SIZES = {
  title: "Sizes of messages", axis: "Size of one message", things: "Messages",
  spell: (size) => trimmed(bytes(size)), base: 4,
};

/**
 * A bar for each bucket from the first to the last that has anything, with some room around.
 * @param {Histogram[]} routines
 * @returns {Bar[]}
 */
function barsOf(routines) {
  const all = Array.from({ length: 64 }, (_, bucket) => ({ bucket, count: 0, sum: 0 }));
  for (const [bucket, number, sum] of routines.flatMap((routine) => routine.buckets)) {
    all[bucket].count += number;
    all[bucket].sum += sum;
  }
  const used = all.filter((bar) => bar.count > 0).map((bar) => bar.bucket);
  const spare = Math.max(0, LEAST_BARS - (used[used.length - 1] - used[0] + 1));
  const first = Math.max(0, used[0] - Math.floor(spare / 2));
  return all.slice(first, Math.max(used[used.length - 1] + 1, first + LEAST_BARS));
}

class HistogramChart {
  /** @param {Subject} subject */
  constructor(subject) {
    this.subject = subject;
    /** @type {Bar[]} */
    this.bars = [];
    this.colour = "mpi";
    this.showsSums = false;
    this.cursor = 0;
    this.box = { left: 72, top: 10, width: 0, height: 190 };
  }

  /** @param {Histogram[]} routines */
  show(routines) {
    const colours = new Set(routines.map(({ group }) => kindOf(group).colour));
    this.colour = colours.size === 1 ? [...colours][0] : "compute";
    this.bars = barsOf(routines);
    this.cursor = this.bars.findIndex((bar) => bar.count > 0);
  }

  /** @param {number} width */
  layOut(width) {
    this.box.width = width - this.box.left - 4;
    return this.box.top + this.box.height + 44;
  }

  /** @param {number} at */
  boxOf(at) {
    const width = this.box.width / this.bars.length;
    return { ...this.box, left: this.box.left + at * width, width };
  }

  /** Counts span many powers of ten, and a count of 1 needs a height too. */
  scale() {
    if (this.showsSums) {
      const { top, ticks } = scaleUpTo(Math.max(...this.bars.map((bar) => bar.sum)), TIMES.spell);
      return { ticks, shareOf: (/** @type {Bar} */ bar) => bar.sum / top };
    }
    const top = Math.max(1, Math.ceil(Math.log10(Math.max(...this.bars.map((bar) => bar.count)))));
    const place = (/** @type {number} */ power) => (power + 0.3) / (top + 0.3);
    const powers = Array.from({ length: top + 1 }, (_, power) => power);
    const ticks = powers.filter((power) => top <= 8 || power % 2 === 0)
      .map((power) => ({ share: place(power), label: brief(10 ** power) }));
    return { ticks, shareOf: (/** @type {Bar} */ bar) => place(Math.log10(bar.count)) };
  }

  /** Bucket b starts at 2^(b-1). */
  ticks() {
    const { bars, subject } = this;
    const ticks = bars[0].bucket === 0 ? [{ share: 0.5 / bars.length, label: "0" }] : [];
    for (let value = 1; value < 2 ** 63; value *= subject.base) {
      const share = (Math.log2(value) + 1 - bars[0].bucket) / bars.length;
      if (share >= 0 && share <= 1) ticks.push({ share, label: subject.spell(value) });
    }
    return ticks;
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const { box } = this;
    const scale = this.scale();
    drawLeftAxis(context, box, scale.ticks);
    drawLeftTitle(context, box, this.showsSums ? "Time" : `${this.subject.things}, on a log scale`);
    context.fillStyle = colour(this.colour);
    this.bars.forEach((bar, at) => {
      const { left, width } = this.boxOf(at);
      const height = bar.count ? Math.max(1, box.height * scale.shareOf(bar)) : 0;
      context.fillRect(left + 1, box.top + box.height - height, Math.max(width - 2, 1), height);
    });
    drawBottomAxis(context, box, this.ticks(), `${this.subject.axis}, on a log scale`);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  point(x, y) {
    const shares = sharesIn(this.box, x, y);
    if (shares) this.cursor = Math.floor(shares[0] * this.bars.length);
    return !!shares;
  }

  /** @param {number} across */
  step(across) {
    this.cursor = clamp(this.cursor + across, 0, this.bars.length - 1);
  }

  /** @param {Bar} bar */
  titleOf({ bucket }) {
    const { spell } = this.subject;
    return bucket ? `${spell(2 ** (bucket - 1))} to under ${spell(2 ** bucket)}` : spell(0);
  }

  spot() {
    const bar = this.bars[this.cursor];
    const share = (/** @type {"count" | "sum"} */ what) => (
      percent(bar[what] / (this.bars.reduce((total, each) => total + each[what], 0) || 1)));
    /** @type {import("./figure.js").Spot["facts"]} */
    const facts = [[this.subject.things, `${count(bar.count)} (${share("count")})`]];
    if (this.subject === TIMES) facts.push(["Time", `${seconds(bar.sum / 1e9)} (${share("sum")})`]);
    return { box: this.boxOf(this.cursor), title: this.titleOf(bar), facts };
  }
}

/** @param {HistogramChart} chart */
function barTable(chart) {
  const { subject } = chart;
  /** @type {import("./table.js").Column<Bar>[]} */
  const columns = [
    { heading: subject.axis, value: (bar) => bar.bucket, decorate: (bar) => [chart.titleOf(bar)] },
    { heading: subject.things, value: (bar) => bar.count, spell: count },
  ];
  if (subject === TIMES) {
    columns.push({ heading: "Time", value: (bar) => bar.sum / 1e9, spell: seconds });
  }
  return new Table(subject.title, columns).show(chart.bars.filter((bar) => bar.count > 0));
}

/** @param {Histogram[]} routines */
function choicesOf(routines) {
  const mpi = routines.filter(({ group }) => group === "mpi");
  return [
    ...(mpi.length > 1 ? [{ title: "All MPI calls", routines: mpi }] : []),
    ...(routines.length > Math.max(mpi.length, 1) ? [{ title: "All routines", routines }] : []),
    ...routines.map((routine) => ({ title: routine.name, routines: [routine] })),
  ];
}

/**
 * @param {Subject} subject
 * @param {Histograms | Missing} part
 * @param {HTMLElement} explanation
 */
function histogramView(subject, part, explanation) {
  const heading = element("h3", {}, subject.title);
  if ("missing" in part) return element("div", {}, heading, missing(part));
  const chart = new HistogramChart(subject);
  const choices = choicesOf(part.routines);
  chart.show(choices[0].routines);
  const figure = new Figure(chart, `Histogram: ${subject.title}`, KEYS);
  const table = tableOnDemand(() => barTable(chart));
  const routine = chooser("Of", choices.map(({ title }) => title), (place) => {
    chart.show(choices[place].routines);
    figure.redraw();
    table.refresh();
  });
  const height = subject === TIMES && chooser("Height", ["Calls", "Their time"], (place) => {
    chart.showsSums = place > 0;
    figure.redraw();
  });
  const tools = toolbar(routine || element("span", { class: "aside" }, choices[0].title), height);
  return element("div", {}, heading, tools, figure.element, explanation, table.element);
}

/** @param {Data} data */
export function histogramSection({ times, sizes }) {
  const aboutTimes = "traced" in times && times.traced
    ? note("Each call that the trace has from entry to return, over the whole run.")
    : note("Approximate: the calls that a thread made from one place all count at their mean. ",
      "For each call's own length, record with ", command("perfd-wrap --trace"));
  const aboutSizes = note("A message counts at its send, and again at its receive.");
  return [element("div", { class: "grid" },
    histogramView(TIMES, times, aboutTimes), histogramView(SIZES, sizes, aboutSizes))];
}

/* Each metric over time: the mean of the ranks, in a band from the lowest to the highest. */
import { drawBottomAxis, drawLeftAxis, moment, scaleUpTo, sharesIn, timeTicks } from "./axes.js";
import { button, commandFor, element, legend, missing, note } from "./dom.js";
import { Figure } from "./figure.js";
import { brief, bytes, count, counted, percent, trimmed } from "./format.js";
import { clamp } from "./range.js";
import { Table, tableOnDemand } from "./table.js";
import { colour } from "./theme.js";

const KEYS = "Left and right arrows move through time.";
const FIRST_PLOTS = 6;
const [LOWEST, MEAN, HIGHEST] = [0, 1, 2];

/** @type {Record<string, [title: string, colour: string] | undefined>} */
const PROCESS_METRICS = {
  cpu_s: ["CPU time, as a share of wall time", "compute"],
  mpi_s: ["MPI, as a share of wall time", "mpi"],
  messages: ["Messages sent", "mpi"],
  bytes: ["Bytes sent", "mpi"],
  rss_bytes: ["Resident memory", "io"],
  heap_bytes: ["Heap", "io"],
};

/**
 * @param {Plot} plot
 * @returns {[title: string, colour: string]}
 */
function lookOf(plot) {
  const [title, paint] = plainLookOf(plot);
  return [plot.estimated ? `${title} (estimated)` : title, paint];
}

/**
 * @param {Plot} plot
 * @returns {[title: string, colour: string]}
 */
function plainLookOf({ kind, metric }) {
  const routine = metric.startsWith("MPI_") ? "mpi" : "compute";
  if (kind === "region") return [`${metric}, as a share of wall time`, routine];
  return (kind === "process" && PROCESS_METRICS[metric]) || [metric, "openmp"];
}

/**
 * @param {Plot} plot
 * @param {number} value
 */
function spell(plot, value) {
  if (plot.unit === "s") return percent(value);
  return (plot.unit === "bytes" ? bytes(value) : brief(value)) + (plot.is_level ? "" : "/s");
}

class SeriesChart {
  /**
   * @param {Series} series
   * @param {Plot} plot
   */
  constructor(series, plot) {
    this.series = series;
    this.plot = plot;
    this.cursor = 0;
    this.box = { left: 72, top: 8, width: 0, height: 120 };
  }

  /** @param {number} width */
  layOut(width) {
    this.box.width = width - this.box.left - 4;
    return this.box.top + this.box.height + 26;
  }

  /** @param {number} at */
  boxOf(at) {
    const width = this.box.width / this.plot.columns.length;
    return { ...this.box, left: this.box.left + at * width, width };
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const { box, plot, series } = this;
    const highest = Math.max(...plot.columns.map((column) => (column ? column[HIGHEST] : 0)));
    const scale = scaleUpTo(highest, (value) => trimmed(spell(plot, value)), plot.unit === "bytes");
    const y = (/** @type {number} */ value) => box.top + box.height * (1 - value / scale.top);
    drawLeftAxis(context, box, scale.ticks);
    drawBottomAxis(context, box, timeTicks(series.from_s, series.to_s, box.width));
    const [band, line] = [new Path2D(), new Path2D()];
    plot.columns.forEach((column, at) => {
      if (!column) return;
      const { left, width } = this.boxOf(at);
      band.rect(left, y(column[HIGHEST]), width, y(column[LOWEST]) - y(column[HIGHEST]));
      if (plot.columns[at - 1]) line.lineTo(left, y(column[MEAN]));
      else line.moveTo(left, y(column[MEAN]));
      line.lineTo(left + width, y(column[MEAN]));
    });
    context.fillStyle = colour(lookOf(plot)[1]);
    context.strokeStyle = context.fillStyle;
    context.lineWidth = 1.75;
    context.lineJoin = "round";
    context.stroke(line);
    context.globalAlpha = 0.22;
    context.fill(band);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  point(x, y) {
    const shares = sharesIn(this.box, x, y);
    if (shares) this.cursor = Math.floor(shares[0] * this.plot.columns.length);
    return !!shares;
  }

  /**
   * On to the next column that differs.
   * @param {number} across
   * @param {number} _down
   * @param {boolean} isFar
   */
  step(across, _down, isFar) {
    const { columns } = this.plot;
    let at = this.cursor + across * (isFar ? columns.length / 10 : 1);
    while (across && String(columns[at]) === String(columns[this.cursor])) at += across;
    this.cursor = clamp(at, 0, columns.length - 1);
  }

  spot() {
    const { plot, series: { from_s: from, to_s: to } } = this;
    const step = (to - from) / plot.columns.length;
    const column = plot.columns[this.cursor];
    const title = `At ${moment(from + (this.cursor + 0.5) * step, step, to)}`;
    /** @type {import("./figure.js").Spot["facts"]} */
    let facts = [["Value", column ? spell(plot, column[MEAN]) : "not measured"]];
    if (column && plot.ranks > 1) {
      facts = [["Highest rank", spell(plot, column[HIGHEST])], ["Mean", spell(plot, column[MEAN])],
        ["Lowest rank", spell(plot, column[LOWEST])]];
    }
    return { box: this.boxOf(this.cursor), title, facts };
  }
}

/**
 * @param {Series} series
 * @param {Plot} plot
 * @param {number} allRanks
 */
function plotView(series, plot, allRanks) {
  const [title] = lookOf(plot);
  const on = (/** @type {Extreme} */ { figure, rank }) => `${spell(plot, figure)} on rank ${rank}`;
  const summary = [
    `Mean ${spell(plot, plot.mean)}`,
    plot.ranks > 1 ? `, from ${on(plot.least)} to ${on(plot.most)}` : "",
    plot.ranks < allRanks ? `; ${plot.ranks} of ${allRanks} ranks have it` : "",
  ].join("");
  const figure = new Figure(new SeriesChart(series, plot), `${title}, over time`, KEYS);
  return element("div", { class: "plot" }, element("h3", {}, title), note(summary), figure.element);
}

/** @param {Plot[]} plots */
function seriesTable(plots) {
  /** @type {(value: number, plot: Plot) => string} */
  const figure = (value, plot) => spell(plot, value);
  /** @type {import("./table.js").Column<Plot>[]} */
  const columns = [
    { heading: "Metric", value: (plot) => lookOf(plot)[0] },
    { heading: "Mean", value: (plot) => plot.mean, spell: figure },
    { heading: "Lowest rank", value: (plot) => plot.least.figure, spell: figure },
    { heading: "Highest rank", value: (plot) => plot.most.figure, spell: figure },
    { heading: "Peak", value: (plot) => plot.peak.figure, spell: figure },
    { heading: "Peak on rank", value: (plot) => plot.peak.rank, spell: String },
  ];
  return new Table("Series", columns).show(plots);
}

/** @param {Data} data */
export function seriesSection({ series, run }) {
  if ("missing" in series) return [missing(series)];
  const { plots } = series;
  const ranks = Math.max(...plots.map((plot) => plot.ranks));
  const view = (/** @type {Plot} */ plot) => plotView(series, plot, ranks);
  const grid = element("div", { class: "grid" }, ...plots.slice(0, FIRST_PLOTS).map(view));
  const rest = plots.slice(FIRST_PLOTS);
  const more = button(`Show ${counted(rest.length, "more metric")}`, () => {
    grid.append(...rest.map(view));
    /** @type {HTMLElement} */ (grid.children[FIRST_PLOTS].querySelector("canvas")).focus();
    more.hidden = true;
  });
  return [
    grid,
    rest.length > 0 && element("div", { class: "table-foot" }, more),
    ranks > 1 && legend([{ label: "Mean of the ranks", colour: "stroke" },
      { label: "From the lowest rank to the highest", colour: "other-soft" }]),
    note("Times count from each rank's start. ",
      series.to_s < 20 && "For more than one point a second, see perfd-wrap --interval. ",
      plots.some((plot) => plot.unit === "s" && plot.peak.figure > 1.05)
        && "A rank's threads are added up, so a share can pass 100%. ",
      series.left_out > 0 && `For ${count(series.left_out)} more, see `,
      series.left_out > 0 && commandFor(run, "series")),
    tableOnDemand(() => seriesTable(plots)).element,
  ];
}

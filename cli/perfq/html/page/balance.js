/* A bar for each rank: how it spent its time, its memory, or its time in one routine. */
import { drawBottomAxis, drawLeftAxis, placeTicks, scaleUpTo, sharesIn, within } from "./axes.js";
import {
  button, chooser, commandFor, element, fill, legend, missing, note, toolbar,
} from "./dom.js";
import { Figure } from "./figure.js";
import { NOT_MEASURED, bytes, percent, seconds, trimmed } from "./format.js";
import { kindOf, titleOf } from "./kinds.js";
import { Range, clamp } from "./range.js";
import { Table, tableOnDemand } from "./table.js";
import { colour } from "./theme.js";
import { Packed, records } from "./unpack.js";

/**
 * @typedef {object} Measure
 * @property {string} title
 * @property {{label: string, colour: string, values: (number | null)[]}[]} layers by a rank's
 *   place, from the bottom up. The first is the one that is judged.
 * @property {(value: number) => string} spell
 */

const KEYS = "Left and right arrows move between ranks; + and − zoom, and 0 shows all.";
const MOST_UNEVEN = 8;
const RESOLUTION = 1e-6; /* of a routine's times */

/** @param {number} value */
const estimate = (value) => `~${seconds(value)}`;

/** @param {Spread} routine */
function routineMeasure(routine) {
  const values = [];
  for (const times = new Packed(routine.times); times.hasMore();) {
    const value = times.next();
    values.push(value ? (value - 1) / 1e6 : null);
  }
  return {
    title: titleOf(routine),
    layers: [{ label: "Exclusive time", colour: kindOf(routine.group).colour, values }],
    spell: routine.estimated ? estimate : seconds,
  };
}

/**
 * @param {Rank[]} ranks
 * @param {Spread[]} routines
 * @returns {Measure[]}
 */
function measuresOf(ranks, routines) {
  const compute = ranks.map(({ elapsed_s: elapsed, mpi_s: mpi }) => (
    elapsed === null || mpi === null ? null : Math.max(0, elapsed - mpi)));
  const time = [
    { label: "Outside MPI", colour: "compute", values: compute },
    { label: "MPI", colour: "mpi", values: ranks.map((rank) => rank.mpi_s) },
  ];
  const memory = { label: "Memory", colour: "io", values: ranks.map((rank) => rank.max_rss_bytes) };
  const spell = ranks.some((rank) => rank.estimated) ? estimate : seconds;
  return [
    { title: "Time in and outside MPI", layers: time, spell },
    { title: "Peak memory", layers: [memory], spell: bytes },
    ...routines.map(routineMeasure),
  ];
}

/**
 * The places of the extremes, and the mean; null if no rank has a value.
 * @param {(number | null)[]} values
 */
function spreadOf(values) {
  const known = values.flatMap((value, place) => (value === null ? [] : [{ value, place }]));
  if (known.length === 0) return null;
  return {
    least: known.reduce((a, b) => (b.value < a.value ? b : a)),
    most: known.reduce((a, b) => (b.value > a.value ? b : a)),
    mean: known.reduce((sum, { value }) => sum + value, 0) / known.length,
  };
}

class BalanceChart {
  /**
   * @param {Rank[]} ranks
   * @param {Measure} measure
   */
  constructor(ranks, measure) {
    this.ranks = ranks;
    this.measure = measure;
    this.isSorted = false;
    this.order = ranks.map((_, place) => place);
    this.range = new Range(0, ranks.length, 4);
    this.cursor = 0;
    this.box = { left: 64, top: 10, width: 0, height: 230 };
  }

  arrange() {
    const { values } = this.measure.layers[0];
    this.order.sort((a, b) => (this.isSorted && (values[b] || 0) - (values[a] || 0)) || a - b);
  }

  /** @param {number} width */
  layOut(width) {
    this.box.width = width - this.box.left - 4;
    return this.box.top + this.box.height + 44;
  }

  /** @param {number} at a place on the axis */
  boxOf(at) {
    const { box, range } = this;
    const edge = (/** @type {number} */ value) => box.width * clamp(range.shareOf(value), 0, 1);
    return { ...box, left: box.left + edge(at), width: edge(at + 1) - edge(at) };
  }

  /**
   * Ranks that share a pixel show the least of them solid, and the most of them pale.
   * @param {CanvasRenderingContext2D} context
   * @param {number[]} heights by a rank's place, as shares of the box
   * @param {string} name of the colour
   */
  drawBars(context, heights, name) {
    const { box, range, order } = this;
    const width = box.width / range.span;
    const gap = width >= 5 ? width / 4 : 0;
    const edge = (/** @type {number} */ at) => Math.round(box.left + box.width * range.shareOf(at));
    const end = Math.min(Math.ceil(range.to), order.length);
    for (let at = Math.floor(range.from); at < end;) {
      const left = edge(at);
      let [least, most] = [Infinity, 0];
      for (; at < end && edge(at) === left; at++) {
        least = Math.min(least, heights[order[at]]);
        most = Math.max(most, heights[order[at]]);
      }
      const thickness = Math.max(edge(at) - left - gap, 1);
      [most, least].forEach((share, isSolid) => {
        const height = Math.round(box.height * share);
        context.fillStyle = colour(isSolid ? name : `${name}-soft`);
        context.fillRect(left + gap / 2, box.top + box.height - height, thickness, height);
      });
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const { box, ranks, order, measure: { layers, spell } } = this;
    const tops = layers.map((_, layer) => ranks.map((_rank, place) => (
      layers.slice(0, layer + 1).reduce((sum, { values }) => sum + (values[place] || 0), 0))));
    const highest = tops[tops.length - 1].reduce((a, b) => Math.max(a, b), 0);
    const label = (/** @type {number} */ value) => trimmed(spell(value)).replace("~", "");
    const scale = scaleUpTo(highest, label, spell === bytes);
    drawLeftAxis(context, box, scale.ticks);
    within(context, box, () => {
      for (let layer = layers.length - 1; layer >= 0; layer--) {
        this.drawBars(context, tops[layer].map((top) => top / scale.top), layers[layer].colour);
      }
    });
    const spread = spreadOf(layers[0].values);
    if (spread) {
      const y = Math.round(box.top + box.height * (1 - spread.mean / scale.top));
      context.fillStyle = colour("text");
      for (let x = 0; x + 6 <= box.width; x += 10) context.fillRect(box.left + x, y - 1, 6, 1.5);
    }
    const ticks = placeTicks(this.range, box.width / 50, (at) => `${ranks[order[at]].rank}`);
    drawBottomAxis(context, box, ticks, this.isSorted ? "Ranks, from the largest down" : "Rank");
  }

  /**
   * Of the ranks in one pixel, the highest is the one that is seen.
   * @param {number} x
   * @param {number} y
   */
  point(x, y) {
    const shares = sharesIn(this.box, x, y);
    if (!shares) return false;
    const { range, order, measure: { layers: [{ values }] } } = this;
    this.cursor = Math.floor(range.valueAt(shares[0]));
    const end = Math.min(this.cursor + range.span / this.box.width, order.length);
    for (let at = this.cursor + 1; at < end; at++) {
      if ((values[order[at]] || 0) > (values[order[this.cursor]] || 0)) this.cursor = at;
    }
    return true;
  }

  /**
   * @param {number} across
   * @param {number} _down
   * @param {boolean} isFar
   */
  step(across, _down, isFar) {
    const stride = isFar ? Math.ceil(this.range.span / 10) : 1;
    this.cursor = clamp(this.cursor + across * stride, 0, this.ranks.length - 1);
    this.range.reveal(this.cursor, this.cursor + 1);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.range.zoom(factor, this.cursor + 0.5);
    this.range.reveal(this.cursor, this.cursor + 1);
  }

  /** @param {number} x */
  pan(x) {
    this.range.set(this.range.valueAt(x / this.box.width));
    this.cursor = Math.floor(this.range.valueAt(0.5));
  }

  reset() {
    this.range.reset();
  }

  spot() {
    const place = this.order[this.cursor];
    const { rank, node, state, in_call: call } = this.ranks[place];
    /** @type {import("./figure.js").Spot["facts"]} */
    const facts = this.measure.layers.map((layer) => {
      const value = layer.values[place];
      const text = value === null ? "not measured" : this.measure.spell(value);
      return [layer.label, text, layer.colour];
    });
    if (state !== "exited") facts.push(["State", call ? `${state} in ${call}` : state]);
    return { box: this.boxOf(this.cursor), title: `Rank ${rank} on ${node}`, facts };
  }
}

/** @param {BalanceChart} chart */
function verdict({ ranks, measure: { layers: [{ label, values }], spell } }) {
  const spread = spreadOf(values);
  if (!spread) return `${label} was not measured on any rank.`;
  const { least, most, mean } = spread;
  const above = most.value > mean ? ` (${percent(most.value / mean - 1)} above the mean)` : "";
  const unknown = values.filter((value) => value === null).length;
  const [from, to] = [least, most].map((end) => (
    `${spell(end.value)} on rank ${ranks[end.place].rank}`));
  return `${label}: mean ${spell(mean)}, from ${from} to ${to}${above}.`
    + `${unknown ? ` Not measured on ${unknown} of the ranks.` : ""}`;
}

/** @param {BalanceChart} chart */
function rankTable({ ranks, measure }) {
  /** @type {import("./table.js").Column<number>[]} */
  const columns = [
    { heading: "Rank", value: (place) => ranks[place].rank },
    { heading: "Node", value: (place) => ranks[place].node },
    { heading: "State", value: (place) => ranks[place].state },
    ...measure.layers.map(({ label, values }) => ({
      heading: label, value: (/** @type {number} */ place) => values[place], spell: measure.spell,
    })),
  ];
  if (ranks.some((rank) => rank.in_call)) {
    columns.push({ heading: "In call", value: (place) => {
      const { in_call: call, peer } = ranks[place];
      return `${call || NOT_MEASURED}${peer === null ? "" : ` with rank ${peer}`}`;
    } });
  }
  return new Table("Ranks", columns).show(ranks.map((_, place) => place));
}

/**
 * What the slowest rank would save in each routine, if the work were even.
 * @param {Rank[]} ranks
 * @param {Measure[]} routines
 * @param {(measure: Measure) => void} show
 */
function unevenTable(ranks, routines, show) {
  const rows = routines.flatMap((measure) => {
    const spread = spreadOf(measure.layers[0].values);
    return spread ? [{ measure, ...spread, imbalance: spread.most.value - spread.mean }] : [];
  }).filter((row) => row.imbalance >= RESOLUTION)
    .sort((a, b) => b.imbalance - a.imbalance).slice(0, MOST_UNEVEN);
  /** @type {(value: number, row: typeof rows[0]) => string} */
  const spell = (value, row) => row.measure.spell(value);
  /** @type {import("./table.js").Column<typeof rows[0]>[]} */
  const columns = [
    { heading: "Most uneven", value: (row) => row.measure.title,
      decorate: (row, title) => [
        button(title, () => show(row.measure), { class: "link", title })] },
    { heading: "Mean", value: (row) => row.mean, spell },
    { heading: "Most", value: (row) => row.most.value, spell },
    { heading: "On rank", value: (row) => ranks[row.most.place].rank, spell: String },
    { heading: "Excess", hint: "Most less the mean", value: (row) => row.imbalance, spell },
  ];
  return rows.length > 0 && new Table("Most uneven routines", columns, 4).show(rows).element;
}

/**
 * A single rank has only its threads to be out of balance.
 * @param {ThreadSpread[]} rows
 * @param {Run} run
 */
function threadView(rows, run) {
  /** @type {(value: number, row: ThreadSpread) => string} */
  const spell = (value, row) => `${row.estimated ? "~" : ""}${seconds(value)}`;
  /** @type {import("./table.js").Column<ThreadSpread>[]} */
  const columns = [
    { heading: "Routine", value: (row) => row.name,
      decorate: (_, name) => [element("span", { class: "name", title: name }, name)] },
    { heading: "Threads", hint: "That made the call", value: (row) => row.threads, spell: String },
    { heading: "Least", value: (row) => row.min_s, spell },
    { heading: "Mean", value: (row) => row.avg_s, spell },
    { heading: "Most", value: (row) => row.max_s, spell },
    { heading: "On thread", value: (row) => row.max_thread, spell: String },
    { heading: "Excess", hint: "Most less the mean", value: (row) => row.imbalance_s, spell },
  ];
  return [
    new Table("Uneven routines, over threads", columns, 6).show(rows).element,
    note("This run has one process, so these are the exclusive times of its threads. More: ",
      commandFor(run, "balance")),
  ];
}

/** @param {Data} data */
export function balanceSection({ balance, run }) {
  const ranks = records(balance.ranks);
  const threads = balance.threads ? records(balance.threads) : [];
  if (threads.length > 0) return threadView(threads, run);
  if (ranks.length < 2) {
    const reason = run.ranks_expected > 1 ? "There is data of fewer than two ranks here."
      : "This run has one process, and no routine was timed on several of its threads.";
    return [missing({ missing: reason, remedy: null })];
  }
  const measures = measuresOf(ranks, balance.routines);
  const chart = new BalanceChart(ranks, measures[0]);
  const figure = new Figure(chart, "A bar for each rank", KEYS);
  const [summary, key] = [element("p", { class: "verdict", role: "status" }), element("div")];
  const table = tableOnDemand(() => rankTable(chart));
  /** @param {Partial<BalanceChart>} change */
  function update(change) {
    Object.assign(chart, change).arrange();
    summary.textContent = verdict(chart);
    fill(key, legend([...chart.measure.layers, { label: "Mean", colour: "dashes" }]));
    figure.redraw();
    table.refresh();
  }
  update({});
  const titles = measures.map(({ title }) => title);
  const choice = chooser("Show", titles, (place) => update({ measure: measures[place] }));
  const uneven = unevenTable(ranks, measures.slice(2), (measure) => {
    const list = choice && choice.querySelector("select");
    if (list) list.selectedIndex = measures.indexOf(measure);
    update({ measure });
  });
  const drawing = element("div", {}, figure.element, key);
  return [
    toolbar(
      choice,
      chooser("Order", ["By rank", "Largest first"], (place) => update({ isSorted: place > 0 })),
      ranks.length > 8 && figure.zoomButtons(),
    ),
    summary,
    element("div", { class: ranks.length > 64 ? "stack" : "grid" }, drawing, uneven),
    note(ranks.length > 200 && "Where ranks share a pixel, it is pale from the least to the most. ",
      "Ranks with little time outside MPI are often waiting for those with much. ", KEYS),
    table.element,
  ];
}

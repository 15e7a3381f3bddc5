/* The routines' times, to sort and filter. */
import { chooser, commandFor, element, meter, note, searchBox, swatch, toolbar } from "./dom.js";
import { bytes, capital, count, counted, percent, seconds } from "./format.js";
import { kindOf } from "./kinds.js";
import { Table } from "./table.js";
import { records } from "./unpack.js";

/**
 * @param {number} value
 * @param {Routine} row
 */
function time(value, row) {
  return `${row.estimated ? "~" : ""}${seconds(value)}`;
}

/**
 * @param {boolean} hasRanks
 * @param {boolean} hasBytes
 */
function columns(hasRanks, hasBytes) {
  /** @type {import("./table.js").Column<Routine>[]} */
  const spread = [
    { heading: "Least", hint: "Exclusive, on the rank with least", value: (row) => row.excl_min_s,
      spell: time },
    { heading: "Most", hint: "Exclusive, on the rank with most", value: (row) => row.excl_max_s,
      spell: time },
  ];
  /** @type {import("./table.js").Column<Routine>[]} */
  const all = [
    { heading: "Routine", value: (row) => row.name,
      decorate: (row) => [element("span", { class: "name", title: row.name }, row.name)] },
    { heading: "Kind", value: (row) => kindOf(row.group).label,
      decorate: (row, text) => [
        swatch(kindOf(row.group).colour), element("span", { class: "spare" }, text)] },
    { heading: "Share", hint: "Of the exclusive time of all ranks", value: (row) => row.percent,
      spell: (value) => percent(value / 100),
      decorate: (row, text) => [text, meter((row.percent || 0) / 100, kindOf(row.group).colour)] },
    { heading: "Exclusive", hint: "Without the measured routines that it calls",
      value: (row) => row.excl_avg_s, spell: time },
    ...(hasRanks ? spread : []),
    { heading: "Inclusive", hint: "From entry to return", value: (row) => row.incl_avg_s,
      spell: time },
    { heading: "Calls", value: (row) => row.calls, spell: count },
    { heading: "Per call", hint: "Inclusive", value: (row) => row.per_call_s, spell: time },
    { heading: "Bytes", value: (row) => row.bytes, spell: bytes },
    { heading: "Ranks", hint: "That made the call", value: (row) => row.ranks, spell: count },
  ];
  return all.filter(({ heading }) => (
    (hasRanks || heading !== "Ranks") && (hasBytes || heading !== "Bytes")));
}

/**
 * @param {Profile} profile
 * @param {Routine[]} rows
 * @param {Run} run
 */
function aboutSamples(profile, rows, run) {
  const [{ samples, event, ranks }] = records(profile.samples);
  const gaps = profile.sample_gaps.map((gap) => `${capital(gap)}.`);
  if (rows.some((row) => row.group === "sampled")) {
    return [`Sampled functions come from ${counted(samples, "sample")}, and are part of the time`,
      "of the rows that were measured, so shares can add up to more than 100%.", ...gaps];
  }
  if (ranks === 0) return ["No functions were sampled: sampling was off (perfd-wrap --sample HZ)."];
  if (!event) return gaps;
  return [...gaps, `Samples are of ${event}, not of time; see`, commandFor(run, "hotspots")];
}

/** @param {Data} data */
export function profileSection({ profile, run }) {
  const rows = records(profile.routines);
  const hasBytes = rows.some((row) => row.bytes);
  const table = new Table("Profile", columns(run.ranks_expected > 1, hasBytes), 2).show(rows);
  const kinds = [...new Set(rows.map((row) => kindOf(row.group).label))].sort();
  const wanted = { text: "", kind: "" };
  /** @param {Partial<typeof wanted>} change */
  function filter(change) {
    const { text, kind } = Object.assign(wanted, change);
    table.show(rows.filter((row) => (
      row.name.toLowerCase().includes(text) && ["", kindOf(row.group).label].includes(kind))));
  }
  const leftOut = profile.routines.left_out;
  return [
    toolbar(
      searchBox("Filter by name", (text) => filter({ text })),
      chooser("Kind", ["All", ...kinds], (place) => filter({ kind: kinds[place - 1] || "" })),
    ),
    table.element,
    note(...[
      "Times are averages over the ranks that made the call; calls and bytes are sums.",
      rows.some((row) => row.group === "thread") && "A rank's threads are added up.",
      rows.some((row) => row.estimated) && "~ marks an estimate.",
      ...aboutSamples(profile, rows, run),
      leftOut > 0 && `Left out: ${counted(leftOut, "lighter routine")}; see`,
      leftOut > 0 && commandFor(run, "timing"),
    ].flatMap((piece) => (piece ? [piece, " "] : []))),
  ];
}

/* What the run was, how its time divides, and what perfq has to point out. */
import { command, element, meter, note, swatch } from "./dom.js";
import { bytes, capital, count, counted, percent, seconds } from "./format.js";

/** @type {Record<string, string | undefined>} */
const STATE_LOOKS = { exited: "good", ended: "fair", running: "fair" };

/** @type {[key: SplitPart, label: string, colour: string][]} */
const PARTS = [
  ["compute_s", "Compute", "compute"],
  ["mpi_s", "MPI", "mpi"],
  ["omp_s", "OpenMP", "openmp"],
  ["io_s", "I/O", "io"],
];

/** @type {[key: keyof Efficiency, label: string, meaning: string][]} */
const EFFICIENCIES = [
  ["parallel", "Parallel efficiency", "The other two multiplied"],
  ["load_balance", "Load balance", "The mean rank's work against the busiest one's"],
  ["communication", "Communication", "The busiest rank's work against the run's time"],
];

/**
 * The ranks of --rank, as that takes them.
 * @param {Run} run
 */
export function selection(run) {
  return run.selected.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join();
}

/**
 * @param {string} label
 * @param {import("./dom.js").Child[]} value
 */
function stat(label, ...value) {
  return element("div", {}, element("dt", {}, label), element("dd", {}, ...value));
}

/** @param {Data} data */
function stats({ run, overview: { peak_memory: memory } }) {
  const isWhole = run.ranks_reported >= run.ranks_expected;
  const start = new Date(1000 * run.start).toISOString().slice(0, 16).replace("T", " ");
  return element("dl", { class: "stats" },
    stat(run.state === "running" ? "Time so far" : "Time",
      run.elapsed_s === null ? "not measured" : seconds(run.elapsed_s)),
    stat("Ranks", !isWhole && `${count(run.ranks_reported)} of `, count(run.ranks_expected)),
    stat("Nodes", count(run.nodes)),
    memory && stat(`Peak memory (rank ${memory.rank})`, bytes(memory.bytes)),
    stat("Started (UTC)", start),
    stat("User", run.user),
    stat("MPI", run.mpi_library ? run.mpi_library.split(",")[0] : "none"));
}

/** @param {Data} data */
export function headline(data) {
  const { run } = data;
  const only = selection(run);
  const warnings = run.warnings.map((warning) => element("li", {}, `${capital(warning)}.`));
  return [
    element("div", { class: "title" },
      element("h1", {}, `Job ${run.name}: ${run.program}`),
      element("span", { class: `pill ${STATE_LOOKS[run.state] || "poor"}` }, run.state),
      !!only && element("span", { class: "aside" }, `Showing only --rank ${only}`)),
    element("code", { class: "command-line" }, run.command),
    stats(data),
    warnings.length > 0 && element("div", { class: "caveat", id: "warnings" },
      element("strong", {}, counted(warnings.length, "warning")), element("ul", {}, ...warnings)),
  ];
}

/** @param {Data} data */
function splitView({ overview: { split }, run }) {
  const whole = split.run_s || Infinity;
  const bar = element("div", { class: "split", "aria-hidden": "true" });
  const shares = element("dl", { class: "shares" });
  for (const [key, label, colour] of PARTS) {
    const time = split[key];
    if (key === "mpi_s" && !run.mpi_library && !time) continue;
    const figures = time === null ? ["not measured"]
      : [element("strong", {}, percent(time / whole)), split.estimated ? " ~" : " ", seconds(time)];
    const name = element("dt", {}, swatch(time === null ? "line" : colour), label);
    shares.append(element("div", {}, name, element("dd", {}, ...figures)));
    if (!time) continue;
    const piece = bar.appendChild(element("span"));
    piece.style.flex = `${(1000 * time) / whole} 0 1px`;
    piece.style.background = `var(--${colour})`;
  }
  const whose = run.ranks_expected > 1 ? "average rank's" : "run's";
  const title = split.run_s === null ? "Time" : `The ${whose} ${seconds(split.run_s)}`;
  const startup = !!split.startup_s && `, without ${seconds(split.startup_s)} to start and end MPI`;
  return element("div", {}, element("h3", {}, title, element("span", { class: "aside" }, startup)),
    bar, shares);
}

/**
 * Good from 80% and fair from 60%, as the figure is rounded.
 * @param {number} value
 */
function lookOf(value) {
  if (value >= 0.795) return "good";
  return value >= 0.595 ? "fair" : "poor";
}

/** @param {Data} data */
function efficiencyView({ overview: { efficiency }, run }) {
  const gauges = EFFICIENCIES.flatMap(([key, label, meaning]) => {
    const value = efficiency[key];
    return value === null ? [] : [stat(label,
      element("strong", { class: lookOf(value) }, `${Math.round(100 * value)}%`),
      meter(value, lookOf(value)), note(meaning))];
  });
  const reason = run.mpi_library ? "The ranks' times have not been published yet."
    : "They compare MPI ranks, and this run made no MPI calls.";
  return element("div", {}, element("h3", {}, "POP efficiencies"),
    gauges.length > 0 ? element("dl", { class: "gauges" }, ...gauges) : note(reason));
}

/** @param {Data} data */
export function overviewSection(data) {
  const { not_measured: unmeasured } = data.overview;
  return [
    element("div", { class: "grid" }, splitView(data), efficiencyView(data)),
    unmeasured.length > 0 && note(`Not measured: ${unmeasured.join("; ")}.`),
  ];
}

/** @param {Finding} finding */
function findingView({ kind, title, detail, site, command: more, seconds: time, share }) {
  const stake = time !== null && element("div", { class: "stake" },
    element("strong", {}, seconds(time)), " ",
    element("span", { class: "aside" }, share !== null && `${percent(share)} `, "at stake"));
  return element("li", { "data-kind": kind },
    element("div", {},
      element("h3", {}, title),
      !!detail && element("p", {}, detail),
      element("p", { class: "aside leads" },
        site && element("span", {}, "In ", element("code", {}, site)),
        more && element("span", {}, "More: ", command(more)))),
    stake);
}

/** @param {Data} data */
export function findingsSection({ overview: { findings, is_partial: isPartial } }) {
  return [
    findings.length > 0 ? element("ol", { class: "findings" }, ...findings.map(findingView))
      : element("p", {}, "No rule found anything to point out."),
    isPartial && note("Some rules could not be applied; perfq says why on its standard error."),
  ];
}

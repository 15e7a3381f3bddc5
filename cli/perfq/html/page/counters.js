/* The counts of events and the metrics that follow from them, in all and for each routine. */
import { command, commandFor, element, missing, note } from "./dom.js";
import { count, counted } from "./format.js";
import { Table } from "./table.js";

/**
 * @param {CounterMeasure} measure
 * @param {number} place
 * @returns {import("./table.js").Column<Counted>}
 */
function columnOf({ name, meaning, is_metric: isMetric }, place) {
  return {
    heading: name,
    hint: meaning || undefined,
    value: (row) => (row.amounts[place] || [null])[0],
    spell: (value, row) => {
      const [, isEstimate, isPartial] = row.amounts[place] || [];
      const figure = isMetric && Math.abs(value) < 1000 ? value.toPrecision(4) : count(value);
      return `${isPartial ? "*" : ""}${isEstimate ? "~" : ""}${figure}`;
    },
  };
}

/**
 * A sentence for each reason.
 * @param {CounterMeasure[]} measures
 */
function notCounted(measures) {
  const reasons = new Set(measures.flatMap(({ reason }) => reason || []));
  return [...reasons].map((reason) => {
    const names = measures.filter((measure) => measure.reason === reason).map(({ name }) => name);
    return `Not counted: ${names.join(", ")} (${reason}). `;
  });
}

/** @param {Data} data */
export function counterSection({ counters, run }) {
  if ("missing" in counters) return [missing(counters)];
  const { measures, rows, left_out: leftOut } = counters;
  const columns = measures.map(columnOf).filter((_, at) => rows.some((row) => row.amounts[at]));
  const nameOf = (/** @type {Counted} */ row) => row.name || "Whole program";
  const table = new Table("Counters", [
    { heading: "Routine", value: nameOf, decorate: (row, name) => [
      element(row.name ? "span" : "strong", { class: "name", title: name }, name)] },
    ...columns,
  ]);
  const amounts = rows.flatMap((row) => row.amounts);
  return [
    columns.length > 0 && table.show(rows).element,
    note(
      columns.length > 0 && "Counts are inclusive, and summed over ranks. ",
      amounts.some((amount) => amount && amount[1]) && "~ marks an estimate. ",
      amounts.some((amount) => amount && amount[2])
        && "* leaves out ranks or calls that were not counted. ",
      ...notCounted(measures),
      leftOut > 0 && `Left out: ${counted(leftOut, "lighter routine")}. `,
      ...(rows.length > 1 ? ["More: ", commandFor(run, "counters")]
        : ["For each routine's counts, record with ", command("perfd-wrap -c LIST")]),
    ),
  ];
}

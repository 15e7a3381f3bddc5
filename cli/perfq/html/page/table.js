/* Tables that sort by any column, and show a long list a piece at a time. */
import { button, element, fill } from "./dom.js";
import { NOT_MEASURED, count } from "./format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row) => number | string | null} value what it sorts by; null if not measured
 * @property {(value: number, row: Row) => string} [spell] for a quantity
 * @property {(row: Row, text: string) => (Node | string)[]} [decorate]
 * @property {string} [hint]
 */

const FIRST_ROWS = 15;
const MORE_ROWS = 200;

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row} row
 * @param {boolean} isFirst
 */
function cell(column, row, isFirst) {
  const value = column.value(row);
  let text = value === null ? NOT_MEASURED : String(value);
  if (column.spell && typeof value === "number") text = column.spell(value, row);
  const contents = column.decorate ? column.decorate(row, text) : [text];
  const made = isFirst ? element("th", { scope: "row" }) : element("td");
  made.className = column.spell ? "number" : "text";
  fill(made, ...contents);
  return made;
}

/** @template Row */
export class Table {
  /**
   * @param {string} label
   * @param {Column<Row>[]} columns
   * @param {number} sortedBy the column by which the rows come, from the largest down; or -1
   */
  constructor(label, columns, sortedBy = -1) {
    this.columns = columns;
    /** @type {Row[]} */
    this.rows = [];
    this.sortedBy = sortedBy;
    this.isDownwards = true;
    this.limit = FIRST_ROWS;
    this.headings = columns.map((column, place) => element(
      "th",
      { scope: "col", class: column.spell ? "number" : "text" },
      button(column.heading, () => this.sortBy(place), column.hint ? { title: column.hint } : {}),
    ));
    this.body = element("tbody");
    this.status = element("span", { role: "status" });
    this.more = button("Show more", () => this.showMore());
    const head = element("thead", {}, element("tr", {}, ...this.headings));
    const table = element("table", { "aria-label": label }, head, this.body);
    const foot = element("div", { class: "table-foot" }, this.status, this.more);
    this.element = element("div", {}, element("div", { class: "scroller" }, table), foot);
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    this.render();
    return this;
  }

  showMore() {
    this.limit += MORE_ROWS;
    this.render();
  }

  /**
   * Quantities start from the largest, names from the first.
   * @param {number} place
   */
  sortBy(place) {
    this.isDownwards = place === this.sortedBy ? !this.isDownwards : !!this.columns[place].spell;
    this.sortedBy = place;
    this.render();
  }

  sorted() {
    if (this.sortedBy < 0) return this.rows;
    const { value } = this.columns[this.sortedBy];
    const sign = this.isDownwards ? -1 : 1;
    return [...this.rows].sort((one, other) => {
      const [a, b] = [value(one), value(other)];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      if (typeof a === "number" && typeof b === "number") return sign * (a - b);
      return sign * String(a).localeCompare(String(b), "en");
    });
  }

  render() {
    this.headings.forEach((heading, place) => {
      const order = this.isDownwards ? "descending" : "ascending";
      heading.setAttribute("aria-sort", place === this.sortedBy ? order : "none");
    });
    const shown = this.sorted().slice(0, this.limit);
    fill(this.body, ...shown.map((row) => (
      element("tr", {}, ...this.columns.map((column, place) => cell(column, row, place === 0))))));
    this.more.hidden = shown.length === this.rows.length;
    const part = `${count(shown.length)} of ${count(this.rows.length)} rows`;
    fill(this.status, shown.length === 0 ? "No rows." : !this.more.hidden && part);
  }
}

/**
 * A chart's figures as text, made only while they are open. Call `refresh` when they change.
 * @param {() => {element: HTMLElement}} makeTable
 */
export function tableOnDemand(makeTable) {
  const holder = element("div");
  const details = element("details", {}, element("summary", {}, "Show as a table"), holder);
  const refresh = () => fill(holder, details.open && makeTable().element);
  details.addEventListener("toggle", refresh);
  return { element: details, refresh };
}

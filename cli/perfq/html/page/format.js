/* Numbers as people read them, with perfq's units. */

export const NOT_MEASURED = "–";

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
export function count(value) {
  return grouped.format(value);
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} value */
function threeDigits(value) {
  return value >= 99.95 ? count(value) : value.toFixed(value >= 9.995 ? 1 : 2);
}

/**
 * The unit that suits so many seconds.
 * @param {number} value
 * @returns {[number, string]}
 */
export function timeUnit(value) {
  if (value >= 0.9995 || value === 0) return [1, "s"];
  if (value >= 0.9995e-3) return [1e-3, "ms"];
  return value >= 0.9995e-6 ? [1e-6, "µs"] : [1e-9, "ns"];
}

/** @param {number} value */
export function seconds(value) {
  const [size, unit] = timeUnit(value);
  return value === 0 ? "0 s" : `${threeDigits(value / size)} ${unit}`;
}

/** @param {number} value */
export function bytes(value) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let place = 0;
  while (value >= 1024 ** (place + 1) && place + 1 < units.length) place++;
  return `${place ? threeDigits(value / 1024 ** place) : count(value)} ${units[place]}`;
}

/** @param {number} value */
export function brief(value) {
  const prefixes = ["", " k", " M", " G", " T", " P", " E"];
  let place = 0;
  while (value >= 999.5 * 1000 ** place && place + 1 < prefixes.length) place++;
  return `${Number((value / 1000 ** place).toPrecision(3))}${prefixes[place]}`;
}

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/**
 * For the round numbers of an axis: "2.50 s" becomes "2.5 s".
 * @param {string} text
 */
export function trimmed(text) {
  return text.replace(/\.0+\b/, "").replace(/(\.\d*[1-9])0+\b/, "$1");
}

/**
 * @param {number} first
 * @param {number} last
 */
export function rankRange(first, last) {
  return first === last ? `rank ${first}` : `ranks ${first}–${last}`;
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

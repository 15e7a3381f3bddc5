/* Reads the compact forms of the data. */

/** The numbers that packed.c wrote. */
export class Packed {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  hasMore() {
    return this.at < this.text.length;
  }

  /* Multiplies, since shifts keep only 32 bits. */
  next() {
    let number = 0;
    let weight = 1;
    let letter = this.text.charCodeAt(this.at++);
    for (; letter >= 95; weight *= 32) {
      number += (letter - 95) * weight;
      letter = this.text.charCodeAt(this.at++);
    }
    return number + (letter - (letter >= 65 ? 55 : 48)) * weight;
  }
}

/**
 * @template Row
 * @param {Query<Row>} query
 * @returns {Row[]}
 */
export function records(query) {
  return query.rows.map((values) => {
    /** @type {Record<string, unknown>} */
    const row = {};
    query.columns.forEach((name, place) => (row[name] = values[place]));
    return /** @type {Row} */ (row);
  });
}

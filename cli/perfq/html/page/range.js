/* The stretch of an axis that is in view. */

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/**
 * The first of `length` places that passes a test which all later ones pass too; else `length`.
 * @param {number} length
 * @param {(place: number) => boolean} passes
 */
export function firstWhere(length, passes) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class Range {
  /**
   * @param {number} least
   * @param {number} most
   * @param {number} narrowest
   */
  constructor(least, most, narrowest) {
    this.least = least;
    this.most = most;
    this.narrowest = Math.min(narrowest, most - least);
    this.from = least;
    this.span = most - least;
  }

  get to() {
    return this.from + this.span;
  }

  /**
   * @param {number} from
   * @param {number} span
   */
  set(from, span = this.span) {
    this.span = clamp(span, this.narrowest, this.most - this.least);
    this.from = clamp(from, this.least, this.most - this.span);
  }

  reset() {
    this.set(this.least, Infinity);
  }

  /**
   * @param {number} factor
   * @param {number} anchor the value that stays in its place
   */
  zoom(factor, anchor) {
    const span = clamp(this.span / factor, this.narrowest, this.most - this.least);
    this.set(anchor - this.shareOf(anchor) * span, span);
  }

  /**
   * Moves as little as will show all from `first` to `last`.
   * @param {number} first
   * @param {number} last
   */
  reveal(first, last) {
    this.set(Math.min(Math.max(this.from, last - this.span), first));
  }

  /** @param {number} value */
  shareOf(value) {
    return (value - this.from) / this.span;
  }

  /** @param {number} share */
  valueAt(share) {
    return this.from + share * this.span;
  }
}

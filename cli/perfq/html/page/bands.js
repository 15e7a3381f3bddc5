/* Colours a timeline's rows. Each column of pixels is divided among the routines that ran in it,
 * by their time, so that brief calls neither vanish nor hide the rest. */
import { isOwnCode, kindOf } from "./kinds.js";
import { firstWhere } from "./range.js";
import { channels } from "./theme.js";
import { FIRST_ROUTINE, GAP, OTHERS, OWN } from "./trace.js";

/** @typedef {import("./trace.js").Row} Row */
/** @typedef {{label: string, colour: string}} Band */

const WARM = ["warm-0", "warm-1", "warm-2", "warm-3", "warm-4"];
const COOL = ["cool-0", "cool-1", "cool-2", "cool-3", "cool-4"];
const WHOLE = 0.95; /* of a column */
const LEAST_NOTCHED = 6; /* pixels: in a lower row, no notch can be seen */

/**
 * The time in each code between two moments.
 * @param {Row[]} rows
 * @param {number} from
 * @param {number} to
 */
export function timeByCode(rows, from, to) {
  /** @type {number[]} */
  const times = [];
  for (const { starts, ends, codes, weights } of rows) {
    for (let i = firstWhere(ends.length, (at) => ends[at] > from); starts[i] < to; i++) {
      const time = (Math.min(ends[i], to) - Math.max(starts[i], from)) * weights[i];
      times[codes[i]] = (times[codes[i]] || 0) + time;
    }
  }
  return times;
}

/** The heaviest routines have a colour each: warm ones for MPI, and cool ones for the rest. */
export class Palette {
  /**
   * @param {Timeline} timeline
   * @param {Row[]} rows
   */
  constructor(timeline, rows) {
    const own = { name: "Own code", group: "program", site: null };
    /** @type {{name: string, group: string, site: string | null}[]} by code */
    this.routines = [];
    this.routines[OWN] = own;
    this.routines[GAP] = { name: "Not recorded", group: "other", site: null };
    this.routines[OTHERS] = { name: "Other routines", group: "other", site: null };
    timeline.routines.forEach(([name, group, site], place) => {
      const rest = group === "thread" ? { ...own, name: "Own code or idle", group } : own;
      this.routines[FIRST_ROUTINE + place] = isOwnCode(group) ? rest : { name, group, site };
    });
    /** @type {Band[]} from the top of a row down */
    this.bands = [];
    /** @type {number[]} by code */
    this.bandOf = [];
    this.assign(timeByCode(rows, timeline.from_ns, timeline.to_ns));
  }

  /** @param {number[]} times by code */
  assign(times) {
    /** @type {Map<string, {time: number, codes: number[]}>} */
    const byName = new Map();
    times.forEach((time, code) => {
      const { name, group } = this.routines[code];
      const key = code === GAP || code === OTHERS ? `${code}` : `${group} ${name}`;
      const entry = byName.get(key) || { time: 0, codes: [] };
      entry.time += time;
      entry.codes.push(code);
      byName.set(key, entry);
    });
    const free = { warm: [...WARM], cool: [...COOL] };
    const chosen = [...byName.values()].sort((a, b) => b.time - a.time)
      .map(({ codes }) => ({ codes, band: this.choose(codes[0], free) }));
    for (const colour of ["own", "idle", ...COOL, "other", ...WARM, "warm-rest", "gap"]) {
      const members = chosen.filter(({ band }) => band.colour === colour);
      if (members.length === 0) continue;
      for (const code of members.flatMap(({ codes }) => codes)) {
        this.bandOf[code] = this.bands.length;
      }
      this.bands.push(members[0].band);
    }
  }

  /**
   * @param {number} code
   * @param {{warm: string[], cool: string[]}} free
   * @returns {Band}
   */
  choose(code, free) {
    const { name, group } = this.routines[code];
    if (code === GAP) return { label: name, colour: "gap" };
    if (isOwnCode(group)) return { label: name, colour: group === "thread" ? "idle" : "own" };
    const isMpi = kindOf(group).colour === "mpi";
    const colour = code !== OTHERS && (isMpi ? free.warm : free.cool).shift();
    if (colour) return { label: name, colour };
    return isMpi ? { label: "Other MPI calls", colour: "warm-rest" }
      : { label: "Other routines", colour: "other" };
  }

  /** @param {number} code */
  colourOf(code) {
    return this.bands[this.bandOf[code]].colour;
  }
}

/**
 * For each column in turn, each band's share of it.
 * @param {Row} row
 * @param {Palette} palette
 * @param {import("./range.js").Range} range
 * @param {number} width
 */
function sharesOf({ starts, ends, codes, weights }, { bands, bandOf }, range, width) {
  const shares = new Float32Array(width * bands.length);
  const { from, to } = range;
  const scale = width / range.span;
  for (let i = firstWhere(ends.length, (at) => ends[at] > from); starts[i] < to; i++) {
    const right = Math.min((ends[i] - from) * scale, width);
    for (let left = Math.max((starts[i] - from) * scale, 0); left < right;) {
      const column = Math.floor(left);
      const next = Math.min(column + 1, right);
      shares[column * bands.length + bandOf[codes[i]]] += (next - left) * weights[i];
      left = next;
    }
  }
  return shares;
}

/**
 * Where one long call ends and the next begins, the column goes to the one that has more of it.
 * Divided, it would show as a notch.
 * @param {Float32Array} shares
 * @param {number} count of bands
 */
function sharpenEdges(shares, count) {
  /** @type {(x: number, band: number) => number} the one after the last band is the background */
  const share = (x, band) => (band < count ? shares[x * count + band]
    : shares.subarray(x * count, (x + 1) * count).reduce((rest, part) => rest - part, 1));
  const fillers = Array.from({ length: shares.length / count }, (_, x) => {
    for (let band = 0; band <= count; band++) if (share(x, band) > WHOLE) return band;
    return -1;
  });
  for (let x = 1; x + 1 < fillers.length; x++) {
    const [before, after] = [fillers[x - 1], fillers[x + 1]];
    if (fillers[x] >= 0 || before < 0 || after < 0 || before === after) continue;
    if (share(x, before) + share(x, after) <= WHOLE) continue;
    const from = share(x, before) > 0.5 ? x - 1 : x + 1;
    shares.copyWithin(x * count, from * count, (from + 1) * count);
  }
}

/**
 * Stacks the bands in one column of one row. A pixel that several share gets their mixture.
 * @param {ImageData} image
 * @param {number} start where the column's top pixel is in the image's data
 * @param {number} height
 * @param {Float32Array} shares
 * @param {number} first the place of this column's
 * @param {number[][]} colours of the bands, and last the background
 */
function paintColumn({ data, width }, start, height, shares, first, colours) {
  const last = colours.length - 1;
  let band = -1;
  let left = 0;
  for (let y = 0, at = start; y < height; y++, at += 4 * width) {
    let red = 0;
    let green = 0;
    let blue = 0;
    for (let room = 1; room > 1e-4;) {
      while (left <= 0) left = ++band < last ? shares[first + band] * height : Infinity;
      const part = Math.min(room, left);
      red += part * colours[band][0];
      green += part * colours[band][1];
      blue += part * colours[band][2];
      room -= part;
      left -= part;
    }
    data[at] = red;
    data[at + 1] = green;
    data[at + 2] = blue;
    data[at + 3] = 255;
  }
}

/**
 * @param {Row[]} rows
 * @param {Palette} palette
 * @param {import("./range.js").Range} range
 * @param {{width: number, pitch: number, height: number}} size of a row, with and without its gap
 */
export function paintRows(rows, palette, range, { width, pitch, height }) {
  const image = new ImageData(width, rows.length * pitch);
  const colours = [...palette.bands.map((band) => band.colour), "surface"].map(channels);
  rows.forEach((row, place) => {
    const shares = sharesOf(row, palette, range, width);
    if (height >= LEAST_NOTCHED && shares.length > 0) sharpenEdges(shares, palette.bands.length);
    for (let x = 0; x < width; x++) {
      const start = 4 * (place * pitch * width + x);
      paintColumn(image, start, height, shares, x * palette.bands.length, colours);
    }
  });
  return image;
}

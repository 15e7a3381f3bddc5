/* The timeline's data, as scene_exact.c and scene_coarse.c packed it. Times are nanoseconds. */
import { Packed } from "./unpack.js";

export const OWN = 0;
export const GAP = 1;
export const OTHERS = 2;
export const FIRST_ROUTINE = 3;
const WHOLE_SHARE = 31;

/**
 * @typedef {object} Call
 * @property {number} code
 * @property {number} start
 * @property {number} end
 * @property {boolean} hasEntry whether `start` is when it really began
 * @property {boolean} hasReturn the same for `end`
 * @property {Call | null} caller
 */

/**
 * @typedef {object} Message
 * @property {number} sent
 * @property {number} received
 * @property {number} from a row
 * @property {number} to
 * @property {number} bytes
 * @property {number} tag
 */

/**
 * What a row was doing, as pieces in the order of time. Those of a coarse row that share a slice
 * have the same start and end, and a weight of less than 1.
 */
export class Row {
  constructor() {
    /** @type {number[]} */
    this.starts = [];
    /** @type {number[]} */
    this.ends = [];
    /** @type {number[]} */
    this.codes = [];
    /** @type {number[]} */
    this.weights = [];
    /** @type {(Call | null)[]} the innermost one of each piece, in an exact row */
    this.calls = [];
  }

  /**
   * @param {number} start
   * @param {number} end
   * @param {number} code
   * @param {number} weight
   */
  add(start, end, code, weight) {
    this.starts.push(start);
    this.ends.push(end);
    this.codes.push(code);
    this.weights.push(weight);
  }
}

/**
 * @param {Timeline} timeline
 * @param {number} place
 */
function exactRow(timeline, place) {
  const row = new Row();
  const { first_ns: first, last_ns: last } = timeline.labels[place];
  let [drawn, time, isInGap] = [Math.max(first, timeline.from_ns), 0, false];
  /** @type {Call | null} */
  let call = null;
  /** @param {number} end */
  function drawUntil(end) {
    if (end <= drawn) return;
    row.add(drawn, end, isInGap ? GAP : (call || { code: OWN }).code, 1);
    row.calls.push(isInGap ? null : call);
    drawn = end;
  }
  const end = Math.min(last, timeline.to_ns);
  for (const events = new Packed(timeline.rows[place]); events.hasMore();) {
    time += events.next();
    drawUntil(time);
    const word = events.next();
    const code = word >> 1;
    const isReal = word % 2 === 0;
    isInGap = code === GAP;
    if (code >= FIRST_ROUTINE) {
      call = { code, start: time, end, hasEntry: isReal, hasReturn: false, caller: call };
    } else if (code === OWN && call) {
      call.end = time;
      call.hasReturn = isReal;
      call = call.caller;
    }
  }
  drawUntil(end);
  return row;
}

/**
 * @param {Timeline} timeline
 * @param {number} place
 */
function coarseRow(timeline, place) {
  const row = new Row();
  const slices = new Packed(timeline.rows[place]);
  for (let start = timeline.from_ns; slices.hasMore(); start += timeline.slice_ns) {
    const end = Math.min(start + timeline.slice_ns, timeline.to_ns);
    for (let parts = slices.next(); parts > 0; parts--) {
      row.add(start, end, slices.next(), slices.next() / WHOLE_SHARE);
    }
  }
  return row;
}

/** @param {Timeline} timeline */
export function rowsOf(timeline) {
  const read = timeline.slice_ns ? coarseRow : exactRow;
  return timeline.rows.map((_, place) => read(timeline, place));
}

/**
 * In the order of their arrival.
 * @param {Timeline} timeline
 */
export function messagesOf(timeline) {
  /** @type {Message[]} */
  const messages = [];
  let received = 0;
  for (const numbers = new Packed(timeline.messages); numbers.hasMore();) {
    received += numbers.next();
    messages.push({
      received, sent: received - numbers.next(), from: numbers.next(), to: numbers.next(),
      bytes: numbers.next(), tag: numbers.next(),
    });
  }
  return messages;
}

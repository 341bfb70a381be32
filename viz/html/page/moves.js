// Cuts a trace into the moves that the stepper shows one at a time.

import {ALL_LANES, hasLane, lanesOf} from './lanes.js';
import {sameLine} from './model.js';

/** As `WarpRecording::kWholeAccesses`. */
const WHOLE_ACCESSES = 128;

/** A trace's accesses, by their steps. @param {Trace} trace */
function accessesByStep(trace) {
  /** @type {(Access & {instruction: number})[][]} */
  const byStep = [];
  for (const [step, site, lanes, cost, ideal, base, distances] of trace.accesses) {
    const active = lanesOf(lanes);
    const offsets = ALL_LANES.map((lane) => (hasLane(lanes, lane) ? base + distances[active.indexOf(lane)] : 0));
    (byStep[step] ??= []).push({
      ...trace.sites[site],
      lanes,
      cost,
      ideal,
      offsets,
      block: trace.block,
      warp: trace.warp,
    });
  }
  return byStep;
}

/**
 * A move is one instruction, or with `byLine` all that follow each other on one source line. Its `at` counts the
 * instructions before it, without those that the trace leaves out.
 * @param {Trace} trace @param {boolean} byLine
 */
export function movesOf(trace, byLine) {
  const accesses = accessesByStep(trace);
  /** @type {Move[]} */
  const moves = [];
  let at = 0;
  const firstCutStep = trace.accesses_omitted > 0 ? (trace.accesses[WHOLE_ACCESSES - 1]?.[0] ?? Infinity) : Infinity;
  trace.steps.forEach(([start, length, lanes, taken, live, stack, skipped], step) => {
    const end = start + length;
    for (let first = start, next = start; first < end; first = next) {
      const {file, line} = trace.code[first];
      do ++next;
      while (byLine && next < end && sameLine(trace.code[next], trace.code[first]));
      const [from, to] = [first === start ? 0 : first, next === end ? Infinity : next];
      const own = accesses[step]?.filter(({instruction}) => instruction >= from && instruction < to) ?? [];
      const unrecorded = Array.from({length: step >= firstCutStep ? next - first : 0}, (_, offset) => first + offset)
        .filter((index) => !own.some(({instruction}) => instruction === index))
        .flatMap((index) => trace.codeSites.get(index) ?? []);
      moves.push({
        file,
        line,
        at,
        first,
        count: next - first,
        step,
        lanes,
        live,
        stack: trace.stacks[stack],
        lanesBefore: first === start && step > 0 && skipped === 0 ? trace.steps[step - 1][2] : 0,
        skipped: first === start ? skipped : 0,
        taken: next === end ? taken : 0,
        accesses: own,
        unrecorded,
      });
      at += next - first;
    }
  });
  return moves;
}

/** The index of the move that holds the `at`th instruction. @param {Move[]} moves @param {number} at */
export function moveAt(moves, at) {
  return Math.max(
    0,
    moves.findLastIndex((move) => move.at <= at),
  );
}

/** @param {Trace} trace @param {Move} move */
export function lastInstruction(trace, move) {
  return trace.code[move.first + move.count - 1];
}

/** @param {Trace} trace @param {Move} move */
export function endsAtBarrier(trace, move) {
  return /^(@\S+ )?(bar|barrier)\.(?!warp|arrive)/.test(lastInstruction(trace, move).text);
}

/** @param {Move} move */
export function wasteIn(move) {
  return move.accesses.reduce((sum, access) => sum + access.cost - access.ideal, 0);
}

// The values that a trace has at one move.

import {lanesOf} from './lanes.js';

/** What stands for a value that the trace has no room for, and for one that the optimised code never computes. */
export const LEFT_OUT = '⋯';
export const OPTIMISED_AWAY = '?';

/** @param {ValueRow} row @param {TracedValues} traced @param {boolean} isFresh */
function takeInto(row, [, , , , lanes, values, elements], isFresh) {
  lanesOf(lanes).forEach((lane, index) => {
    row.values[lane] = values[index] ?? values[0] ?? LEFT_OUT;
    row.elements[lane] = elements[index] ?? elements[0];
  });
  if (isFresh) row.fresh |= lanes;
}

/** @param {Trace} trace @param {TracedName} name @param {Place} place */
function isInScope(trace, [, , , file, firstLine, lastLine], place) {
  return firstLine === 0 || (trace.files[file] === place.file && firstLine <= place.line && place.line <= lastLine);
}

/**
 * The move's line, and if that is in another function, the kernel's last line before it.
 * @param {Trace} trace @param {Move[]} moves @param {number} index
 */
function placesAt(trace, moves, index) {
  const names = trace.names ?? [];
  const kernel = names.find(([, , inFunction, , firstLine]) => inFunction && firstLine === 0)?.[2];
  const own = names.filter(([, , inFunction, , firstLine]) => inFunction === kernel && firstLine !== 0);
  const isKernels = (/** @type {Place} */ place) => own.some((name) => isInScope(trace, name, place));
  return [moves[index], moves.findLast((move, at) => at <= index && isKernels(move)) ?? moves[index]];
}

/**
 * The accesses of a move, and then the variables in scope as it leaves them, with the kernel's arguments last.
 * @param {Trace} trace @param {Move[]} moves @param {number} index @returns {ValueRow[]}
 */
export function valuesAt(trace, moves, index) {
  const move = moves[index];
  const names = trace.names ?? [];
  /** @type {ValueRow[]} */
  const accesses = [];
  /** @type {Map<number, ValueRow>} */
  const variables = new Map();
  for (const traced of trace.values ?? []) {
    const [step, instruction, kind, number] = traced;
    if (step > move.step || (step === move.step && instruction >= move.first + move.count)) continue;
    const isFresh = step === move.step && instruction >= move.first;
    const [name, type, , , firstLine] = names[number];
    const row = variables.get(number) ?? {kind, name, type, values: [], elements: [], fresh: 0};
    takeInto(row, traced, isFresh && (kind !== 'variable' || firstLine !== 0 || variables.has(number)));
    if (kind === 'variable') variables.set(number, row);
    else if (isFresh) accesses.push(row);
  }
  const places = placesAt(trace, moves, index);
  const lineOf = (/** @type {number} */ number) => names[number][4] || Number.MAX_SAFE_INTEGER;
  const visible = [...variables].filter(([number]) => places.some((place) => isInScope(trace, names[number], place)));
  return [...accesses, ...visible.sort(([a], [b]) => lineOf(a) - lineOf(b) || a - b).map(([, row]) => row)];
}

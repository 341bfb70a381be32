// Which row of the timeline each copy and launch goes on.

import {byteSize, clipped, largest} from './format.js';

/** In the order of `TimelineSpan::Kind`. */
export const KINDS = [
  {name: 'Copy to the device', engine: 0},
  {name: 'Copy to the host', engine: 2},
  {name: 'Copy within the device', engine: 1},
  {name: 'Fill', engine: 1},
  {name: 'Launch', engine: 1},
];
export const LAUNCH = 4;
const ENGINES = ['To device', 'Kernels', 'To host'];
/** With more streams than this, most rows would be nearly empty. */
const MOST_STREAM_ROWS = 40;

/**
 * @typedef {object} Span
 * @property {number} start
 * @property {number} end
 * @property {number} row
 * @property {string} label
 * @property {Kernel | undefined} kernel
 * @property {number[]} data
 * @property {number} stream An index into the run's streams, or -1.
 * @property {Span[]} waitsFor
 * @property {Span[]} unorderedWith The span itself stands for the host.
 */

/** The spans in the report's order, with no rows yet. @param {Run} run */
function spansOf(run) {
  /** @type {Span[]} */
  const spans = run.timeline.map((data) => {
    const [kind, , start, length, subject, kernelIndex] = data;
    const kernel = kind === LAUNCH ? run.kernels[kernelIndex] : undefined;
    const label = kind === LAUNCH ? clipped(kernel?.name ?? 'a kernel', 60) : byteSize(subject);
    return {start, end: start + length, row: 0, label, kernel, data, stream: -1, waitsFor: [], unorderedWith: []};
  });
  run.stream_spans.forEach((members, stream) => members.forEach((index) => (spans[index].stream = stream)));
  for (const [earlier, later] of run.waits) spans[later].waitsFor.push(spans[earlier]);
  for (const [earlier, later] of run.missing_waits) {
    spans[later].unorderedWith.push(spans[earlier]);
    if (earlier !== later) spans[earlier].unorderedWith.push(spans[later]);
  }
  return spans;
}

/**
 * Each stream has a row, or each of a card's engines if there is only one stream or there are very many. Work that
 * overlaps gets further rows below. The spans come in the order of their starts.
 * @param {Run} run
 */
export function layOut(run) {
  const spans = spansOf(run).sort((a, b) => a.start - b.start);
  const streams = run.stream_names.length;
  const byStream = streams > 1 && streams <= MOST_STREAM_ROWS && spans.every((span) => span.stream >= 0);
  const severalDevices = largest(spans.map((span) => span.data[1])) > 0;
  const groupsPerDevice = byStream ? streams : ENGINES.length;

  /** @type {Map<number, number[]>} When each row of a group is free. */
  const groups = new Map();
  const places = spans.map((span) => {
    const [kind, device] = span.data;
    const group = device * groupsPerDevice + (byStream ? span.stream : KINDS[kind].engine);
    const ends = groups.get(group) ?? [];
    groups.set(group, ends);
    const free = ends.findIndex((end) => end <= span.start + 1);
    const track = free >= 0 ? free : ends.length;
    ends[track] = span.end;
    return {group, track};
  });

  /** @type {string[]} */
  const rows = [];
  /** @type {Map<number, number>} */
  const firstRows = new Map();
  for (const [group, ends] of [...groups].sort(([a], [b]) => a - b)) {
    const name = (byStream ? run.stream_names : ENGINES)[group % groupsPerDevice].replace(/^the /, '');
    const title = severalDevices ? `${Math.floor(group / groupsPerDevice)}: ${name}` : name;
    firstRows.set(group, rows.length);
    for (let track = 0; track < ends.length; ++track) rows.push(track === 0 ? title : '');
  }
  places.forEach(({group, track}, index) => (spans[index].row = (firstRows.get(group) ?? 0) + track));
  return {rows, spans};
}

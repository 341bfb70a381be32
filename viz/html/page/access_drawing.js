// What the pictures of an access share: the row of lanes, the lines from there into memory, and the elements' names.

import {box, caption, svg} from './dom.js';
import {ALL_LANES, WARP_SIZE, hasLane} from './lanes.js';

const WIDEST_CELL = 34;
/** A narrower cell has no room for two digits. */
const NARROWEST_NUMBERED = 15;

/** The pictures' grid: a margin for captions, and a column for each lane. @param {number} room */
export function gridFor(room) {
  const left = room < 560 ? 44 : 72;
  const cell = Math.min(WIDEST_CELL, (room - left) / WARP_SIZE);
  const isNumbered = cell >= NARROWEST_NUMBERED;
  return {
    left,
    cell,
    room,
    right: left + WARP_SIZE * cell,
    isNumbered,
    inset: cell < 24 ? 0.5 : 1.5,
    lanesBottom: 26,
    memoryTop: 80,
  };
}

/** @typedef {ReturnType<typeof gridFor>} Grid */

/** A box with its text in the middle. @param {string} style @param {number[]} place x, y, width and height. @param {Child} text */
export function cell(style, [x, y, width, height], text, title = '') {
  return svg(
    'g',
    {class: `cell small ${style}`},
    title && svg('title', {}, title),
    box(x, y, width, height, '', 2),
    text !== false && caption(x + width / 2, y + height / 2, text),
  );
}

/** @param {Grid} grid @param {Access} access @param {(lane: number) => string} styleOf */
export function laneRow({left, cell: width, inset, isNumbered, lanesBottom}, access, styleOf) {
  const top = isNumbered ? 2 : 14;
  return [
    caption(0, (top + lanesBottom) / 2, 'Lanes', 'small heading'),
    ALL_LANES.map((lane) => [
      cell(
        `of-lane ${hasLane(access.lanes, lane) ? styleOf(lane) : 'off'}`,
        [left + lane * width + inset, top, width - 2 * inset, lanesBottom - top],
        isNumbered && lane,
        `lane ${lane}`,
      ),
      !isNumbered && lane % 4 === 0 && caption(left + (lane + 0.5) * width, 6, lane, 'small middle'),
    ]),
  ];
}

/** @param {Grid} grid @param {number} lane @param {number} x Where it meets memory. */
export function wire({left, cell, lanesBottom, memoryTop}, lane, x, style = '') {
  const from = left + (lane + 0.5) * cell;
  const middle = (lanesBottom + memoryTop) / 2;
  return svg('path', {
    class: `wire ${style}`,
    d: `M${from} ${lanesBottom}C${from} ${middle} ${x} ${middle} ${x} ${memoryTop}`,
  });
}

/** The array or pointer from which the source counts a lane's element. @param {Access} access @param {number} lane @returns {Omit<LaneArray, 'lanes'>} */
export function arrayOf(access, lane) {
  return access.lane_arrays?.find(({lanes}) => hasLane(lanes, lane)) ?? {...access, start: 0};
}

/** "[3][7]" for the element that a lane accesses, or its byte if the elements' size is unknown. @param {Access} access @param {number} lane */
export function elementText(access, lane) {
  const {start, element_bytes: elementBytes, extents} = arrayOf(access, lane);
  const offset = access.offsets[lane] - start;
  if (elementBytes === 0) return `+${offset}`;
  let index = Math.floor(offset / elementBytes);
  let subscripts = '';
  for (const extent of extents.slice(1).reverse()) {
    const outer = Math.floor(index / extent);
    subscripts = `[${index - outer * extent}]${subscripts}`;
    index = outer;
  }
  return `[${index}]${subscripts}`;
}

/** "tile[3][7]" @param {Access} access @param {number} lane */
export function elementName(access, lane) {
  return arrayOf(access, lane).array + elementText(access, lane);
}

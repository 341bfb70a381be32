// Lanes drawn to the sectors of global memory, with the bytes that are moved for nothing; or to the addresses that
// they queue for.

import {arrayOf, cell, elementName, elementText, gridFor, laneRow, wire} from './access_drawing.js';
import {SECTOR_BYTES, queuesOf, sectorsOf} from './access_rules.js';
import {bar, box, caption, h, legend, picture, svg} from './dom.js';
import {fitted} from './fitted.js';
import {counted, grouped, largest, percent} from './format.js';

const HEIGHT = 48;
const UPRIGHT_HEIGHT = 96;
const WIDEST_SECTOR = 240;
const LETTER = 7;

/** @param {import('./access_drawing.js').Grid} grid @param {Access} access @param {ReturnType<typeof sectorsOf>} sectors */
function drawSectors(grid, access, sectors) {
  const room = grid.right - grid.left - 1;
  const isApart = sectors.map(({sector}, index) => index > 0 && sector > sectors[index - 1].sector + 1);
  const gaps = isApart.filter(Boolean).length;
  const gap = Math.min(18, room / 4 / Math.max(1, gaps));
  const width = Math.min(WIDEST_SECTOR, (room - gaps * gap) / sectors.length);
  // Narrow sectors stand upright, with their bytes from top to bottom.
  const isUpright = width < 64;
  const height = isUpright ? UPRIGHT_HEIGHT : HEIGHT;
  const byte = (isUpright ? height : width) / SECTOR_BYTES;
  const top = grid.memoryTop;
  const hasSeveralArrays = new Set(sectors.map(({lane}) => arrayOf(access, lane).array)).size > 1;
  let x = grid.left + (room - gaps * gap - sectors.length * width) / 2 - width;
  let labelledUpTo = 0;
  const drawn = sectors.map(({sector, lane: owner, uses}, index) => {
    x += width + (isApart[index] ? gap : 0);
    const {array, start: arrayStart} = arrayOf(access, owner);
    const offset = sector * SECTOR_BYTES - access.array_phase - arrayStart;
    const used = uses.map((use) => {
      const [start, length] = [use.byte * byte, access.bytes * byte];
      const style = length > 8 ? 'needed parted' : 'needed';
      const middle = x + (isUpright ? width / 2 : start + length / 2);
      return [
        isUpright ? box(x, top + start, width, length, style) : box(x + start, top, length, height, style),
        use.lanes.map((lane) => wire(grid, lane, middle, 'on')),
      ];
    });
    const label = `${hasSeveralArrays ? `${array}: ` : ''}${grouped(offset)}`;
    const isLabelled = x >= labelledUpTo && x + LETTER * label.length <= grid.room;
    if (isLabelled) labelledUpTo = x + LETTER * (label.length + 3);
    return svg(
      'g',
      {class: 'sector'},
      svg('title', {}, `bytes ${grouped(offset)} to ${grouped(offset + SECTOR_BYTES - 1)}${array && ` of ${array}`}`),
      isApart[index] && gap > 12 && caption(x - gap / 2, top + height / 2, '⋯', 'small middle'),
      box(x, top, width, height, access.cost > access.ideal ? 'wasted' : 'column'),
      used,
      box(x, top, width, height, 'frame'),
      isLabelled && caption(x, top + height + 12, label, 'small'),
    );
  });
  return picture(
    grid.room,
    top + height + 22,
    `Lanes and their sectors: ${counted(sectors.length, 'sector')}`,
    laneRow(grid, access, () => 'on'),
    caption(0, top + height / 2, grid.isNumbered ? 'Sectors' : 'Data', 'small heading'),
    caption(0, top + height + 12, 'byte', 'small'),
    drawn,
  );
}

/** @param {Access} access */
function ruleText({memory_rules: rules, operation}) {
  if (rules === 'tesla') return 'For each half-warp, this card moves aligned segments of one, two or four sectors.';
  if (rules === 'fermi' && operation === 'load') return 'This card loads whole lines of 128 bytes, or four sectors.';
  return `Global memory moves whole sectors of ${SECTOR_BYTES} bytes.`;
}

/** @param {Access} access @param {number} used @param {number} moved */
function verdictOn(access, used, moved) {
  if (used >= moved) return `The lanes use all ${grouped(moved)} bytes that are moved.`;
  const share = `The lanes use ${grouped(used)} of the ${grouped(moved)} bytes that are moved`;
  if (access.cost > access.ideal) return `${share}, so ${percent(1 - used / moved)} is wasted.`;
  if (access.memory_rules) return `${share}, and this card moves no less for that many lanes.`;
  return used > moved - SECTOR_BYTES
    ? `${share}, and fewer sectors could not hold them.`
    : `${share}. They share their elements, so this costs no more than neighbouring ones would.`;
}

/** @param {Access} access @returns {View} */
export function sectorPicture(access) {
  const sectors = sectorsOf(access);
  const moved = sectors.length * SECTOR_BYTES;
  const used = sectors.flatMap(({uses}) => uses).length * access.bytes;
  const waste =
    access.cost > access.ideal &&
    h(
      'div',
      'toolbar',
      bar(used / moved, 1 - used / moved),
      legend([
        ['needed', counted(used, 'byte used', 'bytes used')],
        ['wasted', counted(moved - used, 'byte wasted', 'bytes wasted')],
      ]),
    );
  return {
    element: h(
      'div',
      'sectors',
      h('p', 'readout', `${ruleText(access)} ${verdictOn(access, used, moved)}`),
      fitted((width) => drawSectors(gridFor(width), access, sectors)),
      waste,
    ),
  };
}

/** @param {import('./access_drawing.js').Grid} grid @param {Access} access @param {number[][]} queues @param {string} description */
function drawQueues(grid, access, queues, description) {
  const isAtomic = access.operation === 'atomic';
  const room = grid.right - grid.left;
  const width = Math.min(120, room / queues.length);
  const left = grid.left + (room - queues.length * width) / 2;
  const depth = isAtomic ? largest(queues.map((lanes) => lanes.length)) : 0;
  const rowHeight = depth <= 8 ? 22 : 13;
  const top = grid.memoryTop + 25;
  const turnOf = new Map(
    queues.flatMap((lanes, index) => lanes.map((lane, place) => [lane, isAtomic ? place : index])),
  );
  const styleOf = (/** @type {number} */ lane) => (turnOf.get(lane) === 0 ? 'on' : 'extra');
  const drawn = queues.map((lanes, index) => {
    const x = left + index * width;
    const name = elementName(access, lanes[0]);
    const fitting = [name, elementText(access, lanes[0])].find((text) => text.length * LETTER < width);
    const place = (/** @type {number} */ y, /** @type {number} */ height) => [
      x + grid.inset,
      y,
      width - 2 * grid.inset,
      height,
    ];
    return svg(
      'g',
      {class: 'queue'},
      svg('title', {}, name),
      lanes.map((lane) => wire(grid, lane, x + width / 2, styleOf(lane))),
      cell('bank', place(grid.memoryTop, 22), fitting ?? false),
      isAtomic &&
        lanes.map((lane, turn) =>
          cell(styleOf(lane), place(top + turn * rowHeight, rowHeight - 1.5), width >= 15 && lane),
        ),
    );
  });
  return picture(
    grid.room,
    top + depth * rowHeight + 4,
    description,
    laneRow(grid, access, styleOf),
    caption(0, grid.memoryTop + 11, grid.isNumbered ? 'Addresses' : 'Data', 'small heading'),
    isAtomic && caption(0, top + rowHeight / 2, 'Queue', 'small heading'),
    drawn,
  );
}

/** For atomics, which queue at each address, and constants, whose addresses take turns. @param {Access} access @returns {View} */
export function queuePicture(access) {
  const queues = queuesOf(access);
  const text =
    access.operation === 'atomic'
      ? `Atomics on one address take turns, and the longest queue here has ${counted(largest(queues.map((lanes) => lanes.length)), 'lane')}.`
      : `Constant memory serves one address at a time, and the lanes want ${counted(queues.length, 'address', 'addresses')}.`;
  const drawing = fitted((width) => drawQueues(gridFor(width), access, queues, text));
  return {element: h('div', 'queues', h('p', 'readout', text), drawing)};
}

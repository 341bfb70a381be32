// An access of 16 bytes a lane, as `ldmatrix`, `stmatrix` and `cp.async` make them, drawn as a tile of chunks.
//
// Each eight lanes are served together, and get a grid. Its rows are the lines of 128 bytes that they touch, and its
// columns the eight groups of four banks. Two chunks in one column conflict, and a swizzle spreads them out.

import {cell} from './access_drawing.js';
import {caption, fill, h, picture, svg} from './dom.js';
import {fitted} from './fitted.js';
import {counted, largest} from './format.js';
import {lanesOf} from './lanes.js';
import {recall, remember} from './route.js';
import {CHUNK_BYTES, LINE_BYTES, SWIZZLES, layoutOf, swizzled} from './tile_rules.js';

const SIDE = 8;
const [CELL, ROW, MARGIN, TOP] = [22, 20, 62, 40];
const GRID_WIDTH = MARGIN + SIDE * CELL;

/** @typedef {{lane: number, address: number}} Chunk */

/** @param {Access} access */
export function movesChunks({space, operation, bytes, offsets, lanes, memory_rules: rules}) {
  const isInArray = lanesOf(lanes).every((lane) => offsets[lane] >= 0);
  return space === 'shared' && operation !== 'atomic' && bytes === CHUNK_BYTES && isInArray && !rules;
}

/** @param {Chunk} chunk */
const columnOf = ({address}) => Math.floor(address / CHUNK_BYTES) % SIDE;

/** @param {Chunk[]} chunks */
function linesOf(chunks) {
  return [...new Set(chunks.map(({address}) => Math.floor(address / LINE_BYTES)))].sort((a, b) => a - b);
}

/** For each chunk, how many other addresses of its column come before it. @param {Chunk[]} chunks */
function turnsOf(chunks) {
  return chunks.map((chunk) => {
    const queue = new Set(chunks.filter((other) => columnOf(other) === columnOf(chunk)).map(({address}) => address));
    return [...queue].indexOf(chunk.address);
  });
}

/** @param {Chunk[]} chunks @param {number[]} corner @param {string} title */
function drawGroup(chunks, [x, y], title) {
  const lines = linesOf(chunks);
  const turns = turnsOf(chunks);
  const rows = lines.map((line, row) => [
    caption(MARGIN - 4, TOP + (row + 0.5) * ROW, `line ${line}`, 'small end'),
    Array.from({length: SIDE}, (_, column) => {
      const isHere = (/** @type {Chunk} */ {address}) => address === line * LINE_BYTES + column * CHUNK_BYTES;
      const here = chunks.filter(isHere);
      const place = [MARGIN + column * CELL + 1, TOP + row * ROW + 1, CELL - 2, ROW - 2];
      if (here.length === 0) return cell('off', place, false);
      return cell(
        turns[chunks.findIndex(isHere)] > 0 ? 'extra' : 'on',
        place,
        here.length > 1 ? `×${here.length}` : here[0].lane,
      );
    }),
  ]);
  return svg(
    'g',
    {transform: `translate(${x} ${y})`},
    caption(MARGIN, 10, title, 'strong'),
    caption(MARGIN - 4, TOP - 10, 'bank', 'small end'),
    Array.from({length: SIDE}, (_, column) =>
      caption(MARGIN + (column + 0.5) * CELL, TOP - 10, 4 * column, 'small middle'),
    ),
    rows,
  );
}

/** @param {Access} access @param {(offset: number) => number} move @param {number} room */
function drawTile(access, move, room) {
  const groups = [0, 1, 2, 3]
    .map((group) =>
      lanesOf(access.lanes)
        .filter((lane) => Math.floor(lane / SIDE) === group)
        .map((lane) => ({lane, address: access.array_phase + move(access.offsets[lane])})),
    )
    .filter((chunks) => chunks.length > 0);
  const height = TOP + ROW * largest(groups.map((chunks) => linesOf(chunks).length)) + 8;
  const across = Math.max(1, Math.floor(room / GRID_WIDTH));
  const grids = groups.map((chunks, index) => {
    const name = access.moves_matrix
      ? `Matrix ${index}`
      : `Lanes ${chunks[0].lane} to ${chunks[chunks.length - 1].lane}`;
    return drawGroup(
      chunks,
      [(index % across) * GRID_WIDTH, Math.floor(index / across) * height],
      `${name}: ${counted(largest(turnsOf(chunks)) + 1, 'wavefront')}`,
    );
  });
  return picture(
    room,
    Math.ceil(groups.length / across) * height,
    'The lanes’ chunks of 16 bytes, by line and bank',
    grids,
  );
}

/** @param {Access} access @param {ReturnType<typeof layoutOf>} layout */
function describeTile(access, layout) {
  const what = access.moves_matrix
    ? 'Each lane moves one row of a matrix of 8 by 8.'
    : 'Each lane moves a chunk of 16 bytes.';
  const where = !layout ? '' : ` They lie ${counted(Math.abs(layout.pitch), 'byte')} apart`;
  const how = !layout ? '' : layout.width > CHUNK_BYTES ? `, and are swizzled within ${layout.width} bytes.` : '.';
  return `${what}${where}${how} Chunks in one column need the same banks.`;
}

/** For an access of which `movesChunks` holds. @param {Access} access @param {string} prefix As in `PictureOptions`. */
export function tilePicture(access, prefix) {
  const layout = layoutOf(lanesOf(access.lanes).map((lane) => access.offsets[lane]));
  // A swizzle permutes the chunks of whole rows, which padded rows are not.
  const canSwizzle = layout !== undefined && layout.rowBytes > 0 && (layout.rowBytes & (layout.rowBytes - 1)) === 0;
  const {width: used, rowBytes} = canSwizzle ? layout : {width: CHUNK_BYTES, rowBytes: LINE_BYTES};
  const drawing = h('div');
  const choice = h(
    'select',
    {onchange: draw},
    SWIZZLES.map((width) => h('option', {value: width}, width === CHUNK_BYTES ? 'none' : `within ${width} bytes`)),
  );
  const asked = Number(recall(`${prefix}swizzle`));
  choice.value = String(canSwizzle && SWIZZLES.includes(asked) ? asked : used);
  function draw() {
    const tried = Number(choice.value);
    if (drawing.hasChildNodes()) remember({[`${prefix}swizzle`]: tried === used ? undefined : tried});
    const move = (/** @type {number} */ offset) => swizzled(swizzled(offset, used, rowBytes), tried, rowBytes);
    fill(
      drawing,
      fitted((room) => drawTile(access, move, room)),
    );
  }
  draw();
  return h(
    'div',
    '',
    h('p', '', describeTile(access, layout)),
    drawing,
    canSwizzle && h('label', 'what-if', 'What if the swizzle were', choice),
  );
}

// How memory serves one request. These are the rules of sim/device, in enough detail to draw.

import {WARP_SIZE, hasLane, lanesOf} from './lanes.js';

export const SECTOR_BYTES = 32;
const WORD_BYTES = 4;
const LINE_BYTES = 128;
const HALF_WARP = WARP_SIZE / 2;

/** @typedef {Pick<Access, 'operation' | 'bytes' | 'lanes' | 'offsets' | 'array_phase' | 'moves_matrix' | 'memory_rules'>} WarpRequest */

/** As good as the real address, for banks and sectors. @param {WarpRequest} request @param {number} lane */
function addressOf(request, lane) {
  return request.array_phase + request.offsets[lane];
}

/** In one wavefront a bank serves its part of one aligned row. @param {WarpRequest} request */
export function bankLayoutOf({memory_rules: rules}) {
  if (rules === 'tesla') return {banks: HALF_WARP, wordBytes: WORD_BYTES, rowBytes: LINE_BYTES / 2};
  const rowBytes = rules === 'kepler' || rules === 'kepler-wide' ? 2 * LINE_BYTES : LINE_BYTES;
  return {banks: WARP_SIZE, wordBytes: rules === 'kepler-wide' ? 2 * WORD_BYTES : WORD_BYTES, rowBytes};
}

/** @param {WarpRequest} request @param {number} lane */
export function bankOf(request, lane) {
  const {banks, wordBytes} = bankLayoutOf(request);
  return ((Math.floor(addressOf(request, lane) / wordBytes) % banks) + banks) % banks;
}

/** The active lanes of each group of `size` that has one. @param {WarpRequest} request @param {number} size */
function groupsOf(request, size) {
  const groups = Array.from({length: WARP_SIZE / size}, (_, group) =>
    lanesOf(request.lanes).filter((lane) => Math.floor(lane / size) === group),
  );
  return groups.filter((lanes) => lanes.length > 0);
}

/** The lanes that want each unit of memory, in the order of their first lanes. @param {WarpRequest} request @param {number} unitBytes */
function byUnit(request, unitBytes, lanes = lanesOf(request.lanes)) {
  /** @type {Map<number, number[]>} */
  const units = new Map();
  for (const lane of lanes) {
    const unit = Math.floor(addressOf(request, lane) / unitBytes);
    units.set(unit, [...(units.get(unit) ?? []), lane]);
  }
  return units;
}

/** How many lanes shared memory serves together. @param {WarpRequest} request */
export function groupSizeOf(request) {
  if (request.memory_rules === 'tesla') return HALF_WARP;
  const size = Math.min(WARP_SIZE, Math.max(1, Math.floor(bankLayoutOf(request).rowBytes / request.bytes)));
  /** @param {number} distance */
  const pairUp = (distance) =>
    lanesOf(request.lanes).every(
      (lane) => !hasLane(request.lanes, lane ^ distance) || request.offsets[lane] === request.offsets[lane ^ distance],
    );
  const mayPairUp = request.operation === 'load' && !request.moves_matrix && !request.memory_rules;
  return mayPairUp && size < WARP_SIZE && (pairUp(1) || pairUp(2)) ? 2 * size : size;
}

/** Compute capability 1.x makes a request for each word of a wide access. @param {WarpRequest} request */
export function partsOf({memory_rules: rules, bytes}) {
  return rules === 'tesla' ? Math.ceil(bytes / WORD_BYTES) : 1;
}

/** Fermi takes one more wavefront for each group of 16-byte accesses. @param {WarpRequest} request */
export function hasExtraWavefront({memory_rules: rules, bytes}) {
  return rules === 'fermi' && bytes === 16;
}

/** What the banks serve next of the lanes that wait. @param {WarpRequest} request @param {number[]} waiting */
function nextWavefront(request, waiting) {
  const isTesla = request.memory_rules === 'tesla';
  // Compute capability 1.x broadcasts only one word at a time.
  const words = isTesla && request.operation === 'load' ? [...byUnit(request, WORD_BYTES, waiting).values()] : [];
  const broadcast = words.reduce((best, lanes) => (lanes.length > best.length ? lanes : best), []);
  return [...new Set(waiting.map((lane) => bankOf(request, lane)))].map((bank) => {
    const wanting = waiting.filter((lane) => bankOf(request, lane) === bank);
    if (broadcast.length > 0) return {bank, lanes: wanting.includes(broadcast[0]) ? broadcast : [wanting[0]]};
    const [lanes] = byUnit(request, isTesla ? 1 : bankLayoutOf(request).rowBytes, wanting).values();
    return {bank, lanes};
  });
}

/**
 * In one wavefront each bank serves one word, to as many lanes of a group as want it. `isConflict` marks those that a
 * conflict adds. The groups of a wide access take turns in any case.
 * @param {WarpRequest} request
 */
export function wavefrontsOf(request) {
  return groupsOf(request, groupSizeOf(request)).flatMap((group) => {
    /** @type {ReturnType<typeof nextWavefront>[]} */
    const turns = [];
    for (let waiting = group; waiting.length > 0;) {
      const served = nextWavefront(request, waiting);
      turns.push(served);
      waiting = waiting.filter((lane) => !served.some(({lanes}) => lanes.includes(lane)));
    }
    const parts = Array.from({length: partsOf(request)}, (_, part) =>
      turns.map((served, turn) => ({
        served: served.map(({bank, lanes}) => ({bank: bank + part, lanes})),
        isConflict: turn > 0,
      })),
    );
    return [...parts.flat(), ...(hasExtraWavefront(request) ? [{served: [], isConflict: false}] : [])];
  });
}

/** The same access if each row of its shared array had `extra` more elements. @param {Access} access @param {number} extra @returns {Access} */
export function padded(access, extra) {
  if (extra === 0) return access;
  const {extents, element_bytes: elementBytes} = access;
  const row = extents[extents.length - 1];
  const offsets = access.offsets.map(
    (offset) => offset + Math.floor(offset / elementBytes / row) * extra * elementBytes,
  );
  const wavefronts = wavefrontsOf({...access, offsets});
  const cost = wavefronts.length;
  const ideal = access.memory_rules
    ? wavefronts.filter(({isConflict}) => !isConflict).length
    : Math.min(cost, Math.ceil((lanesOf(access.lanes).length * access.bytes) / LINE_BYTES));
  return {...access, offsets, extents: [...extents.slice(0, -1), row + extra], cost, ideal};
}

/** The aligned pieces of global memory that a request moves, and their lanes. @param {WarpRequest} request */
function transactionsOf(request) {
  const {memory_rules: rules, operation, bytes} = request;
  const isTesla = rules === 'tesla';
  const size = isTesla ? HALF_WARP : rules ? Math.min(WARP_SIZE, LINE_BYTES / bytes) : WARP_SIZE;
  const movesLines = rules === 'fermi' && operation === 'load';
  const mostBytes = isTesla ? Math.min(LINE_BYTES, WARP_SIZE * bytes) : movesLines ? LINE_BYTES : SECTOR_BYTES;
  return groupsOf(request, size).flatMap((group) =>
    [...byUnit(request, mostBytes, group).values()].map((lanes) => {
      let length = mostBytes;
      while (isTesla && length > SECTOR_BYTES && byUnit(request, length / 2, lanes).size === 1) length /= 2;
      return {start: Math.floor(addressOf(request, lanes[0]) / length) * length, length, lanes};
    }),
  );
}

/**
 * The sectors that a request moves, by address, each with a lane that it is moved for and the places in it that lanes
 * use. An older card may move one twice, or one that no lane uses.
 * @param {WarpRequest} request
 */
export function sectorsOf(request) {
  const sectors = transactionsOf(request).flatMap(({start, length, lanes}) =>
    Array.from({length: length / SECTOR_BYTES}, (_, index) => {
      const sector = start / SECTOR_BYTES + index;
      const users = byUnit(request, SECTOR_BYTES, lanes).get(sector) ?? [];
      const uses = [...byUnit(request, 1, users)].map(([address, alike]) => ({
        byte: address - sector * SECTOR_BYTES,
        lanes: alike,
      }));
      return {sector, lane: users[0] ?? lanes[0], uses};
    }),
  );
  return sectors.sort((a, b) => a.sector - b.sector);
}

/** The lanes at each distinct address, by address. @param {WarpRequest} request */
export function queuesOf(request) {
  return [...byUnit(request, 1)].sort(([a], [b]) => a - b).map(([, lanes]) => lanes);
}

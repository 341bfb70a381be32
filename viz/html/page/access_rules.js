// How memory serves one request. These are the rules of sim/device/access_cost.cpp, in enough detail to draw.

import {WARP_SIZE, hasLane, lanesOf} from './lanes.js';

export const SECTOR_BYTES = 32;
export const BANKS = 32;
export const BANK_BYTES = 4;
const WAVEFRONT_BYTES = BANKS * BANK_BYTES;

/** @typedef {Pick<Access, 'operation' | 'bytes' | 'lanes' | 'offsets' | 'array_phase' | 'moves_matrix'>} WarpRequest */

/** As good as the real address, for banks and sectors. @param {WarpRequest} request @param {number} lane */
function addressOf(request, lane) {
  return request.array_phase + request.offsets[lane];
}

/** @param {WarpRequest} request @param {number} lane */
export function bankOf(request, lane) {
  return ((Math.floor(addressOf(request, lane) / BANK_BYTES) % BANKS) + BANKS) % BANKS;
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
  const size = Math.min(WARP_SIZE, Math.max(1, Math.floor(WAVEFRONT_BYTES / request.bytes)));
  /** @param {number} distance */
  const pairUp = (distance) =>
    lanesOf(request.lanes).every(
      (lane) => !hasLane(request.lanes, lane ^ distance) || request.offsets[lane] === request.offsets[lane ^ distance],
    );
  return request.operation === 'load' && !request.moves_matrix && size < WARP_SIZE && (pairUp(1) || pairUp(2))
    ? 2 * size
    : size;
}

/**
 * In one wavefront each bank serves one word, to as many lanes of a group as want it.
 * @param {WarpRequest} request
 */
export function wavefrontsOf(request) {
  const size = groupSizeOf(request);
  /** @type {{bank: number, lanes: number[]}[][]} */
  const wavefronts = [];
  for (let first = 0; first < WARP_SIZE; first += size) {
    const group = lanesOf(request.lanes).filter((lane) => lane >= first && lane < first + size);
    const nextFree = Array.from({length: BANKS}, () => wavefronts.length);
    for (const lanes of byUnit(request, BANK_BYTES, group).values()) {
      const bank = bankOf(request, lanes[0]);
      (wavefronts[nextFree[bank]++] ??= []).push({bank, lanes});
    }
  }
  return wavefronts;
}

/**
 * The wavefronts that a conflict adds: each but the first of its group of lanes. The groups of a wide access take turns
 * in any case.
 * @param {WarpRequest} request @param {ReturnType<typeof wavefrontsOf>} wavefronts
 */
export function conflictsIn(request, wavefronts) {
  const size = groupSizeOf(request);
  const groups = wavefronts.map(([{lanes}]) => Math.floor(lanes[0] / size));
  return groups.map((group, index) => groups[index - 1] === group);
}

/** The same access if each row of its shared array had `extra` more elements. @param {Access} access @param {number} extra @returns {Access} */
export function padded(access, extra) {
  if (extra === 0) return access;
  const {extents, element_bytes: elementBytes} = access;
  const row = extents[extents.length - 1];
  const offsets = access.offsets.map(
    (offset) => offset + Math.floor(offset / elementBytes / row) * extra * elementBytes,
  );
  const cost = wavefrontsOf({...access, offsets}).length;
  const ideal = Math.min(cost, Math.ceil((lanesOf(access.lanes).length * access.bytes) / WAVEFRONT_BYTES));
  return {...access, offsets, extents: [...extents.slice(0, -1), row + extra], cost, ideal};
}

/** The sectors that a request moves, by address, each with the places in it that lanes use. @param {WarpRequest} request */
export function sectorsOf(request) {
  return [...byUnit(request, SECTOR_BYTES)]
    .sort(([a], [b]) => a - b)
    .map(([sector, lanes]) => ({
      sector,
      uses: [...byUnit(request, 1, lanes)].map(([address, users]) => ({
        byte: address - sector * SECTOR_BYTES,
        lanes: users,
      })),
    }));
}

/** The lanes at each distinct address, by address. @param {WarpRequest} request */
export function queuesOf(request) {
  return [...byUnit(request, 1)].sort(([a], [b]) => a - b).map(([, lanes]) => lanes);
}

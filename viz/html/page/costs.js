// The kinds of cost that get a heat column.

import {bar, h} from './dom.js';
import {compact, grouped, largest, words} from './format.js';
import {WARP_SIZE} from './lanes.js';

/** @param {string[]} names @returns {(counters: Counters) => number} */
function sumOf(...names) {
  return (counters) => names.reduce((sum, name) => sum + counters[name], 0);
}

/** @param {Counters} c */
const idleSlots = (c) => Math.max(0, WARP_SIZE * c.warp_instructions - c.thread_instructions);

/** @type {Cost[]} */
export const COSTS = [
  {
    title: 'Issued',
    meaning: 'instructions, once for each warp',
    spent: sumOf('warp_instructions'),
    needed: sumOf('warp_instructions'),
  },
  {
    title: 'Idle lanes',
    meaning: 'lane slots that did nothing',
    spent: idleSlots,
    needed: sumOf(),
    text: (c) => {
      const share = (100 * idleSlots(c)) / WARP_SIZE / c.warp_instructions;
      return share < 1 ? '<1%' : `${Math.round(share)}%`;
    },
  },
  {title: 'Splits', meaning: 'branches that split a warp', spent: sumOf('divergent_branches'), needed: sumOf()},
  {
    title: 'Sectors',
    meaning: 'sectors of global memory',
    spent: sumOf('global_load_sectors', 'global_store_sectors'),
    needed: sumOf('global_load_sectors_ideal', 'global_store_sectors_ideal'),
  },
  {
    title: 'Wavefronts',
    meaning: 'passes through the banks of shared memory',
    spent: sumOf('shared_load_wavefronts', 'shared_store_wavefronts'),
    needed: sumOf('shared_load_wavefronts_ideal', 'shared_store_wavefronts_ideal'),
  },
  {
    title: 'Atomics',
    meaning: 'atomic operations',
    spent: sumOf('atomics'),
    needed: (c) => c.atomics - c.atomic_conflicts,
  },
  {
    title: 'Constants',
    meaning: 'addresses read from constant memory',
    spent: sumOf('constant_addresses'),
    needed: sumOf('constant_requests'),
  },
  {
    title: 'Stack',
    meaning: 'requests to local memory',
    spent: sumOf('local_requests'),
    needed: sumOf('local_requests'),
  },
];

/** "8×", or nothing if the waste is too small to speak of. @param {number} spent @param {number} needed */
export function excessText(spent, needed) {
  const times = spent / needed;
  return needed > 0 && times >= 1.05 ? `${times < 10 ? grouped(times) : Math.round(times)}×` : '';
}

/** @param {Cost} cost @param {Counters} counters */
export function costText(cost, counters) {
  const spent = cost.spent(counters);
  const needed = cost.needed(counters);
  return `${grouped(spent)} ${words(cost.meaning)}${needed > 0 && needed < spent ? `, ideal ${grouped(needed)}` : ''}`;
}

/** @typedef {{title: string, meaning: string, cell: (counters: Counters | undefined) => HTMLElement}} HeatColumn */

/**
 * A column for each cost that any of `all` has, on a scale up to the largest.
 * @param {Counters[]} all @returns {HeatColumn[]}
 */
export function heatColumns(all, costs = COSTS) {
  return costs.flatMap((cost) => {
    const most = largest(all.map(cost.spent));
    /** @param {Counters | undefined} counters */
    function cell(counters) {
      const spent = counters ? cost.spent(counters) : 0;
      if (!counters || spent === 0) return h('td', 'heat');
      const needed = Math.min(spent, cost.needed(counters));
      const excess = excessText(spent, needed);
      const style = `--heat:${(spent / most).toFixed(2)}`;
      return h(
        'td',
        {
          class: excess || needed === 0 ? 'heat wasteful' : 'heat',
          style,
          title: costText(cost, counters),
          'data-label': cost.title,
        },
        h('span', 'amount', excess && h('b', '', excess), cost.text?.(counters) ?? compact(spent)),
        bar(needed / most, (spent - needed) / most),
      );
    }
    return most === 0 ? [] : [{title: cost.title, meaning: words(cost.meaning), cell}];
  });
}

// Lanes drawn to their banks. Under each bank stands its queue, a row for each wavefront.

import {cell, gridFor, laneRow, wire} from './access_drawing.js';
import {bankLayoutOf, groupSizeOf, hasExtraWavefront, padded, partsOf, wavefrontsOf} from './access_rules.js';
import {box, caption, fill, h, picture, rule, svg} from './dom.js';
import {fitted} from './fitted.js';
import {counted, largest} from './format.js';
import {WARP_SIZE, laneText} from './lanes.js';
import {Player} from './player.js';
import {indexFrom, recall, remember} from './route.js';

const HEADER = 20;
const MOST_PADDING_STEPS = 8;

/** @typedef {ReturnType<typeof wavefrontsOf>} Wavefronts */

/** @param {number[]} lanes */
const maskOf = (lanes) => lanes.reduce((all, lane) => all | (1 << lane), 0);

/**
 * @param {import('./access_drawing.js').Grid} grid @param {Access} access @param {Wavefronts} wavefronts
 * @param {number} shown One wavefront's index, or -1 for all.
 */
function drawBanks(grid, access, wavefronts, shown) {
  const {left, right, inset, isNumbered, memoryTop} = grid;
  const count = wavefronts.length;
  const rowHeight = count <= 8 ? 22 : !isNumbered ? 7 : count <= 16 ? 16 : 13;
  const layout = bankLayoutOf(access);
  const pitch = (right - left) / layout.banks;
  const span = Math.max(1, access.bytes / partsOf(access) / layout.wordBytes);
  const top = memoryTop + HEADER + 3;
  const xOf = (/** @type {number} */ bank) => left + bank * pitch;
  /** @param {number} index */
  const styleOf = (index) => {
    if (shown >= 0 && index !== shown) return index < shown ? 'served' : 'queued';
    return wavefronts[index].isConflict && count > access.ideal ? 'extra' : 'on';
  };
  const turnOf = new Map(
    wavefronts.flatMap(({served}, index) => served.flatMap(({lanes}) => lanes.map((lane) => [lane, index]))),
  );

  const all = Array.from({length: layout.banks}, (_, bank) => bank);
  const banks = [
    all.map((bank) => [
      box(xOf(bank) + inset, top, pitch - 2 * inset, count * rowHeight, 'column'),
      cell('bank', [xOf(bank) + inset, memoryTop, pitch - 2 * inset, HEADER], isNumbered && bank),
    ]),
    all.map(
      (bank) =>
        !isNumbered && bank % 4 === 0 && caption(xOf(bank + 0.5), memoryTop + HEADER / 2, bank, 'small middle strong'),
    ),
  ];
  const rows = wavefronts.map(({served}, index) => {
    const y = top + index * rowHeight;
    const hasText = rowHeight > 12 && span * pitch >= 15;
    const name = index === 0 && isNumbered ? 'wavefront 1' : index + 1;
    return svg(
      'g',
      {class: 'wavefront'},
      (rowHeight > 12 || index % 4 === 0) &&
        caption(left - 6, y + rowHeight / 2, name, index === shown ? 'small end strong' : 'small end'),
      index > 0 && !wavefronts[index].isConflict && rule(left, y - 0.5, right, y - 0.5, 'ideal'),
      served.map(({bank, lanes}) => [
        lanes.map((lane) => wire(grid, lane, xOf(bank + span / 2), styleOf(index))),
        cell(
          styleOf(index),
          [xOf(bank) + inset, y + 0.5, span * pitch - 2 * inset, rowHeight - 1.5],
          hasText && (lanes.length === 1 ? lanes[0] : `×${lanes.length}`),
          laneText(maskOf(lanes)),
        ),
      ]),
    );
  });
  return picture(
    grid.room,
    top + count * rowHeight + 4,
    `Lanes and their banks: ${counted(count, 'wavefront')}`,
    laneRow(grid, access, (lane) => styleOf(turnOf.get(lane) ?? 0)),
    caption(0, memoryTop + HEADER / 2, 'Banks', 'small heading'),
    banks,
    rows,
  );
}

/** Why a request takes more wavefronts than its ideal. @param {Access} access @param {Wavefronts} wavefronts */
function causeOfWaste(access, wavefronts) {
  const size = groupSizeOf(access);
  /** @type {Map<string, number[]>} One lane for each word that a group wants of a bank. */
  const queues = new Map();
  for (const {bank, lanes} of wavefronts.flatMap(({served}) => served)) {
    const key = `${bank} ${Math.floor(lanes[0] / size)}`;
    queues.set(key, [...(queues.get(key) ?? []), lanes[0]]);
  }
  const depth = largest([...queues.values()].map((lanes) => lanes.length));
  if (depth === 1) return 'No bank has a queue, but the active lanes are spread over more groups than they would fill.';
  const [key, lanes] = [...queues].filter(([, each]) => each.length === depth)[0];
  const who = size < WARP_SIZE ? laneText(maskOf(lanes)) : 'the lanes';
  if (access.memory_rules === 'tesla')
    return `This card broadcasts one word in each wavefront, and its other banks serve one lane each. So ${who} take turns at bank ${parseInt(key)}. The orange lanes wait.`;
  if (access.memory_rules === 'kepler')
    return `In each wavefront a bank serves its two words of one aligned row of 256 bytes, and ${who} want bank ${parseInt(key)} in ${depth} rows. The orange lanes wait.`;
  return `A bank serves one word in each wavefront, and ${who} want ${counted(depth, 'word')} from bank ${parseInt(key)}. The orange lanes wait.`;
}

/** @param {Access} access @param {Wavefronts} wavefronts @param {number} shown */
function explain(access, wavefronts, shown) {
  /** @param {Wavefronts} some */
  const lanesIn = (some) => [...new Set(some.flatMap(({served}) => served).flatMap(({lanes}) => lanes))];
  if (shown >= 0 && wavefronts[shown].served.length === 0)
    return `Wavefront ${shown + 1} is the one that this card adds to each group of 16-byte accesses.`;
  if (shown >= 0) {
    const waiting = lanesIn(wavefronts.slice(shown + 1)).length;
    return `Wavefront ${shown + 1} serves ${laneText(maskOf(lanesIn([wavefronts[shown]])))}. ${waiting > 0 ? `${counted(waiting, 'lane waits', 'lanes wait')}.` : 'The request is done.'}`;
  }
  const size = groupSizeOf(access);
  const how =
    partsOf(access) > 1 ? ', and word by word' : hasExtraWavefront(access) ? ', in two wavefronts at best' : '';
  const groups = size < WARP_SIZE ? ` Accesses of ${access.bytes} bytes are served ${size} lanes at a time${how}.` : '';
  const shares = !wavefronts.some(({served}) => served.some(({lanes}) => lanes.length > 1))
    ? ''
    : access.memory_rules === 'kepler'
      ? ' Lanes that want one bank in the same 256 bytes (×) share it for free.'
      : ' Lanes that want the same word (×) share it for free.';
  if (wavefronts.length > access.ideal) return causeOfWaste(access, wavefronts) + groups + shares;
  const waits = wavefronts.some(({isConflict}) => isConflict);
  return `${waits ? 'That many lanes need this many wavefronts anyway.' : 'No lane waits for another’s bank.'}${groups}${shares}`;
}

/** @param {Access} original @param {import('./access_panel.js').PictureOptions} options @returns {View} */
export function bankPicture(original, {prefix, onWhatIf}) {
  let access = original;
  let wavefronts = wavefrontsOf(access);
  const drawing = h('div');
  const text = h('p', {class: 'readout', 'aria-live': 'polite'});
  const player = new Player('wavefront', wavefronts.length + 1, (position) => {
    fill(
      drawing,
      fitted((width) => drawBanks(gridFor(width), access, wavefronts, position - 1)),
    );
    text.textContent = explain(access, wavefronts, position - 1);
    remember({[`${prefix}wavefront`]: position || undefined});
    return position === 0 ? counted(wavefronts.length, 'wavefront') : `wavefront ${position} of ${wavefronts.length}`;
  });

  const {extents, array, bytes, alignment = bytes} = original;
  // Padding would also change how wider accesses are merged, which only a new run can tell.
  const canPad = extents.length > 1 && bytes === original.element_bytes && !original.lane_arrays;
  // The kernel's wider accesses to the array must stay aligned.
  const step = Math.ceil(alignment / bytes);
  const max = canPad ? MOST_PADDING_STEPS * step : 0;
  const declared = h('code');
  const value = indexFrom(recall(`${prefix}padding`), max + 1);
  const padding = h('input', {type: 'range', min: 0, max, step, value, oninput: () => pad(0)});
  /** @param {number} position */
  function pad(position) {
    const extra = padding.valueAsNumber;
    access = padded(original, extra);
    wavefronts = wavefrontsOf(access);
    declared.textContent = array + access.extents.map((extent) => `[${extent}]`).join('');
    remember({[`${prefix}padding`]: extra || undefined});
    onWhatIf(access);
    player.count = wavefronts.length + 1;
    player.stopAt(position);
  }
  pad(indexFrom(recall(`${prefix}wavefront`), Infinity));
  const whatIf = canPad && h('label', 'what-if', 'Pad the rows', padding, declared);
  return {element: h('div', 'banks', h('div', 'toolbar', player.element, whatIf), text, drawing), keys: player.keys};
}

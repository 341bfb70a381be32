// An SM's resources filled by blocks, occupancy as a curve, and a grid's blocks over the SMs.

import {box, caption, h, picture, rule, svg} from './dom.js';
import {fitted} from './fitted.js';
import {byteSize, capital, counted, grouped, percent, say, words} from './format.js';

/** @typedef {ReturnType<typeof import('./occupancy_rules.js').fillSm>} FilledSm */

export const RESOURCE_NAMES = {
  warps: 'warp slots',
  blocks: 'block slots',
  registers: 'registers',
  'shared-memory': 'shared memory',
};

/** 0, 1, ..., but never more than a picture could show. @param {number} count */
function upTo(count) {
  return Array.from({length: Math.min(count, 1024)}, (_, index) => index);
}

/** @param {FilledSm} sm @param {FilledSm['resources'][number]} resource */
export function resourceRow(sm, {name, capacity, each, blocks}) {
  const HEIGHT = 32;
  const amount = name === 'shared-memory' ? byteSize : grouped;
  const isLimit = blocks === sm.blocks;
  const used = `${amount(sm.blocks * each)} of ${amount(capacity)}`;
  const slots = name === 'warps' || name === 'blocks' ? upTo(capacity) : [];
  const drawing = fitted((full) => {
    const width = (full * each) / capacity;
    return picture(
      full,
      HEIGHT,
      `${words(RESOURCE_NAMES[name])}: ${used}`,
      box(0, 0, full, HEIGHT, isLimit ? 'wasted' : 'column'),
      width > 0 &&
        upTo(sm.blocks).map((index) =>
          svg(
            'g',
            {class: index % 2 === 0 ? 'cell small on' : 'cell small on other'},
            box(index * width, 0, width, HEIGHT, ''),
            width > 17 && caption((index + 0.5) * width, HEIGHT / 2 - 1, index + 1),
          ),
        ),
      slots.map((slot) => rule((full * slot) / capacity, HEIGHT - 7, (full * slot) / capacity, HEIGHT, 'notch')),
    );
  });
  const room = blocks === Infinity ? 'no limit' : `room for ${counted(blocks, 'block')}`;
  return h(
    'div',
    'resource',
    h(
      'p',
      '',
      h('b', '', capital(words(RESOURCE_NAMES[name]))),
      h('span', 'aside', used, name !== 'blocks' && say`; ${amount(each)} for each block`),
      isLimit ? h('b', sm.occupancy < 1 ? 'excess' : 'fine', `the limit: ${room}`) : h('span', 'aside', room),
    ),
    drawing,
  );
}

/** Occupancy at every value of a slider. @param {number} least @param {number} most @param {number} value @param {(value: number) => number} occupancyAt */
export function occupancyCurve(least, most, value, occupancyAt) {
  const [WIDTH, HEIGHT, EDGE, POINTS] = [400, 76, 8, 256];
  const xOf = (/** @type {number} */ at) => EDGE + ((WIDTH - 2 * EDGE) * (Math.min(at, most) - least)) / (most - least);
  const yOf = (/** @type {number} */ at) => HEIGHT - 4 - (HEIGHT - 12) * occupancyAt(at);
  const steps = upTo(POINTS + 1)
    .map((point) => Math.round(least + ((most - least) * point) / POINTS))
    .map((at) => `V${yOf(at)}H${xOf(at)}`);
  return picture(
    WIDTH,
    HEIGHT,
    `Occupancy over the slider’s range: ${percent(occupancyAt(value))} here`,
    rule(EDGE, 8, WIDTH - EDGE, 8, 'grid'),
    svg('path', {class: 'area', d: `M${EDGE} ${HEIGHT - 4}${steps.join('')}V${HEIGHT - 4}z`}),
    svg('circle', {class: 'point', cx: xOf(value), cy: yOf(value), r: 5}),
  );
}

/** Blocks go to the SMs in turn. A long launch shows its first waves and its last. @param {number} width @param {number} smCount @param {number} perSm @param {number} blocks */
export function wavesPicture(width, smCount, perSm, blocks) {
  const [LEFT, GAP] = [90, 10];
  const perWave = smCount * perSm;
  const waves = Math.ceil(blocks / perWave);
  const shown = waves <= 4 ? upTo(waves) : [0, 1, -1, waves - 1];
  const column = (width - LEFT) / smCount;
  const row = Math.max(3, Math.min(14, 56 / perSm));
  const height = Math.max(row * perSm, 28);
  let top = 22;
  const bands = shown.map((wave) => {
    const y = top;
    top += (wave < 0 ? 16 : height) + GAP;
    if (wave < 0) return caption((LEFT + width) / 2, y + 8, `⋯ ${counted(waves - 3, 'more full wave')} ⋯`, 'middle');
    const count = Math.min(perWave, blocks - wave * perWave);
    return svg(
      'g',
      {class: 'wave'},
      caption(0, y + 7, `Wave ${grouped(wave + 1)}`, 'small heading'),
      caption(0, y + 22, counted(count, 'block'), 'small'),
      box(LEFT, y, width - LEFT, height, 'wasted'),
      upTo(smCount).map((sm) =>
        box(LEFT + sm * column, y, column, (height / perSm) * Math.ceil((count - sm) / smCount), 'needed'),
      ),
      column > 4 && upTo(smCount).map((sm) => rule(LEFT + sm * column, y, LEFT + sm * column, y + height, 'notch')),
      upTo(perSm).map((slot) => rule(LEFT, y + (height * slot) / perSm, width, y + (height * slot) / perSm, 'notch')),
    );
  });
  return picture(
    width,
    top,
    say`${counted(blocks, 'block')} on ${smCount} SMs in ${counted(waves, 'wave')}`,
    caption(LEFT, 10, 'SM 0', 'small'),
    caption(width, 10, `SM ${smCount - 1}`, 'small end'),
    bands,
  );
}

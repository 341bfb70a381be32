// How a kernel's blocks fill an SM and the card, and how other blocks would.

import {button, fill, h, legend, nothingHere, panel} from './dom.js';
import {fitted} from './fitted.js';
import {byteSize, capital, counted, grouped, percent, say, words} from './format.js';
import {RESOURCE_NAMES, occupancyCurve, resourceRow, wavesPicture} from './occupancy_pictures.js';
import {fillSm} from './occupancy_rules.js';
import {indexFrom, recall, remember} from './route.js';

const MOST_TYPED = 1e15;

/** A slider with a field for exact values, which may lie past the slider's end. */
class Dial {
  /** @param {string} id @param {string} name @param {{least: number, most: number, step: number, start: number}} range @param {() => void} onChange */
  constructor(id, name, range, onChange) {
    this.range = range;
    this.id = id;
    this.name = name;
    const {least, most, step} = range;
    this.value = Math.max(least, indexFrom(recall(id), MOST_TYPED + 1, range.start));
    this.isValid = true;
    /** @param {HTMLInputElement} input */
    const take = (input) => {
      this.isValid = input.validity.valid;
      if (this.isValid) this.set(Math.max(least, input.valueAsNumber), input);
      onChange();
    };
    /** @type {HTMLInputElement} */
    this.slider = h('input', {
      type: 'range',
      id: `${id}-slider`,
      min: least < step ? 0 : least,
      max: most,
      step,
      'aria-label': name,
      oninput: () => take(this.slider),
    });
    /** @type {HTMLInputElement} */
    this.field = h('input', {
      type: 'number',
      id,
      min: least,
      max: MOST_TYPED,
      required: true,
      oninput: () => take(this.field),
    });
    this.curve = h('div');
    this.element = h('div', 'dial', h('label', '', name, this.field), this.curve, this.slider);
    this.set(this.value);
  }

  /** @param {number} value @param {HTMLInputElement} [source] The control that shows it already. */
  set(value, source) {
    this.value = value;
    this.isValid = true;
    for (const input of [this.slider, this.field]) if (input !== source) input.valueAsNumber = value;
    remember({[this.id]: value === this.range.start ? undefined : value});
  }
}

/** Why no block fits. @param {BlockNeeds} block @param {Limits} limits */
function obstacle({threads, registers, shared}, limits) {
  if (threads > limits.max_threads_per_block)
    return say`A block may have at most ${counted(limits.max_threads_per_block, 'thread')} on this card.`;
  if (registers > limits.max_registers_per_thread)
    return say`A thread may have at most ${limits.max_registers_per_thread} registers on this card.`;
  if (shared > limits.max_shared_bytes_per_block)
    return say`A block may have at most ${grouped(limits.max_shared_bytes_per_block)} bytes of shared memory on this card.`;
  return undefined;
}

/** @param {import('./occupancy_pictures.js').FilledSm} sm @param {BlockNeeds} block @param {Limits} limits */
function verdict(sm, block, limits) {
  const limiter = words(RESOURCE_NAMES[sm.limiter]);
  if (sm.blocks === 0)
    return [
      h('strong', '', 'Cannot run'),
      obstacle(block, limits) ?? say`One such block needs more ${limiter} than it may have.`,
    ];
  const holds = `An SM holds ${counted(sm.blocks, 'block')}: ${sm.warps} of its ${limits.max_warps_per_sm} warps.`;
  return [
    h('strong', '', percent(sm.occupancy)),
    sm.occupancy < 1 ? `${holds} It runs out of ${limiter} first.` : holds,
  ];
}

/** @param {number} perWave @param {number} blocks */
function wavesText(perWave, blocks) {
  const idle = percent(1 - (blocks % perWave) / perWave);
  const holds = `The card holds ${counted(perWave, 'block')} at once: a wave.`;
  if (blocks < perWave)
    return say`${holds} This launch has ${grouped(blocks)}, and leaves ${idle} of the block slots idle.`;
  const waves = `This launch takes ${counted(Math.ceil(blocks / perWave), 'wave')}`;
  return `${holds} ${waves}${blocks % perWave === 0 ? ', with no slot idle' : `, and the last leaves ${idle} of the slots idle`}.`;
}

/** @param {Context & {kernel: Kernel}} context @returns {View} */
export function occupancyView({run, kernel}) {
  const {limits} = run.device;
  const {occupancy: own} = kernel;
  if (!limits)
    return {
      element: nothingHere(
        `The occupancy is ${percent(own.occupancy)}. This report lacks the device’s limits, which the pictures need.`,
      ),
    };

  const dials = {
    threads: new Dial(
      'threads',
      say`Threads per block`,
      {least: 1, most: limits.max_threads_per_block, step: 32, start: own.threads_per_block},
      update,
    ),
    registers: new Dial(
      'registers',
      say`Registers per thread${own.registers_estimated ? ' (estimated)' : ''}`,
      {least: 1, most: limits.max_registers_per_thread, step: 1, start: own.registers_per_thread},
      update,
    ),
    shared: new Dial(
      'shared',
      say`Bytes of shared memory per block`,
      {least: 0, most: limits.max_shared_bytes_per_block, step: 256, start: own.shared_bytes_per_block},
      update,
    ),
  };
  const most = Math.max(2 * own.grid_blocks, 3 * limits.sm_count * own.blocks_per_sm);
  const grid = new Dial('blocks', say`Blocks in the launch`, {least: 1, most, step: 1, start: own.grid_blocks}, update);
  const all = [...Object.values(dials), grid];
  const reset = button('Reset', 'Reset to the kernel’s own values', () => {
    for (const dial of all) dial.set(dial.range.start);
    update();
  });
  const summary = h('p', {class: 'verdict', 'aria-live': 'polite'});
  const resources = h('div');
  const waves = h('div');
  const reserved = limits.reserved_shared_bytes_per_block;
  const rounding = h(
    'p',
    'aside resource',
    say`The card hands out registers and shared memory in whole units`,
    reserved > 0 ? say`, and keeps ${byteSize(reserved)} of shared memory for itself in each block.` : '.',
  );

  function update() {
    if (!limits) return;
    const invalid = all.find((dial) => !dial.isValid);
    if (invalid) {
      const problem = `${invalid.name} must be a whole number from ${invalid.range.least}.`;
      fill(invalid === grid ? waves : summary, h('span', 'readout', problem));
      if (invalid !== grid) for (const part of [resources, waves]) fill(part);
      reset.ariaDisabled = 'false';
      return;
    }
    const block = {threads: dials.threads.value, registers: dials.registers.value, shared: dials.shared.value};
    const sm = fillSm(run.device, limits, block);
    for (const [name, {curve, range, value}] of Object.entries(dials)) {
      fill(
        curve,
        occupancyCurve(
          range.least,
          range.most,
          value,
          (other) => fillSm(run.device, limits, {...block, [name]: other}).occupancy,
        ),
      );
    }
    fill(summary, verdict(sm, block, limits));
    fill(
      resources,
      sm.resources.map((resource) => resourceRow(sm, resource)),
    );
    fill(
      waves,
      sm.blocks === 0
        ? say`No block runs.`
        : [
            h('p', 'readout', wavesText(sm.blocks * limits.sm_count, grid.value)),
            fitted((width) => wavesPicture(width, limits.sm_count, sm.blocks, grid.value)),
          ],
    );
    reset.ariaDisabled = String(all.every((dial) => dial.value === dial.range.start));
  }
  update();

  return {
    element: h(
      'div',
      'stack',
      h(
        'div',
        'occupancy-view',
        panel(
          'Try other values',
          reset,
          h(
            'div',
            'body',
            Object.values(dials).map((dial) => dial.element),
            h('p', 'aside', 'Each curve is the occupancy, up to 100%, that its slider would give.'),
          ),
        ),
        panel(
          `One SM of the ${run.device.name}`,
          kernel.shapes_vary && h('span', 'aside', 'for the largest launch'),
          h('div', 'body', summary, resources, rounding),
        ),
      ),
      panel(
        capital(say`blocks over SMs and waves`),
        [
          grid.element,
          legend([
            ['needed', say`a block`],
            ['wasted', 'an idle slot'],
          ]),
        ],
        h('div', 'body', waves),
      ),
    ),
  };
}

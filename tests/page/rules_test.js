// The page's own rules, against the simulator's and the card's.

import assert from 'node:assert/strict';
import {join} from 'node:path';
import {test} from 'node:test';

import {sectorsOf, wavefrontsOf} from '../../viz/html/page/access_rules.js';
import {duration, grouped, roughly} from '../../viz/html/page/format.js';
import {lanesOf} from '../../viz/html/page/lanes.js';
import {fillSm} from '../../viz/html/page/occupancy_rules.js';
import {ROOT, recordedRows, runBuilt} from './project.js';

test('occupancy is the calculator’s, on every device', () => {
  /** @type {(Occupancy & {device: Required<Device>, limiter: Resource})[]} */
  const answers = JSON.parse(runBuilt('tests/page_calculator', join(ROOT, 'sim/device/profiles')));
  for (const answer of answers) {
    const block = {
      threads: answer.threads_per_block,
      registers: answer.registers_per_thread,
      shared: answer.shared_bytes_per_block,
    };
    const {blocks, limiter, occupancy} = fillSm(answer.device, answer.device.limits, block);
    assert.deepEqual(
      [blocks, limiter, occupancy],
      [answer.blocks_per_sm, answer.limiter, answer.occupancy],
      JSON.stringify([answer.device.name, block]),
    );
  }
  assert.equal(new Set(answers.map(({limiter}) => limiter)).size, 4);
  assert.ok(new Set(answers.map(({device}) => device.name)).size >= 10);
});

/** @param {string} space @param {import('../../viz/html/page/access_rules.js').WarpRequest} request */
function partsOf(space, request) {
  return space === 'shared'
    ? wavefrontsOf(request).map(({served}) => served)
    : sectorsOf(request).map(({uses}) => uses);
}

test('the pictures of older cards have as many sectors and wavefronts as the simulator counts', () => {
  /** @type {Access[]} */
  const requests = JSON.parse(runBuilt('tests/page_older_cards'));
  assert.equal(new Set(requests.map((request) => request.memory_rules)).size, 4);
  for (const request of requests) {
    assert.equal(partsOf(request.space, request).length, request.cost, JSON.stringify(request));
    if (request.space === 'shared')
      assert.equal(wavefrontsOf(request).filter(({isConflict}) => !isConflict).length, request.ideal);
  }
});

test('the pictures have as many sectors and wavefronts as the H100 counted, and each lane once', () => {
  const rows = recordedRows('tests/conformance/programs/access_costs.txt');
  assert.ok(rows.length > 1000);
  for (const row of rows) {
    const [space, operation, bytes, cost, ...offsets] = row;
    const lanes = offsets.reduce((mask, offset, lane) => (offset === '-' ? mask : mask | (1 << lane)), 0);
    const request = {
      operation: /** @type {Site['operation']} */ (operation),
      bytes: Number(bytes),
      lanes,
      offsets: offsets.map(Number),
      array_phase: 0,
    };
    const parts = partsOf(space, request);
    assert.equal(parts.length, Number(cost), row.join(' '));
    assert.deepEqual(
      parts
        .flat()
        .flatMap((part) => part.lanes)
        .sort((a, b) => a - b),
      lanesOf(lanes),
    );
  }
});

test('numbers are rounded as printf rounds them in the terminal’s report', () => {
  assert.deepEqual([0.25, 0.75, 0.15, 1.45, 1234.25].map(grouped), ['0.2', '0.8', '0.1', '1.4', '1,234.2']);
  assert.deepEqual([0.125, 0.0214, 6.25, 9.99, 12.5].map(roughly), ['0.12', '0.021', '6.2', '10', '12']);
  assert.deepEqual([2.34e-7, 156.54e-6].map(duration), ['0.2\u00a0µs', '156.5\u00a0µs']);
});

// Figures that the page must get right.

import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {test} from 'node:test';

import {countOf, show, textOf, withPage} from './browser.js';
import {FOLDER, ROOT, warpscope, warpscopeUntilEnded} from './project.js';

const PROGRAM = join(ROOT, 'tests/page/programs/figures.cu');
const KERNELS = ['shifted', 'either', 'eitherShared', 'quads', 'broadcast', 'straggler', 'twin'];

/** @typedef {import('./browser.js').Tab} Tab */

/** @param {Tab} tab @param {string} kernel @param {string} access */
async function showAccess(tab, kernel, access) {
  await show(tab, `view=memory&kernel=${KERNELS.indexOf(kernel)}`);
  await tab.click(`.item:has-text("${access}")`);
}

/** @param {Tab} tab @param {string} selector */
function textsOf(tab, selector) {
  return tab.$$eval(selector, (elements) => elements.map((element) => element.textContent ?? ''));
}

/** It needs tour.html. @param {import('playwright-core').Browser} browser */
export async function testFigures(browser) {
  warpscope('run', PROGRAM, '--html', 'figures.html', '--json', 'figures.json');
  await withPage(browser, 'figures.html', async (tab) => {
    await test('the lane table names elements as the source does', async () => {
      const elements = async () => (await textsOf(tab, 'details code')).slice(0, 3);
      await showAccess(tab, 'shifted', 'store');
      assert.deepEqual(await elements(), ['data[0]', 'data[1]', 'data[2]']);
      for (const kernel of ['either', 'eitherShared']) {
        await showAccess(tab, kernel, 'load from even and odd');
        assert.deepEqual(await elements(), ['even[0]', 'odd[1]', 'even[2]']);
      }
      await show(tab, `view=warps&kernel=${KERNELS.indexOf('shifted')}`);
      assert.deepEqual(await elements(), ['data[0]', 'data[1]', 'data[2]']);
    });

    await test('a conflict among wide accesses marks the lanes that wait', async () => {
      await showAccess(tab, 'quads', 'load');
      assert.deepEqual(await textsOf(tab, '.of-lane.extra text'), ['4', '5', '6', '7']);
      assert.match(await textOf(tab, '.readout'), /lanes 0, 4 want 2 words from bank 0/);
    });

    await test('an ideal access is not called wasteful, and loads are not averaged with stores', async () => {
      await showAccess(tab, 'broadcast', 'load');
      assert.match(await textOf(tab, '.stack'), /1 sector, which is ideal.*use 4 of the 32 bytes/);
      assert.doesNotMatch(await textOf(tab, '.stack'), /wasted/);
      assert.equal(await countOf(tab, '.sector .wasted'), 0);
      await show(tab, 'view=overview');
      assert.match(await textOf(tab, '.kernels tr:has-text("broadcast")'), /loads 18× idealstores 32/);
    });

    await test('a cut trace counts the slots that it leaves out, and says where addresses are missing', async () => {
      /** @type {{kernels: {counters: Counters}[]}} */
      const {kernels} = JSON.parse(readFileSync(join(FOLDER, 'figures.json'), 'utf8'));
      const {counters} = kernels[KERNELS.indexOf('straggler')];
      await show(tab, `view=warps&kernel=${KERNELS.indexOf('straggler')}&at=2500`);
      const share = /([\d.]+)% of the slots are active/.exec(await textOf(tab, '.stepper'))?.[1];
      assert.ok(Math.abs(Number(share) - (100 * counters.thread_instructions) / 32 / counters.warp_instructions) < 0.1);
      await tab.click('.line:has-text("sum += in")');
      assert.match(await textOf(tab, '.story'), /addresses of the load from in are left out/);
      assert.match(await textOf(tab, '.access'), /left out/);
    });

    await test('kernels on one spot of the roofline each have a mark and a name', async () => {
      await show(tab, `view=roofline&kernel=${KERNELS.indexOf('twin')}`);
      // Firefox counts the halo of a name in the box on the screen.
      const boxes = await tab.$$eval('.mark', (marks) =>
        marks.map((mark) => {
          const {x, y, width, height} = /** @type {SVGGraphicsElement} */ (mark).getBBox();
          return {left: x, right: x + width, top: y, bottom: y + height};
        }),
      );
      assert.equal(await countOf(tab, '.mark text:has-text("twin")'), 3);
      for (const [index, a] of boxes.entries()) {
        for (const b of boxes.slice(0, index)) {
          assert.ok(a.right <= b.left || b.right <= a.left || a.bottom <= b.top + 2 || b.bottom <= a.top + 2);
        }
      }
    });

    await test('times and the roofline have the terminal’s digits', async () => {
      const terminal = warpscope('report', 'figures.json').replace(/\s+/g, ' ');
      const [, time, intensity, rate, share] =
        /kernel straggler .*?an estimated (\S+) us.*?roofline (\S+) FP32.*?; (\S+) GFLOP\/s, (\S+)% of it/.exec(
          terminal,
        ) ?? [];
      await show(tab, `view=roofline&kernel=${KERNELS.indexOf('straggler')}`);
      const page = (await textOf(tab, 'main')).replace(/\s+/g, ' ');
      for (const part of [`does ${intensity} FP32`, `${rate} GFLOP/s, ${share}% of`, `an estimated ${time} µs`]) {
        assert.ok(page.includes(part), `${part} in ${page}`);
      }
      await show(tab, 'view=overview');
      assert.match(await textOf(tab, '.tile.good'), /✓ No errors/);
    });
  });

  await test('padding changes the verdict and the lane table with the picture', () =>
    withPage(browser, 'tour.html', async (tab) => {
      await show(tab, 'view=memory&kernel=0');
      await tab.fill('.what-if input', '1');
      assert.equal(await textOf(tab, '.stack header b'), 'if padded: 1 wavefront, which is ideal');
      assert.deepEqual(await textsOf(tab, 'details tbody tr:nth-child(3) td'), ['(2, 0)', 'tile[2][0]', '264', '2']);
    }));

  await test('a program that was ended gets no tick, and a block that is too large cannot run', () => {
    warpscopeUntilEnded('run', PROGRAM, '--device', 'gtx280', '--html', 'ended.html', '--', 'end');
    return withPage(browser, 'ended.html', async (tab) => {
      assert.match(await textOf(tab, '.tile'), /Ended early/);
      assert.match(await textOf(tab, '.card'), /program-ended/);
      await show(tab, 'view=occupancy');
      await tab.fill('#threads', '1024');
      assert.match(await textOf(tab, '.verdict'), /Cannot run.*at most 512 threads/);
      await tab.fill('#threads', '0');
      assert.match(await textOf(tab, '.verdict'), /^Threads per block must be a whole number from 1/);
    });
  });
}

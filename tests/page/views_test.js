// Each view, used as a student would use it.

import assert from 'node:assert/strict';
import {join} from 'node:path';
import {after, test} from 'node:test';

import {VIEWS, countOf, navigate, show, startBrowser, textOf, withPage} from './browser.js';
import {ROOT, TOUR, warpscope} from './project.js';

const KERNELS = ['columns', 'strided', 'sides', 'longLoop', 'uneven', 'overrun'];

warpscope('run', TOUR, '--html', 'tour.html', '--json', 'old.json');
const browser = await startBrowser();
after(() => browser.close());

/** @param {string} name @param {(tab: import('./browser.js').Tab) => Promise<void>} use */
function testTour(name, use) {
  return test(name, () => withPage(browser, 'tour.html', use));
}

/** @param {string} view @param {string} kernel */
const routeTo = (view, kernel) => `view=${view}&kernel=${KERNELS.indexOf(kernel)}`;

testTour('the overview starts with the error, and leads to it in the source', async (tab) => {
  assert.match(await textOf(tab, '.tiles'), /1 error/);
  assert.equal(await countOf(tab, '.kernels tbody tr'), KERNELS.length);
  assert.match(await textOf(tab, '.card'), /out-of-bounds/);

  await tab.focus('.timeline');
  await tab.keyboard.press('ArrowRight');
  assert.match(await textOf(tab, '.timeline + .readout'), /Copy to the device: 32\sKiB/);
  await tab.keyboard.press('ArrowRight');
  assert.match(await textOf(tab, '.timeline + .readout'), /Launch 1: columns · 1 block of 32×32/);

  await navigate(tab, () => tab.click('.card .snippet a'));
  assert.match(await textOf(tab, '.line.current'), /past the end/);
  assert.match(await textOf(tab, '.line.current + .notes'), /out-of-bounds/);
  await navigate(tab, () => tab.goBack());
  assert.equal(await textOf(tab, '[aria-current=page]'), 'Overview');
});

testTour('a source line shows its heat, and is linked to its PTX both ways', async (tab) => {
  await show(tab, routeTo('source', 'columns'));
  await tab.click('.line:has-text("down a column")');
  assert.equal(await textOf(tab, '.line.current .wasteful .amount'), '32×1K');
  assert.match(await textOf(tab, '.details'), /1,024 passes through the banks of shared memory, ideal 32/);
  assert.equal(await countOf(tab, '.instruction.current:has-text("ld.shared")'), 1);
  await tab.keyboard.press('ArrowUp');
  assert.match(await textOf(tab, '.instruction.current'), /bar\.sync/);
  await tab.click('.instruction:has-text("st.shared") .text');
  assert.match(await textOf(tab, '.line.current'), /tile\[threadIdx.y\]\[threadIdx.x\] =/);
});

testTour('the stepper follows a warp through a branch, by keyboard', async (tab) => {
  await show(tab, routeTo('warps', 'sides'));
  assert.equal(await countOf(tab, '.lane.running'), 32);
  await tab.keyboard.press('n');
  assert.match(await textOf(tab, '.story'), /splits the warp: the (odd|even) lanes jump/);
  await tab.keyboard.press('ArrowRight');
  assert.deepEqual([await countOf(tab, '.lane.running'), await countOf(tab, '.lane.ready')], [16, 16]);
  assert.match(await textOf(tab, '.frames'), /Running: .*Next: .*Meet at/);
  await tab.click('.line:has-text("together again")');
  await tab.keyboard.press('End');
  assert.match(await textOf(tab, '.story'), /ll 32 lanes .* exit/);

  const last = await textOf(tab, '.player output');
  await tab.selectOption('#choose-speed', '30/s');
  await tab.keyboard.press('Home');
  await tab.keyboard.press('Space');
  await tab.waitForSelector('.player .primary[aria-pressed=false]');
  assert.equal(await textOf(tab, '.player output'), last);
});

testTour('a link leads to the worst warp at its worst step, and a cut trace says so', async (tab) => {
  await show(tab, routeTo('source', 'strided'));
  await tab.click('.line:has-text("one warp strides")');
  await navigate(tab, () => tab.click('.details >> text=Watch the worst warp'));
  assert.match(await textOf(tab, '#choose-warp option:checked'), /Launch 2, block 5, warp 1: worst coalescing/);
  assert.match(await textOf(tab, '.story'), /store to data takes 32 sectors, ideal 4/);
  assert.equal(await countOf(tab, '.access .sector'), 32);

  await show(tab, routeTo('warps', 'longLoop'));
  assert.match(await textOf(tab, '.omissions'), /Left out: [\d,]+ of this warp’s [\d,]+ instructions/);
});

testTour('banks are drawn wavefront by wavefront, and sectors with their waste', async (tab) => {
  await show(tab, routeTo('memory', 'columns'));
  assert.equal(await countOf(tab, '.wavefront'), 32);
  await tab.keyboard.press('ArrowRight');
  await tab.keyboard.press('ArrowRight');
  assert.equal(await textOf(tab, '.banks .readout'), 'Wavefront 2 serves lane 1. 30 lanes wait.');
  await tab.press('.what-if input', 'ArrowRight');
  assert.equal(await textOf(tab, '.what-if code'), 'tile[32][33]');
  assert.equal(await countOf(tab, '.wavefront'), 1);

  await show(tab, routeTo('memory', 'strided'));
  assert.match(await textOf(tab, '.sectors'), /use 128 of the 1,024 bytes.*896 bytes wasted/);
  await show(tab, routeTo('memory', 'sides'));
  assert.match(await textOf(tab, '.queues'), /longest queue here has 16 lanes/);
});

testTour('the sliders give the answers of `warpscope occupancy`', async (tab) => {
  await show(tab, routeTo('occupancy', 'strided'));
  for (const [threads, registers, shared] of [
    ['96', '72', '0'],
    ['160', '32', '40960'],
    ['1024', '80', '0'],
  ]) {
    await tab.fill('#threads-slider', threads);
    await tab.fill('#registers-slider', registers);
    await tab.fill('#shared', shared);
    /** @type {{blocks_per_sm: number, warps_per_sm: number}} */
    const answer = JSON.parse(
      warpscope('occupancy', '--threads', threads, '--registers', registers, '--shared', shared, '--json', '-'),
    );
    const expected =
      answer.blocks_per_sm > 0
        ? `holds ${answer.blocks_per_sm} blocks: ${answer.warps_per_sm} of its 64`
        : 'Cannot run';
    assert.match(await textOf(tab, '.verdict'), new RegExp(expected));
  }
  await tab.click('text=Reset');
  await tab.fill('#blocks', String(2.5 * 132 * 32));
  assert.equal(await countOf(tab, '.wave'), 3);
  assert.match(await textOf(tab, 'main'), /takes 3 waves, and the last leaves 50%/);
});

testTour('keys reach every view and kernel, and switch the theme', async (tab) => {
  await show(tab, 'view=source');
  for (const [index, view] of VIEWS.entries()) {
    await navigate(tab, () => tab.keyboard.press(String(index + 1)));
    assert.equal((await textOf(tab, '[aria-current=page]')).toLowerCase(), view);
  }
  await navigate(tab, () => tab.keyboard.press('['));
  assert.match(await textOf(tab, '.mark.chosen'), /uneven/);

  const isDark = () =>
    tab.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice('rgb('.length)) < 128);
  assert.equal(await isDark(), false);
  await tab.emulateMedia({colorScheme: 'dark'});
  assert.equal(await isDark(), true);
  await tab.keyboard.press('t');
  assert.equal(await isDark(), false);
});

testTour('every view of every kernel draws, whatever the address says', async (tab) => {
  for (const view of VIEWS.slice(1)) {
    for (const kernel of [
      ...KERNELS.keys(),
      'host&trace=-1&access=1e9&at=x&line=none:0&open=tour.cu:0-1e9&threads=0&padding=-1',
    ]) {
      await show(tab, `view=${view}&kernel=${kernel}`);
      assert.doesNotMatch(await textOf(tab, 'main'), /undefined|NaN|\[object|^$/);
    }
  }
});

test('a diff shows both runs, what got better and what was fixed', () => {
  warpscope('run', TOUR, '-DPADDING=1', '--json', 'new.json');
  warpscope('diff', 'old.json', 'new.json', '--html', 'diff.html');
  return withPage(browser, 'diff.html', async (tab) => {
    await navigate(tab, () => tab.selectOption('#choose-new-kernel', 'columns (changed)'));
    assert.match(await textOf(tab, '.measures tr:has-text("Bank conflicts")'), /9920✓ better −100%/);
    assert.equal(await countOf(tab, '.side-by-side .code'), 2);
    assert.match(await textOf(tab, '.panel:has-text("Fixed findings")'), /out-of-bounds/);
    await show(tab, 'view=warps&run=1');
    assert.match(await textOf(tab, 'main'), /no trace.*--trace auto/);
    await navigate(tab, () => tab.selectOption('#choose-run', 'old'));
    assert.equal(await countOf(tab, '.lane'), 32);
  });
});

test('an OpenCL program’s page has OpenCL’s words', () => {
  warpscope('run', join(ROOT, 'kernels/opencl/transpose.cpp'), '--html', 'opencl.html');
  return withPage(browser, 'opencl.html', async (tab) => {
    let all = '';
    for (const view of VIEWS) {
      await show(tab, `view=${view}&kernel=1`);
      all += await tab.$eval('main', (main) => {
        // The source, the PTX and the kernels' names are the user's own.
        for (const own of main.querySelectorAll('.code, .ptx, code, .kernels th, .card .aside')) own.remove();
        const hints = [...main.querySelectorAll('[title], [aria-label]')].map(
          (element) => `${element.getAttribute('title')} ${element.ariaLabel}`,
        );
        return [main.textContent, ...hints].join(' ');
      });
    }
    assert.deepEqual(all.match(/.{0,30}(thread|block|\bshared|grid|cuda).{0,30}/gi), null);
    assert.match(all, /Work-items per work-group.*local memory/);
  });
});

test('the timeline names the streams, and tells a wait from a missing one', async () => {
  warpscope('run', join(ROOT, 'tests/page/programs/waits.cu'), '--html', 'waits.html');
  await withPage(browser, 'waits.html', async (tab) => {
    await tab.focus('.timeline');
    let told = '';
    for (let bar = 0; bar < 12; ++bar) {
      await tab.keyboard.press('ArrowRight');
      told += `${await textOf(tab, '.timeline + .readout')}\n`;
    }
    assert.match(told, /patient .* in stream 2 .* waits for .*produce in stream 1/);
    assert.match(told, /hasty .* in stream 3 .* a wait is missing between it and produce in stream 1\n/);
    assert.equal(new Set(told.match(/beside .* in stream \d+/g)).size, 8);
  });
});

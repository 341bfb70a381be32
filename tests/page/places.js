// Links lead where they say, and a view is found again as it was left.

import assert from 'node:assert/strict';
import {readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {test} from 'node:test';

import {VIEWS, countOf, navigate, show, textOf, withPage} from './browser.js';
import {FOLDER} from './project.js';

/** @typedef {import('./browser.js').Tab} Tab */

/**
 * Checks that `look` finds the same after a visit to another tab, after Back, and after a reload.
 * @param {Tab} tab @param {() => Promise<unknown>} look
 */
async function assertHolds(tab, look) {
  const before = await look();
  const own = `#${await tab.getAttribute('[aria-current=page]', 'id')}`;
  await navigate(tab, () => tab.click('#tab-roofline'));
  await navigate(tab, () => tab.click(own));
  assert.deepEqual(await look(), before, 'after a change of tab');
  for (let back = 0; back < 2; ++back) await navigate(tab, () => tab.evaluate(() => history.back()));
  assert.deepEqual(await look(), before, 'after Back');
  await tab.reload();
  assert.deepEqual(await look(), before, 'after a reload');
  return String(before);
}

/** It needs tour.html. @param {import('playwright-core').Browser} browser @param {string} name */
export function testPlaces(browser, name) {
  return withPage(browser, 'tour.html', async (tab) => {
    /** @param {string[]} selectors */
    const texts = (...selectors) => Promise.all(selectors.map((selector) => textOf(tab, selector)));

    await test(`${name}: the timeline’s choice and zoom, the longer list and the theme hold`, async () => {
      await tab.click('.more');
      await tab.keyboard.press('t');
      await tab.click('[aria-label="Zoom in"]');
      const timeline = tab.locator('.timeline');
      const {width = 0} = (await timeline.boundingBox()) ?? {};
      await timeline.click({position: {x: width / 2, y: 42}});
      const chosen = await textOf(tab, '.timeline + .readout');
      assert.match(chosen, /Launch \d+: longLoop/);
      await tab.click('[aria-label="Show all"]');
      await timeline.hover({position: {x: 80, y: 14}});
      assert.match(await textOf(tab, '.timeline + .readout'), /Copy to the device/);
      await tab.click('[aria-label="Zoom in"]');
      assert.equal(await textOf(tab, '.timeline + .readout'), chosen);
      await tab.waitForFunction(() => location.hash.includes('length='));
      const held = await assertHolds(tab, async () => [
        await textOf(tab, '.timeline + .readout'),
        await tab.evaluate(() => /length=\d+/.exec(location.hash)?.[0]),
        (await countOf(tab, '.card')) > 4,
        await tab.evaluate(() => document.documentElement.style.colorScheme),
      ]);
      assert.match(held, /length=\d+,true,dark$/);
    });

    await test(`${name}: after a warp is chosen the keys step it, and the warp and step hold`, async () => {
      await show(tab, 'view=warps&kernel=1');
      await tab.focus('#choose-warp');
      await navigate(tab, () => tab.selectOption('#choose-warp', {index: 1}));
      const warp = await textOf(tab, '#choose-warp option:checked');
      await tab.keyboard.press('End');
      assert.match(await textOf(tab, '.player output'), /step (\d+) of \1/);
      await tab.keyboard.press('Home');
      assert.match(await textOf(tab, '.player output'), /step 1 of/);
      await tab.keyboard.press('Space');
      assert.equal(await tab.getAttribute('.player .primary', 'aria-pressed'), 'true');
      await tab.keyboard.press('Home');
      await tab.keyboard.press('ArrowRight');
      const held = await assertHolds(tab, () => texts('#choose-warp option:checked', '.player output'));
      assert.ok(held.startsWith(`${warp},step 2 of`), held);
    });

    await test(`${name}: the access, wavefront and sliders hold, until another kernel is chosen`, async () => {
      await show(tab, 'view=memory&kernel=0');
      await tab.fill('.what-if input', '2');
      await tab.click('[aria-label="Next wavefront"]');
      assert.equal(await assertHolds(tab, () => texts('.what-if code', 'output')), 'tile[32][34],wavefront 1 of 2');
      await navigate(tab, () => tab.click('#tab-occupancy'));
      await tab.fill('#threads', '96');
      assert.equal(await assertHolds(tab, () => tab.inputValue('#threads')), '96');
      await navigate(tab, () => tab.selectOption('#choose-kernel', 'strided'));
      assert.equal(await tab.inputValue('#threads'), '64');
    });

    await test(`${name}: a link opens a folded line, an opened fold holds, and no link has a path`, async () => {
      await show(tab, 'view=source&kernel=0&line=tour.cu:56');
      assert.match(await textOf(tab, '.line.current'), /cudaMemcpyHostToDevice/);
      const lines = await countOf(tab, '.line');
      await tab.click('.code .fold button');
      assert.ok(Number(await assertHolds(tab, () => countOf(tab, '.line'))) > lines);
      for (const view of VIEWS) {
        await show(tab, `view=${view}&kernel=0`);
        const links = await tab.$$eval('a', (all) => [location.hash, ...all.map((a) => a.getAttribute('href'))]);
        assert.doesNotMatch(decodeURIComponent(links.join(' ')), /\//);
      }
    });
  });
}

/** A notebook shows the page in such a frame, where a plain link would lead to the notebook's own address. @param {import('playwright-core').Browser} browser @param {string} name */
export function testInFrame(browser, name) {
  const page = readFileSync(join(FOLDER, 'tour.html'), 'utf8').replaceAll('&', '&amp;').replaceAll('"', '&quot;');
  const frame = `<iframe sandbox="allow-scripts" width="900" height="700" srcdoc="${page}"></iframe>`;
  writeFileSync(
    join(FOLDER, 'framed.html'),
    `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">${frame}`,
  );
  return test(`${name}: the page works in a notebook’s frame`, () =>
    withPage(browser, 'framed.html', async (tab) => {
      await tab.frames()[1].click('#tab-warps');
      await tab.frames()[1].waitForSelector('.lane');
    }));
}

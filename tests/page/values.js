// The stepper's values, the links from errors, the picture of a race, and watches.

import assert from 'node:assert/strict';
import {join} from 'node:path';
import {test} from 'node:test';

import {countOf, navigate, show, textOf, withPage} from './browser.js';
import {ROOT, warpscope} from './project.js';

const VALUES = join(ROOT, 'tests/page/programs/values.cu');

/** @param {import('playwright-core').Browser} browser */
export async function testValues(browser) {
  warpscope('run', '--html', 'bugs.html', VALUES, '--', 'bugs');
  await withPage(browser, 'bugs.html', async (tab) => {
    await test('an error links to the moment at which its thread had it', async () => {
      await navigate(tab, () => tab.click('a:text("Step through thread 58")'));
      assert.match(await textOf(tab, '.line.current'), /\/\/ strays/);
      assert.equal(await textOf(tab, '.lane-title'), 'Lane 26, thread 58');
      assert.match(await textOf(tab, '.lane-values'), /storesout\[128\]invalid.*rounds3000/);
      await tab.click('.lane:nth-child(26)');
      assert.match(await textOf(tab, '.lane-values'), /storesout\[127\]3000/);
      assert.equal(await countOf(tab, '.values .odd'), 6);
    });

    await test('a race is drawn as its two threads between their barriers', async () => {
      await show(tab, 'view=overview');
      assert.equal(await countOf(tab, '.race .bound.shared'), 2);
      const racing = await tab.locator('.race .racing code').allTextContents();
      assert.match(racing.join('; '), /^tile\[(\d+)\] = 1; tile\[\1\] as [01]$/);
    });
  });

  warpscope('run', '--html', 'nan.html', '--watch', 'out[95]', '--watch', 'absent', VALUES, '--', 'nan');
  await withPage(browser, 'nan.html', async (tab) => {
    await test('a watch lists its writes, and links to the line that made its NaN', async () => {
      assert.deepEqual(await tab.locator('.writes .written').allTextContents(), ['0', 'nan', '5']);
      assert.match(await textOf(tab, '.notice'), /absent could not be watched/);
      await navigate(tab, () => tab.click('.watch-lead .action'));
      assert.match(await textOf(tab, '.line.current'), /makes a NaN/);
      assert.match(await textOf(tab, '.lane-values'), /^below0above0quotientnani96/);
    });
  });
}

// The views in a small laptop's window, and on a phone.

import assert from 'node:assert/strict';
import {test} from 'node:test';

import {VIEWS, boxesOf, show, withPage} from './browser.js';

/** @typedef {import('./browser.js').Tab} Tab */

/** The size on the screen of the smallest text in any picture. @param {Tab} tab */
function smallestText(tab) {
  return tab.$$eval('.picture text', (texts) =>
    Math.min(
      99,
      ...texts.map(
        (text) =>
          parseFloat(getComputedStyle(text).fontSize) *
          Math.hypot(
            ...['a', 'b'].map((part) => Reflect.get(/** @type {SVGTextElement} */ (text).getScreenCTM() ?? {}, part)),
          ),
      ),
    ),
  );
}

/** It needs diff.html. @param {import('playwright-core').Browser} browser @param {string} name */
export function testLayout(browser, name) {
  return withPage(browser, 'diff.html', async (tab) => {
    for (const [width, height, leastCode] of [
      [1024, 768, 350],
      [390, 844, 270],
    ]) {
      await test(`${name}: at ${width} px the code is on the screen, and pictures can be read`, async () => {
        await tab.setViewportSize({width, height});
        for (const view of ['compare', ...VIEWS]) {
          await show(tab, `view=${view}&run=0&kernel=${view === 'roofline' ? 4 : 0}&new=0&find=tour.cu:12`);
          assert.ok((await tab.evaluate(() => document.documentElement.scrollWidth)) <= width, view);
          assert.ok((await smallestText(tab)) >= 10, view);
          for (const text of await boxesOf(tab, '.line .text')) {
            assert.ok(text.width >= leastCode && text.right <= width, `${view}: ${JSON.stringify(text)}`);
          }
        }
      });
    }

    await test(`${name}: at 1024 × 768 the stepper’s pictures are above the fold`, async () => {
      await tab.setViewportSize({width: 1024, height: 768});
      await show(tab, 'view=warps&run=0&kernel=0&find=tour.cu:12');
      const [[byTime], [access], [bank]] = await Promise.all(
        ['.lanes-picture', '.access', '.access .bank'].map((selector) => boxesOf(tab, selector)),
      );
      assert.ok(byTime.bottom <= 768);
      assert.ok(bank.bottom < access.bottom && access.bottom < byTime.top);
    });
  });
}

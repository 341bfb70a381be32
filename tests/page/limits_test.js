// Large, bare and hostile reports.

import assert from 'node:assert/strict';
import {readFileSync, statSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {after, test} from 'node:test';

import {VIEWS, countOf, show, startBrowser, textOf, withPage} from './browser.js';
import {FOLDER, ROOT, TOUR, warpscope} from './project.js';

const MOST_BYTES = 5_000_000;
const MOST_ELEMENTS = 20_000;

warpscope('run', TOUR, '--trace', 'auto', '--json', 'tour.json');
const tourJson = readFileSync(join(FOLDER, 'tour.json'), 'utf8');
const browser = await startBrowser();
after(() => browser.close());

/** A page is quick to draw if it has few elements. @param {import('./browser.js').Tab} tab */
async function visitAll(tab) {
  for (const view of VIEWS) {
    await show(tab, `view=${view}&kernel=0`);
    assert.ok((await countOf(tab, '*')) < MOST_ELEMENTS, view);
    assert.doesNotMatch(await textOf(tab, 'main'), /undefined|NaN|\[object|^$/, view);
  }
}

/** @param {string} file */
function assertSmall(file) {
  assert.ok(statSync(join(FOLDER, file)).size < MOST_BYTES);
}

test('10,000 launches are all on the timeline, and those past them are counted', () => {
  warpscope('run', TOUR, '--html', 'many.html', '--', '10100');
  assertSmall('many.html');
  return withPage(browser, 'many.html', async (tab) => {
    assert.match(await textOf(tab, 'main'), /10,108 launches.*108 later launches and copies are left out/);
    await tab.press('.timeline', 'End');
    assert.match(await textOf(tab, '.timeline + .readout'), /Launch 10,000: tick/);
    await visitAll(tab);
  });
});

test('a report that is too large in every way is cut to fit, and says what is missing', () => {
  const report = JSON.parse(tourJson);
  /** @param {number} count @param {(index: number) => unknown} make */
  const many = (count, make) => Array.from({length: count}, (_, index) => make(index));
  const [kernel, listing, file] = [report.kernels[0], report.listings[0], report.kernels[0].lines[0].file];
  const longTrace = report.listings.flatMap((/** @type {RawRun} */ {traces}) => traces)[0];
  report.kernels.push(...many(1500, (index) => ({...kernel, kernel: `k${index}()`, estimated_seconds: 1e-9})));
  report.findings.push(
    ...many(3000, (index) => ({...report.findings[0], kernel: kernel.kernel, message: `finding ${index}`})),
  );
  report.sources[file].push(...many(40_000, () => '// </script></script></script></script>'));
  listing.instructions.push(...many(8000, () => listing.instructions[0]));
  listing.traces.push(...many(400, () => ({...longTrace, steps: many(200, () => longTrace.steps[0])})));
  report.timeline = many(30_000, (index) => ['host_to_device', 0, 1e12 + index * 1e9, 1e9, 1e10]);
  writeFileSync(join(FOLDER, 'huge.json'), JSON.stringify(report));
  warpscope('report', 'huge.json', '--html', 'huge.html');
  warpscope('diff', 'huge.json', 'huge.json', '--html', 'huge_diff.html');
  assertSmall('huge.html');
  assertSmall('huge_diff.html');
  return withPage(browser, 'huge.html', async (tab) => {
    assert.match(await textOf(tab, '.notice'), /findings; .*short kernels; .*lines of source; .*warps' traces/);
    await visitAll(tab);
    await show(tab, 'view=source&kernel=0');
    assert.match(await textOf(tab, '.code'), /down a column/);
  });
});

test('names, paths and source stay text', () => {
  const hostile =
    '</script><!--<script>document.title="broken"</script><img src=x onerror=alert(1)>\'&amp;@DATA@$&\u2028';
  const quoted = JSON.stringify(hostile).slice(1, -1);
  // A longer name of a kernel would lose what stands between its angle brackets.
  const renamed = tourJson.replaceAll('columns', '</script><!--<script>');
  const report = JSON.parse(renamed.replaceAll(/tour|\btile\b|down a column|ld\.shared|h100/g, () => quoted));
  writeFileSync(join(FOLDER, 'hostile.json'), JSON.stringify(report));
  warpscope('diff', 'hostile.json', 'hostile.json', '--html', 'hostile.html');
  return withPage(browser, 'hostile.html', async (tab) => {
    for (const view of ['compare', ...VIEWS]) {
      await show(tab, `view=${view}&kernel=0`);
      assert.deepEqual([await countOf(tab, 'script'), await countOf(tab, 'img')], [2, 0]);
      assert.ok((await textOf(tab, 'main')).includes('</script><!--<script>'), view);
    }
    assert.ok((await textOf(tab, '.program')).includes(hostile));
  });
});

test('reports with little in them still give pages', async () => {
  writeFileSync(join(FOLDER, 'empty.json'), '{"format": 1, "launches": [], "findings": []}');
  warpscope('report', 'empty.json', '--html', 'empty.html');
  warpscope('report', join(ROOT, 'tests/views/golden/findings.json'), '--html', 'older.html');
  warpscope('run', TOUR, '--analysis', 'off', '--html', 'off.html');
  for (const file of ['empty.html', 'older.html', 'off.html']) await withPage(browser, file, visitAll);
});

// Starts each browser once, for the tests of figures, places and layout.

import {startBrowser, startFirefox} from './browser.js';
import {testFigures} from './figures.js';
import {testLayout} from './layout.js';
import {testInFrame, testPlaces} from './places.js';
import {TOUR, warpscope} from './project.js';
import {testValues} from './values.js';

warpscope('run', TOUR, '--html', 'tour.html', '--json', 'tour.json');
warpscope('diff', 'tour.json', 'tour.json', '--html', 'diff.html');

for (const [name, start] of Object.entries({Chromium: startBrowser, Firefox: startFirefox})) {
  const browser = await start();
  try {
    await testFigures(browser);
    await testValues(browser);
    await testPlaces(browser, name);
    await testInFrame(browser, name);
    await testLayout(browser, name);
  } finally {
    await browser.close();
  }
}

// Opens pages in headless Chromium and Firefox: those on PATH, or those that CHROMIUM and FIREFOX name.

import assert from 'node:assert/strict';
import {existsSync} from 'node:fs';
import {delimiter, join} from 'node:path';
import {pathToFileURL} from 'node:url';
import playwright from 'playwright-core';

import {FOLDER} from './project.js';

/** @typedef {import('playwright-core').Page} Tab */

export const VIEWS = ['overview', 'source', 'warps', 'memory', 'occupancy', 'roofline'];

/** @param {Tab} tab @param {string} selector @returns {Promise<DOMRect[]>} */
export function boxesOf(tab, selector) {
  return tab.$$eval(selector, (elements) => elements.map((element) => element.getBoundingClientRect().toJSON()));
}

/** @param {string} program @param {string} variable */
function pathOf(program, variable) {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  const path = process.env[variable] ?? onPath;
  assert.ok(path, `${program} is not installed: scripts/test installs it`);
  return path;
}

export function startBrowser() {
  const executablePath = pathOf('chromium', 'CHROMIUM');
  return playwright.chromium.launch({executablePath, args: ['--disable-gpu', '--disable-quic']});
}

/** Playwright's `firefox` needs a build of its own. This drives a plain one, through WebDriver BiDi. */
export function startFirefox() {
  return playwright._bidiFirefox.launch({executablePath: pathOf('firefox-esr', 'FIREFOX')});
}

/**
 * Runs `use` on a page, and fails if the page throws, complains, or asks for anything but its own file.
 * @param {import('playwright-core').Browser} browser @param {string} file @param {(tab: Tab) => Promise<void>} use
 */
export async function withPage(browser, file, use) {
  // Playwright cannot take a plain Firefox offline.
  const offline = browser.browserType().name() === 'chromium' || undefined;
  const tab = await browser.newPage({viewport: {width: 1440, height: 900}, offline});
  tab.setDefaultTimeout(120_000);
  const url = pathToFileURL(join(FOLDER, file)).href;
  /** @type {string[]} */
  const problems = [];
  tab.on('pageerror', (error) => problems.push(error.stack ?? error.message));
  tab.on('console', (message) => problems.push(message.text()));
  tab.on(
    'request',
    (request) => request.url().startsWith(url) || /^(data|about):/.test(request.url()) || problems.push(request.url()),
  );
  try {
    await tab.goto(url);
    await use(tab);
  } finally {
    await tab.close();
    assert.deepEqual(problems, []);
  }
}

/** Does something that changes the address, and waits until the page has followed. @param {Tab} tab @param {() => Promise<unknown>} action */
export async function navigate(tab, action) {
  const before = await tab.$('main > *');
  await action();
  await tab.waitForFunction((element) => !element?.isConnected, before, {polling: 10});
}

/** @param {Tab} tab @param {string} route */
export function show(tab, route) {
  return navigate(tab, () => tab.evaluate((hash) => void (location.hash = hash), route));
}

/** @param {Tab} tab @param {string} selector */
export function textOf(tab, selector) {
  return tab.$eval(selector, (element) => element.textContent ?? '');
}

/** @param {Tab} tab @param {string} selector */
export function countOf(tab, selector) {
  return tab.$$eval(selector, (elements) => elements.length);
}

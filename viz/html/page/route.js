// What is shown stands in the address after the #, so links, bookmarks, a reload and the back button all work. The
// address keeps the place in every view, so that a view is found as it was left.

import {h} from './dom.js';

/** These hold for the whole page. Any other name belongs to the run or to the kernel, and is dropped with it. */
const OF_PAGE = /^(view|run|theme|by|speed|addresses|old|new|open-.*|more-.*)$/;
const OF_RUN = /^(kernel|span|from|length)$/;
/** What has no meaning once the name before it has changed. @type {Record<string, string[] | undefined>} */
const DEPENDENTS = {
  trace: ['at', 'lane', 'step-wavefront', 'step-padding', 'step-swizzle'],
  at: ['step-wavefront', 'step-padding', 'step-swizzle'],
  access: ['wavefront', 'padding', 'swizzle'],
};
/** Browsers limit how often the address may change. */
const LEAST_GAP_MS = 300;

/** @type {Route} */
let current = {};
let gapTimer = 0;

/** @param {Route} route */
function addressOf(route) {
  const given = Object.entries(route).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString()}`;
}

/** @param {Route} change */
function merged(change) {
  /** @param {string} name */
  const changes = (name) => name in change && current[name] !== undefined && `${current[name]}` !== `${change[name]}`;
  const dependents = Object.keys(change).flatMap((name) => (changes(name) ? (DEPENDENTS[name] ?? []) : []));
  /** @param {string} name */
  const holds = (name) =>
    OF_PAGE.test(name) || (!changes('run') && (OF_RUN.test(name) || !changes('kernel')) && !dependents.includes(name));
  return {...Object.fromEntries(Object.entries(current).filter(([name]) => holds(name))), ...change};
}

/** The address that `current` was read from or last written to. */
let written = '';

function write() {
  if (location.hash !== written) return;
  written = addressOf(current);
  history.replaceState({scroll: scrollY}, '', location.href.split('#')[0] + written);
}

function writeSoon() {
  if (gapTimer !== 0 || written === addressOf(current)) return;
  write();
  gapTimer = window.setTimeout(() => {
    gapTimer = 0;
    writeSoon();
  }, LEAST_GAP_MS);
}

/** The theme is the reader's and not the place's, so going back keeps it. */
export function readRoute() {
  const {theme} = current;
  written = location.hash;
  current = {...Object.fromEntries(new URLSearchParams(written.slice(1))), ...(theme && {theme})};
  return {...current};
}

/** @param {string} name */
export function recall(name) {
  return current[name];
}

/** Notes a change that the view has drawn already. @param {Route} change */
export function remember(change) {
  current = merged(change);
  // A view notes several things as it is drawn, and one write does for all.
  queueMicrotask(writeSoon);
}

/** All that `route` does not name stays as it is. @param {Route} route */
export function go(route) {
  write();
  location.hash = addressOf(merged(route));
}

/** The attributes of a link. The places in other views are added when it is followed. @param {Route} route */
export function linkTo(route) {
  return {
    href: addressOf({view: route.view, run: current.run, kernel: current.kernel, ...route}),
    onclick: (/** @type {MouseEvent} */ event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      event.stopPropagation();
      go(route);
    },
  };
}

/** @param {Route} route @param {Child} text */
export function link(route, text, style = '') {
  return h('a', {...linkTo(route), class: style || undefined}, text);
}

/** A whole number below `limit` from the address, or else `fallback`. @param {Route[string]} value @param {number} limit */
export function indexFrom(value, limit, fallback = 0) {
  const index = Number(value);
  return Number.isInteger(index) && index >= 0 && index < limit ? index : fallback;
}

// The frame around the views: the tabs, the choice of kernel, the theme and the keyboard.

import {repaint} from './canvas.js';
import {compareView} from './compare_view.js';
import {button, chooser, fill, h, nothingHere, stripePattern, table} from './dom.js';
import {clipped, useTerms} from './format.js';
import {memoryView} from './memory_view.js';
import {kernelNamed, kernelNames, unpack} from './model.js';
import {occupancyView} from './occupancy_view.js';
import {overview} from './overview.js';
import {rooflineView} from './roofline_view.js';
import {go, indexFrom, linkTo, readRoute, recall, remember} from './route.js';
import {sourceView} from './source_view.js';
import {warpView} from './warp_view.js';

const KEYS = [
  ['1 to 7', 'Go to a view'],
  ['[ and ]', 'Previous and next kernel'],
  ['↑ and ↓', 'Choose a source line or an access'],
  ['← and →', 'Step a warp, the wavefronts, or the focused timeline'],
  ['Space', 'Play or pause'],
  ['Home and End', 'First and last step'],
  ['n and p', 'Next and previous split or wasteful access'],
  ['+ and −', 'Zoom the focused timeline'],
  ['t', 'Light or dark'],
  ['?', 'This list'],
];

/** @param {(context: Context & {kernel: Kernel}) => View} show @returns {(context: Context) => View} */
function withKernel(show) {
  return ({kernel, ...rest}) => (kernel ? show({...rest, kernel}) : {element: nothingHere('No kernel ran.')});
}

/** @type {unknown} */
const data = JSON.parse(document.getElementById('data')?.textContent ?? '');
const page = unpack(/** @type {RawPage} */ (data));
const tabs = [
  ...(page.diff ? [{name: 'Compare', show: compareView}] : []),
  {name: 'Overview', show: overview},
  {name: 'Source', show: sourceView, ofKernel: true},
  {name: 'Warps', show: withKernel(warpView), ofKernel: true},
  {name: 'Memory', show: withKernel(memoryView), ofKernel: true},
  {name: 'Occupancy', show: withKernel(occupancyView), ofKernel: true},
  {name: 'Roofline', show: withKernel(rooflineView), ofKernel: true},
].map((tab) => ({ofKernel: false, ...tab, id: tab.name.toLowerCase()}));

const header = h('header', 'top');
const main = h('main', {tabindex: -1});
const help = h(
  'dialog',
  {'aria-label': 'Keys'},
  h('h2', '', 'Keys'),
  table(
    ['Key', 'Does'],
    KEYS.map(([key, meaning]) => h('tr', '', h('th', {scope: 'row'}, h('kbd', '', key)), h('td', '', meaning))),
  ),
  button('Close', 'Close', () => help.close()),
);
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

/** @type {View | undefined} */
let view;
/** @type {Record<string, () => void>} */
let globalKeys = {};

/** Whether the focus came by a click. Space then plays, and does not press that button again. */
let focusedByPointer = false;

function applyTheme() {
  document.documentElement.style.colorScheme = ['light', 'dark'].find((theme) => theme === recall('theme')) ?? '';
}

function switchTheme() {
  const {colorScheme} = document.documentElement.style;
  remember({theme: (colorScheme ? colorScheme === 'dark' : prefersDark.matches) ? 'light' : 'dark'});
  applyTheme();
  repaint();
}

/** The kernel with the first thing to fix, or else the one that takes longest. @param {Run} run */
function mostTellingKernel(run) {
  const blamed = [...run.findings, ...run.advice].find(({kernel}) => kernel);
  return (blamed && kernelNamed(run, blamed.kernel)) ?? [...run.kernels].sort((a, b) => b.seconds - a.seconds).at(0);
}

/** @param {Context} context @param {typeof tabs[number]} tab */
function choosers({run, kernel}, tab) {
  const names = kernelNames(run).map((name) => clipped(name, 70));
  const hasHost =
    tab.id === 'source' && run.findings.some((finding) => !finding.kernel && finding.locations.length > 0);
  const showRun = (/** @type {number} */ index) =>
    go({view: tab.id, run: index, kernel: page.runs[index].kernels.find(({name}) => name === kernel?.name)?.index});
  return [
    page.diff && tab.id !== 'compare' && chooser('Run', ['old', 'new'], run.index, showRun),
    tab.ofKernel &&
      names.length > 0 &&
      chooser(
        'Kernel',
        hasHost || !kernel ? [...names, '(host code)'] : names,
        kernel?.index ?? names.length,
        (index) => go({view: tab.id, kernel: index < names.length ? index : 'host'}),
      ),
  ];
}

function render() {
  const viewBefore = recall('view');
  const scroll = history.state?.scroll;
  const scrollBefore = scrollY;
  const route = readRoute();
  const tab = tabs.find(({id}) => id === route.view) ?? tabs[0];
  const run = page.runs[indexFrom(route.run, page.runs.length, page.runs.length - 1)];
  const isHost = route.kernel === 'host' && (tab.id === 'source' || !tab.ofKernel);
  const kernel = isHost
    ? undefined
    : (run.kernels[indexFrom(route.kernel, run.kernels.length, -1)] ?? mostTellingKernel(run));
  const context = {page, run, kernel, route};
  const focused = document.activeElement?.id;
  remember({view: tab.id, run: run.index, kernel: kernel?.index ?? 'host'});
  applyTheme();
  useTerms(run.terms);
  document.title = `${run.program} · ${tab.name} · warpscope`;

  fill(
    header,
    h(
      'h1',
      '',
      h('span', 'brand', 'warpscope'),
      h('span', {class: 'program', title: run.program}, run.program),
      h('span', {class: 'aside', title: run.device.product_name}, run.device.name),
    ),
    h(
      'nav',
      {'aria-label': 'Views'},
      tabs.map(({id, name}) =>
        h('a', {id: `tab-${id}`, ...linkTo({view: id}), 'aria-current': id === tab.id && 'page'}, name),
      ),
    ),
    h(
      'div',
      'tools',
      choosers(context, tab),
      button('◐', 'Light or dark (t)', switchTheme),
      button('?', 'Keys (?)', () => help.showModal()),
    ),
  );
  view = tab.show(context);
  fill(main, view.element);
  view.shown?.();
  // In a notebook's frame, the keyboard stays with the cell until the page is clicked.
  if (window === parent || document.hasFocus())
    ((focused && document.getElementById(focused)) || main).focus({preventScroll: true});
  scrollTo(0, scroll ?? (viewBefore === tab.id ? scrollBefore : 0));

  /** @param {number} by */
  const turn = (by) =>
    kernel && go({view: tab.id, kernel: (kernel.index + by + run.kernels.length) % run.kernels.length});
  globalKeys = {
    ...Object.fromEntries(tabs.map(({id}, index) => [index + 1, () => go({view: id})])),
    '[': () => turn(-1),
    ']': () => turn(1),
    t: switchTheme,
    '?': () => help.showModal(),
  };
}

/** Whether the focused control has its own use for the key. @param {KeyboardEvent} event */
function belongsToControl({target, key}) {
  if (!(target instanceof Element)) return false;
  if (target.matches('input[type=number], dialog *')) return true;
  // A list keeps the focus after a choice, and needs only these for the next one.
  if (target.matches('select')) return key === 'ArrowUp' || key === 'ArrowDown';
  if (target.matches('input')) return key.length > 1;
  return key === ' ' && !focusedByPointer && target.matches('button, summary');
}

document.addEventListener('pointerdown', () => (focusedByPointer = true));
document.addEventListener('keydown', (event) => {
  if (event.key === 'Tab') focusedByPointer = false;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || belongsToControl(event)) return;
  const action = view?.keys?.[event.key] ?? globalKeys[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
window.addEventListener('hashchange', render);
prefersDark.addEventListener('change', repaint);
document.body.append(stripePattern(), header, main, help);
render();

// Every memory instruction of a kernel, and the picture of the one that is chosen.

import {accessName, accessPanel, unitOf} from './access_panel.js';
import {excessText} from './costs.js';
import {fill, h, nothingHere, panel, reveal} from './dom.js';
import {capital, clamp, counted, grouped, largest, prose} from './format.js';
import {paintPtx, paintSource} from './highlight.js';
import {placeInRoute, placeText, sameLine, sourceText} from './model.js';
import {indexFrom, link, remember} from './route.js';

/** @param {Run} run @param {KernelAccess} access */
function introduction(run, {file, line, sample, text}) {
  const which = sample.total_cost > sample.total_ideal ? 'the worst' : 'the first';
  const where = {file, line};
  return [
    h(
      'div',
      'snippet',
      link({view: 'source', line: placeInRoute(run, where)}, placeText(run, where)),
      h('code', '', paintSource(sourceText(run, where)?.trim() ?? '')),
    ),
    h(
      'p',
      'aside',
      text && [h('code', '', paintPtx(text)), ' · '],
      `${capital(which)} of ${counted(sample.requests, 'request')}`,
    ),
  ];
}

/** @param {Context & {kernel: Kernel}} context @returns {View} */
export function memoryView({run, kernel, route}) {
  const {accesses} = kernel;
  const untraced =
    kernel.traces.length === 0 &&
    run.analysis !== 'off' &&
    'Only wasteful accesses are kept, unless the run has `--html` or `--trace auto`.';
  if (accesses.length === 0)
    return {element: nothingHere('There is no access of this kernel to show. ', untraced && prose(untraced))};

  const waste = accesses.map(({sample}) => sample.total_cost - sample.total_ideal);
  let chosen = indexFrom(route.access, accesses.length, Math.max(0, waste.indexOf(largest(waste))));
  const holder = h('div', 'stack');
  const items = accesses.map(({sample}, index) => {
    const excess = excessText(sample.total_cost, sample.total_ideal);
    const average = sample.total_cost / Math.max(1, sample.requests);
    return h(
      'button',
      {type: 'button', class: 'item', tabindex: -1, onclick: () => choose(index)},
      h('span', 'text', prose(accessName(sample))),
      h('span', 'aside', `${grouped(average)} ${unitOf(sample)}${grouped(average) === '1' ? '' : 's'}`),
      h('b', excess ? 'excess' : 'fine', excess || (waste[index] > 0 ? '≈' : '✓')),
    );
  });
  const list = h(
    'div',
    {class: 'scroll items', role: 'group', 'aria-label': 'Accesses'},
    accesses.map((access, index) => [
      !(index > 0 && sameLine(access, accesses[index - 1])) && h('h3', '', placeText(run, access)),
      items[index],
    ]),
  );

  /** @type {View} */
  const view = {
    element: h(
      'div',
      'memory-view',
      panel('Accesses', h('span', 'aside', '↑ and ↓ choose'), list, untraced && h('p', 'body aside', prose(untraced))),
      holder,
    ),
    shown: () => choose(chosen),
  };
  /** @param {number} index */
  function choose(index) {
    items[chosen].ariaCurrent = null;
    items[chosen].tabIndex = -1;
    chosen = clamp(index, 0, accesses.length - 1);
    items[chosen].ariaCurrent = 'true';
    items[chosen].tabIndex = 0;
    if (list.contains(document.activeElement)) items[chosen].focus({preventScroll: true});
    reveal(items[chosen]);
    remember({access: chosen});
    const shown = accessPanel(run, accesses[chosen].sample, introduction(run, accesses[chosen]));
    fill(holder, shown.element);
    view.keys = {...shown.keys, ArrowDown: () => choose(chosen + 1), ArrowUp: () => choose(chosen - 1)};
  }
  return view;
}

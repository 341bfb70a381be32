// What `--watch` found: each write of an element, and where its first NaN came from.

import {firstFew, snippet} from './cards.js';
import {h, panel} from './dom.js';
import {capital, counted, prose} from './format.js';
import {kernelNamed} from './model.js';
import {witnessLink} from './witnesses.js';

/** @param {string} title @param {[name: string, value: string][]} pairs */
function valueList(title, pairs) {
  const items = pairs.map(([name, value]) => h('code', /\bnan\b/.test(value) ? 'odd' : '', `${name} = ${value}`));
  return pairs.length > 0 && h('p', 'value-list', h('span', 'aside', title), items);
}

/** @param {NamedValue[]} [variables] */
function variableList(variables = []) {
  return valueList(
    'With',
    variables.map(({name, value}) => [name, value]),
  );
}

/** @param {Run} run @param {WatchedWrite} write */
function writeRow(run, write) {
  const {value, deed, writer, by, loads = [], earlier_loads, omitted_before} = write;
  const kernel = kernelNamed(run, write.kernel ?? '');
  return h(
    'li',
    '',
    omitted_before !== undefined && h('p', 'aside omitted', `⋯ ${counted(omitted_before, 'more write')}`),
    h('code', `written ${/\bnan\b/.test(value) ? 'odd' : ''}`, value || '?'),
    h(
      'div',
      '',
      h(
        'p',
        'writer',
        h('span', '', prose(capital(writer ? `${deed} by ${writer}` : deed))),
        by?.step !== undefined && witnessLink(run, kernel, by, 'Step through it'),
      ),
      snippet(run, kernel, write.where, ''),
      valueList(
        earlier_loads ? `Loaded ${counted(earlier_loads, 'value')}, and then` : 'Loaded',
        loads.map((load) => [load.element, load.value]),
      ),
      variableList(write.variables),
    ),
  );
}

/** @param {Run} run @param {NanOrigin} origin */
function nanCard(run, {kernel: signature, by, callers = [], made, how, maker, variables}) {
  const kernel = kernelNamed(run, signature);
  const headline = made
    ? `The first NaN was made by ${maker}`
    : `The NaN was already in \`${how}\` when it was read by ${maker}`;
  return h(
    'article',
    'card warning',
    h('header', '', h('h3', '', prose(headline))),
    snippet(run, kernel, by.where, made ? how : '') || (made && h('p', 'label', how)),
    callers.map((place) => snippet(run, kernel, place, 'called from here')),
    variableList(variables),
    h('footer', '', witnessLink(run, kernel, by, 'Step through it')),
  );
}

/** @param {Run} run */
export function watchPanels(run) {
  return run.watches.map((watch, index) => {
    if (!watch.is_watched) return h('p', 'notice', prose(`${watch.headline}.`));
    const list = h('ol', 'writes');
    const more = firstFew(`watch-${index}`, watch.writes, 6, (write) => writeRow(run, write), list);
    const notes = watch.notes.map((note) => h('p', 'aside', prose(`${capital(note)}.`)));
    const lead =
      (watch.nan || notes.length > 0) && h('div', 'body watch-lead', watch.nan && nanCard(run, watch.nan), notes);
    return panel(prose(watch.headline), null, lead, list, more);
  });
}

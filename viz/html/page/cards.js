// A finding or a piece of advice, with the ways to look into it.

import {h} from './dom.js';
import {capital, clipped, counted, duration, prose} from './format.js';
import {paintSource} from './highlight.js';
import {kernelNamed, placeInRoute, placeText, sourceText, worstAccessAt, worstTraceAt} from './model.js';
import {indexFrom, link, recall, remember} from './route.js';
import {racePicture, witnessLinks} from './witnesses.js';

const SIGNS = {error: '✕', warning: '▲', note: '●', advice: '◆'};

/** The trace that shows each kind of advice. The other kinds are about occupancy. @type {Record<string, Reason['kind'] | undefined>} */
const WAYS = {
  'bank-conflict': 'banks',
  uncoalesced: 'sectors',
  divergence: 'divergence',
  'uneven-loop': 'divergence',
  'atomic-contention': 'atomics',
  'serialized-constant': 'constants',
};

/** @param {keyof SIGNS} severity @param {string} text */
export function badge(severity, text) {
  return h('span', `badge ${severity}`, h('span', {'aria-hidden': 'true'}, SIGNS[severity]), ` ${text}`);
}

/** @param {Run} run @param {Kernel | undefined} kernel @param {Place} place @param {string} label */
export function snippet(run, kernel, place, label) {
  const route = {view: 'source', run: run.index, kernel: kernel?.index ?? 'host', line: placeInRoute(run, place)};
  return (
    place.line > 0 &&
    h(
      'div',
      'snippet',
      link(route, placeText(run, place)),
      h('code', '', paintSource(sourceText(run, place)?.trim() ?? '')),
      label && h('span', 'label', prose(label)),
    )
  );
}

/** @param {[title: string, text: string][]} entries */
function remarks(entries) {
  return h(
    'dl',
    '',
    entries.map(([title, text]) => text && [h('dt', '', title), h('dd', '', prose(capital(text)))]),
  );
}

/** @param {Run} run @param {Finding} finding @param {Place} [shownAt] The line that it stands under, in the source. */
export function findingCard(run, finding, shownAt) {
  const kernel = kernelNamed(run, finding.kernel);
  const aside = [!shownAt && kernel && clipped(kernel.name, 60), finding.count > 1 && counted(finding.count, 'time')];
  return h(
    'article',
    `card ${finding.severity}`,
    h(
      'header',
      '',
      badge(finding.severity, `${finding.severity}: ${finding.kind}`),
      h('h3', '', prose(finding.message)),
      h('span', 'aside', aside.filter(Boolean).join(' · ')),
    ),
    finding.locations.map((place) =>
      place === shownAt
        ? place.label && h('p', 'label', prose(capital(place.label)))
        : snippet(run, kernel, place, place.label),
    ),
    kernel && racePicture(run, kernel, finding),
    remarks([...finding.notes.map((note) => /** @type {[string, string]} */ (['Note', note])), ['Fix', finding.fix]]),
    kernel && h('footer', '', witnessLinks(run, kernel, finding)),
  );
}

/** Links to the pictures of a line. @param {Run} run @param {Kernel} kernel @param {Place} place @param {Advice} [advice] */
export function lookCloser(run, kernel, place, advice) {
  const way = advice && WAYS[advice.kind];
  if (advice && ['double-precision', 'local-array'].includes(advice.kind)) return [];
  if (advice && !way) return [link({view: 'occupancy', kernel: kernel.index}, 'See the occupancy', 'action')];
  const access = way === 'divergence' ? -1 : worstAccessAt(kernel, place, advice?.array);
  const trace = worstTraceAt(kernel, place, way);
  const sample = kernel.accesses[access]?.sample;
  const shown =
    sample?.operation === 'atomic' || sample?.space === 'constant'
      ? 'queue'
      : sample?.space === 'shared'
        ? 'banks'
        : 'sectors';
  return [
    access >= 0 && link({view: 'memory', kernel: kernel.index, access}, `See the ${shown}`, 'action'),
    trace >= 0 &&
      link(
        {view: 'warps', kernel: kernel.index, trace, find: placeInRoute(run, place)},
        'Watch the worst warp',
        'action',
      ),
  ];
}

/** @param {Run} run @param {Advice} advice */
export function adviceCard(run, advice, inPlace = false) {
  const kernel = kernelNamed(run, advice.kernel);
  const aside = [
    !inPlace && kernel && clipped(kernel.name, 60),
    advice.seconds_saved >= 1e-7 && `saves about ${duration(advice.seconds_saved)}`,
  ];
  return h(
    'article',
    'card advice',
    h(
      'header',
      '',
      badge('advice', advice.kind),
      h('h3', '', prose(advice.message)),
      h('span', 'aside', aside.filter(Boolean).join(' · ')),
    ),
    (!inPlace && snippet(run, kernel, advice.where, advice.cost)) || h('p', 'label', prose(capital(advice.cost))),
    advice.callers.map((place) => snippet(run, kernel, place, 'called from here')),
    remarks([
      ['Cause', advice.cause],
      ['Fix', advice.fix],
    ]),
    kernel && h('footer', '', lookCloser(run, kernel, advice.where, advice)),
  );
}

/**
 * Shows the first few of `items`, and more on request.
 * @template T
 * @param {string} name For the address.
 * @param {T[]} items @param {number} atFirst @param {(item: T) => HTMLElement} show @param {HTMLElement} holder
 */
export function firstFew(name, items, atFirst, show, holder) {
  const AT_A_TIME = 100;
  holder.append(...items.slice(0, Math.max(atFirst, indexFrom(recall(`more-${name}`), Infinity))).map(show));
  const label = () => `Show more (${items.length - holder.children.length} left)`;
  const more = h(
    'button',
    {
      type: 'button',
      class: 'more',
      onclick: () => {
        holder.append(...items.slice(holder.children.length, holder.children.length + AT_A_TIME).map(show));
        remember({[`more-${name}`]: holder.children.length});
        more.textContent = label();
        more.hidden = holder.children.length === items.length;
      },
    },
    label(),
  );
  return items.length > holder.children.length && more;
}

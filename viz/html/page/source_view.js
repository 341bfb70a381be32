// The source with its costs and findings, beside its PTX.

import {adviceCard, badge, findingCard, lookCloser} from './cards.js';
import {CodeTable} from './code_table.js';
import {COSTS, costText, excessText, heatColumns} from './costs.js';
import {fill, h, legend, nothingHere, panel} from './dom.js';
import {clamp, prose} from './format.js';
import {keyOf, placeFrom, placeInRoute, placeText, sameLine} from './model.js';
import {PtxPane} from './ptx_pane.js';
import {link, remember} from './route.js';

/** What goes under each line: the kernel's findings and advice, or with no kernel the host's. @param {Run} run @param {Kernel | undefined} kernel */
function annotate(run, kernel) {
  /** @type {Map<string, HTMLElement[]>} */
  const notes = new Map();
  /** @type {Place[]} */
  const places = [];
  /** @param {Place} place @param {HTMLElement} note */
  function add(place, note) {
    if (place.line === 0) return;
    places.push(place);
    notes.set(keyOf(place), [...(notes.get(keyOf(place)) ?? []), note]);
  }
  const signatures = new Set(run.kernels.map((other) => other.kernel));
  for (const finding of run.findings) {
    const [first, ...others] = finding.locations;
    if (!first || (kernel ? finding.kernel !== kernel.kernel : signatures.has(finding.kernel))) continue;
    add(first, findingCard(run, finding, first));
    for (const place of others.filter((other) => !sameLine(other, first))) {
      add(place, h('p', 'related', badge(finding.severity, finding.kind), ' ', prose(place.label)));
    }
  }
  for (const advice of run.advice) {
    if (advice.kernel === kernel?.kernel) add(advice.where, adviceCard(run, advice, true));
  }
  return {places, notesAt: (/** @type {Place} */ place) => notes.get(keyOf(place))};
}

/** @param {Run} run @param {Kernel} kernel @param {Place} place */
function lineDetails(run, kernel, place) {
  const counters = kernel.lines.find((line) => sameLine(line, place))?.counters;
  const costs = counters
    ? COSTS.filter((cost) => cost.spent(counters) > 0).map((cost) => costText(cost, counters))
    : [];
  return [
    h('h3', '', placeText(run, place)),
    h(
      'ul',
      '',
      (costs.length > 0 ? costs : ['Nothing was counted on this line.']).map((text) => h('li', '', text)),
    ),
    h('footer', '', lookCloser(run, kernel, place)),
  ];
}

/** A memory instruction links to its picture. @param {Kernel} kernel */
function accessLinks(kernel) {
  const accessAt = new Map(kernel.accesses.map(({instruction}, access) => [instruction, access]));
  return (/** @type {number} */ instruction) => {
    const access = accessAt.get(instruction);
    if (access === undefined) return null;
    const {total_cost: cost, total_ideal: ideal} = kernel.accesses[access].sample;
    const excess = excessText(cost, ideal);
    const text = excess ? `${excess} ideal` : cost > ideal ? 'nearly ideal' : 'ideal';
    return link({view: 'memory', access}, text, excess ? 'excess' : 'fine');
  };
}

/** @param {Context} context @returns {View} */
export function sourceView({run, kernel, route}) {
  const annotations = annotate(run, kernel);
  const columns = heatColumns(kernel?.lines.map((line) => line.counters) ?? []);
  const linked = placeFrom(run, route.line);
  const places = linked ? [...annotations.places, linked] : annotations.places;
  const code = new CodeTable(run, kernel, {...annotations, places, columns, onPick: select, onHover: hover});
  const ptx = new PtxPane(kernel?.code ?? [], {
    onPick: (place) => select(place, false),
    onHover: hover,
    noteAt: kernel && accessLinks(kernel),
  });
  const details = h('div', {class: 'details', 'aria-live': 'polite'});
  const busiest = [...(kernel?.lines ?? [])].sort(
    (a, b) => b.counters.warp_instructions - a.counters.warp_instructions,
  )[0];
  /** @type {Place | undefined} */
  let current = linked ?? annotations.places[0] ?? busiest;

  /** @param {Place} place */
  function select(place, scrollsPtx = true) {
    current = place;
    code.select(place);
    if (scrollsPtx) ptx.reveal(ptx.code.findIndex((instruction) => sameLine(instruction, place)));
    ptx.mark('current', (instruction) => sameLine(instruction, place));
    if (kernel) fill(details, lineDetails(run, kernel, place));
    remember({line: placeInRoute(run, place)});
  }
  /** @param {Place | undefined} place */
  function hover(place) {
    code.mark('hovered', place ? [place] : []);
    ptx.mark('hovered', (instruction) => place !== undefined && sameLine(instruction, place));
  }
  /** @param {number} by */
  function move(by) {
    const index = code.places.findIndex((place) => current && sameLine(place, current));
    select(code.places[clamp(index + by, 0, code.places.length - 1)]);
  }

  if (code.places.length === 0 && ptx.code.length === 0) {
    return {
      element: nothingHere(kernel ? 'Nothing was counted in this kernel.' : 'No finding points at the host’s code.'),
    };
  }
  const key =
    columns.length > 0 &&
    legend([
      ['needed', 'needed'],
      ['wasted', 'wasted; 8× is eight times the ideal'],
    ]);
  const ptxPanel =
    kernel &&
    panel(
      'PTX',
      h('span', 'aside', '↑ and ↓ choose a line'),
      ptx.code.length > 0 ? ptx.element : nothingHere('This report has no PTX for the kernel.'),
      details,
    );
  return {
    element: h('div', kernel ? 'source-view full' : 'full', panel('Source', key, code.element), ptxPanel),
    keys: code.places.length > 0 ? {ArrowDown: () => move(1), ArrowUp: () => move(-1)} : {},
    shown: () => current && select(current),
  };
}

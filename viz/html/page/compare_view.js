// Two runs side by side. Any kernel of the one can be set against any of the other.

import {findingCard, firstFew} from './cards.js';
import {CodeTable} from './code_table.js';
import {COSTS, heatColumns} from './costs.js';
import {bar, chooser, h, nothingHere, panel, table} from './dom.js';
import {capital, clipped, counted, duration, grouped, percent, prose, words} from './format.js';
import {differingLines} from './line_diff.js';
import {kernelNamed, kernelNames, sourceText} from './model.js';
import {leftOutNotice, tile} from './overview.js';
import {go, indexFrom, link} from './route.js';

/** @typedef {{name: string, of: (kernel: Kernel) => number, text: (value: number) => string, higherIsBetter?: boolean}} Measure */

/** Named as `warpscope diff` names them. @type {Measure[]} */
const MEASURES = [
  {name: 'estimated time', of: (kernel) => kernel.seconds / kernel.checked_launches, text: duration},
  ...[
    'warp_instructions',
    'divergent_branches',
    'global_load_sectors',
    'global_store_sectors',
    'shared_load_wavefronts',
    'shared_store_wavefronts',
    'bank_conflicts',
    'atomic_conflicts',
    'constant_addresses',
    'local_requests',
  ].map((counter) => ({
    name: counter.replaceAll('_', ' '),
    of: (/** @type {Kernel} */ kernel) => kernel.counters[counter] / kernel.checked_launches,
    text: (/** @type {number} */ amount) => grouped(amount < 1000 ? amount : Math.round(amount)),
  })),
  {name: 'occupancy %', of: (kernel) => 100 * kernel.occupancy.occupancy, text: grouped, higherIsBetter: true},
];

/** @param {Run} run @param {string} name */
function measureName(run, name) {
  return capital(run.is_opencl ? name.replace(/^local /, 'private ').replace(/^shared /, 'local ') : words(name));
}

/** Whether a kernel's counters and times are whole. @param {Run} run @param {Kernel} kernel */
function wasCounted(run, kernel) {
  return run.analysis !== 'off' && !kernel.cut_short && kernel.checked_launches > 0;
}

/** @param {Run[]} runs @param {Kernel} before @param {Kernel} after @param {KernelDiff['changes']} changes */
function measureTable([oldRun, run], before, after, changes) {
  if (!wasCounted(oldRun, before) || !wasCounted(run, after)) {
    return nothingHere(
      'These costs are not compared: one of the runs did not count them, or did not finish the kernel.',
    );
  }
  const rows = MEASURES.map(({name, of, text, higherIsBetter = false}) => {
    const [from, to] = [of(before), of(after)];
    if (from === 0 && to === 0) return null;
    const isSame = Math.abs(to - from) <= 1e-9 * from;
    const isBetter = to > from === higherIsBetter;
    const size = from === 0 ? 'new' : `${to > from ? '+' : '−'}${percent(Math.abs(to / from - 1))}`;
    const verdict = isBetter
      ? '✓ better'
      : changes.some(({measure, regression}) => measure === name && regression)
        ? '✕ regression'
        : '▲ worse';
    return h(
      'tr',
      '',
      h('th', {scope: 'row'}, measureName(run, name)),
      [from, to].map((value) => h('td', 'figure timed long', text(value), bar(value / Math.max(from, to)))),
      h('td', '', isSame ? h('span', 'aside', 'same') : [h('b', isBetter ? 'fine' : 'excess', verdict), ` ${size}`]),
    );
  });
  return h('div', 'wide', table(['For each launch', 'Old', 'New', 'Change'], rows, 'measures'));
}

/** A kernel's own lines from its heading on, and then those that it runs elsewhere. @param {Run} run @param {Kernel} kernel */
function placesOf(run, {lines, where}) {
  const isOwn = (/** @type {Place} */ {file, line}) => file === where.file && line >= where.line;
  const last = lines.filter(isOwn).reduce((most, {line}) => Math.max(most, line), where.line);
  const own = [...(run.sources.get(where.file)?.lines.keys() ?? [])].filter(
    (line) => line >= where.line && line <= last,
  );
  return [...own.map((line) => ({file: where.file, line})), ...lines.filter((place) => !isOwn(place))];
}

/** A kernel's source on the scale of both, with the lines marked that the other lacks. @param {Run[]} runs @param {Kernel[]} pair @param {0 | 1} side */
function sourceSide(runs, pair, side) {
  const perLaunch = pair.map((kernel) => ({
    ...kernel,
    lines: kernel.lines.map((line) => ({
      ...line,
      counters: Object.fromEntries(
        Object.entries(line.counters).map(([name, count]) => [name, count / kernel.checked_launches]),
      ),
    })),
  }));
  const columns = heatColumns(
    perLaunch.flatMap(({lines}) => lines.map((line) => line.counters)),
    COSTS.filter(({title}) => title !== 'Splits'),
  );
  const code = new CodeTable(runs[side], perLaunch[side], {columns, name: `open-${side}`});
  const places = pair.map((kernel, which) => placesOf(runs[which], kernel));
  const [oldLines, newLines] = places.map((own, which) =>
    own.map((place) => sourceText(runs[which], place)?.trim() ?? ''),
  );
  code.mark(
    side === 0 ? 'removed' : 'added',
    differingLines(oldLines, newLines)[side].map((index) => places[side][index]),
  );
  return panel(
    [side === 0 ? 'Old: ' : 'New: ', h('code', '', clipped(pair[side].name, 40))],
    [
      h('span', 'aside', `${side === 0 ? '−' : '+'} marks lines that differ`),
      link({view: 'source', run: side, kernel: pair[side].index}, 'Open', 'action'),
    ],
    code.element,
  );
}

/** @param {string} title @param {Run} run @param {Finding[]} findings */
function findingsPanel(title, run, findings) {
  const list = h('div', 'cards');
  return (
    findings.length > 0 &&
    panel(
      title,
      null,
      list,
      firstFew(title.split(' ')[0].toLowerCase(), findings, 4, (finding) => findingCard(run, finding), list),
    )
  );
}

/** @param {Run[]} runs @param {Diff} diff */
function summary([before, after], diff) {
  /** @param {(run: Run) => string} text */
  const both = (text) => `${text(before)} → ${text(after)}`;
  /** @param {Run} run */
  const onlyIn = (run) => run.totals.kernels - diff.paired_count;
  return h(
    'div',
    'tiles',
    tile(
      'Verdict',
      diff.passes
        ? '✓ No regressions'
        : diff.regressions > 0
          ? `✕ ${counted(diff.regressions, 'regression')}`
          : '✕ Not all compared',
      both(({program}) => clipped(program, 24)),
      diff.passes ? 'good' : 'bad',
    ),
    tile(
      'In kernels',
      both(({totals, analysis}) => (analysis === 'off' ? 'not timed' : duration(totals.kernel_seconds))),
      'estimated, over all launches',
    ),
    tile(
      'Errors',
      both(({totals}) => grouped(totals.errors)),
      `suggestions: ${both(({totals}) => grouped(totals.suggestions))}`,
    ),
    tile(
      'Kernels',
      `${grouped(diff.changed_count)} changed`,
      `${grouped(diff.unchanged_count)} unchanged, ${onlyIn(after)} new, ${onlyIn(before)} gone`,
    ),
  );
}

/** @param {Run[]} runs @param {Diff} diff @param {Route} route */
function kernelPair(runs, diff, route) {
  const [oldRun, newRun] = runs;
  if (runs.some(({kernels}) => kernels.length === 0)) return nothingHere('One of the runs has no kernel to compare.');
  const diffOf = new Map(diff.kernels.map((kernel) => [kernel.after, kernel]));
  /** @param {Kernel} kernel */
  const statusOf = (kernel) => {
    const compared = diffOf.get(kernel.kernel);
    if (!compared) return 'new';
    if (compared.changes.some(({regression}) => regression)) return 'regressed';
    if (!compared.costs_compared) return 'not compared';
    return compared.changes.length > 0 ? 'changed' : 'unchanged';
  };
  const statuses = newRun.kernels.map(statusOf);
  /** @param {Kernel} kernel */
  const rankOf = (kernel) =>
    ['regressed', 'not compared', 'changed', 'new', 'unchanged'].indexOf(statuses[kernel.index]);
  const [mostTelling] = [...newRun.kernels].sort((a, b) => rankOf(a) - rankOf(b) || b.seconds - a.seconds);
  const after = newRun.kernels[indexFrom(route.new, statuses.length, mostTelling.index)];
  const compared = diffOf.get(after.kernel);
  const match = compared && kernelNamed(oldRun, compared.before);
  const likeliest = match ?? oldRun.kernels.find(({kernel}) => diff.kernels.every((pair) => pair.before !== kernel));
  const before = oldRun.kernels[indexFrom(route.old, oldRun.kernels.length, likeliest?.index)];
  const choosers = [
    chooser(
      'Old kernel',
      kernelNames(oldRun).map((name) => clipped(name, 50)),
      before.index,
      (index) => go({view: 'compare', old: index, new: after.index}),
    ),
    chooser(
      'New kernel',
      kernelNames(newRun).map((name, index) => `${clipped(name, 50)} (${statuses[index]})`),
      after.index,
      (index) => go({view: 'compare', old: undefined, new: index}),
    ),
  ];
  return [
    panel('Costs', choosers, measureTable(runs, before, after, (before === match && compared?.changes) || [])),
    h('div', 'side-by-side', sourceSide(runs, [before, after], 0), sourceSide(runs, [before, after], 1)),
  ];
}

/** @param {Context} context @returns {View} */
export function compareView({page: {runs, diff}, route}) {
  if (!diff) return {element: nothingHere('This page has only one run.')};
  return {
    element: h(
      'div',
      'stack',
      leftOutNotice([...diff.left_out, ...runs.flatMap((run) => run.left_out)]),
      summary(runs, diff),
      diff.not_compared.length > 0 &&
        h(
          'ul',
          'notice',
          diff.not_compared.map(({text}) => h('li', '', prose(`Not compared: ${text}.`))),
        ),
      findingsPanel('New findings', runs[1], diff.new_findings),
      kernelPair(runs, diff, route),
      findingsPanel('Findings that were not checked again', runs[0], diff.unchecked_findings),
      findingsPanel(
        diff.suppresses_more ? 'Fixed or suppressed findings' : 'Fixed findings',
        runs[0],
        diff.fixed_findings,
      ),
      h(
        'ul',
        'footnotes',
        diff.caveats.map(({text}) => h('li', '', prose(`${capital(text)}.`))),
      ),
    ),
  };
}

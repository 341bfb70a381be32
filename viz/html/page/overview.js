// The first view: what to fix, when things ran, and what each kernel costs.

import {adviceCard, badge, findingCard, firstFew} from './cards.js';
import {HUES} from './code_table.js';
import {excessText} from './costs.js';
import {bar, h, nothingHere, panel, table} from './dom.js';
import {
  byteSize,
  capital,
  clipped,
  counted,
  duration,
  grouped,
  largest,
  launchText,
  percent,
  prose,
  words,
} from './format.js';
import {bottleneckOf, kernelNames} from './model.js';
import {link} from './route.js';
import {timelinePanel} from './timeline.js';
import {watchPanels} from './watch_panel.js';

/** @param {string} title @param {Child} value @param {string} detail */
export function tile(title, value, detail, style = '') {
  return h('div', `tile ${style}`, h('span', 'title', title), h('strong', '', value), h('span', 'detail', detail));
}

/** The tick is only for a run that went to its end, with every check on every launch. @param {Run} run */
function correctnessTile({totals, findings, analysis, ended_early: endedEarly}) {
  const unchecked = totals.unchecked_launches;
  const gaps = [
    endedEarly && 'the rest was not checked',
    unchecked > 0 && `${grouped(unchecked)} of ${counted(totals.launches, 'launch', 'launches')} not checked`,
    analysis !== 'all' && 'not all checks ran',
    findings.some((finding) => finding.kind === 'incomplete-check') && 'a check was incomplete',
  ].filter(Boolean);
  const detail = [
    ...gaps,
    counted(totals.warnings, 'warning'),
    ...(totals.suppressed > 0 ? [`${grouped(totals.suppressed)} suppressed`] : []),
  ].join(', ');
  if (totals.errors > 0) return tile('Correctness', `✕ ${counted(totals.errors, 'error')}`, detail, 'bad');
  if (endedEarly) return tile('Correctness', '▲ Ended early', detail, 'warning');
  if (totals.launches === 0) return tile('Correctness', 'No kernel ran', detail);
  return gaps.length > 0
    ? tile('Correctness', 'No errors in part', detail)
    : tile('Correctness', '✓ No errors', detail, 'good');
}

/** @param {Run} run */
function tiles(run) {
  const {totals, transfers, analysis} = run;
  const {host_to_device: up, device_to_host: down} = transfers;
  return h(
    'div',
    'tiles',
    correctnessTile(run),
    tile(
      'Speed',
      analysis === 'off' ? 'Not counted' : counted(totals.suggestions, 'suggestion'),
      analysis === 'off' ? 'the analysis was off' : 'for the kernels',
    ),
    tile(
      'In kernels',
      totals.kernel_seconds > 0 ? duration(totals.kernel_seconds) : '–',
      `${counted(totals.launches, 'launch', 'launches')} of ${counted(totals.kernels, 'kernel')}`,
    ),
    tile(
      'In copies',
      up.estimated_seconds + down.estimated_seconds > 0 ? duration(up.estimated_seconds + down.estimated_seconds) : '–',
      `${byteSize(up.bytes)} in, ${byteSize(down.bytes)} out`,
    ),
  );
}

/** Errors, then warnings, then what would save the most time. @param {Run} run */
function fixFirst(run) {
  const isSerious = (/** @type {Finding} */ {severity, kind}) => severity !== 'note' || kind === 'program-ended';
  const items = [
    ...run.findings.filter(isSerious).map((finding) => () => findingCard(run, finding)),
    ...run.advice.map((advice) => () => adviceCard(run, advice)),
    ...run.findings.filter((finding) => !isSerious(finding)).map((note) => () => findingCard(run, note)),
  ];
  const list = h('div', 'cards');
  const more = firstFew('fixes', items, 4, (makeCard) => makeCard(), list);
  return panel(
    'What to fix first',
    items.length > 0 && h('span', 'aside', h('code', '', run.explain_command), ' teaches each kind'),
    items.length > 0 ? [list, more] : nothingHere('Nothing was found to fix.'),
  );
}

/** @param {Counters} counters @param {'global' | 'shared'} space @param {string} unit */
function perRequest(counters, space, unit) {
  const parts = ['load', 'store'].flatMap((operation) => {
    const count = (/** @type {string} */ name) => counters[`${space}_${operation}_${name}`];
    if (count('requests') === 0) return [];
    const excess = excessText(count(unit), count(`${unit}_ideal`));
    return h(
      'div',
      '',
      excess && h('b', 'excess', `${excess} ideal`),
      h('span', 'aside', `${operation}s `),
      grouped(count(unit) / count('requests')),
    );
  });
  return h('td', 'figure', parts.length > 0 ? parts : '–');
}

/** @param {Run} run */
function kernelTable(run) {
  const names = kernelNames(run);
  const longest = largest(run.kernels.map((kernel) => kernel.seconds));
  /** @param {Kernel} kernel */
  function row(kernel) {
    const {counters, index} = kernel;
    const errors = run.findings.filter(
      (finding) => finding.kernel === kernel.kernel && finding.severity === 'error',
    ).length;
    return h(
      'tr',
      '',
      h(
        'th',
        {scope: 'row', title: kernel.kernel},
        h('i', `swatch hue-${index % HUES}`),
        link({view: 'source', kernel: index}, clipped(names[index], 60)),
        errors > 0 && badge('error', counted(errors, 'error')),
        kernel.checked_launches < kernel.launches &&
          badge('warning', `${grouped(kernel.launches - kernel.checked_launches)} not checked`),
      ),
      h('td', '', kernel.shapes_vary && 'up to ', launchText(kernel.grid, kernel.block)),
      h('td', 'figure', grouped(kernel.launches)),
      h('td', 'figure timed', kernel.seconds > 0 ? [duration(kernel.seconds), bar(kernel.seconds / longest)] : '–'),
      h(
        'td',
        'figure',
        counters.warp_instructions > 0 ? grouped(counters.thread_instructions / counters.warp_instructions) : '–',
      ),
      perRequest(counters, 'global', 'sectors'),
      perRequest(counters, 'shared', 'wavefronts'),
      h('td', 'figure', link({view: 'occupancy', kernel: index}, percent(kernel.occupancy.occupancy))),
      h('td', '', kernel.time ? link({view: 'roofline', kernel: index}, words(bottleneckOf(run, kernel))) : '–'),
    );
  }
  const titles = [
    'Kernel',
    'Shape',
    'Launches',
    'Estimated time',
    'Active lanes',
    'Sectors per request',
    'Wavefronts per request',
    'Occupancy',
    'Held up by',
  ];
  const element = table(titles, null, 'kernels');
  const more = firstFew(
    'kernels',
    [...run.kernels].sort((a, b) => b.seconds - a.seconds),
    25,
    (kernel) => {
      const made = row(kernel);
      // A narrow window has no row of titles.
      [...made.cells].forEach((cell, column) => (cell.dataset.label = titles[column]));
      return made;
    },
    element.tBodies[0],
  );
  return panel(
    'Kernels',
    null,
    run.kernels.length > 0 ? [h('div', 'wide', element), more] : nothingHere('No kernel ran.'),
  );
}

/** @param {string[]} parts */
export function leftOutNotice(parts) {
  return (
    parts.length > 0 &&
    h('p', 'notice', `Left out to keep this page under 5 MB: ${parts.join('; ')}. The JSON report has everything.`)
  );
}

/** @param {Context} context @returns {View} */
export function overview({run}) {
  const notes =
    run.notes.length > 0 &&
    h(
      'ul',
      'footnotes',
      run.notes.map((note) => h('li', '', prose(`${capital(note)}.`))),
    );
  return {
    element: h(
      'div',
      'stack',
      leftOutNotice(run.left_out),
      tiles(run),
      watchPanels(run),
      fixFirst(run),
      timelinePanel(run),
      kernelTable(run),
      notes,
    ),
  };
}

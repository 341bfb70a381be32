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

/** @param {string} title @param {Child} value @param {string} detail */
export function tile(title, value, detail, style = '') {
  return h('div', `tile ${style}`, h('span', 'title', title), h('strong', '', value), h('span', 'detail', detail));
}

/** @param {Run} run */
function tiles({totals, transfers, analysis}) {
  const {host_to_device: up, device_to_host: down} = transfers;
  const unchecked = totals.unchecked_launches;
  const clean = unchecked > 0 ? 'No errors in part' : '✓ No errors';
  const besides = [
    unchecked > 0 && `${grouped(unchecked)} of ${counted(totals.launches, 'launch', 'launches')} not checked`,
    counted(totals.warnings, 'warning'),
    totals.suppressed > 0 && `${grouped(totals.suppressed)} suppressed`,
    analysis !== 'all' && 'not all checks ran',
  ];
  return h(
    'div',
    'tiles',
    tile(
      'Correctness',
      totals.errors > 0 ? `✕ ${counted(totals.errors, 'error')}` : clean,
      besides.filter(Boolean).join(', '),
      totals.errors > 0 ? 'bad' : unchecked > 0 ? '' : 'good',
    ),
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
  const serious = run.findings.filter((finding) => finding.severity !== 'note');
  const items = [
    ...serious.map((finding) => () => findingCard(run, finding)),
    ...run.advice.map((advice) => () => adviceCard(run, advice)),
    ...run.findings.slice(serious.length).map((note) => () => findingCard(run, note)),
  ];
  const list = h('div', 'cards');
  const more = firstFew(items, 4, (makeCard) => makeCard(), list);
  return panel(
    'What to fix first',
    items.length > 0 && h('span', 'aside', h('code', '', run.explain_command), ' teaches each kind'),
    items.length > 0 ? [list, more] : nothingHere('Nothing was found to fix.'),
  );
}

/** @param {Counters} counters @param {'global' | 'shared'} space @param {string} unit */
function perRequest(counters, space, unit) {
  /** @param {string} name */
  const both = (name) => counters[`${space}_load_${name}`] + counters[`${space}_store_${name}`];
  if (both('requests') === 0) return h('td', 'figure', '–');
  const excess = excessText(both(unit), both(`${unit}_ideal`));
  return h('td', 'figure', excess && h('b', 'excess', `${excess} ideal`), grouped(both(unit) / both('requests')));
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
    [...run.kernels].sort((a, b) => b.seconds - a.seconds),
    25,
    row,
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
      fixFirst(run),
      timelinePanel(run),
      kernelTable(run),
      notes,
    ),
  };
}

// The threads that had a bug: links to their traces, and the picture of a race.

import {h} from './dom.js';
import {capital, clipped, counted, prose, say} from './format.js';
import {WARP_SIZE, positionText} from './lanes.js';
import {placeInRoute} from './model.js';
import {link} from './route.js';

const DEEDS = {load: 'reads', store: 'writes', atomic: 'updates'};

/** @param {Kernel} kernel @param {Witness} witness */
function traceIndexOf(kernel, witness) {
  const warp = Math.floor(witness.thread_index / WARP_SIZE);
  return kernel.traces.findIndex(
    (trace) => trace.launch === witness.launch && trace.block_index === witness.block_index && trace.warp === warp,
  );
}

/** False if the page has no trace of that moment. @param {Run} run @param {Kernel | undefined} kernel @param {Witness} witness @param {string} text */
export function witnessLink(run, kernel, witness, text) {
  const index = kernel ? traceIndexOf(kernel, witness) : -1;
  if (!kernel || index < 0) return false;
  const {steps} = kernel.traces[index];
  const step = Math.min(witness.step ?? Infinity, steps.length - 1);
  const [first, count] = steps[step];
  const within = witness.step === undefined ? count - 1 : Math.max(0, (witness.instruction ?? 0) - first);
  const at = steps.slice(0, step).reduce((sum, [, length]) => sum + length, within);
  const lane = witness.thread_index % WARP_SIZE;
  return link({view: 'warps', run: run.index, kernel: kernel.index, trace: index, at, lane}, text, 'action');
}

/** @param {Kernel} kernel @param {Witness} witness @param {boolean} withBlock */
function threadName(kernel, witness, withBlock) {
  const shapes = kernel.traces[traceIndexOf(kernel, witness)] ?? kernel;
  const thread = say`thread ${positionText(shapes.block, witness.thread_index)}`;
  return withBlock ? say`block ${positionText(shapes.grid, witness.block_index)}, ${thread}` : thread;
}

/** @param {Run} run @param {Kernel} kernel @param {Finding} finding */
export function witnessLinks(run, kernel, {witnesses = []}) {
  const blocksDiffer = witnesses.some(({block_index}) => block_index !== witnesses[0].block_index);
  return witnesses.map((witness) => {
    const name = threadName(kernel, witness, blocksDiffer);
    const pick = `${clipped(kernel.name.split('<')[0], 40)}#${witness.launch}@${witness.block_index}/${Math.floor(witness.thread_index / WARP_SIZE)}`;
    return (
      witnessLink(run, kernel, witness, `Step through ${name}`) ||
      h('span', 'aside', prose(`\`--trace '${pick}'\` keeps a trace of ${name}.`))
    );
  });
}

/** @param {Run} run @param {Kernel} kernel @param {Place} place */
function lineLink(run, kernel, place) {
  const route = {view: 'source', run: run.index, kernel: kernel.index, line: placeInRoute(run, place)};
  return place.line > 0 && link(route, `line ${place.line}`);
}

/** @param {Run} run @param {Kernel} kernel @param {ThreadAccess} access */
function accessRow(run, kernel, {kind, where, element, value}, style = '') {
  const deed = h('span', '', `${DEEDS[kind]} `, h('code', '', `${element} ${kind === 'load' ? 'as' : '='} ${value}`));
  return h('div', `deed ${style}`, deed, lineLink(run, kernel, where));
}

/**
 * Each thread is a column, and time runs down. The two accesses stand side by side, since nothing orders them.
 * @param {Run} run @param {Kernel} kernel @param {Finding} finding
 */
export function racePicture(run, kernel, {witnesses = []}) {
  const stretches = witnesses.flatMap(({stretch}) => (stretch?.accesses[stretch.racing] ? [stretch] : []));
  if (stretches.length !== 2) return false;
  const shareBlock = witnesses[0].block_index === witnesses[1].block_index;
  /** @param {number} count */
  const gap = (count) => count > 0 && h('div', 'deed aside', `⋯ ${counted(count, 'more access', 'more accesses')}`);
  /** @param {(stretch: Stretch) => Child[]} barrierOf */
  const barriers = (barrierOf) => {
    const bars = stretches.map((stretch) => h('div', 'bound', barrierOf(stretch)));
    if (!shareBlock || bars[0].textContent !== bars[1].textContent) return bars;
    bars[0].classList.add('shared');
    return bars[0];
  };
  /** @param {Place} place @param {string} otherwise */
  const barrierAt = (place, otherwise) => (place.line > 0 ? ['barrier, ', lineLink(run, kernel, place)] : [otherwise]);
  /** @param {ThreadAccess[]} accesses */
  const rows = (accesses) => accesses.map((access) => accessRow(run, kernel, access));
  return h(
    'figure',
    {class: 'race', 'aria-label': 'The two threads of the race, between their barriers'},
    witnesses.map((witness) =>
      h(
        'b',
        '',
        capital(threadName(kernel, witness, !shareBlock)),
        h('span', 'aside', ` warp ${Math.floor(witness.thread_index / WARP_SIZE)}`),
      ),
    ),
    barriers(({opening}) => barrierAt(opening, 'the kernel starts')),
    stretches.map(({accesses, racing, omitted_before}) =>
      h('div', 'course before', gap(omitted_before), rows(accesses.slice(0, racing))),
    ),
    stretches.map(({accesses, racing}) => accessRow(run, kernel, accesses[racing], 'racing')),
    stretches.map(({accesses, racing, omitted_after}) =>
      h('div', 'course', rows(accesses.slice(racing + 1)), gap(omitted_after)),
    ),
    barriers(({closing, open_ended}) => barrierAt(closing, open_ended ? 'not followed further' : 'the kernel ends')),
    h(
      'figcaption',
      'aside',
      shareBlock
        ? 'No barrier lies between the two marked accesses, so either may come first.'
        : say`A barrier holds only within its own block, so either marked access may come first.`,
    ),
  );
}

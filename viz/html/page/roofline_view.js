// The kernels under the card's roofs, and what holds the chosen one up.

import {bar, caption, h, nothingHere, panel, picture, rule, svg, table} from './dom.js';
import {fitted} from './fitted.js';
import {
  capital,
  clamp,
  clipped,
  counted,
  duration,
  exactFlopRate,
  flopRate,
  largest,
  prose,
  roughly,
  rounded,
  words,
} from './format.js';
import {spreadMarks} from './roofline_marks.js';
import {linkTo} from './route.js';

const [LEFT, TOP] = [82, 16];
const LETTER = 7.5;
const PIPES = {fp32: 'FP32', fp64: 'FP64', tensor: 'tensor'};

/** A logarithmic axis over whole decades. @param {number} least @param {number} most @param {number} from @param {number} to */
function logAxis(least, most, from, to) {
  const first = Math.floor(clamp(Math.log10(least), -6, 18));
  const last = Math.ceil(clamp(Math.log10(most), first + 1, 19));
  return {
    ticks: Array.from({length: last - first + 1}, (_, decade) => 10 ** (first + decade)),
    at: (/** @type {number} */ value) =>
      from + ((to - from) * (clamp(Math.log10(value), first, last) - first)) / (last - first),
  };
}

/** @param {keyof typeof PIPES} pipe @param {number} cx @param {number} cy @param {number} r */
function pointOf(pipe, cx, cy, r) {
  if (pipe === 'fp64') return svg('rect', {class: 'point', x: cx - r, y: cy - r, width: 2 * r, height: 2 * r});
  if (pipe === 'tensor')
    return svg('path', {class: 'point', d: `M${cx} ${cy - 1.3 * r}l${1.2 * r} ${2.1 * r}h${-2.4 * r}z`});
  return svg('circle', {class: 'point', cx, cy, r});
}

/** @param {Run} run @param {Kernel} chosen @param {number} width */
function chart({device, kernels}, chosen, width) {
  const height = clamp(0.62 * width, 340, 560);
  const [right, bottom] = [width - 14, height - 46];
  const {memory_bytes_per_second: bandwidth, fp32_flops_per_second: fp32, fp64_flops_per_second: fp64} = device;
  const points = kernels
    .flatMap((kernel) => (kernel.roofline ? [{kernel, ...kernel.roofline}] : []))
    .sort((a, b) => b.kernel.seconds - a.kernel.seconds);
  const intensities = points.map((point) => point.flops_per_byte);
  // The tensor cores' peak depends on a kernel's types, so one kernel's is drawn: the chosen one's if it has one.
  const onTensorCores = points.filter(({pipe}) => pipe === 'tensor');
  const tensor = (onTensorCores.find(({kernel}) => kernel === chosen) ?? onTensorCores.at(0))?.peak_flops_per_second;
  const highest = Math.max(fp32, ...onTensorCores.map((point) => point.peak_flops_per_second));
  const widest = Math.max(20 * fp32, 5 * highest) / bandwidth;
  const x = logAxis(Math.min(0.1, ...intensities), Math.max(widest, ...intensities), LEFT, right);
  const y = logAxis(
    Math.min(x.ticks[0] * bandwidth, ...points.map((point) => point.flops_per_second)),
    1.4 * highest,
    bottom,
    TOP,
  );

  const slope = `M${LEFT} ${y.at(x.ticks[0] * bandwidth)}`;
  /** @param {number} peak */
  const roof = (peak) => `${slope}L${x.at(peak / bandwidth)} ${y.at(peak)}H${right}`;
  const angle = (Math.atan2(y.at(fp32) - y.at(x.ticks[0] * bandwidth), x.at(fp32 / bandwidth) - LEFT) * 180) / Math.PI;
  const isRoomy = width > 520;
  const size = isRoomy ? '' : 'small';
  const roofs = [
    svg('path', {class: 'area', d: `${roof(Math.max(fp32, tensor ?? 0))}V${bottom}H${LEFT}z`}),
    svg('path', {class: 'roof', d: roof(fp32)}),
    tensor !== undefined && [
      svg('path', {class: 'roof', d: roof(tensor)}),
      caption(
        right - 6,
        y.at(tensor) + 13,
        `tensor${isRoomy ? ' peak' : ''}: ${exactFlopRate(tensor)}`,
        `end strong ${size}`,
      ),
    ],
    svg('path', {class: 'roof second', d: roof(fp64)}),
    caption(right - 6, y.at(fp32) - 12, `FP32${isRoomy ? ' peak' : ''}: ${exactFlopRate(fp32)}`, `end strong ${size}`),
    caption(right - 6, y.at(fp64) + 13, `FP64${isRoomy ? ' peak' : ''}: ${exactFlopRate(fp64)}`, `end ${size}`),
    svg(
      'g',
      {transform: `translate(${LEFT} ${y.at(x.ticks[0] * bandwidth)}) rotate(${angle})`},
      caption(24, -12, `${isRoomy ? 'memory: ' : ''}${rounded(bandwidth / 1e9)} GB/s`, `strong ${size}`),
    ),
  ];

  const names = points.map(({kernel}) => clipped(kernel.name, Math.min(28, Math.floor((right - LEFT) / 2 / LETTER))));
  const wanted = points.map((point, index) => ({
    x: x.at(point.flops_per_byte),
    y: y.at(point.flops_per_second),
    labelWidth: LETTER * names[index].length,
    mustBeNamed: point.kernel === chosen,
  }));
  const places = spreadMarks(wanted, {left: LEFT, right, top: TOP, bottom});
  const leaders = wanted.map(({x: cx, y: cy}, index) => [
    points[index].kernel === chosen && rule(cx, cy, cx, y.at(points[index].roof_flops_per_second), 'ideal'),
    (places[index].x !== cx || places[index].y !== cy) && [
      rule(cx, cy, places[index].x, places[index].y, 'leader'),
      svg('circle', {class: 'spot', cx, cy, r: 2}),
    ],
  ]);
  const marks = points.map(({kernel, pipe, flops_per_second: rate}, index) => {
    const {x: cx, y: cy, side} = places[index];
    const r = kernel === chosen ? 7 : 5.5;
    return svg(
      'a',
      {
        ...linkTo({view: 'roofline', kernel: kernel.index}),
        tabindex: -1,
        class: kernel === chosen ? 'mark chosen' : 'mark',
      },
      svg('title', {}, `${kernel.name}: ${flopRate(rate)}`),
      pointOf(pipe, cx, cy, r),
      side !== 0 && caption(cx + 11 * side, cy, names[index], side < 0 ? 'end halo' : 'halo'),
    );
  });
  return picture(
    width,
    height,
    `Roofline with ${counted(points.length, 'kernel')}`,
    x.ticks.map((tick, index) => [
      rule(x.at(tick), TOP, x.at(tick), bottom, 'grid'),
      index % Math.ceil((44 * x.ticks.length) / (right - LEFT)) === 0 &&
        caption(x.at(tick), bottom + 14, rounded(tick), 'small middle'),
    ]),
    y.ticks.map((tick) => [
      rule(LEFT, y.at(tick), right, y.at(tick), 'grid'),
      caption(LEFT - 8, y.at(tick), exactFlopRate(tick), 'small end'),
    ]),
    caption((LEFT + right) / 2, height - 10, 'FLOPs for each byte of DRAM traffic', 'small middle'),
    roofs,
    leaders,
    marks,
  );
}

/** @param {Kernel} kernel */
function rooflineText({name, roofline}) {
  if (!roofline)
    return `\`${clipped(name, 60)}\` does no floating-point arithmetic, so it has no place under the roofs.`;
  const {flops_per_byte: intensity, flops_per_second: rate, roof_flops_per_second: roof} = roofline;
  return (
    `\`${clipped(name, 60)}\` does ${roughly(intensity)} ${PIPES[roofline.pipe]} FLOPs for each byte, which puts it under the ` +
    `${roofline.under_memory_roof ? 'memory' : 'compute'} roof. It reaches an estimated ${flopRate(rate)}, ${roughly((100 * rate) / roof)}% of that roof.`
  );
}

/** @param {Run} run @param {NonNullable<Kernel['time']>} time */
function limitsTable(run, time) {
  const limits = run.timeLimits
    .map((limit) => ({...limit, seconds: time[`${limit.name}_seconds`]}))
    .filter(({seconds}) => seconds > 0);
  const longest = largest(limits.map(({seconds}) => seconds));
  return table(
    ['Limit', 'Time by itself', ''],
    limits
      .sort((a, b) => b.seconds - a.seconds)
      .map(({name, label, seconds}) =>
        h(
          'tr',
          '',
          h('th', {scope: 'row'}, capital(words(label)), name === time.bottleneck && h('b', 'excess', 'bottleneck')),
          h('td', 'figure', duration(seconds)),
          h('td', 'long', bar(seconds / longest)),
        ),
      ),
    'limits',
  );
}

/** @param {Kernel} kernel */
function estimatesTable({estimates}) {
  const rows = estimates.map(({metric, label, text}) =>
    h('tr', '', h('th', {scope: 'row', title: metric}, capital(label)), h('td', 'figure', text)),
  );
  return table(['Figure', 'Estimate'], rows, 'estimates');
}

/** @param {Context & {kernel: Kernel}} context @returns {View} */
export function rooflineView({run, kernel}) {
  if (!kernel.time) return {element: nothingHere('This report has no time estimate for the kernel.')};
  const hasRoofs = run.device.memory_bytes_per_second > 0 && run.device.fp32_flops_per_second > 0;
  return {
    element: h(
      'div',
      'roofline-view',
      panel(
        'Roofline',
        h('span', 'aside', 'a circle is an FP32 kernel, a square FP64, and a triangle tensor'),
        h(
          'div',
          'body',
          h('p', 'readout', prose(rooflineText(kernel))),
          hasRoofs && fitted((width) => chart(run, kernel, width)),
        ),
      ),
      panel(
        'What holds it up',
        h(
          'span',
          'aside',
          `an estimated ${duration(kernel.seconds)} in ${counted(kernel.launches, 'launch', 'launches')}`,
        ),
        limitsTable(run, kernel.time),
        kernel.cure && h('p', 'body cure', h('b', '', 'To ease it: '), prose(`${kernel.cure}.`)),
        h(
          'p',
          'body aside',
          'Each time is what the kernel would take if nothing else held it up. The units work at once, so the longest counts most.',
        ),
      ),
      kernel.estimates.length > 0 &&
        panel(
          'What Nsight Compute would show',
          h('span', 'aside', 'estimates, from empty caches'),
          estimatesTable(kernel),
        ),
    ),
  };
}

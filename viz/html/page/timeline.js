// Copies and launches over time.

import {canvasOf, ticksBetween} from './canvas.js';
import {HUES} from './code_table.js';
import {button, fill, h, panel} from './dom.js';
import {clamp, clipped, counted, duration, grouped, instant, largest, launchText} from './format.js';
import {go, indexFrom, link, recall, remember} from './route.js';
import {KINDS, LAUNCH, layOut} from './timeline_layout.js';
import {drawWaits} from './timeline_waits.js';

const TALLEST_ROW = 28;
/** Rows shrink to keep the picture within this height, down to one pixel each. */
const MOST_HEIGHT = 1200;
/** In nanoseconds. */
const SHORTEST_VIEW = 1000;
const AXIS = 22;
const LETTER = 7;

/** @typedef {import('./timeline_layout.js').Span} Span */

/** Names other work, as in "scale in stream 2". @param {Span} span @param {Run} run */
function mention({label, data, stream}, run) {
  const what = data[0] === LAUNCH ? label : `the ${KINDS[data[0]].name.toLowerCase()}`;
  return stream < 0 ? what : `${what} in ${run.stream_names[stream]}`;
}

/** @param {Span} span @param {Run} run */
function describe(span, run) {
  const {start, end, label, kernel, data, stream, waitsFor, unorderedWith} = span;
  const [kind, , , , subject, , ...shape] = data;
  const list = (/** @type {Span[]} */ others) =>
    clipped([...new Set(others.map((other) => (other === span ? 'the host' : mention(other, run))))].join(', '), 160);
  const what =
    kind === LAUNCH
      ? [`Launch ${grouped(subject + 1)}: `, kernel ? link({view: 'source', kernel: kernel.index}, label) : label]
      : [`${KINDS[kind].name}: ${label}`];
  return [
    ...what,
    shape.length > 0 && ` · ${launchText(shape.slice(0, 3), shape.slice(3))}`,
    stream >= 0 && ` · in ${run.stream_names[stream]}`,
    ` · ${duration((end - start) / 1e9)}, from ${duration(start / 1e9)}`,
    waitsFor.length > 0 && ` · waits for ${list(waitsFor)}`,
    unorderedWith.length > 0 && h('strong', {}, ` · a wait is missing between it and ${list(unorderedWith)}`),
  ];
}

class Timeline {
  /** @param {Run} run */
  constructor(run) {
    const {rows, spans} = layOut(run);
    this.run = run;
    this.rows = rows;
    this.rowHeight = clamp(MOST_HEIGHT / rows.length, 1, TALLEST_ROW);
    this.left = clamp(LETTER * largest(rows.map((name) => name.length)) + 12, 64, Math.min(220, innerWidth / 4));
    this.spans = spans;
    this.total = Math.max(1, largest(spans.map((span) => span.end)));
    this.length = clamp(
      indexFrom(recall('length'), Infinity, this.total),
      Math.min(SHORTEST_VIEW, this.total),
      this.total,
    );
    this.from = indexFrom(recall('from'), this.total - this.length + 1);
    this.chosen = indexFrom(recall('span'), spans.length, -1);
    /** Where the pointer went down, and the time that was there. */
    this.grip = {x: 0, time: 0, hasMoved: false};
    this.detail = h('p', {class: 'readout', 'aria-live': 'polite'});
    this.help = [
      'Tall bars are launches, and low ones copies and fills. ',
      run.waits.length > 0 && 'An arrow is a wait for another stream. ',
      run.missing_waits.length > 0 &&
        'Bars with a dashed outline lack a wait: nothing orders them with each other, or with the host. ',
      'Point at a bar, or click and step with ← and →. Drag to move.',
    ];
    this.tellOf(this.chosen);
    this.canvas = canvasOf(
      rows.length * this.rowHeight + AXIS,
      {
        class: 'timeline',
        tabindex: 0,
        role: 'application',
        'aria-label': 'Timeline. The arrow keys step through the launches and copies, and plus and minus zoom.',
        onkeydown: (/** @type {KeyboardEvent} */ event) => this.onKey(event),
        onpointermove: (/** @type {PointerEvent} */ event) => this.onPointer(event),
        onpointerdown: (/** @type {PointerEvent} */ {offsetX: x}) => {
          this.grip = {x, time: this.timeAt(x), hasMoved: false};
        },
        onclick: (/** @type {MouseEvent} */ event) => this.grip.hasMoved || this.choose(this.spanAt(event)),
        onpointerleave: () => this.tellOf(this.chosen),
        ondblclick: () => this.zoom(4),
        onwheel: (/** @type {WheelEvent} */ event) => {
          if (!event.ctrlKey) return;
          event.preventDefault();
          this.zoom(event.deltaY < 0 ? 1.3 : 1 / 1.3, this.timeAt(event.offsetX));
        },
      },
      (easel) => this.draw(easel),
    );
  }

  get scale() {
    return (this.canvas.element.clientWidth - this.left) / this.length;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + (x - this.left) / this.scale;
  }

  /** @param {number} from */
  moveTo(from) {
    this.from = clamp(from, 0, this.total - this.length);
    const isZoomed = this.length < this.total;
    remember({
      from: isZoomed ? Math.floor(this.from) : undefined,
      length: isZoomed ? Math.floor(this.length) : undefined,
    });
    this.canvas.redraw();
  }

  /** @param {number} factor */
  zoom(factor, centre = this.spans[this.chosen]?.start ?? this.from + this.length / 2) {
    const share = clamp((centre - this.from) / this.length, 0, 1);
    this.length = clamp(this.length / factor, Math.min(SHORTEST_VIEW, this.total), this.total);
    this.moveTo(centre - share * this.length);
  }

  /** @param {number} index Of a span, or -1 for none. */
  tellOf(index) {
    fill(this.detail, index < 0 ? this.help : describe(this.spans[index], this.run));
  }

  /** @param {number} index Of a span, or -1 for none. */
  choose(index) {
    this.chosen = Math.min(index, this.spans.length - 1);
    const span = this.spans[this.chosen];
    this.tellOf(this.chosen);
    remember({span: span && this.chosen});
    const isInView = !span || (span.end > this.from && span.start < this.from + this.length);
    this.moveTo(isInView ? this.from : span.start - this.length / 2);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const kernel = this.spans[this.chosen]?.kernel;
    const action = /** @type {Record<string, (() => void) | undefined>} */ ({
      ArrowRight: () => this.choose(this.chosen + 1),
      ArrowLeft: () => this.choose(Math.max(0, this.chosen - 1)),
      Home: () => this.choose(0),
      End: () => this.choose(Infinity),
      '+': () => this.zoom(2),
      '=': () => this.zoom(2),
      '-': () => this.zoom(0.5),
      Enter: () => kernel && go({view: 'source', kernel: kernel.index}),
    })[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** Pointing at a bar tells of it for the moment, and leaves the choice alone. @param {PointerEvent} event */
  onPointer(event) {
    if (event.buttons !== 1) {
      const index = this.spanAt(event);
      this.tellOf(index < 0 ? this.chosen : index);
      return;
    }
    this.grip.hasMoved ||= Math.abs(event.offsetX - this.grip.x) > 3;
    if (this.grip.hasMoved) this.moveTo(this.from + this.grip.time - this.timeAt(event.offsetX));
  }

  /** The index of the span under the pointer, or -1. @param {MouseEvent} event */
  spanAt(event) {
    const time = this.timeAt(event.offsetX);
    const row = Math.floor(event.offsetY / this.rowHeight);
    /** @param {number} slack */
    const find = (slack) =>
      this.spans.findIndex((span) => span.row === row && span.start - slack <= time && time <= span.end + slack);
    return [find(0), find(3 / this.scale)].find((found) => found >= 0) ?? -1;
  }

  /** @param {import('./canvas.js').Easel} easel */
  draw(easel) {
    const {pen, width, color} = easel;
    const scale = this.scale;
    const xOf = (/** @type {number} */ time) => clamp(this.left + (time - this.from) * scale, this.left, width);
    const bottom = this.rows.length * this.rowHeight;
    const ticks = ticksBetween(this.from, this.from + this.length, (width - this.left) / 110);
    // Far into a long run, three digits would not tell the ticks apart.
    const origin = this.from > 10 * this.length ? ticks[0] : 0;
    for (const tick of ticks) {
      pen.fillStyle = color('line');
      pen.fillRect(xOf(tick), 0, 1, bottom + 4);
      pen.fillStyle = color('muted');
      const text = origin > 0 && tick > origin ? `+${instant((tick - origin) / 1e9)}` : instant(tick / 1e9);
      if (xOf(tick) < width - 50) pen.fillText(text, xOf(tick), bottom + 14);
    }
    this.rows.forEach((name, row) => pen.fillText(name, 0, Math.max(6, (row + 0.5) * this.rowHeight), this.left - 8));

    /** @param {Span} span */
    const boxOf = (span) => {
      const inset = (this.rowHeight * (span.data[0] === LAUNCH ? 4 : 7)) / TALLEST_ROW;
      const left = xOf(span.start);
      return {
        left,
        right: Math.max(xOf(span.end), left + 1),
        top: span.row * this.rowHeight + inset,
        height: this.rowHeight - 2 * inset,
      };
    };
    const inView = this.spans.filter((span) => span.end >= this.from && xOf(span.start) < width);
    const drawnUpTo = this.rows.map(() => 0);
    for (const span of inView) {
      const {left, right, top, height} = boxOf(span);
      if (right < drawnUpTo[span.row] + 0.5) continue;
      drawnUpTo[span.row] = right;
      pen.fillStyle = color(span.kernel ? `hue-${span.kernel.index % HUES}` : 'copy');
      pen.fillRect(left, top, right - left - (right - left > 3 ? 1 : 0), height);
      if (right - left < 48 || height < 12) continue;
      pen.fillStyle = color('surface');
      pen.fillText(
        clipped(span.label, Math.floor((right - left - 8) / 7.5)),
        left + 5,
        (span.row + 0.5) * this.rowHeight,
        right - left - 8,
      );
    }
    const chosen = this.spans[this.chosen];
    drawWaits(easel, inView, boxOf, chosen);
    if (!chosen) return;
    pen.strokeStyle = color('ink');
    pen.lineWidth = 2;
    pen.strokeRect(
      xOf(chosen.start) - 1,
      chosen.row * this.rowHeight + 1,
      xOf(chosen.end) - xOf(chosen.start) + 1,
      this.rowHeight - 2,
    );
  }
}

/** @param {Run} run */
export function timelinePanel(run) {
  if (run.timeline.length === 0) return null;
  const timeline = new Timeline(run);
  const later =
    run.timeline_omitted > 0
      ? `; ${counted(run.timeline_omitted, 'later launch or copy is', 'later launches and copies are')} left out`
      : '';
  const tools = h(
    'div',
    'buttons',
    button('−', 'Zoom out', () => timeline.zoom(0.5)),
    button('+', 'Zoom in', () => timeline.zoom(2)),
    button('All', 'Show all', () => timeline.zoom(0)),
  );
  return panel(
    'Timeline',
    [h('span', 'aside', `estimated, without the time in which the card is idle${later}`), tools],
    h('div', 'body', timeline.canvas.element, timeline.detail),
  );
}

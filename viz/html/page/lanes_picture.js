// A warp's whole run: a row for each lane, and a column for each instruction.

import {canvasOf} from './canvas.js';
import {h} from './dom.js';
import {percent} from './format.js';
import {WARP_SIZE, lanesOf, runsOf} from './lanes.js';
import {sameLine} from './model.js';
import {endsAtBarrier, moveAt, movesOf, wasteIn} from './moves.js';

const LEFT = 44;
const TOP = 18;
const FOOT = 18;

/** How many of the warp's lane slots did something, in words. @param {Trace} trace */
export function activityText(trace) {
  const kept = trace.steps.reduce((sum, [, count]) => sum + count, 0);
  if (trace.lane_instructions !== undefined) {
    const share = percent(trace.lane_instructions / (WARP_SIZE * trace.instructions));
    return `${share} of the slots are active${kept < trace.instructions ? ', with those left out' : ''}`;
  }
  // Reports of the first release tell only of the steps that they kept.
  const active = trace.steps.reduce((sum, [, count, lanes]) => sum + count * lanesOf(lanes).length, 0);
  return `${percent(active / (WARP_SIZE * kept))} of the slots shown are active`;
}

export class LanesPicture {
  /** @param {Trace} trace @param {(at: number) => void} onSeek */
  constructor(trace, onSeek) {
    this.trace = trace;
    /** The stepper must fit into a low window. */
    this.row = innerHeight < 860 ? 3 : innerHeight < 1100 ? 4 : 6;
    this.bottom = TOP + WARP_SIZE * this.row;
    this.moves = movesOf(trace, true);
    const last = this.moves[this.moves.length - 1];
    const kept = last.at + last.count;
    this.hasTail = trace.steps.reduce((sum, step) => sum + step[6], kept) < trace.instructions;
    // Each stretch that was left out gets a gap, and all gaps together at most a third of the picture.
    const gaps = this.moves.filter((move) => move.skipped > 0).length + Number(this.hasTail);
    this.gap = kept * Math.min(0.02, 0.5 / gaps);
    this.total = kept + gaps * this.gap;
    let passed = 0;
    this.starts = this.moves.map((move) => move.at + (passed += move.skipped > 0 ? this.gap : 0));

    /** @param {PointerEvent} event */
    const seek = (event) => {
      if (event.buttons !== 1) return;
      const x = ((event.offsetX - LEFT) / (canvas.element.clientWidth - LEFT)) * this.total;
      const index = Math.max(
        0,
        this.starts.findLastIndex((start) => start <= x),
      );
      onSeek(this.moves[index].at + Math.min(this.moves[index].count - 1, x - this.starts[index]));
    };
    const description = `Lanes by time: ${activityText(trace)}`;
    const canvas = canvasOf(
      this.bottom + FOOT,
      {role: 'img', 'aria-label': description, onpointerdown: seek, onpointermove: seek},
      (easel) => this.draw(easel),
    );
    this.cursor = h('div', 'cursor');
    this.element = h(
      'div',
      'lanes-picture',
      canvas.element,
      h('div', {class: 'track', style: `left:${LEFT}px;top:${TOP}px;height:${this.bottom - TOP}px`}, this.cursor),
    );
  }

  /** @param {Move} move */
  pointAt(move) {
    const index = moveAt(this.moves, move.at);
    this.cursor.style.left = `${(100 * (this.starts[index] + move.at - this.moves[index].at)) / this.total}%`;
    this.cursor.style.width = `${(100 * move.count) / this.total}%`;
  }

  /** @param {import('./canvas.js').Easel} easel */
  draw(easel) {
    const {pen, width, color, stripes} = easel;
    const scale = (width - LEFT) / this.total;
    const xOf = (/** @type {number} */ place) =>
      Math.round((LEFT + place * scale) * devicePixelRatio) / devicePixelRatio;
    const showsLines = this.moves.length * 4 < width;
    let shade = 0;
    let lineStart = LEFT;
    this.moves.forEach((move, index) => {
      const [left, right] = [xOf(this.starts[index]), xOf(this.starts[index] + move.count)];
      /** @param {number} lanes @param {string | CanvasPattern} style */
      const paint = (lanes, style) => {
        pen.fillStyle = style;
        for (const [first, count] of runsOf(lanes))
          pen.fillRect(left, TOP + first * this.row, right - left, count * this.row);
      };
      if (right > left) paint(move.live & ~move.lanes, stripes);
      if (right > left) paint(move.lanes, color(showsLines && shade % 2 === 1 ? 'accent-light' : 'accent'));
      if (move.skipped > 0) {
        this.drawGap(easel, xOf(this.starts[index] - this.gap), left);
        lineStart = left;
      }
      const next = this.moves[index + 1];
      if (next && sameLine(next, move)) return;
      const label = String(move.line || '?');
      pen.fillStyle = color('muted');
      pen.textAlign = 'center';
      if (right - lineStart > 7 * label.length + 2) pen.fillText(label, (lineStart + right) / 2, TOP - 10);
      lineStart = right;
      ++shade;
    });
    if (this.hasTail) this.drawGap(easel, xOf(this.total - this.gap), width);
    pen.fillStyle = color('surface');
    for (let lane = 1; lane < WARP_SIZE; ++lane) pen.fillRect(LEFT, TOP + lane * this.row - 0.5, width, 0.5);
    this.drawEvents(easel, xOf);
  }

  /** @param {import('./canvas.js').Easel} easel @param {number} left @param {number} right */
  drawGap({pen, color}, left, right) {
    pen.fillStyle = color('line');
    pen.fillRect(left, TOP, right - left, this.bottom - TOP);
    pen.fillStyle = color('ink');
    pen.textAlign = 'center';
    if (right - left > 10) pen.fillText('⋯', (left + right) / 2, TOP - 10);
  }

  /** The captions, and under the picture a mark for each access and barrier. @param {import('./canvas.js').Easel} easel @param {(place: number) => number} xOf */
  drawEvents({pen, color}, xOf) {
    pen.fillStyle = color('muted');
    pen.textAlign = 'right';
    pen.fillText('line', LEFT - 8, TOP - 10);
    for (const lane of [0, 16, 31])
      pen.fillText(
        lane === 0 ? 'lane 0' : String(lane),
        LEFT - 8,
        TOP + (lane + 0.5) * this.row + (lane === 0 ? 2 : 0),
      );
    pen.textAlign = 'center';
    this.moves.forEach((move, index) => {
      const end = xOf(this.starts[index] + move.count);
      pen.fillStyle = color('ink');
      if (endsAtBarrier(this.trace, move)) pen.fillRect(end - 1, TOP, 2, this.bottom - TOP + FOOT - 4);
      if (move.accesses.length + move.unrecorded.length === 0) return;
      pen.fillStyle = color(wasteIn(move) > 0 ? 'waste' : 'muted');
      pen.fillText(
        wasteIn(move) > 0 ? '▲' : move.unrecorded.length > 0 ? '◦' : '•',
        (xOf(this.starts[index]) + end) / 2,
        this.bottom + FOOT / 2,
      );
    });
  }
}

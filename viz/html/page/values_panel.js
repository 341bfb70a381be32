// The stepper's values: a list for one lane, and a table of them all.

import {fill, h, panel} from './dom.js';
import {counted, prose, say} from './format.js';
import {WARP_SIZE, hasLane, lanesOf, positionText} from './lanes.js';
import {indexFrom, recall, remember} from './route.js';
import {LEFT_OUT, OPTIMISED_AWAY, valuesAt} from './trace_values.js';

const VERBS = {variable: '', load: 'loads', store: 'stores', atomic: 'leaves'};
const MOST_ROWS = 40;
/** @type {Record<string, string | undefined>} */
const MEANINGS = {[LEFT_OUT]: 'left out of the trace', [OPTIMISED_AWAY]: 'optimised away'};

/** @param {ValueRow} row @param {number} lane */
function styleOf(row, lane) {
  const value = row.values[lane] ?? '';
  const isOdd = /\b(nan|inf|invalid)\b/.test(value);
  return [hasLane(row.fresh, lane) && 'fresh', isOdd && 'odd', MEANINGS[value] && 'unknown'].filter(Boolean).join(' ');
}

export class ValuesPanel {
  /** @param {Trace} trace @param {Move[]} moves @param {HTMLElement} cells Holds one for each lane. */
  constructor(trace, moves, cells) {
    this.cells = cells;
    cells.addEventListener('click', ({target}) => {
      const lane = [...cells.children].findIndex((cell) => target instanceof Node && cell.contains(target));
      if (lane >= 0) this.choose(lane);
    });
    this.trace = trace;
    this.moves = moves;
    this.index = 0;
    this.isEmpty = !trace.values?.length;
    this.title = h('h3', 'lane-title');
    this.list = h('dl', 'scroll lane-values');
    this.table = h('table', 'values');
    this.pane = h('div', 'wide', this.table);
    const hasVariables = trace.names?.some(([, , , , firstLine]) => firstLine !== 0);
    const hint = hasVariables
      ? `As each step leaves them. ${OPTIMISED_AWAY} was optimised away, which \`-G\` prevents; ${LEFT_OUT} is left out of the trace.`
      : 'As each step leaves them. Local variables show only for code from warpscope’s own compiler.';
    this.element = !this.isEmpty && panel('Values', h('span', 'aside', prose(hint)), this.pane);
  }

  /** The one that was chosen, or else the first that runs. */
  get lane() {
    const chosen = indexFrom(recall('lane'), WARP_SIZE, -1);
    return chosen >= 0 && hasLane(this.trace.lanes, chosen) ? chosen : lanesOf(this.moves[this.index].lanes)[0];
  }

  /** @param {number} lane */
  choose(lane) {
    remember({lane});
    this.show(this.index);
  }

  /** @param {number} index */
  show(index) {
    this.index = index;
    if (this.isEmpty) return;
    const rows = valuesAt(this.trace, this.moves, index);
    this.showLane(rows);
    const lanes = lanesOf(this.trace.lanes);
    const accesses = rows.filter(({kind}) => kind !== 'variable');
    const omitted = accesses.slice(MOST_ROWS);
    fill(
      this.table,
      h(
        'thead',
        '',
        h(
          'tr',
          '',
          h('th', {scope: 'col'}, 'Lane'),
          lanes.map((lane) => this.laneHeading(lane)),
        ),
      ),
      h(
        'tbody',
        '',
        rows.filter((row) => !omitted.includes(row)).map((row) => this.tableRow(row, lanes)),
      ),
      omitted.length > 0 &&
        h('caption', 'aside', `Step by instruction for ${counted(omitted.length, 'more access', 'more accesses')}.`),
    );
    const heading = this.table.querySelector('thead .chosen');
    if (!(heading instanceof HTMLElement)) return;
    const {scrollLeft, clientWidth} = this.pane;
    const isHidden =
      heading.offsetLeft < scrollLeft + clientWidth / 4 ||
      heading.offsetLeft + heading.offsetWidth > scrollLeft + clientWidth;
    if (isHidden && recall('lane') !== undefined) this.pane.scrollLeft = heading.offsetLeft - clientWidth / 2;
  }

  /** @param {ValueRow[]} rows */
  showLane(rows) {
    const {lane, trace} = this;
    fill(this.title, say`Lane ${lane}, thread ${positionText(trace.block, trace.warp * WARP_SIZE + lane)}`);
    [...this.cells.children].forEach((cell, index) => cell.classList.toggle('chosen', index === lane));
    const own = rows.filter(({values}) => values[lane] !== undefined);
    fill(
      this.list,
      own.map((row) => [
        h(
          'dt',
          {title: row.type || undefined},
          h('span', 'verb', VERBS[row.kind]),
          row.name + (row.elements[lane] ?? ''),
        ),
        h('dd', styleOf(row, lane), MEANINGS[row.values[lane] ?? ''] ?? row.values[lane]),
      ]),
    );
  }

  /** @param {number} lane */
  laneHeading(lane) {
    const style = [lane === this.lane && 'chosen', !hasLane(this.moves[this.index].lanes, lane) && 'idle'];
    return h('th', {scope: 'col', class: style.filter(Boolean).join(' '), onclick: () => this.choose(lane)}, lane);
  }

  /** @param {ValueRow} row @param {number[]} lanes */
  tableRow(row, lanes) {
    const [first] = lanes;
    const isUniform = lanes.every(
      (lane) => row.values[lane] === row.values[first] && row.elements[lane] === row.elements[first],
    );
    /** @param {number} lane */
    const cell = (lane) =>
      h(
        'td',
        {
          class: `${styleOf(row, lane)} ${isUniform ? 'uniform' : lane === this.lane ? 'chosen' : ''}`,
          colspan: isUniform ? lanes.length : undefined,
          title: MEANINGS[row.values[lane] ?? ''],
          onclick: isUniform ? undefined : () => this.choose(lane),
        },
        h('div', '', row.elements[lane] && h('span', 'element', row.elements[lane]), row.values[lane]),
      );
    const heading = h('th', {scope: 'row', title: row.type || undefined}, h('span', 'verb', VERBS[row.kind]), row.name);
    return h('tr', '', heading, isUniform ? cell(first) : lanes.map(cell));
  }
}

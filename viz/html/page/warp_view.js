// The warp stepper.

import {accessPanel} from './access_panel.js';
import {CodeTable} from './code_table.js';
import {COSTS} from './costs.js';
import {button, chooser, fill, h, legend, nothingHere, panel} from './dom.js';
import {capital, clipped, counted, grouped, prose, say, words} from './format.js';
import {positionText} from './lanes.js';
import {LanesPicture, activityText} from './lanes_picture.js';
import {placeFrom, sameLine, worstTraceAt} from './model.js';
import {moveAt, movesOf, wasteIn} from './moves.js';
import {Player} from './player.js';
import {PtxPane} from './ptx_pane.js';
import {go, indexFrom, remember} from './route.js';
import {ValuesPanel} from './values_panel.js';
import {
  LANE_STATES,
  laneCells,
  narrate,
  stackRows,
  unrecordedText,
  waitingPlaces,
  worstAccessIn,
} from './warp_state.js';

const WAYS = {
  divergence: 'divergence',
  sectors: 'coalescing',
  banks: 'bank conflicts',
  atomics: 'atomics',
  constants: 'constants',
};
/** @type {Record<string, string | undefined>} */
const PLAIN_REASONS = {finding: 'has a bug', watched: 'for a watch'};
const SPEEDS = [1, 2, 8, 30];

/** @param {Kernel} kernel @param {Trace} trace */
function traceName(kernel, trace) {
  const reasons = Object.entries(WAYS).flatMap(([way, name]) => {
    const lines = trace.reasons.filter(({kind}) => kind === way).map(({line}) => line || '?');
    return lines.length === 0 ? [] : `worst ${name} on line ${lines.join(', ')}`;
  });
  const plain = trace.reasons.filter(({kind}) => !(kind in WAYS)).map(({kind}) => PLAIN_REASONS[kind] ?? kind);
  const launch = kernel.launches > 1 ? `launch ${grouped(trace.launch)}, ` : '';
  const warp = capital(say`${launch}block ${positionText(trace.grid, trace.block_index)}, warp ${trace.warp}`);
  return `${warp}: ${[...plain, ...reasons].join('; ')}`;
}

/** @param {Kernel} kernel @param {Trace} trace */
function omissions(kernel, trace) {
  const kept = trace.steps.reduce((sum, [, count]) => sum + count, 0);
  const isCostly = (/** @type {Line} */ {counters}) =>
    COSTS.some((cost) => cost.needed(counters) > 0 && cost.spent(counters) > cost.needed(counters)) ||
    counters.divergent_branches > 0;
  const untraced = kernel.lines.filter((line) => isCostly(line) && worstTraceAt(kernel, line) < 0);
  return prose(
    [
      trace.cut_short && 'The trace ends before the warp does.',
      kept < trace.instructions
        ? `Left out: ${grouped(trace.instructions - kept)} of this warp’s ${grouped(trace.instructions)} instructions, from the later rounds of loops.`
        : !trace.cut_short && `All ${grouped(kept)} instructions of this warp are shown.`,
      trace.accesses_omitted > 0 &&
        `The addresses of ${counted(trace.accesses_omitted, 'later access', 'later accesses')} are left out.`,
      untraced.length > 0 &&
        `No worst warp is kept for line ${clipped(untraced.map(({line}) => line).join(', '), 80)}.`,
      `The page has ${counted(kernel.traces.length, 'warp')} of this kernel; \`--trace ${clipped(kernel.name.split('<')[0], 40)}@BLOCK/WARP\` adds others.`,
    ]
      .filter(Boolean)
      .join(' '),
  );
}

/** @param {Move} move */
function isEventful(move) {
  return move.taken !== 0 || wasteIn(move) > 0;
}

/** Where a link to a line leads: its most wasteful access, or else its first split. @param {Move[]} moves @param {Place} place */
function highlightOf(moves, place) {
  const here = moves.filter((move) => sameLine(move, place));
  return [...here].sort((a, b) => wasteIn(b) - wasteIn(a)).find(isEventful) ?? here[0];
}

/** @param {Move} move @param {(() => void) | false} onNext */
function noAccessPanel(move, onNext) {
  const text =
    move.unrecorded.length > 0
      ? `${unrecordedText(move)} The Memory view has each instruction’s worst request.`
      : words('A step that accesses global, constant or shared memory is drawn here.');
  return panel('Memory', null, nothingHere(prose(text), onNext && button('Next access', 'Next access', onNext)));
}

class Stepper {
  /** @param {Run} run @param {Kernel} kernel @param {Trace} trace @param {boolean} byLine */
  constructor(run, kernel, trace, byLine) {
    this.run = run;
    this.trace = trace;
    this.moves = movesOf(trace, byLine);
    this.player = new Player('step', this.moves.length, (index) => this.show(index));
    this.code = new CodeTable(run, kernel, {onPick: (place) => this.find(1, (move) => sameLine(move, place))});
    this.ptx = new PtxPane(trace.code);
    this.picture = new LanesPicture(trace, (at) => this.player.stopAt(moveAt(this.moves, at)));
    this.lanes = h('div', 'lanes');
    this.story = h('p', {class: 'story', 'aria-live': 'polite'});
    this.stack = h('ol', {class: 'scroll frames', 'aria-label': 'Reconvergence stack'});
    this.access = h('div', 'access');
    this.values = new ValuesPanel(trace, this.moves, this.lanes);
  }

  /** Goes to the next or the previous move that is wanted, round the end if need be. @param {1 | -1} direction @param {(move: Move) => boolean} isWanted */
  find(direction, isWanted) {
    const count = this.moves.length;
    for (let distance = 1; distance <= count; ++distance) {
      const index = (this.player.position + direction * distance + count) % count;
      if (!isWanted(this.moves[index])) continue;
      this.player.stopAt(index);
      return;
    }
  }

  /** @param {number} index */
  show(index) {
    const {trace} = this;
    const move = this.moves[index];
    this.code.select(move);
    this.code.mark('awaited', waitingPlaces(trace, move));
    this.ptx.reveal(move.first);
    this.ptx.mark('current', (_, instruction) => instruction >= move.first && instruction < move.first + move.count);
    this.picture.pointAt(move);
    fill(this.lanes, laneCells(trace, move));
    this.values.show(index);
    fill(this.story, narrate(trace, move));
    fill(this.stack, stackRows(trace, move));
    const access = worstAccessIn(move);
    const nextAccess = () => this.find(1, ({accesses}) => accesses.length > 0);
    remember({at: move.at, find: undefined});
    fill(
      this.access,
      access
        ? accessPanel(this.run, access, null, 'step-').element
        : noAccessPanel(move, trace.accesses.length > 0 && nextAccess),
    );
    return `step ${grouped(index + 1)} of ${grouped(this.moves.length)}`;
  }
}

/** @param {Context & {kernel: Kernel}} context @returns {View} */
export function warpView({run, kernel, route}) {
  const chosen = indexFrom(route.trace, kernel.traces.length);
  const trace = kernel.traces[chosen];
  if (!trace || trace.steps.length === 0) {
    const why =
      run.analysis === 'off'
        ? 'Traces need `--analysis counters` or `all`.'
        : run.left_out.length > 0
          ? 'The overview says what the page had no room for.'
          : 'Run the program with `--html`, or save its JSON with `--trace auto`.';
    return {element: nothingHere('There is no trace of this kernel. ', prose(why))};
  }
  const byLine = route.by !== 'instruction';
  const stepper = new Stepper(run, kernel, trace, byLine);
  const {player, moves} = stepper;
  const showsValues = byLine && !stepper.values.isEmpty;
  remember({trace: chosen});
  player.perSecond = SPEEDS.find((speed) => speed === Number(route.speed)) ?? player.perSecond;
  const nextEvent = () => stepper.find(1, isEventful);
  const eventButton = button('Next waste', 'Next split or wasteful access (n)', nextEvent);
  eventButton.disabled = !moves.some(isEventful);

  const toolbar = h(
    'div',
    'toolbar',
    chooser(
      'Warp',
      kernel.traces.map((each) => clipped(traceName(kernel, each), 110)),
      chosen,
      (index) => go({view: 'warps', trace: index}),
    ),
    chooser('Step', ['by line', 'by instruction'], byLine ? 0 : 1, (index) =>
      go({view: 'warps', by: index === 1 ? 'instruction' : undefined}),
    ),
    chooser(
      'Speed',
      SPEEDS.map((speed) => `${speed}/s`),
      SPEEDS.indexOf(player.perSecond),
      (index) => remember({speed: (player.perSecond = SPEEDS[index])}),
    ),
    eventButton,
    player.element,
  );
  const states = h(
    'ul',
    'legend',
    Object.values(LANE_STATES)
      .filter(({sign}) => sign)
      .map(({sign, meaning}) => h('li', '', `${sign} ${meaning}`)),
  );
  const marks = legend([
    ['needed', 'active'],
    ['wasted', 'idle'],
    ['empty', 'exited'],
    ['gap', 'left out'],
    ['barrier', 'barrier'],
  ]);
  marks.append(h('li', '', '• access'), h('li', '', h('span', 'waste-ink', '▲'), ' wasteful access'));
  if (moves.some((move) => move.unrecorded.length > 0)) marks.append(h('li', '', '◦ addresses left out'));

  const place = placeFrom(run, route.find);
  const start = (place && highlightOf(moves, place))?.at ?? indexFrom(route.at, Infinity);
  return {
    element: h(
      'div',
      'stack',
      h(
        'div',
        'stepper',
        toolbar,
        h(
          'div',
          'where',
          panel('Source', h('span', 'aside one-line', traceName(kernel, trace)), stepper.code.element),
          h(
            'section',
            'panel halves',
            h('div', '', h('h3', '', 'Reconvergence stack'), stepper.stack),
            h('div', {hidden: showsValues}, h('h3', '', 'PTX'), stepper.ptx.element),
            showsValues && h('div', '', stepper.values.title, stepper.values.list),
          ),
        ),
        h('div', 'what', panel('Lanes', states, h('div', 'body', stepper.lanes, stepper.story)), stepper.access),
        panel(
          'Lanes by time',
          [h('span', 'aside', activityText(trace)), marks],
          h('div', 'body', stepper.picture.element),
        ),
      ),
      stepper.values.element,
      h('p', 'aside omissions', omissions(kernel, trace)),
    ),
    keys: {...player.keys, n: nextEvent, p: () => stepper.find(-1, isEventful)},
    shown: () => player.seek(moveAt(moves, start)),
  };
}

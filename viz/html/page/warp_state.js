// A warp at one moment: its lanes, its reconvergence stack, and what is happening in words.

import {accessCost, accessName} from './access_panel.js';
import {h} from './dom.js';
import {capital, counted, prose, say, words} from './format.js';
import {ALL_LANES, WARP_SIZE, hasLane, laneText, lanesOf, positionText} from './lanes.js';
import {endsAtBarrier, lastInstruction} from './moves.js';

/** As `WarpRecording::kDeepestStack`. */
const DEEPEST_STACK = 32;

/** Each state has a sign as well as a look. */
export const LANE_STATES = {
  running: {sign: '▶', meaning: 'runs'},
  ready: {sign: '▷', meaning: 'waits its turn'},
  joined: {sign: '‖', meaning: 'waits for the others'},
  exited: {sign: '×', meaning: 'has exited'},
  absent: {sign: '', meaning: 'has no thread'},
};

/** @param {Trace} trace @param {Move} move @param {number} lane @returns {keyof LANE_STATES} */
function stateOf(trace, move, lane) {
  if (hasLane(move.lanes, lane)) return 'running';
  if (!hasLane(trace.lanes, lane)) return 'absent';
  if (!hasLane(move.live, lane)) return 'exited';
  return move.stack.some(([kind, , lanes]) => kind === 'path' && hasLane(lanes, lane)) ? 'ready' : 'joined';
}

/** @param {Trace} trace @param {Move} move */
export function laneCells(trace, move) {
  return ALL_LANES.map((lane) => {
    const state = stateOf(trace, move, lane);
    const thread = state === 'absent' ? '' : say`, thread ${positionText(trace.block, trace.warp * WARP_SIZE + lane)},`;
    return h(
      'div',
      {class: `lane ${state}`, title: `Lane ${lane}${thread} ${words(LANE_STATES[state].meaning)}`},
      h('span', 'number', lane),
      h('span', 'sign', LANE_STATES[state].sign),
    );
  });
}

/** @param {Place} place */
function lineName(place) {
  return place.line === 0 ? 'an unknown line' : `line ${place.line}`;
}

/** @param {string} style @param {string} text @param {number} lanes @param {number} marked */
function stackRow(style, text, lanes, marked) {
  const cells = ALL_LANES.map((lane) =>
    h('i', hasLane(marked, lane) ? 'marked' : hasLane(lanes, lane) ? 'member' : ''),
  );
  return h(
    'li',
    style,
    h('span', 'text', text),
    h('span', {class: 'mask', role: 'img', 'aria-label': laneText(lanes)}, cells),
  );
}

/** From the top, which runs, down to the outermost join. @param {Trace} trace @param {Move} move */
export function stackRows(trace, move) {
  const frames = move.stack.map(([kind, instruction, lanes, arrived]) => {
    const line = lineName(trace.code[instruction]);
    if (kind === 'path') return stackRow('ready', `▷ Next: ${line}`, lanes, lanes);
    const waiting = arrived === 0 ? '' : `; ${lanesOf(arrived).length} of ${lanesOf(lanes).length} there`;
    return stackRow('joined', `‖ ${kind === 'call' ? 'Return to' : 'Meet at'} ${line}${waiting}`, lanes, arrived);
  });
  const cut = frames.length >= DEEPEST_STACK && h('li', 'aside', '⋯ any deeper entries are left out');
  return [stackRow('running', `▶ Running: ${lineName(move)}`, move.lanes, move.lanes), cut, frames.reverse()];
}

/** The source lines at which other lanes wait. @param {Trace} trace @param {Move} move */
export function waitingPlaces(trace, move) {
  return move.stack
    .filter(([kind, , , arrived]) => kind === 'path' || arrived !== 0)
    .map(([, instruction]) => trace.code[instruction]);
}

/** @param {number} mask @param {string} verb */
function lanesDo(mask, verb) {
  return `${laneText(mask)} ${verb}${lanesOf(mask).length === 1 ? 's' : ''}`;
}

/** @param {Trace} trace @param {Move} move */
function opening(trace, move) {
  const idle = lanesOf(move.live & ~move.lanes).length;
  const count = lanesOf(move.lanes).length;
  const hasGrown = (move.lanesBefore & move.lanes) !== 0 && (move.lanes & ~move.lanesBefore) !== 0;
  if (idle === 0 && count > 1) {
    const all = `${move.lanes === trace.lanes ? 'all' : 'the remaining'} ${count} lanes run ${lineName(move)} together.`;
    return hasGrown ? `The warp is one again: ${all}` : capital(all);
  }
  const isOtherSide = move.lanesBefore !== 0 && (move.lanesBefore & move.lanes) === 0;
  const running = `${isOtherSide ? 'now ' : ''}${lanesDo(move.lanes, 'run')} ${lineName(move)}`;
  return `${capital(running)}${idle > 0 ? `, while ${counted(idle, 'lane is', 'lanes are')} idle` : ''}.`;
}

/** @param {Trace} trace @param {Move} move */
function ending(trace, move) {
  const {text} = lastInstruction(trace, move);
  if (move.taken !== 0) {
    const target = trace.code.find(({label}) => label && text.endsWith(` ${label}`));
    return `The branch splits the warp: ${lanesDo(move.taken, 'jump')}${target ? ` to ${lineName(target)}` : ''}, and the rest do not.`;
  }
  if (endsAtBarrier(trace, move)) return say`At the barrier they wait for the rest of the block.`;
  const isLeaving =
    /^(ret|exit)\b/.test(text) && !move.stack.some(([kind, , lanes]) => kind === 'call' && (lanes & move.lanes) !== 0);
  return isLeaving ? 'Then they exit.' : '';
}

/** @param {Move} move */
function accessesText(move) {
  const worst = worstAccessIn(move);
  const count = move.accesses.length;
  if (!worst) return '';
  if (count > 1 && worst.cost === worst.ideal)
    return `All ${count} ${move.unrecorded.length > 0 ? 'recorded ' : ''}accesses are ideal.`;
  return `The ${accessName(worst)}${count > 1 ? `, the worst of ${count} accesses,` : ''} takes ${accessCost(worst)}.`;
}

/** Empty if the trace has all of the move's addresses. @param {Move} move */
export function unrecordedText({unrecorded}) {
  if (unrecorded.length === 0) return '';
  const which = unrecorded.length === 1 ? `the ${accessName(unrecorded[0])}` : `${unrecorded.length} accesses`;
  return `The addresses of ${which} are left out here.`;
}

/** @param {Trace} trace @param {Move} move */
export function narrate(trace, move) {
  return prose(
    [
      move.skipped > 0 && `(${counted(move.skipped, 'instruction is', 'instructions are')} left out here.)`,
      opening(trace, move),
      accessesText(move),
      unrecordedText(move),
      ending(trace, move),
    ]
      .filter(Boolean)
      .join(' '),
  );
}

/** @param {Move} move @returns {Access | undefined} */
export function worstAccessIn(move) {
  return [...move.accesses].sort((a, b) => b.cost - b.ideal - (a.cost - a.ideal))[0];
}

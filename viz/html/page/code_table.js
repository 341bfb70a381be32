// Source lines with their heat columns. Lines far from any that matter are folded away.

import {button, h, reveal} from './dom.js';
import {ruler} from './fitted.js';
import {counted} from './format.js';
import {paintSource} from './highlight.js';
import {fileName, keyOf, placeFrom, placeInRoute, sourceText} from './model.js';
import {recall, remember} from './route.js';

const CONTEXT = 2;
const SHORTEST_FOLD = 6;
const MOST_UNFOLDED = 400;
/** In pixels. With less room for the code than this, a line's costs go under it. */
const [HEAT_WIDTH, LEAST_CODE_WIDTH] = [72, 380];
export const HUES = 6;

/** Gives each line a colour, which its PTX shares. @param {Place} place */
export function hueOf(place) {
  return `hue-${place.line % HUES}`;
}

/**
 * @typedef {object} CodeTableOptions
 * @property {import('./costs.js').HeatColumn[]} [columns]
 * @property {Place[]} [places] To show besides the kernel's own lines.
 * @property {string} [name] Under which the address keeps the folds that were opened.
 * @property {(place: Place) => Child} [notesAt] What goes under a line.
 * @property {(place: Place) => void} [onPick]
 * @property {(place: Place | undefined) => void} [onHover]
 */

export class CodeTable {
  /** @param {Run} run @param {Kernel | undefined} kernel @param {CodeTableOptions} options */
  constructor(run, kernel, options) {
    this.run = run;
    this.options = options;
    this.columns = options.columns ?? [];
    this.lines = new Map(kernel?.lines.map((line) => [keyOf(line), line]));
    /** @type {Map<string, HTMLElement>} */
    this.rows = new Map();
    /** @type {Map<string, HTMLElement[]>} */
    this.marked = new Map();

    this.name = options.name ?? 'open';
    this.opened = String(recall(this.name) ?? '')
      .split('|')
      .flatMap((text) => {
        const [, start, end] = /^(.*)-(\d+)$/s.exec(text) ?? [];
        const place = placeFrom(run, start);
        return place ? [{...place, end: Number(end)}] : [];
      });

    /** @type {Map<string, Set<number>>} */
    const files = new Map();
    const heading = kernel && kernel.where.line > 0 ? [kernel.where] : [];
    for (const {file, line} of [...heading, ...this.lines.values(), ...(options.places ?? [])]) {
      files.set(file, (files.get(file) ?? new Set()).add(line));
    }
    /** Those that were asked for, from top to bottom. */
    this.places = [...files].flatMap(([file, lines]) => [...lines].sort((a, b) => a - b).map((line) => ({file, line})));
    /** @type {HTMLElement} */
    this.element = h(
      'div',
      {
        class: 'scroll code',
        tabindex: 0,
        role: 'group',
        'aria-label': 'Source',
        onmouseleave: () => options.onHover?.(undefined),
      },
      ruler((width) =>
        this.element.classList.toggle('stacked', width < LEAST_CODE_WIDTH + HEAT_WIDTH * this.columns.length),
      ),
      [...files.keys()].map((file) => this.fileTable(file)),
    );
  }

  /** @param {string} file */
  fileTable(file) {
    const lineCount = this.run.sources.get(file)?.lineCount ?? 0;
    /** @type {Child[]} */
    const rows = [];
    let next = 1;
    /** @param {number} line @param {number} end */
    const advance = (line, end) => {
      const first = Math.min(line, end) - next < SHORTEST_FOLD ? next : line;
      rows.push(this.fold(file, next, Math.min(first, end)), this.range(file, first, end));
      next = Math.max(next, end);
    };
    for (const {line} of this.places.filter((place) => place.file === file)) {
      if (line === 0 || line > lineCount) rows.push(this.row({file, line}));
      else advance(line - CONTEXT, Math.min(line + CONTEXT, lineCount) + 1);
    }
    advance(lineCount + 1, lineCount + 1);
    const head = h(
      'tr',
      '',
      this.columns.map(({title, meaning}) => h('th', {scope: 'col', class: 'heat', title: meaning}, title)),
      h('th', {scope: 'col', class: 'number', 'aria-label': 'Line'}),
      h('th', {scope: 'col', class: 'file', title: file}, fileName(this.run, file)),
    );
    return h('table', '', h('thead', '', head), h('tbody', '', rows));
  }

  /** @param {string} file @param {number} first @param {number} end */
  range(file, first, end) {
    return Array.from({length: end - first}, (_, offset) => this.row({file, line: first + offset})).flat();
  }

  /** @param {string} file @param {number} first @param {number} end @returns {HTMLElement[]} */
  fold(file, first, end) {
    if (end <= first) return [];
    const open = this.opened.find((each) => each.file === file && Math.max(first, each.line) < Math.min(end, each.end));
    if (open) {
      const [from, to] = [Math.max(first, open.line), Math.min(end, open.end)];
      return [...this.fold(file, first, from), ...this.range(file, from, to), ...this.fold(file, to, end)];
    }
    const unfold = () => {
      this.opened.push({file, line: first, end: Math.min(end, first + MOST_UNFOLDED)});
      remember({[this.name]: this.opened.map((each) => `${placeInRoute(this.run, each)}-${each.end}`).join('|')});
      row.replaceWith(...this.fold(file, first, end));
      this.element.focus({preventScroll: true});
    };
    const row = h(
      'tr',
      'fold',
      h(
        'td',
        {colspan: this.columns.length + 2},
        button(`⋯ ${counted(end - first, 'line')}`, `Show lines ${first} to ${end - 1}`, unfold),
      ),
    );
    return [row];
  }

  /** @param {Place} place */
  row(place) {
    const {notesAt, onPick, onHover} = this.options;
    const text = sourceText(this.run, place);
    const ran = this.lines.get(keyOf(place));
    const missing = place.line === 0 ? 'code with no line information' : 'this line is not in the report';
    const row = h(
      'tr',
      {
        class: ran ? `line ran ${hueOf(place)}` : 'line',
        onclick: onPick && (() => onPick(place)),
        onmouseenter: onHover && (() => onHover(place)),
      },
      this.columns.map((column) => column.cell(ran?.counters)),
      h('th', {scope: 'row', class: 'number'}, place.line || '?'),
      h('td', 'text', text === undefined ? h('em', '', missing) : paintSource(text)),
    );
    this.rows.set(keyOf(place), row);
    const notes = notesAt?.(place);
    if (!notes) return [row];
    return [row, h('tr', 'notes', h('td', {colspan: this.columns.length + 2}, notes))];
  }

  /** Gives the class `style` to these lines, and takes it from the others. @param {string} style @param {Place[]} places */
  mark(style, places) {
    for (const row of this.marked.get(style) ?? []) row.classList.remove(style);
    const rows = places.flatMap((place) => this.rows.get(keyOf(place)) ?? []);
    for (const row of rows) row.classList.add(style);
    this.marked.set(style, rows);
  }

  /** @param {Place} place */
  select(place) {
    this.mark('current', [place]);
    reveal(this.rows.get(keyOf(place)));
  }
}

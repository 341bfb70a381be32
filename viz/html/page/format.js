// Numbers and words.

import {h} from './dom.js';

/** @type {Record<string, string>} */
let terms = {};

/** Sets the words of the run's language, by their CUDA forms. @param {Record<string, string>} runTerms */
export function useTerms(runTerms) {
  terms = runTerms;
}

/** One of the page's own texts, in the run's language. @param {string} text */
export function words(text) {
  return text.replace(new RegExp(`\\b(${Object.keys(terms).join('|')})\\b`, 'g'), (term) => terms[term] ?? term);
}

/** The same as a template's tag, which leaves what is put in alone. @param {TemplateStringsArray} parts @param {(string | number)[]} values */
export function say(parts, ...values) {
  return parts.map((part, index) => words(part) + (values[index] ?? '')).join('');
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const GROUPED = new Intl.NumberFormat('en-US', {maximumFractionDigits: 1});
const ROUNDED = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3});
const COMPACT = new Intl.NumberFormat('en-US', {notation: 'compact'});

/** Rounds as the terminal's report does, where an exact half goes to the even digit. @param {number} number @param {number} digits */
function roundTo(number, digits) {
  const isTie = Number.isInteger(number * 2 ** (digits + 1)) && !Number.isInteger(number * 2 ** digits);
  return isTie ? (2 * Math.round((number * 10 ** digits) / 2)) / 10 ** digits : Number(number.toFixed(digits));
}

/** "12,345.6" @param {number} number */
export function grouped(number) {
  return GROUPED.format(roundTo(number, 1));
}

/** "0.25", "6.2" or "1,234", for figures of the roofline. @param {number} number */
export function roughly(number) {
  if (number >= 10 || number <= 0) return grouped(roundTo(number, 0));
  return ROUNDED.format(roundTo(number, Math.min(20, 1 - Math.floor(Math.log10(number)))));
}

/** "12,300" @param {number} number */
export function rounded(number) {
  return ROUNDED.format(number);
}

/** "12K" @param {number} number */
export function compact(number) {
  return COMPACT.format(number);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun, plural = `${noun}s`) {
  return `${grouped(count)} ${words(count === 1 ? noun : plural)}`;
}

/** @param {number} share */
export function percent(share) {
  return `${grouped(100 * share)}%`;
}

/** @param {number} amount @param {number} factor @param {string[]} units */
function scaled(amount, factor, units, format = rounded) {
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log(amount) / Math.log(factor) + 1e-9)));
  return `${format(amount / factor ** power)}\u00a0${units[power]}`;
}

/** An estimate, to the digit that the terminal gives. @param {number} seconds */
export function duration(seconds) {
  if (seconds > 0 && seconds < 0.05e-6) return '<0.1\u00a0µs';
  const [factor, unit] = seconds >= 1 ? [1, 's'] : seconds >= 1e-3 ? [1e3, 'ms'] : [1e6, 'µs'];
  return `${grouped(seconds * factor)}\u00a0${unit}`;
}

/** For an axis, which can be zoomed to nanoseconds. @param {number} seconds */
export function instant(seconds) {
  return seconds === 0 ? '0' : scaled(seconds * 1e9, 1000, ['ns', 'µs', 'ms', 's']);
}

/** @param {number} bytes */
export function byteSize(bytes) {
  return scaled(bytes, 1024, [bytes === 1 ? 'byte' : 'bytes', 'KiB', 'MiB', 'GiB', 'TiB'], grouped);
}

/** @param {number} flopsPerSecond */
export function flopRate(flopsPerSecond) {
  const [factor, unit] = flopsPerSecond >= 1e12 ? [1e12, 'TFLOP/s'] : [1e9, 'GFLOP/s'];
  return `${roughly(flopsPerSecond / factor)}\u00a0${unit}`;
}

/** For an axis, or a card's peak. @param {number} flopsPerSecond */
export function exactFlopRate(flopsPerSecond) {
  return scaled(
    flopsPerSecond,
    1000,
    ['', 'k', 'M', 'G', 'T', 'P'].map((prefix) => `${prefix}FLOP/s`),
  );
}

/** "32×8" @param {number[]} shape */
export function shapeText([x, y, z]) {
  return (z > 1 ? [x, y, z] : y > 1 ? [x, y] : [x]).join('×');
}

/** @param {number[]} grid @param {number[]} block */
export function launchText(grid, block) {
  return say`${shapeText(grid)} ${words(grid.every((extent) => extent === 1) ? 'block' : 'blocks')} of ${shapeText(block)}`;
}

/** @param {string} text @param {number} longest */
export function clipped(text, longest) {
  return text.length <= longest ? text : `${text.slice(0, longest - 1)}…`;
}

/** Shows what stands in backticks as code. @param {string} text */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? h('code', '', part) : part));
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/** The largest of `values`, or 0. @param {number[]} values */
export function largest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

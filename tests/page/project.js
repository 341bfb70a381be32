// Runs the built warpscope, as tests/support/end_to_end.cpp does.

import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {mkdtempSync, readFileSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BUILD = process.env.WARPSCOPE_BUILD ?? join(ROOT, 'build');
export const TOUR = join(ROOT, 'tests/page/programs/tour.cu');

/** Where the tests' files go. */
export const FOLDER = mkdtempSync(join(tmpdir(), 'warpscope-page-'));
process.on('exit', () => rmSync(FOLDER, {recursive: true}));

const TERMINATED = 128 + 15;

/** @param {number[]} statuses @param {string} program @param {string[]} words */
function runExpecting(statuses, program, words) {
  const env = {
    ...process.env,
    WARPSCOPE_CACHE: join(BUILD, 'tests/cache'),
    WARPSCOPE_TOOLKIT: 'none',
    WARPSCOPE_JOBS: '1',
  };
  const result = spawnSync(join(BUILD, program), words, {cwd: FOLDER, env, encoding: 'utf8', maxBuffer: 1 << 28});
  assert.ok(
    statuses.includes(result.status ?? (result.signal === 'SIGTERM' ? TERMINATED : -1)),
    result.error ?? result.stderr,
  );
  return result.stdout;
}

/** Gives its output. A run that finds errors has still worked. @param {string} program @param {string[]} words */
export function runBuilt(program, ...words) {
  return runExpecting([0, 1], program, words);
}

/** For a run whose program is ended by SIGTERM. @param {string[]} words */
export function warpscopeUntilEnded(...words) {
  return runExpecting([TERMINATED], 'bin/warpscope', words);
}

/** @param {string[]} words */
export function warpscope(...words) {
  return runBuilt('bin/warpscope', ...words);
}

/** The words of each line of a recording. @param {string} path */
export function recordedRows(path) {
  const lines = readFileSync(join(ROOT, path), 'utf8').split('\n');
  return lines.filter((line) => line && !line.startsWith('#')).map((line) => line.split(' '));
}

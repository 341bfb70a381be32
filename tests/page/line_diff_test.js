import assert from 'node:assert/strict';
import {test} from 'node:test';

import {differingLines} from '../../viz/html/page/line_diff.js';

test('a line counts as changed by its place, and not only by its text', () => {
  assert.deepEqual(differingLines(['a', 'sync', 'b'], ['a', 'sync', 'b', 'sync']), [[], [3]]);
  assert.deepEqual(differingLines(['a', 'sync', 'b', 'c'], ['a', 'b', 'c', 'sync']), [[1], [3]]);
  assert.deepEqual(differingLines(['x', 'a', 'y', 'b'], ['a', 'z', 'b', 'w']), [
    [0, 2],
    [1, 3],
  ]);
  assert.deepEqual(differingLines([], ['a']), [[], [0]]);
});

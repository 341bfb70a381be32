// Which lines two texts have in common, as `diff` finds them: the longest run that stands in both in the same order.

/** Past this many pairs of lines the table would take too long, and all that lies between the equal ends differs. */
const MOST_PAIRS = 16e6;

/** For each side, the indices of the lines that the other lacks. @param {string[]} before @param {string[]} after */
export function differingLines(before, after) {
  let [start, oldEnd, newEnd] = [0, before.length, after.length];
  while (start < oldEnd && start < newEnd && before[start] === after[start]) ++start;
  while (start < oldEnd && start < newEnd && before[oldEnd - 1] === after[newEnd - 1]) {
    --oldEnd;
    --newEnd;
  }
  const [rows, columns] = [oldEnd - start, newEnd - start];
  const fits = rows * columns <= MOST_PAIRS;
  // `common[cell(i, j)]` is how many lines agree from those two on.
  const common = new Uint16Array(fits ? (rows + 1) * (columns + 1) : 0);
  const cell = (/** @type {number} */ i, /** @type {number} */ j) => i * (columns + 1) + j;
  const agree = (/** @type {number} */ i, /** @type {number} */ j) => before[start + i] === after[start + j];
  for (let i = rows - 1; fits && i >= 0; --i) {
    for (let j = columns - 1; j >= 0; --j) {
      common[cell(i, j)] = agree(i, j)
        ? common[cell(i + 1, j + 1)] + 1
        : Math.max(common[cell(i + 1, j)], common[cell(i, j + 1)]);
    }
  }

  /** @type {[number[], number[]]} */
  const [removed, added] = [[], []];
  let [i, j] = [0, 0];
  while (fits && i < rows && j < columns) {
    if (agree(i, j)) [i, j] = [i + 1, j + 1];
    else if (common[cell(i + 1, j)] >= common[cell(i, j + 1)]) removed.push(start + i++);
    else added.push(start + j++);
  }
  while (i < rows) removed.push(start + i++);
  while (j < columns) added.push(start + j++);
  return [removed, added];
}

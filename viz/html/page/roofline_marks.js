// Kernels of one program often do the same work, and fall on the same spot. Their marks are moved apart.

const ROW = 16;
const MOST_NAMED = 16;
/** The chart has no room to move more marks than this. */
const MOST_MOVED = 120;

/** @typedef {{left: number, right: number, top: number, bottom: number}} Area */

/** Ways to move a mark, from the shortest. A step to the side leaves the true spot in view. */
const SHIFTS = [
  [0, 0],
  ...[1, -1, 2, -2, 3, -3, 4, -4]
    .flatMap((column) => Array.from({length: 25}, (_, row) => [column * ROW, (row - 12) * ROW]))
    .sort(([ax, ay], [bx, by]) => Math.hypot(2 * ax, ay) - Math.hypot(2 * bx, by)),
];

/** @param {Area} a @param {Area} b */
function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** A mark with a label of `reach` pixels, on its left if that is negative. @param {number} x @param {number} y @param {number} reach */
function areaOf(x, y, reach) {
  const half = ROW / 2 - 0.1;
  return {left: x - half + Math.min(0, reach), right: x + half + Math.max(0, reach), top: y - half, bottom: y + half};
}

/**
 * Where each mark is drawn, and the side of its label: 1 for the right, -1 for the left, 0 for none.
 * @param {{x: number, y: number, labelWidth: number, mustBeNamed: boolean}[]} marks The first get the best places.
 * @param {Area} chart
 */
export function spreadMarks(marks, chart) {
  /** @type {Area[]} */
  const taken = [];
  const places = marks.map(({x, y}) => ({x, y, side: 0}));
  const ranked = [...marks.keys()].filter((index) => index < MOST_MOVED || marks[index].mustBeNamed);
  const isNamed = (/** @type {number} */ index) => index < MOST_NAMED || marks[index].mustBeNamed;
  // A label must not cover the spot of a mark that is still to come, as far as that is another spot.
  const spots = marks.slice(0, MOST_NAMED).map(({x, y}) => ({left: x - 2, right: x + 2, top: y - 2, bottom: y + 2}));
  for (const index of [...ranked.filter(isNamed), ...ranked.filter((each) => !isNamed(each))]) {
    const {x, y, labelWidth} = marks[index];
    /** @param {number[]} sides */
    const tries = (sides) => SHIFTS.flatMap(([dx, dy]) => sides.map((side) => ({x: x + dx, y: y + dy, side})));
    /** @param {typeof places[number]} place */
    const isFree = (place) => {
      const area = areaOf(place.x, place.y, place.side * (labelWidth + 4));
      const own = areaOf(place.x, place.y, 0);
      const isInside = area.left >= chart.left - ROW && area.right <= chart.right + ROW / 2;
      return (
        isInside &&
        place.y >= chart.top &&
        place.y <= chart.bottom &&
        !taken.some((other) => overlap(area, other)) &&
        !spots.some((spot) => overlap(area, spot) && !overlap(own, spot))
      );
    };
    places[index] = [...(isNamed(index) ? tries([1, -1]) : []), ...tries([0])].find(isFree) ?? places[index];
    taken.push(areaOf(places[index].x, places[index].y, places[index].side * (labelWidth + 4)));
  }
  return places;
}

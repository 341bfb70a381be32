// The marks between the timeline's bars: an arrow where one waits for another, and red outlines where a wait is missing.

/** @typedef {import('./timeline_layout.js').Span} Span */
/** @typedef {{left: number, right: number, top: number, height: number}} Box */

/** @param {CanvasRenderingContext2D} pen @param {Box} from @param {Box} to */
function drawArrow(pen, from, to) {
  const way = to.top > from.top ? 1 : -1;
  const tip = way > 0 ? to.top : to.top + to.height;
  const x = to.left + 2;
  pen.beginPath();
  pen.moveTo(Math.min(from.right, x), from.top + from.height / 2);
  pen.lineTo(x, from.top + from.height / 2);
  pen.lineTo(x, tip);
  pen.moveTo(x - 4, tip - 5 * way);
  pen.lineTo(x, tip);
  pen.lineTo(x + 4, tip - 5 * way);
  pen.stroke();
}

/**
 * @param {import('./canvas.js').Easel} easel
 * @param {Span[]} spans Those in view.
 * @param {(span: Span) => Box} boxOf
 * @param {Span | undefined} chosen
 */
export function drawWaits({pen, color}, spans, boxOf, chosen) {
  pen.lineWidth = 1.25;
  pen.strokeStyle = color('ink');
  /** @type {Set<Span>} */
  const awaited = new Set();
  for (const span of spans) {
    const box = boxOf(span);
    // Arrows between bars that are too thin to tell apart would only hide them.
    if (box.right - box.left < 3) continue;
    for (const earlier of span.waitsFor) {
      // Every stream waits for the default one. Further arrows from one bar are drawn where the wait took time.
      const matters = !awaited.has(earlier) || box.left - boxOf(earlier).right < 3 || span === chosen;
      if (matters && earlier.row !== span.row) drawArrow(pen, boxOf(earlier), box);
      awaited.add(earlier);
    }
  }
  pen.lineWidth = 2;
  pen.strokeStyle = color('bad');
  pen.setLineDash([5, 3]);
  for (const span of spans) {
    if (span.unorderedWith.length === 0) continue;
    const {left, right, top, height} = boxOf(span);
    pen.strokeRect(left - 1, top - 2, right - left + 1, height + 4);
  }
  pen.setLineDash([]);
}

// Swizzles of tiles in shared memory, as in sim/ptx/tensor_map.hpp.

export const CHUNK_BYTES = 16;
export const LINE_BYTES = 128;
/** The bytes within which chunks change places. One chunk's means none. */
export const SWIZZLES = [CHUNK_BYTES, 32, 64, LINE_BYTES];

/**
 * Keeps chunk `c` of row `r` at `c ^ r`, within `width` bytes. Doing it twice undoes it.
 * @param {number} offset @param {number} width @param {number} pitch Rows that are shorter than a line count as one.
 */
export function swizzled(offset, width, pitch = LINE_BYTES) {
  return offset ^ ((Math.floor(offset / Math.max(pitch, LINE_BYTES)) * CHUNK_BYTES) % width);
}

/** The distance between the lanes' chunks, if it is always the same. @param {number[]} offsets */
function pitchOf(offsets) {
  const pitch = offsets[1] - offsets[0];
  return offsets.length > 2 && offsets.every((offset, i) => offset === offsets[0] + i * pitch) ? pitch : undefined;
}

/** The swizzle that the first eight lanes show: with it undone, their chunks lie evenly. @param {number[]} offsets */
export function layoutOf(offsets) {
  for (const rowBytes of [LINE_BYTES, 2 * LINE_BYTES, 4 * LINE_BYTES, 8 * LINE_BYTES]) {
    for (const width of SWIZZLES) {
      const pitch = pitchOf(offsets.slice(0, 8).map((offset) => swizzled(offset, width, rowBytes)));
      if (pitch !== undefined) return {width, pitch, rowBytes: width === CHUNK_BYTES ? Math.abs(pitch) : rowBytes};
    }
  }
  return undefined;
}

#include "sim/timing/touched_lines.hpp"

#include "sim/device/access_cost.hpp"
#include "sim/timing/line_history.hpp"

namespace warpscope::timing {
namespace {

/// Jumps within this many bytes stay in the pages of DRAM that neighbouring warps have open.
constexpr uint64_t kNearBytes = 64 << 10;

}  // namespace

TouchedLines::TouchedLines(const Access& access) {
  const uint64_t firstLine = access.address(firstLane(access.lanes)) / kLineBytes;
  DeviceAddress previous = 0;
  uint64_t seen = 0;  // A bit for each line's hash, which spares most new lines the search.
  for (const unsigned lane : LanesOf(access.lanes)) {
    const DeviceAddress address = access.address(lane);
    const uint64_t line = address / kLineBytes - firstLine, bit = uint64_t{1} << (line * 0x9E3779B97F4A7C15 >> 58);
    size_t at = (seen & bit) == 0 ? count : lines[count - 1] == line ? count - 1 : 0;
    while (at < count && lines[at] != line) ++at;
    if (at == count) {
      seen |= bit;
      jumpsBack += address + kNearBytes < previous;
      lines[count] = line;
      sectors[count++] = 0;
    }
    sectors[at] |= 1U << (address % kLineBytes / kSectorBytes);
    previous = address;
  }
  // L1 has the banks of shared memory. One line has one word in each.
  if (count > 1) passes = loadWavefrontsOf(access.addresses()).actual;
}

const TouchedLines& TouchedLinesCache::of(const Access& access) {
  const uint64_t pattern = access.shape.pattern;
  const bool mayComeAgain = pattern > AccessShape::kUnnumberedPattern;
  const uint64_t start = mayComeAgain ? access.address(firstLane(access.lanes)) % kLineBytes : 0;
  std::unique_ptr<Entry>& entry = entries_[(pattern * 37 + start / kBankBytes) % entries_.size()];
  if (entry == nullptr) {
    entry = std::make_unique<Entry>(Entry{pattern, start, TouchedLines(access)});
  } else if (!mayComeAgain || entry->pattern != pattern || entry->start != start) {
    *entry = {pattern, start, TouchedLines(access)};
  }
  return entry->touched;
}

}  // namespace warpscope::timing

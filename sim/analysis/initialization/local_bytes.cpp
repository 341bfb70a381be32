#include "sim/analysis/initialization/local_bytes.hpp"

#include <algorithm>

namespace warpscope {

LocalBytes::LocalBytes(const Launch& launch)
    : frameBytes_(launch.plan.functions.front().frameBytes), written_(size_t{frameBytes_} * launch.warpsPerBlock()) {}

size_t LocalBytes::indexOf(const Access& access, unsigned lane) const {
  const size_t offset = static_cast<uint32_t>(access.address(lane) - kFirstAddress);
  return offset + access.site.bytes > frameBytes_ ? written_.size() : size_t{access.warp.index} * frameBytes_ + offset;
}

uint64_t LocalBytes::writtenAt(const Access& access, unsigned lane) const {
  const size_t first = indexOf(access, lane);
  if (first == written_.size()) return ~uint64_t{0};
  uint64_t bits = 0;
  for (unsigned byte = 0; byte < access.site.bytes; ++byte)
    bits |= uint64_t{hasLane(written_[first + byte], lane)} << byte;
  return bits;
}

void LocalBytes::markWritten(const Access& access) {
  for (const unsigned lane : LanesOf(access.lanes)) {
    const size_t first = indexOf(access, lane);
    if (first == written_.size()) continue;
    for (unsigned byte = 0; byte < access.site.bytes; ++byte) written_[first + byte] |= laneBit(lane);
  }
}

bool LocalBytes::canBeKnown(const ptx::KernelPlan& plan) {
  constexpr std::string_view kOnlyReading[] = {"vprintf", "__assertfail", "malloc", "free"};
  return std::ranges::all_of(plan.segments, [&](const ptx::Segment& segment) {
    return segment.ending != ptx::Segment::Ending::SystemCall ||
           std::ranges::count(kOnlyReading, plan.program->functions[segment.last().operands[1].index].symbol) != 0;
  });
}

}  // namespace warpscope

#include "sim/analysis/watch/write_spotter.hpp"

#include "sim/analysis/guarded_copy.hpp"

namespace warpscope {
namespace {

constexpr size_t kMostWritingWarps = 128, kMostLoadsShown = 8;
/// Only the first writes of all have their warps' traces kept.
constexpr size_t kTracedWrites = 8;

}  // namespace

WriteSpotter::WriteSpotter(Replay& replay, const WatchedElement& element, std::span<const HeardWrite> writes,
                           size_t complete)
    : writes_(writes), complete_(complete) {
  std::map<FollowedWarp*, LaneMask> lanes;
  for (size_t index = 0; index < writes.size(); ++index) {
    const HeardWrite& write = writes[index];
    if (index < complete && lanes.size() >= kMostWritingWarps) continue;
    FollowedWarp& warp = replay.follow(write.block, write.thread / kWarpSize);
    if (element.entries.size() + index < kTracedWrites) warp.keepFor({TraceReason::Kind::Watched});
    if (write.site->role == ptx::Role::Atomic && !element.isShared()) replay.runEarlierBlocks();
    lanes[&warp] |= laneBit(write.thread % kWarpSize);
    writers_[{write.block, write.thread}].awaited.push_back(index);
    ++awaitedOf_[&warp];
  }
  for (const auto& [warp, observed] : lanes) warp->addObserver(*this, observed);
}

void WriteSpotter::accessed(FollowedWarp& warp, unsigned lane, const LaneAccess& access) {
  Writer& writer = writers_.at({warp.block, warp.index * kWarpSize + lane});
  if (writer.awaited.empty() || isGuardedCopy(*access.site)) return;
  const size_t next = writer.awaited.front();
  const HeardWrite& write = writes_[next];
  // Writes that are not in the list may come before one that is, which then shows by its value.
  if (access.writes && access.site == write.site && access.address == write.address &&
      (next < complete_ || access.data == write.data)) {
    Sighting& sighting = sightings_[next] = {
        access, warp.mark(lane), {}, writer.loadCount - writer.loads.size(), warp.variablesOf(lane)};
    for (const LaneAccess& load : writer.loads) sighting.loads.push_back(warp.names.describe(load));
    writer.awaited.pop_front();
    --awaitedOf_[&warp];
  } else if (access.site->role == ptx::Role::Load && windowOf(access.address) != Window::Local) {
    ++writer.loadCount;
    writer.loads.push_back(access);
    if (writer.loads.size() > kMostLoadsShown) writer.loads.pop_front();
  }
}

const WriteSpotter::Sighting* WriteSpotter::sightingOf(size_t write) const {
  const auto found = sightings_.find(write);
  return found == sightings_.end() ? nullptr : &found->second;
}

}  // namespace warpscope

#include "sim/exec/reconvergence.hpp"

#include <utility>

namespace warpscope {

using ptx::kNone;

/// Of the paths that share the latest one's join, the one that is furthest behind goes first.
void Reconvergence::moveNextToBack() {
  const uint32_t join = ready_.back().join;
  const auto next = std::ranges::min_element(ready_.rbegin(), ready_.rend(), {}, [&](const Path& path) {
    return std::pair(path.join != join, segments_[path.segment].meetingRank);
  });
  for (auto at = next; at != ready_.rbegin(); --at) std::iter_swap(at, std::prev(at));
}

void Reconvergence::open(Path& path, uint32_t segment, bool endsCall) {
  if (unused_.empty()) {
    unused_.push_back(joins_.size());
    joins_.emplace_back();
  }
  const uint32_t depth = path.join == kNone ? 0 : joins_[path.join].depth + 1;
  joins_[unused_.back()] = {segment, path.join, path.partedAt, depth, path.lanes, 0, endsCall};
  path.join = unused_.back();
  unused_.pop_back();
}

void Reconvergence::part(Path& path, uint32_t join) {
  // A loop's lanes part in many rounds, but all meet at the same place.
  const bool awaited = path.join != kNone && joins_[path.join].segment == join && !joins_[path.join].endsCall;
  if (join != kNone && !awaited) open(path, join, false);
  path.partedAt = path.segment;
}

void Reconvergence::waitAtJoin(const Path& path) {
  Join& join = joins_[path.join];
  join.arrived |= path.lanes;
  if (join.arrived == join.expected) goOn(path.join);
}

void Reconvergence::goOn(uint32_t index) {
  Join& join = joins_[index];
  const LaneMask lanes = std::exchange(join.arrived, 0);
  if (lanes != 0) put({join.segment, lanes, join.parent, join.partedAt});
  join.expected &= ~lanes;
  if (join.expected == 0) unused_.push_back(index);
}

void Reconvergence::bypass(Path& path) {
  Join& join = joins_[path.join];
  join.expected &= ~path.lanes;
  if (join.arrived == join.expected) goOn(path.join);
  path.join = join.parent;
}

void Reconvergence::call(Path& path, uint32_t next) { open(path, next, true); }

void Reconvergence::returnFromCall(Path path) {
  while (!joins_[path.join].endsCall) bypass(path);
  waitAtJoin(path);
}

uint32_t Reconvergence::segmentAfterCall(const Path& path) const {
  uint32_t index = path.join;
  while (!joins_[index].endsCall) index = joins_[index].parent;
  return joins_[index].segment;
}

bool Reconvergence::releaseJoin() {
  uint32_t deepest = kNone;
  for (uint32_t index = 0; index < joins_.size(); ++index) {
    if (joins_[index].arrived != 0 && (deepest == kNone || joins_[index].depth > joins_[deepest].depth))
      deepest = index;
  }
  if (deepest != kNone) goOn(deepest);
  return deepest != kNone;
}

}  // namespace warpscope

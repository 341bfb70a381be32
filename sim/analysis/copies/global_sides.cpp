#include "sim/analysis/copies/global_sides.hpp"

#include <algorithm>

namespace warpscope::copies {

void GlobalSides::start() {
  bounds_.clear();
  lines_.clear();
  indexed_ = 0;
}

void GlobalSides::note(Ticket ticket, const CopySide& piece) {
  if (ticket < indexed_) index(ticket, piece);
  if (lastBounds_ >= bounds_.size() || bounds_[lastBounds_].site != piece.site) {
    lastBounds_ = std::ranges::find(bounds_, piece.site, &Bounds::site) - bounds_.begin();
    if (lastBounds_ == bounds_.size()) bounds_.push_back({piece.site, piece.begin, piece.end});
  }
  Bounds& bounds = bounds_[lastBounds_];
  bounds.begin = std::min(bounds.begin, piece.begin);
  bounds.end = std::max(bounds.end, piece.end);
}

bool GlobalSides::mayMeet(DeviceAddress begin, DeviceAddress end, bool writes) const {
  return std::ranges::any_of(bounds_, [&](const Bounds& bounds) {
    return begin < bounds.end && bounds.begin < end && (writes || bounds.site->role != ptx::Role::Load);
  });
}

void GlobalSides::index(Ticket ticket, const CopySide& side) {
  for (uint64_t line = side.begin / kLineBytes; line * kLineBytes < side.end; ++line) {
    std::vector<Ticket>& tickets = lines_[line];
    if (tickets.empty() || tickets.back() != ticket) tickets.push_back(ticket);
  }
}

std::vector<Ticket>& GlobalSides::near(const CopyList& list, DeviceAddress address) {
  if (lines_.size() > kMostLines) {
    std::erase_if(lines_, [&](const auto& line) { return line.second.empty() || line.second.back() < list.begin(); });
    // Large bulk copies alone can fill it, and then the oldest are forgotten.
    if (lines_.size() > kMostLines / 2) lines_.clear();
  }
  for (indexed_ = std::max(indexed_, list.begin()); indexed_ < list.end(); ++indexed_) {
    if (const CopySide& side = *list.find(indexed_); !side.isShared) index(indexed_, side);
  }
  return lines_[address / kLineBytes];
}

}  // namespace warpscope::copies

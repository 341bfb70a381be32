#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace warpscope::copies {

/// A warp numbers its copies from 1, in the order in which it starts them.
using Ticket = uint32_t;

/// How far one thread has waited for its asynchronous copies of one kind.
class CopyQueue {
 public:
  /// Ends a group, which holds the thread's copies up to `last`. An empty group counts too.
  void commit(Ticket last) { groupEnds_[groups_++ % kKeptGroups] = last; }

  /// Waits for all but the `spared` newest groups.
  void waitForGroups(uint64_t spared) {
    spared = std::min<uint64_t>(spared, kKeptGroups - 1);
    if (spared < groups_) waitUpTo(groupEnds_[(groups_ - 1 - spared) % kKeptGroups]);
  }
  void waitUpTo(Ticket last) { awaited_ = std::max(awaited_, last); }

  /// Other warps may now count on all that the thread has waited for.
  void publish() { published_ = awaited_; }

  bool isCommitted(Ticket ticket) const { return groups_ != 0 && ticket <= groupEnds_[(groups_ - 1) % kKeptGroups]; }
  bool isAwaited(Ticket ticket) const { return ticket <= awaited_; }
  bool isPublished(Ticket ticket) const { return ticket <= published_; }

 private:
  /// A wait that spares more is taken to spare fewer, which can hide a bug but raise no alarm.
  static constexpr uint32_t kKeptGroups = 16;

  Ticket awaited_ = 0, published_ = 0;
  uint32_t groups_ = 0;
  std::array<Ticket, kKeptGroups> groupEnds_{};
};

}  // namespace warpscope::copies

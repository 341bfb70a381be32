#pragma once

#include <array>
#include <deque>
#include <vector>

#include "sim/analysis/cluster_order.hpp"

namespace warpscope::copies {

/// Each kind of copy has waits of its own.
enum class CopyKind : uint8_t {
  Small,    ///< `cp.async`, awaited by its group, or at an mbarrier that its thread tells of it.
  BulkOut,  ///< From shared to global memory, awaited by its bulk group.
  BulkIn,   ///< Into shared memory, awaited at an mbarrier. `st.async` and `red.async` are such too.
};
inline constexpr unsigned kCopyKinds = 3;

/// A cluster numbers the sides of its copies from 1, in the order in which they start.
using Ticket = uint32_t;

/// The bytes that one thread's copy reads, or those that it writes.
struct CopySide {
  const ptx::Site* site = nullptr;
  DeviceAddress begin = 0, end = 0;
  /// For a destination, what turns its addresses into the source's. 0 if it has none.
  uint64_t toSource = 0;
  uint32_t group = 0;  ///< How many groups its thread had committed before.
  uint16_t thread = 0;
  uint8_t rank = 0, ownerRank = 0;  ///< Of the thread's block, and of the block whose shared memory it is in.
  CopyKind kind = CopyKind::Small;
  bool isShared = false;
  /// It is over for whoever knows either of the last two. Each has time 0 until it has happened.
  Stamp started, awaited, signalled;

  bool writes() const { return site->role != ptx::Role::Load; }
};

/// A cluster's latest copies, and how far their threads have committed them and waited for them.
class CopyList {
 public:
  void start(uint32_t blocks, uint32_t threadsPerBlock);

  /// Gives the side a ticket, or that of one which it continues.
  Ticket add(const CopySide& side);
  /// Null for one so old that it is taken to be over.
  const CopySide* find(Ticket ticket) const { return ticket >= first_ ? &sides_[ticket - first_] : nullptr; }
  Ticket begin() const { return first_; }
  Ticket end() const { return first_ + sides_.size(); }

  /// An empty group counts too.
  void commit(uint32_t rank, uint32_t thread, CopyKind kind) { ++queueOf(rank, thread, kind).groups; }
  bool isCommitted(const CopySide& side) const {
    return side.group < queues_[indexOf(side.rank, side.thread, side.kind)].groups;
  }
  /// Waits for all but the `spared` newest groups, or only until their sources have been read.
  void wait(uint32_t rank, uint32_t thread, CopyKind kind, uint64_t spared, bool sourcesOnly, Stamp now);
  /// The thread's copies so far count at an mbarrier of the block `ownerRank`, in a phase that has this end.
  void signal(uint32_t rank, uint32_t thread, CopyKind kind, uint32_t ownerRank, Stamp end);

 private:
  /// More than the words of an SM's shared memory, each of which could be on its way with both its sides.
  static constexpr size_t kMostSides = 1 << 17;
  static constexpr size_t kMostOpen = 512;

  struct Queue {
    uint32_t groups = 0;
    std::vector<Ticket> open;  ///< Oldest first. No wait of the thread's has covered them.
  };

  size_t indexOf(uint32_t rank, uint32_t thread, CopyKind kind) const {
    return (size_t{rank} * threadsPerBlock_ + thread) * kCopyKinds + static_cast<size_t>(kind);
  }
  Queue& queueOf(uint32_t rank, uint32_t thread, CopyKind kind) { return queues_[indexOf(rank, thread, kind)]; }
  CopySide* change(Ticket ticket) { return ticket >= first_ ? &sides_[ticket - first_] : nullptr; }

  uint32_t threadsPerBlock_ = 0;
  Ticket first_ = 1;
  std::deque<CopySide> sides_;
  std::vector<Queue> queues_;
};

}  // namespace warpscope::copies

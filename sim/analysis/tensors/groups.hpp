#pragma once

#include <cstdint>
#include <deque>

namespace warpscope::tiles {

/// Operations that are committed in groups, and awaited oldest group first.
class Groups {
 public:
  void add(uint32_t operation) { pending_.push_back({operation, committed_}); }
  /// An empty group counts too.
  void commit() { ++committed_; }

  /// Calls `end(operation)` for those in all but the `spared` newest groups.
  template <typename End>
  void wait(uint64_t spared, End end) {
    for (; !pending_.empty() && pending_.front().group + spared < committed_; pending_.pop_front())
      end(pending_.front().operation);
  }

  bool empty() const { return pending_.empty(); }
  /// For one that is pending.
  bool isCommitted(uint32_t operation) const {
    for (auto entry = pending_.rbegin(); entry != pending_.rend() && entry->group == committed_; ++entry) {
      if (entry->operation == operation) return false;
    }
    return true;
  }

 private:
  struct Entry {
    uint32_t operation;
    uint64_t group;
  };
  std::deque<Entry> pending_;
  uint64_t committed_ = 0;
};

}  // namespace warpscope::tiles

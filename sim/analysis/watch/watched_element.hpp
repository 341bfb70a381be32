#pragma once

#include "sim/analysis/watch/watch_target.hpp"
#include "sim/report/watch.hpp"

namespace warpscope {

/// Some bytes that are watched, and their writes so far.
struct WatchedElement {
  /// A write, with its place among all that the run's watches have seen.
  struct Entry {
    uint64_t order = 0;
    uint64_t number = 0;  ///< Among this element's, from 1.
    WatchedWrite write;
    bool isFirstNan = false;
  };

  WatchTarget target;
  std::shared_ptr<const void> types;  ///< Keeps the target's type when its module is gone.
  uint64_t block = 0;                 ///< For shared memory.
  /// Otherwise it is only what the expression would be with another pointer's name, and may get its own name later.
  bool isNamed = false;

  KnownBytes value;
  uint64_t count = 0;
  std::vector<Entry> entries;  ///< As `Watch::writes`.
  bool hasHadNan = false;

  size_t bytes() const { return target.type->bytes; }
  bool isShared() const { return target.allocation == nullptr; }
  size_t room() const { return Watch::kMostWrites - std::min<uint64_t>(count, Watch::kMostWrites); }
  KnownBytes inMemory() const { return {target.allocation->bytesAt(target.address), bytes()}; }
  /// Empty if none of it is known.
  std::string text() const { return value == KnownBytes() ? "" : textOf(*target.type, value, 0, {}); }

  /// Counts `omitted` writes, and then one that has left `value`.
  void add(WatchedWrite write, uint64_t order, uint64_t omitted = 0);

 private:
  bool lastIsSpare_ = false;  ///< The last entry is there only because it is the last.
};

}  // namespace warpscope

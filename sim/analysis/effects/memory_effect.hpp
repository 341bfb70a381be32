#pragma once

#include <vector>

#include "sim/memory/memory.hpp"

namespace warpscope {

/// The bytes of an allocation from offset `first` up to `end`.
struct MemoryRange {
  Memory::Handle allocation;
  size_t first = SIZE_MAX, end = 0;

  bool empty() const { return first >= end; }
  size_t size() const { return empty() ? 0 : end - first; }
  /// Whether a kernel may still use all of it.
  bool isUsable(const Memory& memory) const;
  void include(size_t from, size_t to) {
    first = std::min(first, from);
    end = std::max(end, to);
  }
};

/// A copy of some memory, and of which of its bytes had been written.
class Snapshot {
 public:
  explicit Snapshot(MemoryRange range);

  const MemoryRange& range() const { return range_; }
  /// Whether every byte is as it was. The range must be usable.
  bool isCurrent() const;

 private:
  std::vector<uint64_t> writtenBits() const;

  MemoryRange range_;
  std::vector<std::byte> bytes_;
  std::vector<uint64_t> written_;  ///< Empty if all were, or nothing keeps track of that.
};

/// The exact bytes that a launch wrote to one allocation, with their values.
class Output {
 public:
  /// `written` has a bit for each byte of the whole allocation, in the chunks of `Shadow`.
  Output(MemoryRange range, const uint64_t* written);

  const MemoryRange& range() const { return range_; }
  /// Writes them again, and leaves the bytes between them alone.
  void restore() const;

 private:
  MemoryRange range_;
  size_t firstChunk_;
  std::vector<uint64_t> written_;
  std::vector<std::byte> bytes_;  ///< Of whole chunks, as far as the allocation goes.
};

/// What a launch found in memory, and what it left there.
struct MemoryEffect {
  std::vector<Snapshot> inputs;
  std::vector<Output> outputs;
  size_t bytes = 0;  ///< That these keep.

  /// Whether the same launch would find the same now.
  bool wouldRepeat(const Memory& memory) const;
  void repeat() const;
};

}  // namespace warpscope

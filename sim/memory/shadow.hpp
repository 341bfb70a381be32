#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "sim/memory/origins.hpp"
#include "sim/memory/parts.hpp"
#include "sim/memory/zeroed_array.hpp"

namespace warpscope {

/// Room for what the race check remembers of 256 bytes. sim/analysis/races/history.hpp gives it its meaning.
struct HistoryLine {
  static constexpr unsigned kWordBytes = 4, kWords = 64, kBytes = kWords * kWordBytes;

  uint64_t owner;
  uint64_t used;  ///< A bit for each word that has a history. The cells of the others hold anything.
  uint32_t wordSpill, byteSpill;
  std::array<uint64_t, kWords> cells;
  std::array<uint32_t, kWords> values;  ///< What the latest plain store to each byte of a word put there.
};

/// What the checks know about each byte of an allocation. Offsets count from its start. Any thread may call it.
class Shadow {
 public:
  /// If it starts as `written` or `hostSeesIt`, no byte ever becomes unwritten, because the host may write it unseen.
  Shadow(size_t size, bool written, bool hostSeesIt = false);

  Parts parts;

  void markWritten(size_t offset, size_t size);
  /// The bytes are as good as new.
  void forgetWritten(size_t offset, size_t size);
  /// Carries over which bytes were written, as a copy does. The two may be the same shadow.
  void copyWritten(size_t offset, const Shadow& from, size_t fromOffset, size_t size);

  /// How many bytes from the start on are known to be written. It may lag behind until `settle` is called.
  size_t writtenPrefix() const { return prefix_.load(std::memory_order_relaxed); }
  bool isComplete() const { return writtenPrefix() >= size_; }
  /// Notices what was written piece by piece. Its cost adds up to one pass over the allocation.
  void settle();
  /// The first offset from `first` on whose byte is written, or is not; `end` if there is none before that.
  size_t firstThatIs(bool written, size_t first, size_t end) const;

  // A byte that is computed from unwritten ones is unwritten too, and remembers the read at which that began.
  /// False if such a byte could be used with no check seeing it.
  bool mayHoldUnwritten() const { return !staysWritten_ && !hasUnseenReaders_; }
  void noteUnseenReaders() { hasUnseenReaders_ = true; }
  void markUnwritten(size_t offset, size_t size, const Origins::Origin& origin);
  bool hasOrigins() const { return hasOrigins_; }
  std::vector<Origins::Origin> originsIn(size_t offset, size_t size) const;

  /// A result is memory that a kernel has stored to while some of it was unwritten. A gap in one is reported once.
  enum class Role : uint8_t { Unknown, Result, ResultWithGap };
  Role role() const { return role_; }
  void setRole(Role role) { role_ = role; }

  // Written bytes are kept in chunks of 64: bit `i` of chunk `c` stands for byte `64 * c + i`.
  static constexpr size_t kChunkBytes = 64;
  uint64_t writtenIn(size_t chunk) const {
    const size_t first = chunk * kChunkBytes;
    const size_t known = writtenPrefix();
    return bitsOf(chunk).load(std::memory_order_relaxed) | (known > first ? lowBits(known - first) : 0);
  }
  void markWrittenIn(size_t chunk, uint64_t bytes) {
    if (bytes == ~uint64_t{0}) {
      bitsOf(chunk).store(bytes, std::memory_order_relaxed);
    } else if ((bitsOf(chunk).load(std::memory_order_relaxed) & bytes) != bytes) {
      bitsOf(chunk).fetch_or(bytes, std::memory_order_relaxed);
    }
  }
  static constexpr uint64_t lowBits(size_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

  HistoryLine* lines() {
    if (!hasUsedLines()) hasUsedLines_.store(true, std::memory_order_relaxed);
    return lines_.data();
  }
  /// Until then, they take no memory.
  bool hasUsedLines() const { return hasUsedLines_.load(std::memory_order_relaxed); }

 private:
  std::atomic_ref<uint64_t> bitsOf(size_t chunk) const { return std::atomic_ref(written_[chunk]); }
  void setBits(size_t offset, size_t size);
  /// The bits of the 64 bytes from `offset` on.
  uint64_t writtenFrom(size_t offset) const;
  void lowerPrefix(size_t offset);
  void clearBits(size_t offset, size_t size, const Origins::Origin& origin);
  /// Of the bytes that are still unwritten.
  std::vector<Origins::Part> partsWithOrigin(size_t offset, size_t size) const;
  void copyOrigins(size_t offset, size_t size, const std::vector<Origins::Part>& parts, size_t fromOffset);

  size_t size_;
  bool staysWritten_;
  std::atomic<bool> hasUsedLines_ = false;
  std::atomic<size_t> prefix_;  ///< All bytes below it are written, whatever their bits say.
  ZeroedArray<uint64_t> written_;
  ZeroedArray<HistoryLine> lines_;

  std::atomic<bool> hasOrigins_ = false, hasUnseenReaders_ = false;
  mutable std::mutex mutex_;  ///< For the origins, and so that `settle` passes no byte that is becoming unwritten.
  Origins origins_;
  std::atomic<Role> role_ = Role::Unknown;
};

}  // namespace warpscope

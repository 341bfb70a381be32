#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace warpscope::streams {

/// An exact set of addresses. It is a bitmap whose equal words are stored once, so a range takes at most three pieces,
/// and so does every second element of one.
class ByteSet {
 public:
  ByteSet() = default;
  ByteSet(uint64_t begin, uint64_t end) { appendRange(begin, end); }

  bool empty() const { return pieces_.empty(); }
  // The lowest address, and the one after the highest. The set must not be empty.
  uint64_t begin() const;
  uint64_t end() const;
  uint64_t count() const;

  bool intersects(const ByteSet& other) const;
  /// Safe in a signal handler.
  bool intersects(uint64_t begin, uint64_t end) const noexcept;
  bool contains(const ByteSet& other) const;

  /// The distance must be a multiple of 64. It may wrap round.
  ByteSet movedBy(uint64_t distance) const;

  friend ByteSet operator|(const ByteSet& a, const ByteSet& b);
  friend ByteSet operator&(const ByteSet& a, const ByteSet& b);
  bool operator==(const ByteSet&) const = default;

 private:
  friend class ByteSetBuilder;
  static constexpr uint64_t kWordBytes = 64;

  /// Each word from `first` up to `end` has the bytes of `mask`.
  struct Piece {
    uint64_t first, end, mask;
    bool operator==(const Piece&) const = default;
  };

  static uint64_t maskOf(uint64_t word, uint64_t begin, uint64_t end);
  /// Calls `visit(first, end, maskInA, maskInB)` for the stretches of either set in rising order, while it gives true.
  template <typename Visit>
  static bool walk(const ByteSet& a, const ByteSet& b, Visit visit);

  // What these add lies above all that is there.
  void append(Piece piece);
  void appendRange(uint64_t begin, uint64_t end);

  std::vector<Piece> pieces_;
};

/// Collects ranges that come in any order.
class ByteSetBuilder {
 public:
  void add(uint64_t begin, uint64_t end) {
    if (begin >= open_.begin && begin <= open_.end) {
      if (end > open_.end) open_.end = end;
    } else {
      close();
      open_ = {begin, end};
    }
  }
  void add(ByteSet bytes) { sets_.push_back(std::move(bytes)); }

  /// Leaves the builder empty.
  ByteSet build();

 private:
  struct Range {
    uint64_t begin = 0, end = 0;
  };
  static constexpr uint64_t kPageWords = 64;

  void close();
  size_t pageAt(uint64_t number);
  void mergeRanges();

  Range open_;
  std::vector<Range> ranges_;  ///< The long ones, and the first few short ones.
  size_t mergeAt_ = 1024;
  std::vector<std::array<uint64_t, kPageWords>> pages_;        ///< Bitmaps of the other short ones.
  std::map<uint64_t, size_t> pageOf_;                          ///< By its number.
  std::array<std::pair<uint64_t, size_t>, 16> recentPages_{};  ///< The same for a few, with each number plus one.
  std::vector<ByteSet> sets_;
};

}  // namespace warpscope::streams

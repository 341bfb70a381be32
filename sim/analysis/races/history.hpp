#pragma once

#include <array>
#include <atomic>
#include <span>

#include "sim/analysis/races/cell.hpp"
#include "sim/memory/shadow.hpp"

// Where the accesses to each word are remembered.
//
// A `HistoryLine` has one cell for each word, and most words need no more: their latest access stands in for all
// earlier ones. Further cells spill into a pool of fixed size, and so do the histories of single bytes. When one
// launch fills the pool, its oldest contents are forgotten.

namespace warpscope::races {

/// The accesses to a word or a byte that a later one may still race with, oldest first.
struct History {
  static constexpr unsigned kWordCapacity = 4, kByteCapacity = 3;

  std::array<Cell, kWordCapacity> cells;
  unsigned size = 0;

  /// Keeps two accesses of each kind, as far apart as can be: no thread is then close to both.
  void add(Cell access, const CellLayout& layout, unsigned capacity);
  /// Forgets those that matter least.
  void shrinkTo(unsigned capacity);

 private:
  void erase(unsigned index);
};

/// The low bits of a word's cell in its line. The rest is always the word's latest access.
enum Form : Cell {
  kSole = 0,
  kSpilled = 1,
  kSplitIntoBytes = 2,
  /// Its one history is that consecutive threads accessed its bytes or halves at one site. The cell is the first's.
  kInParts = 3,
  kFormBits = 3
};

/// Makes the cells of `words`, a bit for each, mean something: those that had no history get an empty one.
inline void bringIntoUse(HistoryLine& line, uint64_t words) {
  for (uint64_t fresh = words & ~line.used; fresh != 0; fresh &= fresh - 1) line.cells[std::countr_zero(fresh)] = 0;
  line.used |= words;
}

/// One launch's use of the lines and the pool. Any thread may call it, for a line that it alone holds.
class HistoryStore {
 public:
  HistoryStore();

  /// Waits for other host threads, and clears what another launch left in the line.
  void lock(HistoryLine& line) const {
    const uint64_t owner = std::atomic_ref(line.owner).exchange(kLocked, std::memory_order_acquire);
    if (owner != launch_) claim(line, owner);
  }
  void unlock(HistoryLine& line) const { std::atomic_ref(line.owner).store(launch_, std::memory_order_release); }

  /// Whether the launch has gone round the pool, and so has forgotten some accesses.
  bool hasForgotten() const;

  // For a word that is not split.
  History loadWord(const HistoryLine& line, unsigned word) const;
  void storeWord(HistoryLine& line, unsigned word, const History& history);

  /// Gives the words from `word` on the form `kInParts`. `values` has what each of them was given.
  static void storeParts(HistoryLine& line, unsigned word, Cell first, Cell step, std::span<const uint32_t> values);
  /// Splits a word of that form. Its parts have `partBytes` bytes, and the cells of their threads are `step` apart.
  void splitParts(HistoryLine& line, unsigned word, unsigned partBytes, Cell step);

  /// Gives each byte of a word the word's history.
  void split(HistoryLine& line, unsigned word);
  // For the bytes of a split word, counted from the line's start.
  History loadByte(const HistoryLine& line, unsigned byte) const;
  void storeByte(HistoryLine& line, unsigned byte, const History& history);

 private:
  static constexpr uint64_t kLocked = ~uint64_t{0};
  void claim(HistoryLine& line, uint64_t owner) const;
  uint32_t reserve(uint32_t slots);

  uint64_t launch_;
  std::atomic<uint64_t> reserved_ = 0;
};

}  // namespace warpscope::races

#include "sim/analysis/races/history.hpp"

#include <thread>
#include <utility>

namespace warpscope::races {
namespace {

/// Three cells in the pool. Two words may come to share a slot, even at once, so it carries a checksum that ties its
/// cells to their place; a word whose slot was taken finds nothing.
class Slot {
 public:
  static constexpr unsigned kCells = 3;

  History load(const void* place) {
    History history;
    uint64_t sum = checksumOf(place);
    for (Cell& stored : cells_) {
      const Cell cell = std::atomic_ref(stored).load(std::memory_order_relaxed);
      sum += cell;
      history.cells[history.size] = cell;
      history.size += cell != 0;
    }
    if (sum != std::atomic_ref(checksum_).load(std::memory_order_relaxed)) history.size = 0;
    return history;
  }

  void store(const void* place, const History& history, unsigned count) {
    uint64_t sum = checksumOf(place);
    for (unsigned i = 0; i < kCells; ++i) {
      const Cell cell = i < count ? history.cells[i] : 0;
      sum += cell;
      std::atomic_ref(cells_[i]).store(cell, std::memory_order_relaxed);
    }
    std::atomic_ref(checksum_).store(sum, std::memory_order_relaxed);
  }

 private:
  static uint64_t checksumOf(const void* place) { return reinterpret_cast<uintptr_t>(place) * 0x9E3779B97F4A7C15; }

  uint64_t checksum_;
  std::array<Cell, kCells> cells_;
};

constexpr uint32_t kPoolSlots = (size_t{1} << 30) / sizeof(Slot);

/// Each launch fills the pool from its start, so only as much of it is ever touched as one launch needs.
Slot& slotAt(uint32_t index) {
  // Never destroyed, since a program may launch kernels while it exits.
  static const auto& pool = *new ZeroedArray<Slot>(kPoolSlots);
  return pool[index % kPoolSlots];
}

const void* placeOfByte(const HistoryLine& line, unsigned byte) {
  return reinterpret_cast<const std::byte*>(line.cells.data()) + 2 * size_t{byte} + 1;
}

uint64_t numberLaunch() {
  static std::atomic<uint64_t> launches = 0;
  return ++launches;
}

}  // namespace

void History::erase(unsigned index) {
  for (--size; index < size; ++index) cells[index] = cells[index + 1];
}

void History::shrinkTo(unsigned capacity) {
  while (size > capacity) {
    // The older of two of a kind goes first, and a plain write last.
    unsigned victim = kindOf(cells[0]) == Kind::Write ? 1 : 0;
    Kinds later = 0;
    for (unsigned i = size; i-- > 0; later |= bitOf(kindOf(cells[i]))) {
      if ((later & bitOf(kindOf(cells[i]))) != 0) victim = i;
    }
    erase(victim);
  }
}

void History::add(Cell access, const CellLayout& layout, unsigned capacity) {
  unsigned alike = 0, nearest = 0;
  for (unsigned i = 0; i < size; ++i) {
    if (kindOf(cells[i]) != kindOf(access)) continue;
    if (alike++ == 0 || layout.distance(cells[i], access) < layout.distance(cells[nearest], access)) nearest = i;
  }
  if (alike >= 2) erase(nearest);
  shrinkTo(capacity - 1);
  cells[size++] = access;
}

HistoryStore::HistoryStore() : launch_(numberLaunch()) {}

void HistoryStore::claim(HistoryLine& line, uint64_t owner) const {
  constexpr unsigned kSpinsBeforeYielding = 1000;
  const std::atomic_ref current(line.owner);
  while (owner == kLocked) {
    for (unsigned spins = 0; current.load(std::memory_order_relaxed) == kLocked; ++spins) {
      if (spins > kSpinsBeforeYielding) std::this_thread::yield();
    }
    owner = current.exchange(kLocked, std::memory_order_acquire);
  }
  if (owner == launch_) return;
  line.wordSpill = line.byteSpill = 0;
  line.used = 0;
}

uint32_t HistoryStore::reserve(uint32_t slots) {
  // The extra turn round the pool keeps the result from being 0, which means that a line has no slots yet.
  return reserved_.fetch_add(slots, std::memory_order_relaxed) % kPoolSlots + kPoolSlots;
}

bool HistoryStore::hasForgotten() const { return reserved_.load(std::memory_order_relaxed) > kPoolSlots; }

History HistoryStore::loadWord(const HistoryLine& line, unsigned word) const {
  const Cell& latest = line.cells[word];
  History history;
  if ((latest & kFormBits) == kSpilled) history = slotAt(line.wordSpill + word).load(&latest);
  if (latest != 0) history.cells[history.size++] = latest & ~kFormBits;
  return history;
}

void HistoryStore::storeWord(HistoryLine& line, unsigned word, const History& history) {
  const unsigned earlier = history.size - 1;
  line.cells[word] = history.cells[earlier] | (earlier == 0 ? kSole : kSpilled);
  if (earlier == 0) return;
  if (line.wordSpill == 0) line.wordSpill = reserve(HistoryLine::kWords);
  slotAt(line.wordSpill + word).store(&line.cells[word], history, earlier);
}

void HistoryStore::split(HistoryLine& line, unsigned word) {
  History history = loadWord(line, word);
  history.shrinkTo(History::kByteCapacity);
  if (line.byteSpill == 0) line.byteSpill = reserve(HistoryLine::kBytes);
  for (unsigned byte = word * HistoryLine::kWordBytes; byte < (word + 1) * HistoryLine::kWordBytes; ++byte) {
    slotAt(line.byteSpill + byte).store(placeOfByte(line, byte), history, history.size);
  }
  line.cells[word] = (line.cells[word] & ~kFormBits) | kSplitIntoBytes;
}

void HistoryStore::storeParts(HistoryLine& line, unsigned word, Cell first, Cell step,
                              std::span<const uint32_t> values) {
  line.used |= Shadow::lowBits(values.size()) << word;
  for (const uint32_t value : values) {
    line.cells[word] = first | kInParts;
    line.values[word] = value;
    first += step;
    ++word;
  }
}

void HistoryStore::splitParts(HistoryLine& line, unsigned word, unsigned partBytes, Cell step) {
  const Cell first = std::exchange(line.cells[word], 0) & ~kFormBits;
  split(line, word);
  for (unsigned byte = 0; byte < HistoryLine::kWordBytes; ++byte) {
    storeByte(line, word * HistoryLine::kWordBytes + byte, {{first + byte / partBytes * step}, 1});
  }
}

History HistoryStore::loadByte(const HistoryLine& line, unsigned byte) const {
  return slotAt(line.byteSpill + byte).load(placeOfByte(line, byte));
}

void HistoryStore::storeByte(HistoryLine& line, unsigned byte, const History& history) {
  slotAt(line.byteSpill + byte).store(placeOfByte(line, byte), history, history.size);
  line.cells[byte / HistoryLine::kWordBytes] = history.cells[history.size - 1] | kSplitIntoBytes;
}

}  // namespace warpscope::races

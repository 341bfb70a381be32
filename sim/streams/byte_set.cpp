#include "sim/streams/byte_set.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace warpscope::streams {

uint64_t ByteSet::begin() const { return pieces_.front().first * kWordBytes + std::countr_zero(pieces_.front().mask); }

uint64_t ByteSet::end() const { return pieces_.back().end * kWordBytes - std::countl_zero(pieces_.back().mask); }

uint64_t ByteSet::count() const {
  uint64_t bytes = 0;
  for (const Piece& piece : pieces_) bytes += (piece.end - piece.first) * std::popcount(piece.mask);
  return bytes;
}

/// The bytes of a word that lie in a range. There must be some.
uint64_t ByteSet::maskOf(uint64_t word, uint64_t begin, uint64_t end) {
  const uint64_t start = word * kWordBytes;
  const uint64_t low = std::max(begin, start) - start, high = std::min(end - start, kWordBytes);
  return (~uint64_t{0} >> (kWordBytes - (high - low))) << low;
}

template <typename Visit>
bool ByteSet::walk(const ByteSet& a, const ByteSet& b, Visit visit) {
  constexpr Piece kBeyond{UINT64_MAX, UINT64_MAX, 0};
  size_t i = 0, j = 0;
  for (uint64_t word = 0; i < a.pieces_.size() || j < b.pieces_.size();) {
    const Piece left = i < a.pieces_.size() ? a.pieces_[i] : kBeyond;
    const Piece right = j < b.pieces_.size() ? b.pieces_[j] : kBeyond;
    word = std::max(word, std::min(left.first, right.first));
    const bool inLeft = left.first <= word, inRight = right.first <= word;
    const uint64_t end = std::min(inLeft ? left.end : left.first, inRight ? right.end : right.first);
    if (!visit(word, end, inLeft ? left.mask : 0, inRight ? right.mask : 0)) return false;
    word = end;
    if (left.end == end) ++i;
    if (right.end == end) ++j;
  }
  return true;
}

bool ByteSet::intersects(const ByteSet& other) const {
  if (empty() || other.empty() || end() <= other.begin() || other.end() <= begin()) return false;
  return !walk(*this, other, [](uint64_t, uint64_t, uint64_t own, uint64_t others) { return (own & others) == 0; });
}

bool ByteSet::intersects(uint64_t begin, uint64_t end) const noexcept {
  if (begin >= end) return false;
  const uint64_t firstWord = begin / kWordBytes, lastWord = (end - 1) / kWordBytes;
  auto piece = std::ranges::upper_bound(pieces_, firstWord, {}, &Piece::end);
  for (; piece != pieces_.end() && piece->first <= lastWord; ++piece) {
    // Only the range's first and last words are partial, so two words of a piece settle it.
    const uint64_t word = std::max(piece->first, firstWord);
    if ((piece->mask & maskOf(word, begin, end)) != 0) return true;
    if (word + 1 < piece->end && word < lastWord && (piece->mask & maskOf(word + 1, begin, end)) != 0) return true;
  }
  return false;
}

bool ByteSet::contains(const ByteSet& other) const {
  if (other.empty()) return true;
  if (empty() || other.begin() < begin() || other.end() > end()) return false;
  return walk(*this, other, [](uint64_t, uint64_t, uint64_t own, uint64_t others) { return (others & ~own) == 0; });
}

ByteSet ByteSet::movedBy(uint64_t distance) const {
  ByteSet moved = *this;
  for (Piece& piece : moved.pieces_) {
    piece = {(piece.first * kWordBytes + distance) / kWordBytes, (piece.end * kWordBytes + distance) / kWordBytes,
             piece.mask};
  }
  return moved;
}

ByteSet operator|(const ByteSet& a, const ByteSet& b) {
  ByteSet either;
  ByteSet::walk(a, b, [&](uint64_t first, uint64_t end, uint64_t left, uint64_t right) {
    either.append({first, end, left | right});
    return true;
  });
  return either;
}

ByteSet operator&(const ByteSet& a, const ByteSet& b) {
  ByteSet both;
  ByteSet::walk(a, b, [&](uint64_t first, uint64_t end, uint64_t left, uint64_t right) {
    both.append({first, end, left & right});
    return true;
  });
  return both;
}

void ByteSet::append(Piece piece) {
  if (piece.mask == 0 || piece.first >= piece.end) return;
  if (!pieces_.empty() && pieces_.back().end == piece.first && pieces_.back().mask == piece.mask) {
    pieces_.back().end = piece.end;
  } else {
    pieces_.push_back(piece);
  }
}

void ByteSet::appendRange(uint64_t begin, uint64_t end) {
  if (begin >= end) return;
  const uint64_t first = begin / kWordBytes, last = (end - 1) / kWordBytes;
  uint64_t firstMask = maskOf(first, begin, end);
  if (!pieces_.empty() && pieces_.back().end == first + 1) {
    firstMask |= pieces_.back().mask;
    if (--pieces_.back().end == pieces_.back().first) pieces_.pop_back();
  }
  append({first, first + 1, firstMask});
  append({first + 1, last, ~uint64_t{0}});
  if (last != first) append({last, last + 1, maskOf(last, begin, end)});
}

void ByteSetBuilder::close() {
  constexpr uint64_t kLongRange = 1024, kFewRanges = 8;
  const auto [begin, end] = std::exchange(open_, {});
  if (begin == end) return;
  if (end - begin >= kLongRange || ranges_.size() < kFewRanges) {
    ranges_.push_back({begin, end});
    if (ranges_.size() >= mergeAt_) mergeRanges();
    return;
  }
  for (uint64_t word = begin / ByteSet::kWordBytes; word * ByteSet::kWordBytes < end;) {
    const size_t index = pageAt(word / kPageWords);
    auto& page = pages_[index];
    do {
      page[word % kPageWords] |= ByteSet::maskOf(word, begin, end);
      ++word;
    } while (word % kPageWords != 0 && word * ByteSet::kWordBytes < end);
  }
}

size_t ByteSetBuilder::pageAt(uint64_t number) {
  auto& [known, index] = recentPages_[number * 0x9E3779B97F4A7C15 >> 60];
  if (std::exchange(known, number + 1) == number + 1) return index;
  index = pageOf_.try_emplace(number, pages_.size()).first->second;
  if (index == pages_.size()) pages_.emplace_back();
  return index;
}

void ByteSetBuilder::mergeRanges() {
  std::ranges::sort(ranges_, {}, &Range::begin);
  size_t kept = 0;
  for (const Range range : ranges_) {
    if (kept != 0 && range.begin <= ranges_[kept - 1].end) {
      ranges_[kept - 1].end = std::max(ranges_[kept - 1].end, range.end);
    } else {
      ranges_[kept++] = range;
    }
  }
  ranges_.resize(kept);
  mergeAt_ = std::max(mergeAt_, 2 * kept);
}

ByteSet ByteSetBuilder::build() {
  close();
  mergeRanges();
  ByteSet ranges;
  for (const Range range : ranges_) ranges.appendRange(range.begin, range.end);
  ranges_.clear();
  if (sets_.empty() && pages_.empty()) return ranges;

  ByteSet scattered;
  for (const auto& [number, index] : pageOf_) {
    for (uint64_t word = number * kPageWords; const uint64_t mask : pages_[index]) {
      scattered.append({word, word + 1, mask});
      ++word;
    }
  }
  pages_ = {};
  pageOf_.clear();
  recentPages_ = {};

  std::vector<ByteSet> sets = std::exchange(sets_, {});
  if (!ranges.empty() || !scattered.empty()) sets.push_back(ranges | scattered);
  // In pairs, so that no piece is copied more than a few times.
  for (size_t step = 1; step < sets.size(); step *= 2) {
    for (size_t i = 0; i + step < sets.size(); i += 2 * step) sets[i] = sets[i] | sets[i + step];
  }
  return std::move(sets.front());
}

}  // namespace warpscope::streams

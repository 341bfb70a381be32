#include "sim/memory/shadow.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace warpscope {
namespace {

/// Calls `visit(chunk, first, count)` for each chunk's part of a range of bytes.
template <typename Visit>
void forEachChunk(size_t offset, size_t size, Visit visit) {
  for (const size_t end = offset + size; offset < end;) {
    const size_t first = offset % Shadow::kChunkBytes;
    const size_t count = std::min(Shadow::kChunkBytes - first, end - offset);
    visit(offset / Shadow::kChunkBytes, first, count);
    offset += count;
  }
}

}  // namespace

Shadow::Shadow(size_t size, bool written, bool hostSeesIt)
    : size_(size),
      staysWritten_(written || hostSeesIt),
      prefix_(written ? size : 0),
      written_(size / kChunkBytes + 2),
      lines_((size + HistoryLine::kBytes - 1) / HistoryLine::kBytes) {}

void Shadow::setBits(size_t offset, size_t size) {
  forEachChunk(offset, size,
               [&](size_t chunk, size_t first, size_t count) { markWrittenIn(chunk, lowBits(count) << first); });
}

void Shadow::markWritten(size_t offset, size_t size) {
  size_t known = writtenPrefix();
  if (offset > known) return setBits(offset, size);
  while (known < offset + size && !prefix_.compare_exchange_weak(known, offset + size)) {
  }
}

void Shadow::settle() {
  const std::scoped_lock lock(mutex_);
  const size_t known = writtenPrefix();
  size_t chunk = known / kChunkBytes;
  while (chunk * kChunkBytes < size_ && writtenIn(chunk) == ~uint64_t{0}) ++chunk;
  const size_t reached = chunk * kChunkBytes + std::countr_one(writtenIn(chunk));
  if (reached > known) markWritten(0, reached);
}

size_t Shadow::firstThatIs(bool written, size_t first, size_t end) const {
  if (!written) first = std::max(first, writtenPrefix());
  for (; first < end; first = (first | (kChunkBytes - 1)) + 1) {
    const uint64_t bits = writtenIn(first / kChunkBytes);
    if (const uint64_t found = (written ? bits : ~bits) >> first % kChunkBytes; found != 0)
      return std::min(end, first + std::countr_zero(found));
  }
  return end;
}

void Shadow::lowerPrefix(size_t offset) {
  if (const size_t known = writtenPrefix(); known > offset) {
    setBits(offset, known - offset);
    prefix_ = offset;
  }
}

void Shadow::markUnwritten(size_t offset, size_t size, const Origins::Origin& origin) {
  hasOrigins_ = true;
  clearBits(offset, size, origin);
}

void Shadow::forgetWritten(size_t offset, size_t size) {
  if (!staysWritten_) clearBits(offset, size, nullptr);
}

void Shadow::clearBits(size_t offset, size_t size, const Origins::Origin& origin) {
  const std::scoped_lock lock(mutex_);
  lowerPrefix(offset);
  forEachChunk(offset, size, [&](size_t chunk, size_t first, size_t count) {
    origins_.set({chunk, lowBits(count) << first, origin});
    bitsOf(chunk).fetch_and(~(lowBits(count) << first), std::memory_order_relaxed);
  });
}

std::vector<Origins::Part> Shadow::partsWithOrigin(size_t offset, size_t size) const {
  if (!hasOrigins_) return {};
  const std::scoped_lock lock(mutex_);
  std::vector<Origins::Part> parts = origins_.between(offset, offset + size);
  for (Origins::Part& part : parts) part.bytes &= ~writtenIn(part.chunk);
  std::erase_if(parts, [](const Origins::Part& part) { return part.bytes == 0; });
  return parts;
}

std::vector<Origins::Origin> Shadow::originsIn(size_t offset, size_t size) const {
  std::vector<Origins::Origin> origins;
  for (Origins::Part& part : partsWithOrigin(offset, size)) {
    if (std::ranges::find(origins, part.origin) == origins.end()) origins.push_back(std::move(part.origin));
  }
  return origins;
}

void Shadow::copyOrigins(size_t offset, size_t size, const std::vector<Origins::Part>& parts, size_t fromOffset) {
  const std::scoped_lock lock(mutex_);
  for (const Origins::Part& old : origins_.between(offset, offset + size))
    origins_.set({old.chunk, old.bytes, nullptr});
  for (const Origins::Part& part : parts) {
    hasOrigins_ = true;
    const int skipped = std::countr_zero(part.bytes);
    const size_t to = offset + (part.chunk * kChunkBytes + skipped - fromOffset), shift = to % kChunkBytes;
    const uint64_t bytes = part.bytes >> skipped, rest = shift == 0 ? 0 : bytes >> (kChunkBytes - shift);
    origins_.set({to / kChunkBytes, bytes << shift, part.origin});
    if (rest != 0) origins_.set({to / kChunkBytes + 1, rest, part.origin});
  }
}

uint64_t Shadow::writtenFrom(size_t offset) const {
  const size_t chunk = offset / kChunkBytes;
  const size_t shift = offset % kChunkBytes;
  return writtenIn(chunk) >> shift | (shift == 0 ? 0 : writtenIn(chunk + 1) << (kChunkBytes - shift));
}

void Shadow::copyWritten(size_t offset, const Shadow& from, size_t fromOffset, size_t size) {
  if (size == 0) return;
  if (staysWritten_ || fromOffset + size <= from.writtenPrefix()) return markWritten(offset, size);

  // All is read before anything is changed, since the ranges may overlap.
  std::vector<uint64_t> parts;
  forEachChunk(offset, size, [&](size_t chunk, size_t first, size_t count) {
    parts.push_back(from.writtenFrom(fromOffset + (chunk * kChunkBytes + first - offset)) & lowBits(count));
  });
  copyOrigins(offset, size, from.partsWithOrigin(fromOffset, size), fromOffset);
  lowerPrefix(offset);
  auto part = parts.begin();
  forEachChunk(offset, size, [&](size_t chunk, size_t first, size_t count) {
    bitsOf(chunk).fetch_and(~((lowBits(count) & ~*part) << first), std::memory_order_relaxed);
    markWrittenIn(chunk, *part++ << first);
  });
}

}  // namespace warpscope

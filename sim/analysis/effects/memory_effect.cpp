#include "sim/analysis/effects/memory_effect.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/analysis/effects/chunks.hpp"

namespace warpscope {

bool MemoryRange::isUsable(const Memory& memory) const {
  const Region region = memory.regionAt(allocation->base + first);
  return region.allocation == allocation.get() && allocation->base + end <= region.base + region.size;
}

Snapshot::Snapshot(MemoryRange range)
    : range_(std::move(range)),
      bytes_(range_.allocation->bytes + range_.first, range_.allocation->bytes + range_.end),
      written_(writtenBits()) {}

std::vector<uint64_t> Snapshot::writtenBits() const {
  Shadow* const shadow = range_.allocation->shadow.get();
  if (shadow == nullptr) return {};
  shadow->settle();
  if (shadow->writtenPrefix() >= range_.end) return {};
  std::vector<uint64_t> written;
  forEachChunkBetween(range_.first, range_.end,
                      [&](size_t chunk, uint64_t bits) { written.push_back(shadow->writtenIn(chunk) & bits); });
  return written;
}

bool Snapshot::isCurrent() const {
  return std::memcmp(range_.allocation->bytes + range_.first, bytes_.data(), bytes_.size()) == 0 &&
         writtenBits() == written_;
}

Output::Output(MemoryRange range, const uint64_t* written)
    : range_(std::move(range)),
      firstChunk_(range_.first / Shadow::kChunkBytes),
      written_(written + firstChunk_, written + (range_.end - 1) / Shadow::kChunkBytes + 1),
      bytes_(range_.allocation->bytes + firstChunk_ * Shadow::kChunkBytes, range_.allocation->bytes + range_.end) {}

void Output::restore() const {
  const Allocation& allocation = *range_.allocation;
  std::byte* const start = allocation.bytes + firstChunk_ * Shadow::kChunkBytes;
  Shadow* const shadow = allocation.shadow && !allocation.shadow->isComplete() ? allocation.shadow.get() : nullptr;
  for (size_t chunk = 0; chunk < written_.size(); ++chunk) {
    if (shadow != nullptr) shadow->markWrittenIn(firstChunk_ + chunk, written_[chunk]);
    const size_t offset = chunk * Shadow::kChunkBytes;
    if (written_[chunk] == ~uint64_t{0}) {
      std::memcpy(start + offset, &bytes_[offset], Shadow::kChunkBytes);
      continue;
    }
    for (uint64_t rest = written_[chunk]; rest != 0;) {
      const size_t first = std::countr_zero(rest), count = std::countr_one(rest >> first);
      std::memcpy(start + offset + first, &bytes_[offset + first], count);
      rest &= ~Shadow::lowBits(first + count);
    }
  }
}

bool MemoryEffect::wouldRepeat(const Memory& memory) const {
  const auto isUsable = [&](const auto& part) { return part.range().isUsable(memory); };
  const auto isWritable = [&](const Output& output) {
    const MemoryRange& range = output.range();
    return memory.writableRegionAt(range.allocation->base + range.first)
               .bytesAt(range.allocation->base + range.first, range.size()) != nullptr;
  };
  return std::ranges::all_of(outputs, isUsable) && std::ranges::all_of(outputs, isWritable) &&
         std::ranges::all_of(inputs, isUsable) && std::ranges::all_of(inputs, &Snapshot::isCurrent);
}

void MemoryEffect::repeat() const { std::ranges::for_each(outputs, &Output::restore); }

}  // namespace warpscope

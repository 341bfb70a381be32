#include "sim/analysis/initialization/shared_bytes.hpp"

#include <cstring>

#include "sim/memory/shadow.hpp"

namespace warpscope {
namespace {

constexpr uint8_t kWritten = 0xFF;

/// Calls `visit` with the access's width as a constant, which makes each lane's `memcpy` one instruction.
template <typename Visit>
auto withWidthOf(const Access& access, Visit visit) {
  switch (access.site.bytes) {
    case 1: return visit(std::integral_constant<size_t, 1>());
    case 2: return visit(std::integral_constant<size_t, 2>());
    case 4: return visit(std::integral_constant<size_t, 4>());
    case 8: return visit(std::integral_constant<size_t, 8>());
    case 16: return visit(std::integral_constant<size_t, 16>());
    default: return visit(std::integral_constant<size_t, jit::kWidestAccess>());
  }
}

/// A call of the C library for each run pays only if there are few.
bool hasLongRuns(const Access& access) { return laneCount(access.lanes & ~access.shape.continuing) <= 4; }

}  // namespace

void SharedBytes::reset(const Launch& launch) {
  written_.assign((launch.sharedBytes() / Shadow::kChunkBytes + 1) * Shadow::kChunkBytes, 0);
  unwritten_.clear();
  for (const ptx::SharedArray& array : launch.plan.sharedArrays) {
    unwritten_.push_back({array.offset, array.offset + (array.dynamic ? launch.dynamicSharedBytes : array.size)});
    // NVIDIA's cooperative groups set their barriers up bit by bit, with atomics.
    if (!array.dynamic && launch.plan.program->variables[array.variable].symbol == ptx::kReservedShared) {
      std::memset(&written_[array.offset], kWritten, array.size);
    }
  }
}

bool SharedBytes::isComplete(uint32_t array) {
  auto& [first, end] = unwritten_[array];
  if (first == end) return true;
  if (written_[first] != kWritten) return false;
  const auto* const gap = static_cast<const uint8_t*>(std::memchr(&written_[first], 0, end - first));
  first = gap == nullptr ? end : gap - written_.data();
  return first == end;
}

bool SharedBytes::areWritten(const Access& access) const {
  const uint8_t* const written = written_.data();
  if (hasLongRuns(access)) {
    bool all = true;
    access.forEachRun([&](unsigned lane, unsigned count) {
      all &=
          std::memchr(written + sharedOffsetOf(access.address(lane)), 0, size_t{count} * access.site.bytes) == nullptr;
    });
    return all;
  }
  return withWidthOf(access, [&](auto width) {
    constexpr size_t kPart = std::min(width(), sizeof(uint64_t));
    uint64_t all = Shadow::lowBits(8 * kPart);
    forEachLane(access.lanes, [&](unsigned lane) {
      for (size_t at = 0; at < width; at += kPart) {
        uint64_t part = 0;
        std::memcpy(&part, written + sharedOffsetOf(access.address(lane)) + at, kPart);
        all &= part;
      }
    });
    return all == Shadow::lowBits(8 * kPart);
  });
}

void SharedBytes::markWritten(const Access& access) {
  uint8_t* const written = written_.data();
  if (hasLongRuns(access)) {
    return access.forEachRun([&](unsigned lane, unsigned count) {
      std::memset(written + sharedOffsetOf(access.address(lane)), kWritten, size_t{count} * access.site.bytes);
    });
  }
  const LaneAddresses addresses = access.addresses();
  withWidthOf(access, [&](auto width) {
    forEachLane(addresses.lanes, [&](unsigned lane) {
      std::memset(written + sharedOffsetOf(addresses.address(lane)), kWritten, width);
    });
  });
}

uint64_t SharedBytes::writtenIn(size_t chunk) const {
  uint64_t bits = 0;
  for (size_t i = 0; i < Shadow::kChunkBytes; ++i)
    bits |= uint64_t{written_[chunk * Shadow::kChunkBytes + i] & 1U} << i;
  return bits;
}

}  // namespace warpscope

#pragma once

// The floats that tensor cores take and give. These have no branches, so that loops over them become vector code.

#include <bit>
#include <cfloat>
#include <cmath>

#include "sim/base/host_vectors.hpp"
#include "sim/jit/instructions/double_nans.hpp"
#include "sim/ptx/types.hpp"

/// For a lambda in a function that `forHostVectors` compiles, so that it gets the same vectors.
#define WARPSCOPE_INLINE_LAMBDA __attribute__((always_inline))

namespace warpscope {

WARPSCOPE_INLINE float floatOfHalf(uint32_t bits) {
  const uint32_t size = bits & 0x7fff, bias = size >= 0x7c00 ? 255 - 31 : 127 - 15;
  const auto subnormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(size)) * 0x1p-24F);
  return std::bit_cast<float>((size < 0x400 ? subnormal : (size << 13) + (bias << 23)) | (bits & 0x8000) << 16);
}

WARPSCOPE_INLINE uint32_t nearestHalf(double value) {
  constexpr uint64_t kExponent = uint64_t{0x7ff} << 52;
  const double size = std::abs(value) < 0x1p16 ? std::abs(value) : 0x1p16;
  const uint64_t power = std::bit_cast<uint64_t>(size > 0x1p-14 ? size : 0x1p-14) & kExponent;
  // The last place of this sum is the half's, so its low bits count the half's units.
  const uint64_t units = std::bit_cast<uint64_t>(size + std::bit_cast<double>(power) * 0x1p42) & 0xfff;
  const uint64_t bits = (((power >> 52) - (1023 - 14)) << 10) + units + (std::bit_cast<uint64_t>(value) >> 63 << 15);
  return std::isnan(value) ? 0x7fff : static_cast<uint32_t>(bits);
}

/// Rounds toward zero, except that too large a value becomes infinite.
WARPSCOPE_INLINE uint32_t truncatedToSingle(double value) {
  const auto nearest = static_cast<float>(value);
  const double size = std::abs(value) < 0x1p128 ? std::abs(value) : HUGE_VAL;
  const uint32_t bits = std::bit_cast<uint32_t>(nearest) - (std::abs(static_cast<double>(nearest)) > size ? 1 : 0);
  return std::isnan(nearest) ? jit::kSingleNan : bits;
}

/// E4M3 has no infinity, and only its largest encoding is not a number.
WARPSCOPE_INLINE float floatOfE4m3(uint32_t bits) {
  const uint32_t size = bits & 0x7f;
  return floatOfHalf((size == 0x7f ? 0x7fff : size << 7) | (bits & 0x80) << 8) * 0x1p8F;
}

inline float leastNormalOf(ptx::Type type) {
  if (type.kind == ptx::Type::E4M3) return 0x1p-6F;
  return type == ptx::kF16 || type.kind == ptx::Type::E5M2 ? 0x1p-14F : FLT_MIN;
}

/// Calls `use(decode)`. That gets an element of `type` in the low end of a word, with its neighbours above it.
template <typename Use>
WARPSCOPE_INLINE void withFloatDecoder(ptx::Type type, Use use) {
  if (type == ptx::kF16) return use([](uint32_t bits) { return floatOfHalf(bits); });
  if (type.kind == ptx::Type::E4M3) return use([](uint32_t bits) { return floatOfE4m3(bits); });
  if (type.kind == ptx::Type::E5M2) return use([](uint32_t bits) { return floatOfHalf(bits << 8); });
  const uint32_t shift = 32 - type.bits(), kept = type.kind == ptx::Type::TensorFloat ? ~0x1fffU : ~0U;
  use([=](uint32_t bits) { return std::bit_cast<float>(bits << shift & kept); });
}

}  // namespace warpscope

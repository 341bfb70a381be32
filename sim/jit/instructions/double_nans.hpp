#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>

// Unlike the shorter floats, doubles keep the payload of a NaN.

namespace warpscope::jit {

/// The only NaN that the card's single-precision arithmetic gives.
inline constexpr int64_t kSingleNan = 0x7fffffff;

inline constexpr int64_t kQuietBit = int64_t{1} << 51;
/// What an invalid operation gives, such as 0 times infinity.
inline constexpr uint64_t kInvalidDouble = 0xfff8'0000'0000'0000;

/// `result`, or if that is a NaN, the first NaN among `sources`.
inline double withNanOf(double result, std::initializer_list<double> sources, bool quiets = true) {
  if (!std::isnan(result)) return result;
  for (const double source : sources) {
    if (std::isnan(source)) return std::bit_cast<double>(std::bit_cast<uint64_t>(source) | (quiets ? kQuietBit : 0));
  }
  return std::bit_cast<double>(kInvalidDouble);
}

}  // namespace warpscope::jit

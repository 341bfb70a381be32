#pragma once

#include <bit>
#include <cstdint>

#include "sim/jit/instructions/rounding.hpp"
#include "sim/ptx/types.hpp"

// The floats of 16 and 8 bits on the host. Compiled code has its own way with those of 16, in halves.hpp.

namespace warpscope::jit {

enum class NarrowFormat : uint32_t { Half, BrainFloat, E4M3, E5M2 };

NarrowFormat narrowFormatOf(ptx::Type type);

double fromNarrow(uint32_t bits, NarrowFormat format);
/// Every NaN becomes the card's: all ones but the sign.
uint32_t toNarrow(double value, NarrowFormat format, Rounding rounding = Rounding::NearestEven);
/// Keeps the sign and as much of the payload as fits.
uint32_t nanToNarrow(double nan, NarrowFormat format);
double largestNarrow(NarrowFormat format);

inline double powerOfTwo(int exponent) { return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52); }

uint16_t addHalves(uint16_t a, uint16_t b);
uint16_t addBrainFloats(uint16_t a, uint16_t b);

}  // namespace warpscope::jit

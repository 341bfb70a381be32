#include "sim/jit/instructions/narrow_floats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "sim/jit/instructions/double_nans.hpp"

namespace warpscope::jit {
namespace {

struct Layout {
  uint32_t signBit;
  int fractionBits;
  int leastExponent;  ///< Of a normal number, and the scale of the subnormal ones.
  uint32_t largest;   ///< The bits of the largest finite number. Infinity follows, or in E4M3, NaN.
};

const Layout& layoutOf(NarrowFormat format) {
  static constexpr Layout kLayouts[] = {
      {0x8000, 10, -14, 0x7bff}, {0x8000, 7, -126, 0x7f7f}, {0x80, 3, -6, 0x7e}, {0x80, 2, -14, 0x7b}};
  return kLayouts[static_cast<uint32_t>(format)];
}

uint16_t addNarrow(uint16_t a, uint16_t b, NarrowFormat format) {
  return static_cast<uint16_t>(toNarrow(fromNarrow(a, format) + fromNarrow(b, format), format));
}

}  // namespace

NarrowFormat narrowFormatOf(ptx::Type type) {
  switch (type.kind) {
    case ptx::Type::BrainFloat: return NarrowFormat::BrainFloat;
    case ptx::Type::E4M3: return NarrowFormat::E4M3;
    case ptx::Type::E5M2: return NarrowFormat::E5M2;
    default: return NarrowFormat::Half;
  }
}

double largestNarrow(NarrowFormat format) { return fromNarrow(layoutOf(format).largest, format); }

double fromNarrow(uint32_t bits, NarrowFormat format) {
  const Layout& layout = layoutOf(format);
  const uint32_t size = bits & (layout.signBit - 1);
  const int binade = std::max(static_cast<int>(size >> layout.fractionBits) - 1, 0);
  const uint32_t units = size - (binade << layout.fractionBits);
  double magnitude = units * powerOfTwo(layout.leastExponent + binade - layout.fractionBits);
  if (size > layout.largest) {
    const bool isInfinity = units == 1U << layout.fractionBits;
    const uint64_t payload = uint64_t{size} << (52 - layout.fractionBits) | kInvalidDouble;
    magnitude = isInfinity ? std::numeric_limits<double>::infinity() : std::abs(std::bit_cast<double>(payload));
  }
  return (bits & layout.signBit) != 0 ? -magnitude : magnitude;
}

uint32_t toNarrow(double value, NarrowFormat format, Rounding rounding) {
  const Layout& layout = layoutOf(format);
  if (std::isnan(value)) return layout.signBit - 1;
  const uint32_t sign = std::signbit(value) ? layout.signBit : 0;
  if (std::isinf(value)) return sign | (layout.largest + 1);

  // Count the value in units of its last place. A count that rounds up to the next binade carries into the exponent.
  const double magnitude = std::abs(value);
  const int exponent =
      std::max(static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023, layout.leastExponent);
  const double exact = magnitude * powerOfTwo(layout.fractionBits - exponent);
  const auto units = static_cast<uint32_t>(exact);
  const double rest = exact - units;

  const bool nearest = rounding == Rounding::NearestEven;
  const bool outward = rounding == (sign != 0 ? Rounding::Down : Rounding::Up);
  const bool roundsUp = nearest ? rest > 0.5 || (rest == 0.5 && units % 2 == 1) : outward && rest > 0;
  const uint32_t size = ((exponent - layout.leastExponent) << layout.fractionBits) + units + (roundsUp ? 1 : 0);
  return sign | std::min(size, layout.largest + (nearest || outward ? 1 : 0));
}

uint32_t nanToNarrow(double nan, NarrowFormat format) {
  const Layout& layout = layoutOf(format);
  const uint64_t fraction = (std::bit_cast<uint64_t>(nan) | kQuietBit) << 12 >> (64 - layout.fractionBits);
  return (std::signbit(nan) ? layout.signBit : 0) | (layout.largest + 1) | fraction;
}

uint16_t addHalves(uint16_t a, uint16_t b) { return addNarrow(a, b, NarrowFormat::Half); }
uint16_t addBrainFloats(uint16_t a, uint16_t b) { return addNarrow(a, b, NarrowFormat::BrainFloat); }

}  // namespace warpscope::jit

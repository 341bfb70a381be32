#pragma once

#include <array>
#include <cstdint>

#include "sim/ptx/types.hpp"

namespace warpscope::ptx {

/// What a tensor copy is told about an array in global memory, and about the box of it that one copy moves.
///
/// The manual calls the layout opaque. This one is the H100's, as far as the card reads it, because libraries build
/// maps from zeros with `tensormap.replace` and change single bits of them.
struct TensorMap {
  static constexpr unsigned kBytes = 128, kAlignment = 64, kMostAxes = 5;
  /// Rows start at multiples of this many bytes, and move in chunks of that size.
  static constexpr unsigned kChunkBytes = 16;

  /// Some bits of one word.
  struct Field {
    unsigned word, shift, bits;
  };

  static constexpr Field kLastAxis{2, 4, 3}, kType{2, 7, 4}, kInterleave{2, 11, 2}, kSwizzle{2, 13, 2};
  static constexpr Field kFillsWithNan{2, 15, 1}, kRoundsToTf32{2, 16, 1}, kPromotion{2, 17, 2};
  // Each of these three holds one less than its value.
  static constexpr Field extentField(unsigned axis) { return {8 + axis, 0, 32}; }
  static constexpr Field boxField(unsigned axis) { return {13 + (axis + 3) / 4, (axis + 3) % 4 * 8, 8}; }
  static constexpr Field stepField(unsigned axis) { return {13, 3 * axis, 3}; }
  // The stride of an axis from 1 on, in chunks.
  static constexpr Field lowStrideField(unsigned axis) { return {2 + axis, 0, 32}; }
  static constexpr Field highStrideField(unsigned axis) { return {7, 4 * (axis - 1), 4}; }

  /// The types in the order of `tensormap.replace`. TF32 is a single with `kRoundsToTf32`.
  static constexpr std::array<Type, 11> kTypes{
      {{Type::Unsigned, 8}, {Type::Unsigned, 16}, kU32, kS32, kU64, kS64, kF16, kF32, kF32, kF64, kBF16}};
  static constexpr uint32_t kSingle = 7, kFlushedSingle = 8;

  uint32_t get(Field field) const { return words[field.word] >> field.shift & maskOf(field); }
  void set(Field field, uint64_t value) {
    words[field.word] = (words[field.word] & ~(maskOf(field) << field.shift)) | (value & maskOf(field)) << field.shift;
  }

  uint64_t address() const { return words[0] | uint64_t{words[1]} << 32; }
  void setAddress(uint64_t address) {
    words[0] = static_cast<uint32_t>(address);
    words[1] = static_cast<uint32_t>(address >> 32);
  }
  unsigned axes() const { return get(kLastAxis) + 1; }
  int64_t extent(unsigned axis) const { return int64_t{get(extentField(axis))} + 1; }
  unsigned box(unsigned axis) const { return get(boxField(axis)) + 1; }
  unsigned step(unsigned axis) const { return get(stepField(axis)) + 1; }
  uint64_t stride(unsigned axis) const {
    return (get(lowStrideField(axis)) | uint64_t{get(highStrideField(axis))} << 32) * kChunkBytes;
  }
  /// The bytes across which chunks change places in shared memory. One chunk's if there is no swizzle.
  unsigned swizzleBytes() const { return kChunkBytes << get(kSwizzle); }

  std::array<uint32_t, 16> words{};  ///< The second half of a map is unused.

 private:
  static constexpr uint32_t maskOf(Field field) { return ~uint32_t{0} >> (32 - field.bits); }
};

/// Where a swizzle puts the byte that would otherwise lie at `offset` in shared memory: a chunk's number within its
/// `swizzleBytes` is XORed with that of its line of 128 bytes. The pattern starts at line `firstLine`.
constexpr uint32_t swizzled(uint32_t offset, unsigned swizzleBytes, unsigned firstLine = 0) {
  return offset ^ ((offset / 128 - firstLine) * TensorMap::kChunkBytes & (swizzleBytes - 1));
}

}  // namespace warpscope::ptx

#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>

#include "sim/memory/allocation.hpp"
#include "sim/ptx/source_types.hpp"

namespace warpscope {

/// The start of a value, of which some bytes may not be known.
class KnownBytes {
 public:
  static constexpr size_t kMost = 64;

  KnownBytes() = default;
  KnownBytes(const void* bytes, size_t count) { set(0, bytes, count); }

  // These leave out what lies beyond `kMost`.
  void set(size_t offset, const void* bytes, size_t count);
  void forget(size_t offset, size_t count);
  /// Takes over the part of `other` that overlaps, where `other` has `count` bytes and starts at `offset`.
  void overlay(int64_t offset, const KnownBytes& other, size_t count);

  bool knows(size_t offset, size_t count) const;
  /// At most 8 of them.
  uint64_t bitsAt(size_t offset, size_t count) const;

  bool operator==(const KnownBytes&) const = default;

 private:
  std::array<std::byte, kMost> bytes_{};  ///< Those that are not known are 0.
  uint64_t known_ = 0;
};

/// Words a pointer to `target`.
using PointerText = std::function<std::string(DeviceAddress address, const ptx::SourceType& target)>;

/// Such as "2.5", "true" or "{x = 1, y = ?}". A float has as many digits as tell it from all others.
std::string textOf(const ptx::SourceType& type, const KnownBytes& value, size_t offset, const PointerText& pointerText);
/// The same for a number.
std::string textOf(const ptx::SourceType& number, uint64_t bits);

/// False unless `number` is a float of some width.
bool isNan(const ptx::SourceType& number, uint64_t bits);
/// The offset of the first NaN in a value, with its type.
std::optional<std::pair<size_t, const ptx::SourceType*>> findNan(const ptx::SourceType& type, const KnownBytes& value,
                                                                 size_t offset = 0);

}  // namespace warpscope

#include "sim/analysis/values/value_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/exec/tensors/elements.hpp"

namespace warpscope {
namespace {

using TypeKind = ptx::SourceType::Kind;

constexpr size_t kMostElementsShown = 16;

uint64_t maskOfBytes(size_t offset, size_t count) {
  if (offset >= KnownBytes::kMost) return 0;
  return (count >= KnownBytes::kMost ? ~uint64_t{0} : (uint64_t{1} << count) - 1) << offset;
}

double floatOf(const ptx::SourceType& number, uint64_t bits) {
  if (number.bytes == sizeof(double)) return std::bit_cast<double>(bits);
  if (number.kind == TypeKind::BrainFloat) return std::bit_cast<float>(static_cast<uint32_t>(bits) << 16);
  return number.bytes == sizeof(float) ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : floatOfHalf(bits);
}

}  // namespace

void KnownBytes::set(size_t offset, const void* bytes, size_t count) {
  if (offset >= kMost) return;
  std::memcpy(&bytes_[offset], bytes, std::min(count, kMost - offset));
  known_ |= maskOfBytes(offset, count);
}

void KnownBytes::forget(size_t offset, size_t count) {
  if (offset >= kMost) return;
  std::fill_n(&bytes_[offset], std::min(count, kMost - offset), std::byte{});
  known_ &= ~maskOfBytes(offset, count);
}

void KnownBytes::overlay(int64_t offset, const KnownBytes& other, size_t count) {
  for (size_t from = offset < 0 ? -offset : 0; from < count && from + offset < kMost; ++from)
    other.knows(from, 1) ? set(from + offset, &other.bytes_[from], 1) : forget(from + offset, 1);
}

bool KnownBytes::knows(size_t offset, size_t count) const {
  return offset <= kMost && count <= kMost - offset && (maskOfBytes(offset, count) & ~known_) == 0;
}

uint64_t KnownBytes::bitsAt(size_t offset, size_t count) const {
  uint64_t bits = 0;
  if (offset < kMost) std::memcpy(&bits, &bytes_[offset], std::min({count, sizeof bits, kMost - offset}));
  return bits;
}

std::string textOf(const ptx::SourceType& number, uint64_t bits) {
  const unsigned unused = 64 - 8 * std::clamp<uint64_t>(number.bytes, 1, sizeof bits);
  bits = bits << unused >> unused;
  if (number.isFloat()) {
    const double value = floatOf(number, bits);
    if (std::isnan(value)) return "nan";
    return number.bytes == sizeof(double)  ? fmt::format("{}", value)
           : number.bytes == sizeof(float) ? fmt::format("{}", static_cast<float>(value))
                                           : fmt::format("{:.5g}", value);
  }
  switch (number.kind) {
    case TypeKind::Signed: return std::to_string(static_cast<int64_t>(bits << unused) >> unused);
    case TypeKind::Unsigned: return std::to_string(bits);
    case TypeKind::Bool: return bits != 0 ? "true" : "false";
    default: return fmt::format("{:#x}", bits);
  }
}

std::string textOf(const ptx::SourceType& type, const KnownBytes& value, size_t offset,
                   const PointerText& pointerText) {
  std::string parts;
  const auto addPart = [&](const std::string& label, const ptx::SourceType& part, size_t start) {
    const bool isCut = start >= KnownBytes::kMost;
    parts += (parts.empty() ? "" : ", ") + (isCut ? "..." : label + textOf(part, value, start, pointerText));
    return !isCut;
  };
  if (type.kind == TypeKind::Struct) {
    for (const ptx::SourceType::Member& member : type.members) {
      if (!addPart(member.name + " = ", *member.type, offset + member.offset)) break;
    }
    return '{' + parts + '}';
  }
  if (type.kind == TypeKind::Array) {
    const size_t step = type.element->bytes, count = step == 0 ? 0 : type.bytes / step;
    for (size_t i = 0; i < count; ++i) {
      if (!addPart("", *type.element, i < kMostElementsShown ? offset + i * step : KnownBytes::kMost)) break;
    }
    return '{' + parts + '}';
  }
  if (type.bytes > sizeof(uint64_t)) return fmt::format("({} bytes)", type.bytes);
  if (!value.knows(offset, type.bytes)) return "?";
  const uint64_t bits = value.bitsAt(offset, type.bytes);
  if (!type.holdsAddress()) return textOf(type, bits);
  return bits == 0 ? "null" : pointerText ? pointerText(bits, *type.element) : fmt::format("{:#x}", bits);
}

bool isNan(const ptx::SourceType& number, uint64_t bits) {
  return number.isFloat() && std::isnan(floatOf(number, bits));
}

std::optional<std::pair<size_t, const ptx::SourceType*>> findNan(const ptx::SourceType& type, const KnownBytes& value,
                                                                 size_t offset) {
  if (type.isFloat() && value.knows(offset, type.bytes) && isNan(type, value.bitsAt(offset, type.bytes)))
    return std::pair(offset, &type);
  for (const ptx::SourceType::Member& member : type.members) {
    if (const auto found = findNan(*member.type, value, offset + member.offset)) return found;
  }
  if (type.kind != TypeKind::Array || type.element->bytes == 0) return std::nullopt;
  for (size_t at = 0; at < std::min<size_t>(type.bytes, KnownBytes::kMost); at += type.element->bytes) {
    if (const auto found = findNan(*type.element, value, offset + at)) return found;
  }
  return std::nullopt;
}

}  // namespace warpscope

#include "sim/exec/tensors/tensor_reduction.hpp"

#include <cmath>
#include <cstring>

#include "sim/exec/atomics.hpp"
#include "sim/jit/instructions/double_nans.hpp"
#include "sim/jit/instructions/narrow_floats.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope {
namespace {

/// A NaN loses to any number, and -0 is less than +0.
uint64_t extremeOfNarrow(uint32_t a, uint32_t b, jit::NarrowFormat format, bool wantsLeast) {
  constexpr uint32_t kSign = 0x8000, kNan = 0x7fff;
  const double x = jit::fromNarrow(a, format), y = jit::fromNarrow(b, format);
  if (std::isnan(x) || std::isnan(y)) return !std::isnan(x) ? a : !std::isnan(y) ? b : kNan;
  return (x == y ? (a & kSign) != 0 : x < y) == wantsLeast ? a : b;
}

}  // namespace

TensorReduction::TensorReduction(const ptx::Instruction& instruction, const ptx::TensorMap& map)
    : operation_(ptx::operationOf(instruction)),
      type_(ptx::TensorMap::kTypes.at(map.get(ptx::TensorMap::kType))),
      flushes_(map.get(ptx::TensorMap::kType) == ptx::TensorMap::kFlushedSingle) {}

bool TensorReduction::exists() const {
  using enum ptx::Site::Operation;
  const bool isWideInteger = !type_.isFloat() && type_.bits() >= 32;
  switch (operation_) {
    case Add: return type_.isFloat() || (isWideInteger && type_ != ptx::kS64);
    case Min:
    case Max: return isWideInteger || (type_.isFloat() && type_.bits() == 16);
    case Inc:
    case Dec: return type_ == ptx::kU32;
    default: return isWideInteger && type_ != ptx::kS64;
  }
}

void TensorReduction::update(std::byte* element, uint64_t operand) const {
  using enum ptx::Site::Operation;
  const bool compares = type_.isFloat() && operation_ != Add;
  // An atomic always flushes singles in global memory, and this does so only if the map says so.
  if (!compares && (type_ != ptx::kF32 || flushes_)) {
    const AtomicUpdate change{element, operand};
    return applyUpdates({.instruction = &atomic_, .operation = operation_, .bytes = type_.bytes()}, {&change, 1});
  }
  uint32_t bits = 0;
  std::memcpy(&bits, element, type_.bytes());
  if (compares) {
    bits = extremeOfNarrow(bits, operand, jit::narrowFormatOf(type_), operation_ == Min);
  } else {
    const float sum = std::bit_cast<float>(bits) + std::bit_cast<float>(static_cast<uint32_t>(operand));
    bits = std::isnan(sum) ? jit::kSingleNan : std::bit_cast<uint32_t>(sum);
  }
  std::memcpy(element, &bits, type_.bytes());
}

void TensorReduction::apply(std::span<std::byte> tensor, const std::byte* tile) const {
  const size_t bytes = type_.bytes();
  for (size_t at = 0; at + bytes <= tensor.size(); at += bytes) {
    uint64_t operand = 0;
    std::memcpy(&operand, tile + at, bytes);
    update(&tensor[at], operand);
  }
}

}  // namespace warpscope

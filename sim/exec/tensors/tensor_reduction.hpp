#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "sim/ptx/kernel_plan.hpp"
#include "sim/ptx/tensor_map.hpp"

namespace warpscope {

/// What `cp.reduce.async.bulk.tensor` does to each element.
class TensorReduction {
 public:
  TensorReduction(const ptx::Instruction& instruction, const ptx::TensorMap& map);

  /// Whether the H100 has this operation for the map's type.
  bool exists() const;
  void apply(std::span<std::byte> tensor, const std::byte* tile) const;

 private:
  void update(std::byte* element, uint64_t operand) const;

  ptx::Site::Operation operation_;
  ptx::Type type_;
  bool flushes_;
  ptx::Instruction atomic_{.types = {type_}};  ///< That would do the same to one element.
};

}  // namespace warpscope

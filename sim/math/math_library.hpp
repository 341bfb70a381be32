#pragma once

#include <cstdint>
#include <string_view>

namespace warpscope {

/// A pure function that PTX may call without defining it, and that the host computes.
struct MathFunction {
  std::string_view name;
  /// The result's type and then each parameter's: 'f' float, 'd' double, 'i' int32_t, 'l' int64_t.
  std::string_view signature;
  void (*address)();
  /// What one call adds to the counters, in place of the code that a GPU would run.
  uint16_t instructions, flops;
};

/// Null if there is no function of that name.
const MathFunction* findMathFunction(std::string_view name);

}  // namespace warpscope

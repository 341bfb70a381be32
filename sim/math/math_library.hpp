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
  /// The same function for a whole warp, or null. It is a `void (T* results, uint32_t lanes, const T*... arguments)`
  /// with 32 values behind each pointer. Only the results of `lanes` have a meaning.
  void (*forWarp)() = nullptr;
};

/// Null if there is no function of that name.
const MathFunction* findMathFunction(std::string_view name);

}  // namespace warpscope

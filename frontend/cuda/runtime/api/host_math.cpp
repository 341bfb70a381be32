#include <cassert>

#include "sim/math/math_library.hpp"

/// For warpscope/host_math.h: CUDA's own math functions give host code what they give a kernel.
extern "C" double warpscopeMath(const char* name, double x) {
  const warpscope::MathFunction* function = warpscope::findMathFunction(name);
  assert(function != nullptr && function->signature == "dd");
  return reinterpret_cast<double (*)(double)>(function->address)(x);
}

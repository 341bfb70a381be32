#pragma once

#include "sim/jit/instructions/rounding.hpp"
#include "sim/jit/ir.hpp"

// The floats of 16 bits in compiled code. Their arithmetic is done in singles, and rounded once more at the end. A
// single has more than twice their digits, so for a sum, a product or a quotient that is as good as rounding once.

namespace warpscope::jit {

/// The value of the bits of an `.f16` or a `.bf16`.
Value singleOfHalf(Ir& ir, Value bits, ptx::Type type);
/// The way back, from a single or a double. Every NaN becomes the card's: all ones but the sign.
Value roundedToHalf(Ir& ir, Value value, ptx::Type type, Rounding rounding);
/// `a * b + c` as a single, for singles that hold values of `type`. Rounding it gives what rounding the exact sum
/// would.
Value multiplyAddOfHalves(Ir& ir, Value a, Value b, Value c, ptx::Type type);

}  // namespace warpscope::jit

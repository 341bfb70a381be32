#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>

#include "sim/jit/emitter.hpp"
#include "sim/jit/instructions/double_nans.hpp"
#include "sim/jit/instructions/rounding.hpp"

// What the families of instructions share: packed elements, and the way of a float into and out of a computation.

namespace warpscope::jit {

/// The position among `names` of the one that the instruction has, or their number if it has none.
size_t modifierAmong(const Emitter& e, std::initializer_list<std::string_view> names);

/// The `index`th field of `bits` bits in an integer, counting from the low end.
Value fieldOf(Value packed, unsigned index, unsigned bits);
/// The integer made of `count` fields of equal width, the first at the low end.
Value packFields(unsigned count, const std::function<Value(unsigned)>& field);

/// An integer operand, extended by the sign of the instruction's type.
Value readWide(Emitter& e, size_t index, unsigned bits);
Value unsignedMin(Emitter& e, Value value, int64_t limit);
/// A signed integer held to the range of `type`, which must be narrower, and cut to that width.
Value saturateInteger(Emitter& e, Value value, ptx::Type type);

Value isNan(Value value);
Value magnitudeOf(Emitter& e, Value value);
Value floatOfBits(Emitter& e, int64_t bits, ptx::Type type);

/// Where the result of an instruction on doubles is a NaN, the card passes on the first NaN among `sources`.
Value withDoubleNan(Emitter& e, Value result, std::initializer_list<Value> sources);

/// With `.ftz`, turns a subnormal number of the scalar `type` into a zero of its sign.
Value flushed(Emitter& e, Value value, ptx::Type type);
/// The value of a 16-bit float as a single, and of an 8-bit one as a double. Floats and doubles stay as they are.
Value widenedFloat(Emitter& e, Value value, ptx::Type type);
/// One element of an operand of a float type, flushed and widened.
Value readFloat(Emitter& e, size_t index, ptx::Type type, unsigned element = 0);
/// The way back to the scalar `type`, with `.sat`, `.relu`, `.ftz` and the card's NaN.
Value finishFloat(Emitter& e, Value value, ptx::Type type);

/// Computes a result from the source operands; those that the instruction lacks are empty.
using Formula = std::function<Value(Value a, Value b, Value c)>;
/// Writes the result of `formula` for each element of the instruction's type.
void computeElements(Emitter& e, const Formula& formula);

}  // namespace warpscope::jit

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sim/exec/launch.hpp"
#include "sim/jit/abi.hpp"

namespace warpscope {

struct Interval {
  int64_t low = INT64_MIN, high = INT64_MAX;
};

/// An integer in terms of a thread's position and the launch's arguments, which a check can work out for itself.
///
/// Its text has each operation after its operands, as in "tid.x 16 tid.y mul add s32". Values have 64 bits.
///
///     NUMBER, tid.x, ntid.y, ctaid.z, nctaid.x, laneid
///     POSITION OFFSET BYTES argument                    some bytes of a kernel's argument, sign-extended
///     A B add, mul, div, udiv, rem, min, max, umin, umax, and, or, xor, shl, shr
///     A s32, A u5                                       the low bits, sign-extended or not
///     LOW HIGH any                                      an unknown value in that range
///     LAST upto, LAST each                              the round of a loop, from 0; with `each` every one is reached
class Formula {
 public:
  /// Empty if the text is malformed.
  static std::optional<Formula> parse(std::string_view text);

  /// Each thread's value is known,
  bool isExact() const { return !hasUnknowns_ && !hasRounds_; }
  /// or at least those in the first and in the last round of its loops.
  bool hasKnownEnds() const { return !hasUnknowns_; }
  bool dependsOnBlock() const { return dependsOnBlock_; }

  struct Range {
    Interval values;
    bool mayWrap = false;  ///< Taking the low bits may change a value.
  };
  /// Over all threads of the launch.
  Range rangeIn(const Launch& launch) const;

  enum class Reading { FirstRound, LastRound, WithoutWrapping };
  jit::Row<int64_t> valuesIn(const Launch& launch, uint64_t block, uint32_t warp,
                             Reading reading = Reading::FirstRound) const;

  // clang-format off
  enum class Operation : uint8_t {
    Number, Tid, Ntid, Ctaid, Nctaid, Laneid, Argument,
    Signed, Unsigned, Upto, Each,
    Add, Mul, Div, Udiv, Rem, Min, Max, Umin, Umax, And, Or, Xor, Shl, Shr, Any
  };
  // clang-format on
  struct Term {
    Operation operation = Operation::Number;
    int64_t number = 0;  ///< Or an axis, a count of bits, or an argument's position.
    uint32_t offset = 0, bytes = 0;
  };

 private:
  static constexpr size_t kDeepest = 24;

  bool append(std::string_view word);

  std::vector<Term> terms_;
  size_t depth_ = 0;
  bool hasUnknowns_ = false, hasRounds_ = false, dependsOnBlock_ = false;
};

}  // namespace warpscope

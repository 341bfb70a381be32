#pragma once

#include <cfenv>
#include <cstdint>

namespace warpscope::ptx {
struct Instruction;
}

namespace warpscope::jit {

enum class Rounding : uint32_t { NearestEven, TowardZero, Down, Up };

Rounding roundingOf(const ptx::Instruction& instruction);

/// Makes the host's own arithmetic round in a direction while it lives. The compiler does not know of this, so the
/// arithmetic must be held in place by `pinned` operands and a `pinned` result.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) {
    constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    std::fesetround(kModes[static_cast<uint32_t>(rounding)]);
  }
  ~RoundingScope() { std::fesetround(previous_); }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;

 private:
  int previous_ = std::fegetround();
};

template <typename T>
T pinned(T value) {
  const volatile T copy = value;
  return copy;
}

}  // namespace warpscope::jit

#pragma once

#include <cstdint>

namespace warpscope::streams {

/// What an x86-64 instruction does to memory. A fault gives only the first byte.
struct HostInstruction {
  uint64_t bytes = 1;  ///< Never more than it accesses, and exact for plain moves, which is how programs copy.
  bool repeats = false, isAtomic = false;
};

/// `count` is the register that counts a string instruction's repeats.
HostInstruction decodeHostInstruction(const uint8_t* code, uint64_t count) noexcept;

}  // namespace warpscope::streams

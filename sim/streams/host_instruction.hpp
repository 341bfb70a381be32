#pragma once

#include <cstdint>

namespace warpscope::streams {

/// What an instruction of the host does to memory. A fault gives only the first byte.
struct HostInstruction {
  uint64_t bytes = 1;  ///< Never more than it accesses, and exact for plain moves, which is how programs copy.
  bool repeats = false, isAtomic = false, writes = false;
};

/// `count` is the register that counts a string instruction's repeats. The fault itself says whether it wrote.
HostInstruction decodeX86Instruction(const uint8_t* code, uint64_t count) noexcept;
HostInstruction decodeArmInstruction(uint32_t code) noexcept;

}  // namespace warpscope::streams

// The encodings are those of the Arm Architecture Reference Manual for A-profile, section C4.1.

#include "sim/streams/host_instruction.hpp"

namespace warpscope::streams {

HostInstruction decodeArmInstruction(uint32_t code) noexcept {
  const auto field = [&](unsigned high, unsigned low) { return code >> low & ((2U << (high - low)) - 1); };
  const auto bit = [&](unsigned at) { return field(at, at) != 0; };
  const unsigned size = field(31, 30);
  const bool isVector = bit(26), loads = bit(22);

  if (field(29, 27) == 0b111) {  // One register
    const bool isUpdate = !isVector && !bit(24) && bit(21) && field(11, 10) == 0, onlyAcquires = field(15, 12) == 12;
    if (isUpdate) return {.bytes = 1U << size, .isAtomic = !onlyAcquires, .writes = !onlyAcquires};
    return {.bytes = isVector && bit(23) ? 16U : 1U << size, .writes = isVector ? !loads : field(23, 22) == 0};
  }
  if (field(29, 27) == 0b101) return {.bytes = 8U << (isVector ? size : size / 2), .writes = !loads};  // A pair
  if (field(29, 24) == 0b001000) {  // Exclusive, ordered, or compare-and-swap
    const bool swaps = bit(21) && (bit(23) || size < 2);
    return {.bytes = 1U << size, .isAtomic = swaps || !bit(23), .writes = swaps || !loads};
  }
  if (field(29, 25) == 0b00110) return {.writes = !loads};                 // Structures of vectors
  if (field(28, 25) == 0b0010) return {.writes = field(31, 29) == 0b111};  // SVE
  constexpr uint32_t kZeroLine = 0xD50B7420, kItsRegister = 31;            // With which memset clears
  return {.writes = (code & ~kItsRegister) == kZeroLine};
}

}  // namespace warpscope::streams

// The encodings are those of Intel's Software Developer's Manual, volume 2, chapter 2.

#include "sim/streams/host_instruction.hpp"

namespace warpscope::streams {
namespace {

/// The prefix that chooses among the forms of a vector instruction, numbered as VEX and EVEX do.
enum Form : unsigned { kPlain, kOperandSize, kRepeat, kRepeatNotEqual };

/// For an opcode that follows 0F.
uint64_t bytesOfVectorMove(uint8_t opcode, unsigned form, uint64_t vectorBytes) {
  switch (opcode) {
    case 0x10:  // movups, movupd, movss and movsd
    case 0x11: return form == kRepeat ? 4 : form == kRepeatNotEqual ? 8 : vectorBytes;
    case 0x28:  // movaps and movapd
    case 0x29: return vectorBytes;
    case 0x6F:  // movdqa and movdqu, or an MMX move
    case 0x7F:
    case 0xE7: return form == kPlain ? 8 : vectorBytes;
    default: return 1;
  }
}

}  // namespace

HostInstruction decodeX86Instruction(const uint8_t* code, uint64_t count) noexcept {
  HostInstruction instruction;
  unsigned form = kPlain;
  bool isNarrow = false;
  for (; *code == 0x66 || *code == 0xF0 || *code == 0xF2 || *code == 0xF3; ++code) {
    instruction.isAtomic |= *code == 0xF0;
    isNarrow |= *code == 0x66;
    if (*code == 0xF2 || *code == 0xF3) form = *code == 0xF3 ? kRepeat : kRepeatNotEqual;
  }
  if (isNarrow && form == kPlain) form = kOperandSize;
  const bool hasRex = (*code & 0xF0) == 0x40;
  const uint64_t operandBytes = hasRex && (*code & 8) != 0 ? 8 : isNarrow ? 2 : 4;
  if (hasRex) ++code;

  switch (*code) {
    case 0x86:  // xchg is atomic without a prefix.
    case 0x87: instruction.isAtomic = true; break;
    case 0x89:  // mov
    case 0x8B:
    case 0xC7: instruction.bytes = operandBytes; break;
    case 0xA4:  // movs and stos. Programs run them upwards.
    case 0xA5:
    case 0xAA:
    case 0xAB:
      instruction.repeats = form == kRepeat;
      instruction.bytes = ((*code & 1) != 0 ? operandBytes : 1) * (instruction.repeats ? count : 1);
      break;
    case 0x0F: instruction.bytes = bytesOfVectorMove(code[1], form, 16); break;
    case 0xC5:  // VEX in two bytes
      instruction.bytes = bytesOfVectorMove(code[2], code[1] & 3, 16U << (code[1] >> 2 & 1));
      break;
    case 0xC4:  // VEX in three bytes
      if ((code[1] & 31) == 1) instruction.bytes = bytesOfVectorMove(code[3], code[2] & 3, 16U << (code[2] >> 2 & 1));
      break;
    case 0x62:  // EVEX. A mask may leave out any of the bytes.
      if ((code[1] & 7) == 1 && (code[3] & 7) == 0)
        instruction.bytes = bytesOfVectorMove(code[4], code[2] & 3, 16U << (code[3] >> 5 & 3));
      break;
    default: break;
  }
  return instruction;
}

}  // namespace warpscope::streams

#pragma once

#include "sim/ptx/program.hpp"

namespace warpscope::ptx {

/// An mbarrier's state is kept by the executor (exec/mbarriers.hpp). The upper half of its word in shared memory says
/// how far it is in its life, and the lower half holds the count that it was initialised with.
enum class MbarrierTag : uint32_t { Initialized = 0x6D626101, InUse, Invalidated };

constexpr uint64_t mbarrierWord(MbarrierTag tag, uint32_t count = 0) {
  return static_cast<uint64_t>(tag) << 32 | count;
}

/// The largest count of arrivals or of bytes. An arrival gives a token: the phase in its upper half, and in its lower
/// half the arrivals that were pending.
inline constexpr uint32_t kMbarrierLimit = (1U << 20) - 1;

inline bool waitsAtMbarrier(const Instruction& instruction) {
  return instruction.opcode == Opcode::MbarrierTestWait || instruction.opcode == Opcode::MbarrierTryWait;
}

/// Whether the executor does this to an mbarrier. To initialise or invalidate one is a plain store.
inline bool usesMbarrier(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::ArriveAfterCopies:
    case Opcode::MbarrierArrive:
    case Opcode::MbarrierArriveDrop:
    case Opcode::MbarrierExpectTx:
    case Opcode::MbarrierCompleteTx: return true;
    default: return waitsAtMbarrier(instruction);
  }
}

}  // namespace warpscope::ptx

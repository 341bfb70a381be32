// What is done to an mbarrier by plain instructions. The rest is the executor's, in sim/exec/mbarriers.cpp.

#include "sim/ptx/mbarrier.hpp"

#include <fmt/core.h>

#include "sim/ptx/composites/composites.hpp"

namespace warpscope::ptx {

// A shared address has 32 bits, so the barrier's generic address serves as well.
std::string completeTransaction(std::string_view barrier, std::string_view bytes) {
  return fmt::format("mbarrier.complete_tx.shared::cluster.b64 {}, {};", barrier, bytes);
}

std::string defineMbarrier(const Composite& c) {
  switch (c.instruction.opcode) {
    case Opcode::MbarrierInit:
      return fmt::format("cvt.u64.u32 %d0, $1; or.b64 %d0, %d0, {}; st{}.b64 $0, %d0;",
                         mbarrierWord(MbarrierTag::Initialized), c.space());
    // `cuda::pipeline` leaves this to whichever thread quits last, by a relaxed count, so it must not race with
    // arrivals.
    case Opcode::MbarrierInval:
      return fmt::format("st.relaxed.cluster{}.b64 $0, {};", c.space(), mbarrierWord(MbarrierTag::Invalidated));
    case Opcode::MbarrierPendingCount: return "cvt.u32.u64 $0, $1;";
    default: return {};
  }
}

}  // namespace warpscope::ptx

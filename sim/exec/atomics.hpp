#pragma once

#include "sim/exec/events.hpp"
#include "sim/exec/lanes_where.hpp"
#include "sim/jit/abi.hpp"

namespace warpscope {

class Warp;

/// A warp's atomic or volatile access.
struct OrderedAccess {
  // The places are left as they are, since clearing them would take as long as the access.
  OrderedAccess(const ptx::Site& at, jit::Operands& ofWarp, bool isContended)
      : site(at), operands(ofWarp), contended(isContended) {}

  const ptx::Site& site;
  jit::Operands& operands;           ///< They hold what the lanes write, and get what they read.
  jit::Row<std::byte*> places;       ///< Where each lane's access really goes.
  LaneMask lanes = 0, inGlobal = 0;  ///< Those whose places are valid, and those of them in global memory.
  bool contended;                    ///< Other host threads may be doing atomics on the same global memory.
};

struct AccessEffect {
  LaneMask wrote = 0;
  bool changedMemory = false;
  LaneMask unheard = 0;     ///< Their wait at an mbarrier failed, or misused it, so listeners do not hear of them.
  bool isHopeless = false;  ///< Such waits have failed for so long that they count as spinning.
};

/// Fills in where the access goes for each of `lanes`, and gives those for which it is valid.
LaneMask locateLanes(const Warp& warp, LaneMask lanes, OrderedAccess& access, AccessShape& shape);

/// Makes the access for `lanes`, one after another.
AccessEffect performOrderedAccess(const OrderedAccess& access, std::span<const uint8_t> lanes);

/// One lane's part in an atomic whose result is unused.
struct AtomicUpdate {
  std::byte* place;
  uint64_t operand;
};

/// Makes updates of one site in global memory, one after another. No other host thread may be making any.
void applyUpdates(const ptx::Site& site, std::span<const AtomicUpdate> updates);

}  // namespace warpscope

#pragma once

#include "sim/exec/launch.hpp"

namespace warpscope::tiles {

/// Who accesses shared memory.
enum class Actor : uint8_t { Thread, Load, Store, Product };

Actor actorOf(const ptx::Site& site);

/// One of two accesses to the same chunk.
struct Party {
  const ptx::Site& site;
  uint64_t block;
  uint32_t thread;
};

enum class Hazard {
  NotCommitted,  ///< The earlier one is an engine's, and in no group.
  NotAwaited,    ///< It is an engine's, and nobody has waited for it.
  AwaitedByOthers,
  NotOrdered,  ///< It is a thread's.
  NotFenced,
};

Finding describe(const Launch& launch, Hazard hazard, const Party& earlier, const Party& later, DeviceAddress address);

/// A block ends while a copy may still read its shared memory.
Finding describeUnfinishedStore(const Launch& launch, const Party& store);

}  // namespace warpscope::tiles

#pragma once

#include "sim/exec/events.hpp"

namespace warpscope {

/// An interest beside `Listener::kAccesses`. It lets an executor tell of an access as it makes it, which is quicker
/// than waiting for the segment's end. Loads may then come in another order than the code has, though never past a
/// store, and a lane may be among them that faults later in the segment.
inline constexpr unsigned kAccessesAtOnce = 1U << 17;

/// A listener with that interest may be this too, if it mostly knows which access to shared memory comes next.
class Forecaster {
 public:
  virtual ~Forecaster() = default;

  /// The few things that tell an access with a numbered pattern from any other.
  struct Glimpse {
    const WarpId& warp;
    uint64_t pattern, origin;
    uint32_t site;
    const uint32_t* values;
  };
  /// True if it has now heard of the access as by `Listener::accessed`, and would have answered `Attention::Always`.
  virtual bool expected(const Glimpse& access) = 0;
};

}  // namespace warpscope

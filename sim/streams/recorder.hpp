#pragma once

#include "sim/exec/eager_listener.hpp"
#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"
#include "sim/module.hpp"
#include "sim/streams/footprint.hpp"

namespace warpscope::streams {

/// Writes down the footprint of the accesses that one host thread makes for a launch.
class Recorder final : public Listener {
 public:
  /// `everywhere` is false if only the memory that the host may touch matters.
  Recorder(const Launch& launch, bool everywhere);

  unsigned interests() const override { return kAccesses | kAccessesAtOnce; }
  Attention accessed(const Access& access) override;

  /// What it has heard since the last call.
  std::vector<Use> takeUses();

 private:
  /// The allocation that a site used last, and where its bytes go. `bytes` is null if they do not matter.
  struct Trail {
    DeviceAddress base = 0;
    uint64_t size = 0;
    ByteSetBuilder* bytes = nullptr;
  };

  /// The ranges of bytes in a site's latest pattern, counted from an access's origin.
  struct Ranges {
    uint64_t pattern = AccessShape::kNoPattern;
    std::vector<std::pair<uint64_t, uint64_t>> ranges;
  };

  void note(const ptx::Site& site, DeviceAddress begin, DeviceAddress end);
  Trail trailAt(const ptx::Site& site, DeviceAddress address);

  const Launch& launch_;
  const bool everywhere_;
  Footprint footprint_;
  // By site.
  std::vector<Trail> trails_;
  std::vector<Ranges> ranges_;
};

/// False only if the code shows that the launch uses no memory which the host may touch.
bool mayReachHost(const Launch& launch);

/// Whether the kernel has a loop that may wait for a value in global memory.
bool mayWaitForOthers(const Kernel& kernel);

/// Whether the kernel has atomic or volatile accesses to global memory, by which its blocks may order their work.
bool mayOrderBlocks(const ptx::KernelPlan& plan);

}  // namespace warpscope::streams

#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>

#include "sim/analysis/analysis.hpp"
#include "sim/analysis/effects/memory_effect.hpp"
#include "sim/memory/zeroed_array.hpp"

namespace warpscope {

/// Finds a launch's `MemoryEffect`: the range that it reads in each allocation, and the exact bytes that it writes.
///
/// Inputs are copied after the launch, once it is known where they are. That is too late for those that the launch
/// itself changes. It takes a second launch to record such a one, with the `updatedRanges` of the first.
class EffectRecorder final : public Analysis {
 public:
  /// `hasTotals` tells whether the kernel was compiled to give totals of its accesses.
  EffectRecorder(const Launch& launch, bool hasTotals, const std::vector<MemoryRange>& updatedRanges);
  ~EffectRecorder() override;

  Listener& addListener() override;
  void finish(LaunchResults& results) override;

  // These are for after `finish`, and the last two only if `isRecordable`.
  /// False if the launch's result may depend on more than a copy of memory can show.
  bool isRecordable() const { return isRecordable_; }
  /// How much memory the effect takes.
  size_t bytes() const;
  /// The inputs that the launch wrote to.
  std::vector<MemoryRange> updatedRanges() const;
  /// Empty if one of those was not known beforehand.
  std::optional<MemoryEffect> takeEffect();

 private:
  class Watcher;

  struct Use {
    explicit Use(const Memory::Handle& allocation);
    bool isUpdated() const;

    MemoryRange read, written;
    ZeroedArray<uint64_t> writtenBits;
  };

  /// Null if no allocation that can be recorded holds the address. Any thread may call it.
  Use* useAt(DeviceAddress address);

  const Launch& launch_;
  const bool hasTotals_;
  std::vector<Snapshot> before_;
  std::list<Watcher> watchers_;
  std::mutex mutex_;
  std::map<DeviceAddress, Use> uses_;  ///< By their allocation's base.
  std::atomic<bool> isRecordable_ = true;
};

}  // namespace warpscope

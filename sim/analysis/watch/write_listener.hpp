#pragma once

#include <atomic>
#include <map>

#include "sim/analysis/watch/watched_element.hpp"
#include "sim/exec/events.hpp"

namespace warpscope {

/// A thread's write of a watched element, as far as it shows while a launch runs at full speed.
struct HeardWrite {
  uint64_t order = 0;  ///< Its block, or else when it was heard.
  uint64_t block = 0;
  uint32_t thread = 0;
  const ptx::Site* site = nullptr;
  DeviceAddress address = 0;
  KnownBytes data;  ///< Of its access. Not known for an atomic.
};

/// A float that some block turned into a NaN.
struct HeardNan {
  uint64_t block = 0;
  DeviceAddress address = 0;
  ptx::Type type;
};

/// Hears one host thread's writes of the watched elements, and the first NaN that it stores in each allocation.
class WriteListener final : public Listener {
 public:
  /// With `clock`, writes are put in the order in which they happen. Otherwise those of lower blocks come first.
  WriteListener(const Launch& launch, std::span<WatchedElement* const> elements, bool seeksNans,
                std::atomic<uint64_t>* clock);

  struct Writes {
    uint64_t count = 0;
    std::vector<HeardWrite> first;  ///< As many as the element has room for.
    std::optional<HeardWrite> firstNan, last;
  };
  std::vector<Writes> writes;              ///< By element.
  std::map<DeviceAddress, HeardNan> nans;  ///< By their allocation's base.

  unsigned interests() const override { return kAccesses; }
  Attention accessed(const Access& access) override;

 private:
  KnownBytes dataOf(const Access& access, unsigned lane) const;
  void note(size_t element, const Access& access, unsigned lane, DeviceAddress address);
  void seekNans(const Access& access);

  const Launch& launch_;
  std::span<WatchedElement* const> elements_;
  bool seeksNans_;
  std::atomic<uint64_t>* clock_;
};

}  // namespace warpscope

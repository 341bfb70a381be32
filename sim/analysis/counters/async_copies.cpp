// Counts what a `cp.async` costs beyond a load and a store, which accesses.cpp has counted. That depends on both of its
// sides at once, so this listener hears of each copy.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/device/async_copy_cost.hpp"

namespace warpscope {
namespace {

/// The last bytes of a copy that is cut short are moved one by one, and add nothing here.
bool isSideOfCopy(const ptx::Site& site) {
  return site.instruction->partOf == ptx::Opcode::AsyncCopy && site.bytes >= kBankBytes;
}

class AsyncCopyCounter final : public Listener {
 public:
  explicit AsyncCopyCounter(const Launch& launch) : launch_(launch), tallies_(launch.plan.sites.size()) {}

  unsigned interests() const override { return kAccesses; }

  Attention accessed(const Access& access) override {
    if (!isSideOfCopy(access.site)) return Attention::Never;
    Side& side = access.site.role == ptx::Role::Load ? source_ : destination_;
    side.lanes = access.lanes;
    const DeviceAddress start = access.address(firstLane(access.lanes));
    const uint64_t origin = access.origin + access.site.offset - start / kWavefrontBytes * kWavefrontBytes;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      side.offsets[lane] = hasLane(access.lanes, lane) ? origin + access.bases[lane] : 0;
    if (access.site.role == ptx::Role::Store) countCopy(access.site);
    return Attention::Always;
  }

  void absorb(const AsyncCopyCounter& other) {
    for (size_t i = 0; i < tallies_.size(); ++i) tallies_[i].total += other.tallies_[i].total;
  }

  void report(LaunchResults& results) const {
    for (const ptx::Site& site : launch_.plan.sites) {
      const uint64_t extra = tallies_[site.index].total;
      if (extra == 0) continue;
      Counters& c = results.lineAt(launch_.locationOf(*site.instruction)).counters;
      if (bypassesL1(site)) {
        for (uint64_t* counter : {&c.globalLoadSectors, &c.asyncCopyRefetches}) *counter += extra;
      } else {
        for (uint64_t* counter : {&c.sharedStoreWavefronts, &c.asyncCopyWavefronts, &c.bankConflicts})
          *counter += extra;
      }
    }
  }

 private:
  struct Side {
    LaneMask lanes = 0;

    jit::Row<uint64_t> offsets{};  ///< From the line of the first lane, so that most copies of a site have the same.

    bool isLike(const Side& other) const { return lanes == other.lanes && offsets == other.offsets; }
  };
  struct Tally {
    uint64_t total = 0, ofLast = 0;
    Side source, destination;
  };

  static bool bypassesL1(const ptx::Site& site) {
    return site.instruction->spelling.find(".cg") != std::string_view::npos;
  }

  /// A copy's store comes right after its load, in which the lanes that only fill in zeros took no part.
  void countCopy(const ptx::Site& site) {
    source_.lanes &= destination_.lanes;
    Tally& tally = tallies_[site.index];
    if (!source_.isLike(tally.source) || !destination_.isLike(tally.destination))
      tally = {tally.total, source_.lanes == 0 ? 0 : extraCost(site), source_, destination_};
    tally.total += tally.ofLast;
    source_.lanes = 0;
  }

  uint32_t extraCost(const ptx::Site& site) const {
    // Offsets may be negative, and the rules divide them.
    constexpr int64_t kFarOff = int64_t{1} << 48;
    const LaneAddresses from{source_.lanes, site.bytes, source_.offsets.data(), kFarOff};
    const LaneAddresses to{source_.lanes, site.bytes, destination_.offsets.data(), kFarOff};
    return bypassesL1(site) ? sectorsPastL1(from, to) - sectorsOf(from).actual
                            : wavefrontsThroughL1(from, to) - storeWavefrontsOf(to).actual;
  }

  const Launch& launch_;
  std::vector<Tally> tallies_;  ///< By the site of the store.
  Side source_, destination_;
};

}  // namespace

std::unique_ptr<Analysis> countAsyncCopies(const Launch& launch) {
  if (std::ranges::none_of(launch.plan.sites, isSideOfCopy)) return nullptr;
  return std::make_unique<PerThread<AsyncCopyCounter>>(launch);
}

}  // namespace warpscope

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
    if (access.site.role == ptx::Role::Store) {
      countCopy(access.site);
    } else {
      mayFill_ = access.site.instruction->guard.has_value();
    }
    return Attention::Always;
  }

  void absorb(const AsyncCopyCounter& other) {
    for (size_t i = 0; i < tallies_.size(); ++i) tallies_[i].total += other.tallies_[i].total;
  }

  void report(LaunchResults& results) const {
    for (const ptx::Site& site : launch_.plan.sites) {
      const auto [sectors, wavefronts] = tallies_[site.index].total;
      if (sectors + wavefronts == 0) continue;
      Counters& c = results.lineAt(launch_.locationOf(*site.instruction)).counters;
      for (uint64_t* counter : {&c.globalLoadSectors, &c.asyncCopyRefetches}) *counter += sectors;
      for (uint64_t* counter : {&c.sharedStoreWavefronts, &c.asyncCopyWavefronts, &c.bankConflicts})
        *counter += wavefronts;
    }
  }

 private:
  struct Side {
    LaneMask lanes = 0;

    jit::Row<uint64_t> offsets{};  ///< From the line of the first lane, so that most copies of a site have the same.

    bool isLike(const Side& other) const { return lanes == other.lanes && offsets == other.offsets; }
  };
  struct Extra {
    uint64_t sectors = 0, wavefronts = 0;

    void operator+=(const Extra& other) { *this = {sectors + other.sectors, wavefronts + other.wavefronts}; }
  };
  struct Tally {
    Extra total, ofLast;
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
      tally = {tally.total, source_.lanes == 0 ? Extra{} : extraCost(site), source_, destination_};
    tally.total += tally.ofLast;
    source_.lanes = 0;
  }

  Extra extraCost(const ptx::Site& site) const {
    // Offsets may be negative, and the rules divide them.
    constexpr int64_t kFarOff = int64_t{1} << 48;
    const LaneAddresses from{source_.lanes, site.bytes, source_.offsets.data(), kFarOff};
    const LaneAddresses to{source_.lanes, site.bytes, destination_.offsets.data(), kFarOff};
    const uint32_t ofStore = storeWavefrontsOf(to).actual;
    if (!bypassesL1(site)) return {0, wavefrontsThroughL1(from, to) - ofStore};
    const CostPastL1 cost = costPastL1(from, to);
    // Nsight Compute gives the form that can fill in zeros only the wavefronts of a store.
    return {cost.sectors - sectorsOf(from).actual, mayFill_ ? 0 : std::max(cost.wavefronts, ofStore) - ofStore};
  }

  const Launch& launch_;
  std::vector<Tally> tallies_;  ///< By the site of the store.
  Side source_, destination_;
  bool mayFill_ = false;  ///< Whether the load in `source_` is under a guard.
};

}  // namespace

std::unique_ptr<Analysis> countAsyncCopies(const Launch& launch) {
  if (std::ranges::none_of(launch.plan.sites, isSideOfCopy)) return nullptr;
  return std::make_unique<PerThread<AsyncCopyCounter>>(launch);
}

}  // namespace warpscope

#include "sim/analysis/traces/worst_warps.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "sim/analysis/traces/pricing.hpp"
#include "sim/analysis/traces/recording.hpp"

namespace warpscope {
namespace {

using Way = TraceReason::Kind;

constexpr unsigned kPricedSpaces = static_cast<unsigned>(ptx::Space::Parameter);

/// Ties go to the lowest block, and there to the warp that came first, so no choice depends on the host's threads.
struct Claim {
  uint64_t waste = 0, block = UINT64_MAX;
  uint32_t warp = 0;

  bool beats(const Claim& other) const { return std::tie(waste, other.block) > std::tie(other.waste, block); }
};

struct SiteTally {
  uint64_t requests = 0, cost = 0, ideal = 0;
  Way way = Way::Sectors;
  Claim claim;
  KeptRequest worst;
};

/// The worst warp in each way on each of the map's lines.
struct Titles {
  std::map<std::pair<uint32_t, Way>, Claim> holders;

  void offer(uint32_t line, Way way, const Claim& claim) {
    if (claim.waste == 0) return;
    if (Claim& holder = holders[{line, way}]; claim.beats(holder)) holder = claim;
  }
};

}  // namespace

class WorstWarps::Scout final : public Listener {
 public:
  Scout(const Launch& launch, const CodeMap& map)
      : sites(map.sites.size() * kPricedSpaces), launch_(launch), map_(map) {}

  std::vector<std::unique_ptr<SiteTally>> sites;  ///< By site and space.
  Titles titles;

  unsigned interests() const override { return kControlFlowTotals | kAccessTotals | kSynchronization; }

  void ran(BlockId block, std::span<const SegmentRun> runs) override {
    for (const SegmentRun& run : runs) {
      if (run.partedAt == ptx::kNone || launch_.plan.segments[run.partedAt].last().synthetic) continue;
      const LaneMask lanes = firstLanes(launch_.threadsPerBlock() - run.warp * kWarpSize);
      const uint64_t idle = uint64_t{laneCount(lanes & ~run.lanes)} * map_.segments[run.segment].count;
      if (idle != 0) charge(block, map_.segments[run.partedAt].line * launch_.warpsPerBlock() + run.warp, idle);
    }
  }

  void blockFinished(BlockId block) override {
    if (block.slot < blocks_.size()) judge(blocks_[block.slot]);
  }

  void tallied(const Access& access, const Repeats& repeats) override {
    const std::optional<Price> price = priceOf(access, launch_.memoryRules);
    if (!price) return;
    std::unique_ptr<SiteTally>& tally = sites[access.site.index * kPricedSpaces + static_cast<unsigned>(access.space)];
    if (!tally) tally = std::make_unique<SiteTally>(SiteTally{.way = price->way});
    tally->requests += repeats.times;
    tally->cost += repeats.times * price->cost.actual;
    tally->ideal += repeats.times * price->cost.ideal;
    const Claim claim{price->cost.waste(), access.warp.block.index, access.warp.index};
    if (tally->worst.site != nullptr && !claim.beats(tally->claim)) return;
    tally->claim = claim;
    tally->worst = {access, price->request, price->cost};
  }

  /// A launch that is cut short leaves blocks unfinished.
  void judgeTheRest() {
    for (IdleSlots& block : blocks_) judge(block);
  }

 private:
  struct IdleSlots {
    uint64_t block = 0;
    std::vector<uint64_t> counts;   ///< By line, and then by warp.
    std::vector<uint32_t> nonzero;  ///< Into those.
  };

  void charge(BlockId block, uint32_t index, uint64_t idle) {
    if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
    IdleSlots& slots = blocks_[block.slot];
    slots.block = block.index;
    if (index >= slots.counts.size()) slots.counts.resize(index + 1);
    if (slots.counts[index] == 0) slots.nonzero.push_back(index);
    slots.counts[index] += idle;
  }

  void judge(IdleSlots& slots) {
    const uint32_t warps = launch_.warpsPerBlock();
    std::ranges::sort(slots.nonzero);
    for (const uint32_t index : slots.nonzero)
      titles.offer(index / warps, Way::Divergence, {std::exchange(slots.counts[index], 0), slots.block, index % warps});
    slots.nonzero.clear();
  }

  const Launch& launch_;
  const CodeMap& map_;
  std::vector<IdleSlots> blocks_;  ///< By slot.
};

WorstWarps::WorstWarps(const Launch& launch, const CodeMap& map, ListedWaste& listed)
    : launch_(launch), map_(map), listed_(listed) {
  listed.resize(map.sites.size() * kPricedSpaces);
}

WorstWarps::~WorstWarps() = default;

Listener& WorstWarps::addListener() { return scouts_.emplace_back(launch_, map_); }

void WorstWarps::finish(LaunchResults& results) {
  Titles titles;
  for (Scout& scout : scouts_) {
    scout.judgeTheRest();
    for (const auto& [title, claim] : scout.titles.holders) titles.offer(title.first, title.second, claim);
  }
  for (size_t index = 0; index < listed_.size(); ++index) {
    const SiteTally* worst = nullptr;
    AccessSample totals;
    for (const Scout& scout : scouts_) {
      const SiteTally* tally = scout.sites[index].get();
      if (tally == nullptr) continue;
      if (worst == nullptr || tally->claim.beats(worst->claim)) worst = tally;
      totals.requests += tally->requests;
      totals.totalCost += tally->cost;
      totals.totalIdeal += tally->ideal;
    }
    if (worst == nullptr) continue;
    const CodeMap::Place& place = map_.sites[index / kPricedSpaces];
    titles.offer(place.line, worst->way, worst->claim);
    // Describing a request is slow, and the listing would drop one that is no worse than its own.
    std::optional<Listed>& listed = listed_[index];
    AccessSample sample = listed && worst->claim.waste <= listed->waste ? AccessSample{listed->space, listed->operation}
                                                                        : worst->worst.describe(launch_);
    listed = {std::max(worst->claim.waste, listed ? listed->waste : 0), sample.space, sample.operation};
    sample.warp = worst->claim.warp;
    std::tie(sample.requests, sample.totalCost, sample.totalIdeal) =
        std::tie(totals.requests, totals.totalCost, totals.totalIdeal);
    results.traces.accesses.push_back({place.first, std::move(sample)});
  }

  chosen_.push_back({});
  for (const auto& [title, claim] : titles.holders) {
    const CodeMap::Line line = map_.lines[title.first];
    if (claim.block < launch_.grid.count())
      chosen_.push_back({claim.block, claim.warp, {title.second, line.file, line.line, claim.waste}});
  }
}

}  // namespace warpscope

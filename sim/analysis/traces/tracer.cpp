// Which warp is the worst is known only at the end, so every warp is recorded, and most recordings are used again.

#include "sim/analysis/traces/tracer.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "sim/analysis/guarded_copy.hpp"
#include "sim/analysis/traces/recording.hpp"

namespace warpscope {
namespace {

using Reason = TraceReason::Kind;
using Recorded = std::shared_ptr<const WarpRecording>;

/// A title is "the worst warp in this way on this line". Titles are numbered by line, and then by way.
constexpr unsigned kWays = static_cast<unsigned>(Reason::Constants) + 1;

uint32_t titleOf(uint32_t line, Reason way) { return line * kWays + static_cast<unsigned>(way); }

/// Ties go to the lowest warp, so that no choice depends on which host thread ran what.
struct Claim {
  uint64_t waste = 0, block = UINT64_MAX;
  uint32_t warp = 0;

  bool beats(const Claim& other) const {
    return std::tie(waste, other.block, other.warp) > std::tie(other.waste, block, warp);
  }
};

struct Pricing {
  Reason way;
  CostRule rule;
};

Pricing pricingOf(ptx::Space space, ptx::Role role) {
  if (role == ptx::Role::Atomic) return {Reason::Atomics, atomicTurnsOf};
  if (space == ptx::Space::Constant) return {Reason::Constants, constantTurnsOf};
  if (space != ptx::Space::Shared) return {Reason::Sectors, sectorsOf};
  return {Reason::Banks, role == ptx::Role::Load ? loadWavefrontsOf : storeWavefrontsOf};
}

/// An access costs what the last one did if it is that one, moved by whole rows of banks.
class LastCost {
 public:
  Cost costOf(const Access& access, const LaneAddresses& request, CostRule rule) {
    constexpr uint64_t kRowBytes = 128;
    if (access.shape.pattern <= AccessShape::kUnnumberedPattern) return rule(request);
    const std::pair key(access.shape.pattern, request.address(firstLane(request.lanes)) % kRowBytes);
    if (std::exchange(key_, key) != key) cost_ = rule(request);
    return cost_;
  }

 private:
  std::pair<uint64_t, uint64_t> key_{AccessShape::kNoPattern, 0};
  Cost cost_;
};

struct TraceOrders {
  const Launch& launch;
  const CodeMap& map;
  TraceHistory history;
  std::vector<const TracePick*> picks;
};

class WarpTracer final : public Listener {
 public:
  explicit WarpTracer(const TraceOrders& orders)
      : orders_(orders),
        map_(orders.map),
        warpsPerBlock_(orders.launch.warpsPerBlock()),
        sites_(map_.sites.size() * kSpaces) {}

  unsigned interests() const override { return kControlFlow | kAccesses | kSynchronization; }

  void blockStarted(BlockId block) override {
    warps_.resize(std::max<size_t>(warps_.size(), size_t{block.slot + 1} * warpsPerBlock_));
  }

  void blockFinished(BlockId block) override {
    for (Running& warp : std::span(warps_).subspan(size_t{block.slot} * warpsPerBlock_, warpsPerBlock_)) judge(warp);
  }

  void executed(const Execution& execution) override {
    Running& warp = running(execution.warp);
    if (!std::exchange(warp.started, true)) {
      if (warp.recording.use_count() != 1) warp.recording = std::make_shared<WarpRecording>();
      warp.recording->start(execution.warp, map_);
    }
    warp.recording->executed(execution, map_);
    if (execution.partedAt == ptx::kNone || orders_.launch.plan.segments[execution.partedAt].last().synthetic) return;
    const uint64_t idle = laneCount(execution.warp.lanes & ~execution.lanes);
    warp.charge(titleOf(map_.segments[execution.partedAt].line, Reason::Divergence),
                idle * map_.segments[execution.segment.index].count);
  }

  void diverged(const Execution& execution, LaneMask taken) override {
    running(execution.warp).recording->diverged(execution, taken);
  }

  Attention accessed(const Access& access) override {
    const ptx::Site& site = access.site;
    const LaneAddresses request = access.addressesOnCard();
    const bool isPriced = access.space != ptx::Space::Parameter && access.space != ptx::Space::Local;
    if (!isPriced || request.bytes == 0 || (site.usedElements == 0 && isGuardedCopy(site))) return Attention::Never;

    SiteTally& tally = tallyAt(site.index * kSpaces + static_cast<unsigned>(access.space));
    const Pricing pricing = pricingOf(access.space, site.role);
    const Cost cost = tally.last.costOf(access, request, pricing.rule);
    ++tally.requests;
    tally.cost += cost.actual;
    tally.ideal += cost.ideal;
    if (const Claim claim{cost.waste(), access.warp.block.index, access.warp.index}; claim.beats(tally.claim)) {
      tally.claim = claim;
      tally.worst = {access, request, cost};
    }
    Running& warp = running(access.warp);
    warp.recording->accessed(access, request, cost);
    warp.charge(titleOf(map_.sites[site.index].line, pricing.way), cost.waste());
    return Attention::Always;
  }

  /// A launch that is cut short leaves blocks unfinished.
  void judgeTheRest() {
    for (Running& warp : warps_) judge(warp);
  }

  void absorb(const WarpTracer& other) {
    for (const auto& [title, holder] : other.holders_) offer(title, holder.claim, holder.recording);
    picked_.insert(picked_.end(), other.picked_.begin(), other.picked_.end());
    for (size_t i = 0; i < sites_.size(); ++i) {
      if (!other.sites_[i]) continue;
      const SiteTally& theirs = *other.sites_[i];
      SiteTally& ours = tallyAt(i);
      for (const auto sum : {&SiteTally::requests, &SiteTally::cost, &SiteTally::ideal}) ours.*sum += theirs.*sum;
      if (theirs.claim.beats(ours.claim)) std::tie(ours.claim, ours.worst) = std::tie(theirs.claim, theirs.worst);
    }
  }

  LaunchTraces results() const {
    LaunchTraces results;
    for (const std::unique_ptr<SiteTally>& tally : sites_) {
      if (!tally) continue;
      AccessSample sample = tally->worst.describe(orders_.launch);
      sample.warp = tally->claim.warp;
      sample.requests = tally->requests;
      sample.totalCost = tally->cost;
      sample.totalIdeal = tally->ideal;
      results.accesses.push_back({map_.sites[tally->worst.site->index].first, std::move(sample)});
    }

    std::map<std::pair<uint64_t, uint32_t>, WarpTrace> traces;
    const auto keep = [&](const WarpRecording& recording, const TraceReason& reason) {
      if (!orders_.history.welcomes(reason)) return;
      WarpTrace& trace = traces[{recording.block(), recording.warp()}];
      if (trace.reasons.empty()) trace = recording.toTrace(orders_.launch, map_);
      trace.launch = orders_.history.launches + 1;
      trace.reasons.push_back(reason);
    };
    for (const auto& [title, holder] : holders_) {
      const auto way = static_cast<Reason>(title % kWays);
      const CodeMap::Line line = way == Reason::First ? CodeMap::Line{} : map_.lines[title / kWays];
      keep(*holder.recording, {way, line.file, line.line, holder.claim.waste});
    }
    for (const Recorded& recording : picked_) keep(*recording, {Reason::Picked});
    for (auto& [warp, trace] : traces) results.traces.push_back(std::move(trace));
    return results;
  }

 private:
  static constexpr unsigned kSpaces = static_cast<unsigned>(ptx::Space::Parameter);

  struct Running {
    bool started = false;
    std::shared_ptr<WarpRecording> recording;
    std::vector<uint64_t> waste;   ///< By title.
    std::vector<uint32_t> titles;  ///< Those with any waste.

    void charge(uint32_t title, uint64_t amount) {
      if (amount == 0) return;
      if (title >= waste.size()) waste.resize(title + 1);
      if (waste[title] == 0) titles.push_back(title);
      waste[title] += amount;
    }
  };

  struct Holder {
    Claim claim;
    Recorded recording;
  };

  struct SiteTally {
    LastCost last;
    uint64_t requests = 0, cost = 0, ideal = 0;
    Claim claim;
    KeptRequest worst;
  };

  Running& running(const WarpId& warp) { return warps_[warp.block.slot * warpsPerBlock_ + warp.index]; }

  SiteTally& tallyAt(size_t index) {
    if (!sites_[index]) sites_[index] = std::make_unique<SiteTally>();
    return *sites_[index];
  }

  void offer(uint32_t title, const Claim& claim, const auto& recording) {
    if (Holder& holder = holders_[title]; claim.beats(holder.claim)) holder = {claim, recording};
  }

  void judge(Running& warp) {
    if (!std::exchange(warp.started, false)) return;
    const uint64_t block = warp.recording->block();
    const uint32_t index = warp.recording->warp();
    offer(titleOf(0, Reason::First), {0, block, index}, warp.recording);
    for (const uint32_t title : warp.titles)
      offer(title, {std::exchange(warp.waste[title], 0), block, index}, warp.recording);
    warp.titles.clear();
    const auto wantsIt = [&](const TracePick* pick) { return pick->coversWarp(orders_.launch.grid, block, index); };
    if (std::ranges::any_of(orders_.picks, wantsIt)) picked_.push_back(warp.recording);
  }

  const TraceOrders& orders_;
  const CodeMap& map_;
  uint32_t warpsPerBlock_;
  std::vector<Running> warps_;                     ///< By their block's slot, and then their index.
  std::vector<std::unique_ptr<SiteTally>> sites_;  ///< By site and space.
  std::map<uint32_t, Holder> holders_;             ///< By title.
  std::vector<Recorded> picked_;
};

class Tracing final : public Analysis {
 public:
  explicit Tracing(TraceOrders orders) : orders_(std::move(orders)) {}

  Listener& addListener() override { return *tracers_.emplace_back(std::make_unique<WarpTracer>(orders_)); }

  void finish(LaunchResults& results) override {
    WarpTracer all(orders_);
    for (const std::unique_ptr<WarpTracer>& tracer : tracers_) {
      tracer->judgeTheRest();
      all.absorb(*tracer);
    }
    results.traces = all.results();
  }

 private:
  TraceOrders orders_;
  std::vector<std::unique_ptr<WarpTracer>> tracers_;
};

}  // namespace

std::unique_ptr<Analysis> traceWarps(const Launch& launch, const CodeMap& map, TraceHistory history,
                                     std::span<const TracePick> picks) {
  TraceOrders orders{launch, map, std::move(history)};
  for (const TracePick& pick : picks) {
    if (pick.coversLaunch(launch.kernelName, orders.history.launches + 1)) orders.picks.push_back(&pick);
  }
  return std::make_unique<Tracing>(std::move(orders));
}

}  // namespace warpscope

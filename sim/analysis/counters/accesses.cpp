// Counts what each memory instruction costs, and keeps the most wasteful request as evidence.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/counters/describe_access.hpp"
#include "sim/analysis/guarded_copy.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/analysis/site_rules.hpp"
#include "sim/device/shared_atomic_cost.hpp"
#include "sim/ptx/engine_parts.hpp"
#include "sim/ptx/mbarrier.hpp"

namespace warpscope {
namespace {

using ptx::Role;
using ptx::Space;

/// The counters that one kind of access adds to.
struct Account {
  CostRule rule;
  uint64_t Counters::* requests;
  uint64_t Counters::* cost;
  uint64_t Counters::* ideal;
  uint64_t Counters::* partOfCost;
};

Cost noCost(const LaneAddresses& /*request*/) { return {}; }

Cost bytesMoved(const LaneAddresses& request) {
  const uint32_t bytes = laneCount(request.lanes) * request.bytes;
  return {bytes, bytes};
}

/// The counter that tells a composite instruction's wavefronts from those of plain loads and stores.
uint64_t Counters::* ownWavefrontsOf(std::optional<ptx::Opcode> whole) {
  if (whole == ptx::Opcode::Ldmatrix) return &Counters::matrixLoadWavefronts;
  if (whole == ptx::Opcode::Stmatrix) return &Counters::matrixStoreWavefronts;
  return whole == ptx::Opcode::AsyncCopy ? &Counters::asyncCopyWavefronts : nullptr;
}

/// An engine makes no requests, and neither does a thread when it hands one a tensor map. An mbarrier has a unit of its
/// own, in which lanes do not queue as they do for an atomic.
bool isCounted(const ptx::Site& site, Space space) {
  const ptx::Instruction& instruction = *site.instruction;
  if (ptx::isPartOfEngine(instruction)) return space == Space::Global && ptx::isEngineAccess(instruction);
  if (ptx::usesMbarrier(instruction) || instruction.partOf == ptx::Opcode::MbarrierInit) return false;
  return space != Space::Parameter && !(site.usedElements == 0 && isGuardedCopy(site));
}

Account accountOf(Space space, const ptx::Site& site, MemoryRules rules) {
  using C = Counters;
  const Role role = site.role;
  const bool loads = role == Role::Load;
  const std::optional<ptx::Opcode> whole = site.instruction->partOf;
  if (ptx::isEngineAccess(*site.instruction))
    return {bytesMoved, nullptr, loads ? &C::tensorCopyLoadBytes : &C::tensorCopyStoreBytes};
  if (role == Role::Atomic) return {atomicTurnsOf, &C::atomicRequests};
  if (space == Space::Local) return {noCost, &C::localRequests};
  if (space == Space::Constant) return {constantTurnsOf, &C::constantRequests, &C::constantAddresses};
  if (space == Space::Shared && loads) {
    // Like a store, `ldmatrix` serves eight lanes at a time even where they pair up.
    return {sharedRuleOf(rules, whole != ptx::Opcode::Ldmatrix), &C::sharedLoadRequests, &C::sharedLoadWavefronts,
            &C::sharedLoadWavefrontsIdeal, ownWavefrontsOf(whole)};
  }
  if (space == Space::Shared) {
    return {sharedRuleOf(rules, false), &C::sharedStoreRequests, &C::sharedStoreWavefronts,
            &C::sharedStoreWavefrontsIdeal, ownWavefrontsOf(whole)};
  }
  if (loads)
    return {globalRuleOf(rules, loads), &C::globalLoadRequests, &C::globalLoadSectors, &C::globalLoadSectorsIdeal};
  return {globalRuleOf(rules, loads), &C::globalStoreRequests, &C::globalStoreSectors, &C::globalStoreSectorsIdeal};
}

SharedAtomic sharedAtomicOf(const ptx::Site& site) {
  using Operation = ptx::Site::Operation;
  if (site.bytes >= kBankBytes && site.operation == Operation::Exch) return SharedAtomic::Plain;
  if (site.bytes >= kBankBytes && site.operation == Operation::Cas) return SharedAtomic::CompareAndSwap;
  if (site.instruction->type().isFloat() || site.bytes != kBankBytes) return SharedAtomic::Retried;
  const ptx::Operand& value = site.instruction->operands.back();
  const bool addsOne = site.operation == Operation::Add && value.is(ptx::Operand::Integer) && value.value == 1;
  return addsOne && site.usedElements == 0 ? SharedAtomic::Increment : SharedAtomic::Plain;
}

struct Evidence {
  Cost cost;
  uint64_t block = 0;
  uint32_t warp = 0, bytes = 0;
  LaneMask lanes = 0;
  std::array<DeviceAddress, kWarpSize> addresses;

  /// Ties go to the lowest block, so that the choice does not depend on which host thread ran what.
  bool yieldsTo(Cost other, uint64_t otherBlock) const {
    return other.waste() > cost.waste() || (other.waste() == cost.waste() && otherBlock < block);
  }
};

/// The requests of one instruction in one space.
struct Tally {
  explicit Tally(const Account& account) : account(account) {}

  Account account;
  uint64_t requests = 0, cost = 0, ideal = 0, atomics = 0, queued = 0, atomicWavefronts = 0, reloads = 0;
  Evidence worst;
};

class AccessCounter final : public Listener {
 public:
  explicit AccessCounter(const Launch& launch) : launch_(launch), tallies_(launch.plan.sites.size() * kSpaces) {}

  unsigned interests() const override { return kAccessTotals; }

  void tallied(const Access& access, const Repeats& repeats) override {
    const ptx::Site& site = access.site;
    const LaneAddresses request = requestOf(access, rulesOf(site, access.space, launch_.memoryRules));
    if (request.bytes == 0 || !isCounted(site, access.space)) return;

    Tally& tally = tallyOf(site, access.space);
    tally.requests += repeats.times;
    if (access.space == Space::Local) return;
    const Cost cost = tally.account.rule(request);
    tally.cost += cost.actual * repeats.times;
    tally.ideal += cost.ideal * repeats.times;
    if (tally.account.requests == &Counters::atomicRequests) {
      tally.atomics += laneCount(request.lanes) * repeats.times;
      tally.queued += cost.queued * repeats.times;
      if (access.space == Space::Shared) countWavefronts(site, request, repeats.times, tally);
    }
    if (tally.worst.yieldsTo(cost, access.warp.block.index)) {
      tally.worst = {cost, access.warp.block.index, access.warp.index, request.bytes, request.lanes};
      for (const unsigned lane : LanesOf(request.lanes)) tally.worst.addresses[lane] = request.address(lane);
    }
  }

  void absorb(const AccessCounter& other) {
    other.forEachTally([&](const ptx::Site& site, Space space, const Tally& theirs) {
      Tally& ours = tallyOf(site, space);
      for (const auto sum : {&Tally::requests, &Tally::cost, &Tally::ideal, &Tally::atomics, &Tally::queued,
                             &Tally::atomicWavefronts, &Tally::reloads}) {
        ours.*sum += theirs.*sum;
      }
      if (ours.worst.yieldsTo(theirs.worst.cost, theirs.worst.block)) ours.worst = theirs.worst;
    });
  }

  void report(LaunchResults& results) const {
    forEachTally([&](const ptx::Site& site, Space space, const Tally& tally) {
      LineReport& line = results.lineAt(launch_.locationOf(*site.instruction));
      if (tally.account.requests != nullptr) line.counters.*tally.account.requests += tally.requests;
      if (tally.account.cost != nullptr) line.counters.*tally.account.cost += tally.cost;
      if (tally.account.partOfCost != nullptr) line.counters.*tally.account.partOfCost += tally.cost;
      if (tally.account.ideal != nullptr) line.counters.*tally.account.ideal += tally.ideal;
      if (space == Space::Shared && site.role != Role::Atomic) line.counters.bankConflicts += tally.cost - tally.ideal;
      if (site.mayWait) line.counters.pollingRequests += tally.requests;
      line.counters.sharedAtomicWavefronts += tally.atomicWavefronts;
      line.counters.sharedAtomicReloads += tally.reloads;
      line.counters.atomics += tally.atomics;
      line.counters.atomicConflicts += tally.queued;
      const bool inShared = space == Space::Shared;
      (inShared ? line.counters.sharedAtomics : line.counters.globalAtomics) += tally.atomics;
      (inShared ? line.counters.sharedAtomicConflicts : line.counters.globalAtomicConflicts) += tally.queued;
      if (space == Space::Local && site.origin.variable != ptx::kNone && line.localArray.empty())
        line.localArray = ptx::sourceName(launch_.plan.program->variables[site.origin.variable]);
      if (tally.cost > tally.ideal) addSample(line, sampleOf(site, space, tally));
    });
  }

 private:
  static constexpr unsigned kSpaces = static_cast<unsigned>(Space::Parameter);

  static void countWavefronts(const ptx::Site& site, const LaneAddresses& request, uint64_t times, Tally& tally) {
    const SharedAtomicCost cost = sharedAtomicCostOf(request, sharedAtomicOf(site));
    tally.atomicWavefronts += cost.wavefronts * times;
    tally.reloads += cost.loadWavefronts * times;
  }

  Tally& tallyOf(const ptx::Site& site, Space space) {
    std::unique_ptr<Tally>& tally = tallies_[site.index * kSpaces + static_cast<unsigned>(space)];
    if (!tally) [[unlikely]]
      tally = std::make_unique<Tally>(accountOf(space, site, rulesOf(site, space, launch_.memoryRules)));
    return *tally;
  }

  template <typename Visit>
  void forEachTally(Visit visit) const {
    for (size_t i = 0; i < tallies_.size(); ++i) {
      if (tallies_[i]) visit(launch_.plan.sites[i / kSpaces], static_cast<Space>(i % kSpaces), *tallies_[i]);
    }
  }

  AccessSample sampleOf(const ptx::Site& site, Space space, const Tally& tally) const {
    const Evidence& worst = tally.worst;
    AccessSample sample = describeAccess(launch_, site, space, {worst.lanes, worst.bytes, worst.addresses.data()});
    sample.warp = worst.warp;
    sample.cost = worst.cost.actual;
    sample.ideal = worst.cost.ideal;
    sample.requests = tally.requests;
    sample.totalCost = tally.cost;
    sample.totalIdeal = tally.ideal;
    return sample;
  }

  /// A line keeps one sample for each array and operation.
  static void addSample(LineReport& line, AccessSample sample) {
    const auto kept = std::ranges::find_if(line.accesses, [&](const AccessSample& other) {
      return other.space == sample.space && other.operation == sample.operation && other.array == sample.array;
    });
    if (kept == line.accesses.end()) return line.accesses.push_back(std::move(sample));
    if (sample.cost - sample.ideal > kept->cost - kept->ideal) std::swap(sample, *kept);
    kept->requests += sample.requests;
    kept->totalCost += sample.totalCost;
    kept->totalIdeal += sample.totalIdeal;
  }

  const Launch& launch_;
  std::vector<std::unique_ptr<Tally>> tallies_;  ///< By site and space.
};

}  // namespace

std::unique_ptr<Analysis> countAccesses(const Launch& launch) {
  return std::make_unique<PerThread<AccessCounter>>(launch);
}

}  // namespace warpscope

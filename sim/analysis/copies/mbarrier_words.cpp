// Checks what the executor cannot see of an mbarrier: that a thread which uses it is ordered after its initialisation,
// and that none reads its word.

#include <algorithm>
#include <map>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/cluster_order.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/ptx/mbarrier.hpp"

namespace warpscope {
namespace {

class MbarrierWordChecker final : public ClusterOrder, public TallyingCheck {
 public:
  using ClusterOrder::ClusterOrder;

  void blockStarted(BlockId id) override {
    ClusterOrder::blockStarted(id);
    live_.resize(std::max<size_t>(live_.size(), id.slot + 1));
    live_[id.slot].clear();
  }

  Attention accessed(const Access& access) override {
    const Attention ofOrder = ClusterOrder::accessed(access);
    const ptx::Site& site = access.site;
    if (access.space != ptx::Space::Shared || ptx::usesMbarrier(*site.instruction)) return ofOrder;
    std::map<uint32_t, Setup>& live = live_[access.warp.block.slot];
    const bool initializes = site.instruction->partOf == ptx::Opcode::MbarrierInit;
    if (!initializes && live.empty()) return Attention::Always;
    for (const unsigned lane : LanesOf(access.lanes)) {
      const uint32_t offset = sharedOffsetOf(access.address(lane));
      if (initializes) live[offset] = {site.instruction, now(access.warp)};
      if (initializes || live.empty() || offset + site.bytes <= live.begin()->first ||
          offset >= live.rbegin()->first + kBytes)
        continue;
      const auto first = live.lower_bound(offset / kBytes * kBytes), end = live.lower_bound(offset + site.bytes);
      // The executor reports an mbarrier that is used after a store. If none is, the memory has found a new use.
      if (site.role != ptx::Role::Load) {
        live.erase(first, end);
      } else if (first != end && !site.instruction->hoisted) {
        reportRead(access, lane, first->second);
      }
    }
    const bool staysClear = access.shape.inOneArray && !holdsAny(live, access.address(firstLane(access.lanes)));
    return staysClear && !site.ordered && !initializes ? Attention::InNextBlock : Attention::Always;
  }

  void usedMbarrier(const MbarrierUse& use) override {
    const auto setup = live_[use.owner.slot].find(use.offset);
    if (setup != live_[use.owner.slot].end() && !knows(use.warp, setup->second.stamp))
      reportEarlyUse(use, setup->second);
    ClusterOrder::usedMbarrier(use);
  }

 private:
  static constexpr uint32_t kBytes = sizeof(uint64_t);

  struct Setup {
    const ptx::Instruction* instruction;
    Stamp stamp;
  };

  /// Whether the array that `address` points into holds an mbarrier.
  bool holdsAny(const std::map<uint32_t, Setup>& live, DeviceAddress address) const {
    const ptx::SharedArray& array = launch_.plan.sharedArrays[sharedArrayOf(address)];
    const auto first = live.lower_bound(array.offset);
    return first != live.end() && (array.dynamic || first->first < array.offset + array.size);
  }

  void reportRead(const Access& access, unsigned lane, const Setup& setup) {
    const ptx::Instruction& load = *access.site.instruction;
    findings_.add({FindingKind::MbarrierMisuse, &load}, access.warp.block.index, 1, [&] {
      Finding finding = launch_.findingAt(FindingKind::MbarrierMisuse, Severity::Error, load, "read here",
                                          access.warp.block.index, access.warp.thread(lane));
      finding.message = "a plain load reads the word of an mbarrier";
      finding.locations.push_back({launch_.locationOf(*setup.instruction), "initialised here"});
      finding.notes = {"its bits mean nothing to a program, and a card keeps the current state elsewhere"};
      finding.fix = "Ask with `mbarrier.test_wait`, and check that no array in shared memory overlaps its 8 bytes.";
      return finding;
    });
  }

  void reportEarlyUse(const MbarrierUse& use, const Setup& setup) {
    const ptx::Instruction& instruction = *use.site.instruction;
    findings_.add({FindingKind::MbarrierMisuse, setup.instruction}, use.warp.block.index, 1, [&] {
      Finding finding = launch_.findingAt(FindingKind::MbarrierMisuse, Severity::Error, instruction, "used here",
                                          use.warp.block.index, use.warp.thread(firstLane(use.lanes)));
      finding.message = "an mbarrier may be used before it is initialised";
      launch_.blame(finding, *setup.instruction, "initialised here, with no barrier before that use");
      finding.fix = use.owner.index == use.warp.block.index ? "Call `__syncthreads()` after initialising it."
                                                            : "Call the cluster's `sync()` after initialising it.";
      return finding;
    });
  }

  std::vector<std::map<uint32_t, Setup>> live_;  ///< By slot, and then by offset.
};

}  // namespace

std::unique_ptr<Analysis> checkMbarrierWords(const Launch& launch) {
  const auto initializes = [](const ptx::Site& site) { return site.instruction->partOf == ptx::Opcode::MbarrierInit; };
  if (std::ranges::none_of(launch.plan.sites, initializes)) return nullptr;
  return std::make_unique<PerThread<MbarrierWordChecker>>(launch);
}

}  // namespace warpscope

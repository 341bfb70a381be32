// Finds accesses to the shared memory of another block that nothing orders after its start, or before its end. Here
// that memory is always there, so the finding does not depend on which block ran first.

#include <algorithm>
#include <map>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/cluster_order.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/analysis/wording.hpp"
#include "sim/ptx/copy_groups.hpp"
#include "sim/ptx/mbarrier.hpp"

namespace warpscope {
namespace {

class LifetimeChecker final : public ClusterOrder, public TallyingCheck {
 public:
  using ClusterOrder::ClusterOrder;

  void blockStarted(BlockId id) override {
    ClusterOrder::blockStarted(id);
    clusters_.resize(std::max<size_t>(clusters_.size(), id.slot / launch_.blocksPerCluster() + 1));
    ++clusterOf(id).runningBlocks;
  }

  void blockFinished(BlockId id) override {
    Visits& cluster = clusterOf(id);
    if (--cluster.runningBlocks != 0) return;
    for (const auto& [key, visit] : cluster.last) {
      if (!anyWarpKnows(visit.owner, visit.stamp)) reportVisit(visit, false);
    }
    cluster.last.clear();
  }

  void accessedRemotely(const Access& access, BlockId owner) override {
    if (!ptx::usesMbarrier(*access.site.instruction)) visit(access.warp, access.lanes, access.site, owner);
    ClusterOrder::accessedRemotely(access, owner);
  }

  void usedMbarrier(const MbarrierUse& use) override {
    if (use.owner.slot != use.warp.block.slot) visit(use.warp, use.lanes, use.site, use.owner);
    ClusterOrder::usedMbarrier(use);
  }

 private:
  struct Visit {
    const ptx::Instruction* instruction;
    BlockId owner;
    uint64_t block;
    uint32_t thread;
    Stamp stamp;
  };
  struct Visits {
    uint32_t runningBlocks = 0;
    std::map<std::tuple<uint32_t, uint32_t, uint32_t>, Visit> last;  ///< By the owner's slot, the warp and the site.
  };

  Visits& clusterOf(BlockId block) { return clusters_[block.slot / launch_.blocksPerCluster()]; }

  void visit(const WarpId& warp, LaneMask lanes, const ptx::Site& site, BlockId owner) {
    const Visit visit{site.instruction, owner, warp.block.index, warp.thread(firstLane(lanes)), now(warp)};
    if (!knowsOfStart(warp, owner)) reportVisit(visit, true);
    // A copy lasts until its wait, so its end is for the check of pending copies.
    if (!ptx::isPartOfCopy(*site.instruction))
      clusterOf(owner).last[{owner.slot, visit.stamp.party, site.index}] = visit;
  }

  /// The last arrivals of a pipeline's consumers often go unawaited, while their block still has its results to store.
  void reportVisit(const Visit& visit, bool isEarly) {
    const bool isLastArrival = !isEarly && ptx::usesMbarrier(*visit.instruction);
    findings_.add(
        {FindingKind::MissingWait, visit.instruction, isEarly ? visit.instruction : nullptr}, visit.block, 1, [&] {
          Finding finding =
              launch_.findingAt(FindingKind::MissingWait, isLastArrival ? Severity::Warning : Severity::Error,
                                *visit.instruction, "", visit.block, visit.thread);
          finding.message = fmt::format(
              "{} of block {} is used when that block may {}", isLastArrival ? "an mbarrier" : "the shared memory",
              positionText(launch_.grid, visit.owner.index), isEarly ? "not have started" : "have exited");
          if (!isEarly) finding.notes = {"if it has, a card ends the launch with cudaErrorLaunchFailure"};
          finding.fix = isEarly ? "Call the cluster's `sync()` before the first access to another block."
                                : "Call the cluster's `sync()` after the last access to another block, so that none "
                                  "ends before that.";
          return finding;
        });
  }

  std::vector<Visits> clusters_;
};

}  // namespace

std::unique_ptr<Analysis> checkBlockLifetimes(const Launch& launch) {
  return launch.sharesMemoryInClusters() ? std::make_unique<PerThread<LifetimeChecker>>(launch) : nullptr;
}

}  // namespace warpscope

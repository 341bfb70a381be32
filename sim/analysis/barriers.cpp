// Checks that all threads of a block meet at the same `__syncthreads`.

#include <algorithm>
#include <array>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/block_barrier.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/analysis/wording.hpp"

namespace warpscope {
namespace {

uint32_t firstThreadOf(const Arrival& arrival) { return arrival.warp * kWarpSize + firstLane(arrival.lanes); }

class BarrierChecker final : public Listener, public TallyingCheck {
 public:
  explicit BarrierChecker(const Launch& launch) : launch_(launch) {}

  unsigned interests() const override { return kSynchronization; }

  void barrierReleased(const BarrierRelease& release) override {
    if (!release.wholeBlock || release.arrivals.empty()) return;
    const Arrival& first = release.arrivals.front();
    uint32_t arrived = 0;
    for (const Arrival& arrival : release.arrivals) {
      if (first.instruction != arrival.instruction && !areOneBarrier(*first.instruction, *arrival.instruction))
        return reportDivergence(release, first, arrival);
      arrived += arrival.lanes == kAllLanes ? kWarpSize : laneCount(arrival.lanes);
    }
    if (arrived < launch_.threadsPerBlock()) {
      findings_.add({FindingKind::ExitBeforeBarrier, first.instruction}, release.block.index, 1,
                    [&] { return describeExit(release, arrived); });
    }
  }

 private:
  /// A compiler may copy a barrier, so its place in the source decides.
  bool areOneBarrier(const ptx::Instruction& a, const ptx::Instruction& b) const {
    if (&a == &b || !isSyncThreads(a) || !isSyncThreads(b)) return true;
    return launch_.locationOf(a).line != 0 && launch_.locationOf(a) == launch_.locationOf(b);
  }

  uint32_t threadsAt(const BarrierRelease& release, const ptx::Instruction& barrier) const {
    uint32_t threads = 0;
    for (const Arrival& arrival : release.arrivals) {
      if (areOneBarrier(barrier, *arrival.instruction)) threads += laneCount(arrival.lanes);
    }
    return threads;
  }

  void reportDivergence(const BarrierRelease& release, Arrival a, Arrival b) {
    // The earlier barrier is usually the one that some threads skipped.
    const auto place = [&](const Arrival& at) {
      return std::pair(launch_.locationOf(*at.instruction), at.instruction);
    };
    if (place(b) < place(a)) std::swap(a, b);
    findings_.add({FindingKind::BarrierDivergence, a.instruction, b.instruction}, release.block.index, 1, [&] {
      const auto label = [&](const Arrival& arrival) {
        return say_("{} waited here, the first being {{thread}} {}",
                    say_.count(threadsAt(release, *arrival.instruction), "{{thread}}"),
                    positionText(launch_.block, firstThreadOf(arrival)));
      };
      Finding finding = launch_.findingAt(FindingKind::BarrierDivergence, Severity::Error, *a.instruction, label(a),
                                          release.block.index, firstThreadOf(a));
      finding.message = say_("the {{threads}} of a {{block}} wait at different barriers");
      launch_.blame(finding, *b.instruction, label(b));
      finding.notes = {
          say_("a card may hang here, or pair the two barriers and let {{threads}} run ahead of their data")};
      finding.fix =
          say_("move the barrier out of the branch or loop, or make its condition the same for the whole {{block}}");
      return finding;
    });
  }

  Finding describeExit(const BarrierRelease& release, uint32_t arrived) const {
    std::array<LaneMask, kWarpSize + 1> present{};
    for (const Arrival& arrival : release.arrivals) present[arrival.warp] |= arrival.lanes;
    uint32_t absent = 0;
    while (hasLane(present[absent / kWarpSize], absent % kWarpSize)) ++absent;

    Finding finding = launch_.findingAt(
        FindingKind::ExitBeforeBarrier, Severity::Warning, *release.arrivals.front().instruction,
        say_("reached by {} of {} {{threads}}", arrived, launch_.threadsPerBlock()), release.block.index, absent);
    finding.message = say_("{} finished without reaching a barrier that the rest of the {{block}} waits at",
                           say_.count(launch_.threadsPerBlock() - arrived, "{{thread}}"));
    finding.notes = {"recent cards count a finished thread as arrived, but older ones and OpenCL do not promise that"};
    // The compiler makes the same code of an early `return` as of an `if` around the rest, so one fix must suit both.
    finding.fix = say_(
        "let every {{thread}} reach the barrier: move it out of any `if` or loop that some {{threads}} skip, and let "
        "no "
        "`return` come before it");
    if (say_.language == KernelLanguage::OpenCl) {
      finding.kind = FindingKind::BarrierDivergence;
      finding.severity = Severity::Error;
      finding.notes = {"OpenCL requires that all work-items of a work-group reach a barrier if any does"};
    }
    return finding;
  }

  const Launch& launch_;
  Terms say_ = launch_.say;
};

}  // namespace

std::unique_ptr<Analysis> checkBarriers(const Launch& launch) {
  if (std::ranges::count(launch.plan.segments, ptx::Segment::Ending::Barrier, &ptx::Segment::ending) == 0)
    return nullptr;
  return std::make_unique<PerThread<BarrierChecker>>(launch);
}

}  // namespace warpscope

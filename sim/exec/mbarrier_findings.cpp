#include "sim/exec/mbarrier_findings.hpp"

#include <fmt/core.h>

#include "sim/base/text.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/worker.hpp"
#include "sim/ptx/mbarrier.hpp"

namespace warpscope {
namespace {

std::string nameOfMbarrier(const Launch& launch, const MbarrierAtSite& barrier) {
  const std::optional<ArrayView> array = findArray(launch, barrier.site, ptx::Space::Shared, barrier.address);
  if (!array || array->name.empty())
    return fmt::format("the mbarrier at byte {} of shared memory", sharedOffsetOf(barrier.address));
  if (array->size == barrier.site.bytes) return fmt::format("the mbarrier `{}`", array->name);
  if (array->elementBytes == barrier.site.bytes) return "the mbarrier " + array->elementAt(barrier.address);
  return fmt::format("the mbarrier at byte {} of `{}`", barrier.address - array->start, array->name);
}

constexpr std::string_view kCountTheArrivals =
    "Initialise it with the number of arrivals in each phase. Every thread that executes an arrive counts, with "
    "`expect_tx` or without.";

void describeMbarrierFault(Finding& finding, const Launch& launch, const MbarrierAtSite& barrier, MbarrierFault fault,
                           int64_t amount) {
  const std::string name = nameOfMbarrier(launch, barrier);
  const Mbarrier& state = barrier.state;
  switch (fault) {
    case MbarrierFault::NotShared:
      finding.message = "an mbarrier is used that does not lie in shared memory";
      finding.fix = "Declare it `__shared__`.";
      return;
    case MbarrierFault::Uninitialized:
      finding.message = name + " is used before it is initialised";
      finding.fix =
          "Let one thread initialise it, and then call `__syncthreads()`, or the cluster's `sync()` if other blocks "
          "use it.";
      return;
    case MbarrierFault::Invalidated:
      finding.message = name + " is used after it was invalidated";
      finding.fix = "Invalidate it only after a barrier that follows its last use, or initialise it again.";
      return;
    case MbarrierFault::Overwritten:
      finding.message = name + " holds the value of a plain store, and not what `mbarrier.init` gave it";
      finding.fix = "Set it up with `mbarrier.init`, and check that no array in shared memory overlaps its 8 bytes.";
      return;
    case MbarrierFault::CountOutOfRange:
      finding.message = fmt::format("{} was initialised with a count of {}", name, amount);
      finding.fix =
          fmt::format("Give the number of arrivals in each phase, from 1 to {}.", grouped(ptx::kMbarrierLimit));
      return;
    case MbarrierFault::BytesOutOfRange:
      finding.message =
          fmt::format("{} has a count of {} bytes, and can hold {}", name, amount, grouped(ptx::kMbarrierLimit));
      finding.fix = "Give `expect_tx` the bytes that copies bring in this phase, and call it from one thread only.";
      return;
    case MbarrierFault::TooManyArrivals:
      finding.message = fmt::format("{} gets {} where its phase has room for {}", name,
                                    launch.say.count(amount, "arrival"), state.pending);
      finding.notes.push_back(fmt::format("each of its phases takes {}", launch.say.count(state.expected, "arrival")));
      finding.fix = kCountTheArrivals;
      return;
    case MbarrierFault::EndsPhase:
      finding.message = fmt::format("an arrival with `.noComplete` ends the phase of {}", name);
      finding.fix = "Leave out `.noComplete` where an arrival may be the last.";
      return;
    case MbarrierFault::SkippedPhase:
      finding.message =
          fmt::format("{} got arrivals for a phase before any thread had waited for the phase before", name);
      launch.blame(finding, *state.earlyArrival, "this arrival came too soon, or was one too many");
      finding.notes.push_back(fmt::format("each of its phases takes {}, and a wait can tell only the last two apart",
                                          launch.say.count(state.expected, "arrival")));
      finding.fix = fmt::format("{} Wait for each phase before arriving for the next.", kCountTheArrivals);
      return;
  }
}

/// An H100 gives cudaErrorLaunchFailure where a count leaves its range, and notices nothing else.
bool failsOnCard(MbarrierFault fault, const ptx::Instruction& instruction) {
  using enum MbarrierFault;
  if (fault == Uninitialized || fault == CountOutOfRange) return !ptx::waitsAtMbarrier(instruction);
  return fault == BytesOutOfRange || fault == TooManyArrivals;
}

MbarrierStall stallOf(const Launch& launch, const Mbarrier& state, bool hasSeenLastPhase) {
  using enum MbarrierStall::Cause;
  const auto at = [&](const ptx::Instruction* instruction, const char* label) {
    return instruction != nullptr ? std::optional(FindingLocation{launch.locationOf(*instruction), label})
                                  : std::nullopt;
  };
  if (state.pending == 0 && state.missingBytes() != 0) {
    return {
        Bytes,
        fmt::format("expects {} bytes, and copies have brought {}", grouped(state.announced), grouped(state.brought)),
        "Give `expect_tx` exactly the bytes that all copies bring in this phase, and name this mbarrier in each of "
        "them.",
        state.announced != 0 ? at(state.lastAnnouncement, "the bytes are announced here")
                             : at(state.lastCopy, "this copy brings bytes")};
  }
  if (state.pending == state.expected && state.endedPhases() != 0 && !hasSeenLastPhase) {
    return {Parity,
            fmt::format("has ended {}, the last with parity {}, while they wait for parity {}",
                        launch.say.count(state.endedPhases(), "phase"), 1 - state.endedPhases() % 2,
                        state.endedPhases() % 2),
            "Wait for parity 0 in an mbarrier's first phase, and flip the parity after each use of that mbarrier. A "
            "token serves for one phase only.",
            at(state.lastArrival, "the last arrival")};
  }
  const std::string lack = fmt::format("has had {} of its {} in phase {}", state.expected - state.pending,
                                       launch.say.count(state.expected, "arrival"), state.endedPhases());
  if (state.pending != state.expected)
    return {SomeArrivals, lack, std::string(kCountTheArrivals), at(state.lastArrival, "the last arrival")};
  return {AllArrivals, lack,
          state.endedPhases() == 0
              ? "Check that some thread arrives there without waiting for these first. A producer's first wait for an "
                "empty buffer takes parity 1, which passes at once."
              : "Check that it gets arrivals in as many rounds as threads wait for it.",
          std::nullopt};
}

}  // namespace

void reportMbarrierFault(Block& block, uint32_t thread, const MbarrierAtSite& barrier, MbarrierFault fault,
                         int64_t amount) {
  Worker& worker = block.worker();
  const ptx::Instruction& instruction = *barrier.site.instruction;
  if (failsOnCard(fault, instruction)) worker.run().noteFault(LaunchFault::Trap);
  worker.findings.add({FindingKind::MbarrierMisuse, &instruction}, block.id().index, 1, [&] {
    Finding finding = worker.launch().findingAt(FindingKind::MbarrierMisuse, Severity::Error, instruction, "",
                                                block.id().index, thread);
    describeMbarrierFault(finding, worker.launch(), barrier, fault, amount);
    return finding;
  });
}

std::optional<MbarrierStall> explainStall(Block& block, const Warp& warp, unsigned lane, const ptx::Segment& segment) {
  if (!ptx::waitsAtMbarrier(segment.last())) return std::nullopt;
  const Launch& launch = block.worker().launch();
  const ptx::Site& site = launch.plan.sites[segment.orderedSite()];
  const DeviceAddress address = warp.operands().bases[lane] + site.offset;
  const auto found = block.mbarriers().find(sharedOffsetOf(address));
  if (found == block.mbarriers().end()) return std::nullopt;
  MbarrierStall stall = stallOf(launch, found->second, hasLane(found->second.informedWarps, warp.id().index));
  stall.lack = fmt::format("{}, which {}", nameOfMbarrier(launch, {site, address, found->second}), stall.lack);
  return stall;
}

}  // namespace warpscope

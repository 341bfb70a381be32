#include "sim/analysis/races/race_fixes.hpp"

#include <algorithm>

namespace warpscope::races {
namespace {

/// Whether the code branches on what an atomic or volatile access returns, as on a ticket or a flag.
bool isTested(const ptx::Site& site, const ptx::KernelPlan& plan) {
  if (site.mayWait) return true;
  if (site.usedElements == 0) return false;
  const ptx::Operand& result = site.instruction->operands.front();
  const auto comparesResult = [&](const ptx::Instruction& instruction) {
    bool reads = false;
    instruction.forEachRead(
        [&](uint32_t index) { reads |= result.is(ptx::Operand::Register) && index == result.index; });
    return reads && instruction.opcode == ptx::Opcode::Setp;
  };
  return std::ranges::any_of(plan.functions, [&](const ptx::FunctionPlan& function) {
    return std::ranges::count(function.siteOf, site.index) != 0 && std::ranges::any_of(function.body, comparesResult);
  });
}

class RaceFixes {
 public:
  RaceFixes(const Race& race, bool contended, const Launch& launch)
      : race_(race), contended_(contended), launch_(launch) {}

  std::string choose() const {
    std::string plain = contended_ ? forOneElement() : race_.reach() == Reach::Grid ? betweenBlocks() : withinBlock();
    const ptx::Site* signal = findSignal();
    if (signal == nullptr) return plain;
    const auto isTestedFlag = [&](const ptx::Site& site) { return isFlag(site) && isTested(site, launch_.plan); };
    // Within a block a forgotten barrier is the likelier cause, unless threads take turns at one element.
    const bool isLikely =
        (contended_ || race_.reach() == Reach::Grid) && std::ranges::any_of(launch_.plan.sites, isTestedFlag);
    return isLikely ? fmt::format("{}; otherwise {}", fenceBefore(*signal), plain)
                    : fmt::format("{}; {}", plain, fenceBefore(*signal));
  }

 private:
  const SourceLocation& placeOf(const ptx::Site& site) const { return launch_.locationOf(*site.instruction); }
  bool isFlag(const ptx::Site& site) const { return site.ordered && &site != &write_ && &site != &other_; }

  /// The write by which a thread may be telling another that the data is ready: the first one after the race's own.
  const ptx::Site* findSignal() const {
    const std::vector<ptx::Site>& sites = launch_.plan.sites;
    const auto isRead = [&](const ptx::Site& site) { return isFlag(site) && site.usedElements != 0; };
    if (write_.ordered || other_.ordered || std::ranges::none_of(sites, isRead)) return nullptr;
    const ptx::Site* signal = nullptr;
    for (const ptx::Site& site : sites) {
      // A compare-and-swap takes a lock or retries an update, and releases nothing.
      const bool swaps = site.role == ptx::Role::Atomic && site.operation == ptx::Site::Operation::Cas;
      const bool reaches = site.space != ptx::Space::Shared || race_.reach() != Reach::Grid;
      if (!isFlag(site) || site.role == ptx::Role::Load || swaps || !reaches) continue;
      if (signal == nullptr || signal->index < write_.index) signal = &site;
    }
    return signal;
  }

  std::string fenceBefore(const ptx::Site& signal) const {
    const uint32_t line = placeOf(signal).line;
    return say_(
        "if {} sets a flag or releases a lock that guards this data, call {{`__threadfence()`}} after the accesses and "
        "before it, with a {{`__syncthreads()`}} in between where one {{thread}} signals for its whole {{block}}",
        line != 0 ? fmt::format("line {}", line) : "an atomic or volatile write");
  }

  std::string forOneElement() const {
    return say_(
        "give each {{thread}} an element of its own, or combine the values with an atomic such as {{`atomicAdd`}}: no "
        "barrier keeps {{threads}} apart that all write one element");
  }

  std::string betweenBlocks() const {
    if (write_.ordered || other_.ordered)
      return "do the plain access in a launch of its own, or make both accesses atomic";
    if (other_.role != ptx::Role::Load)
      return say_("let only one {{block}} write each element, or split the work into two launches");
    return "write to a separate array, or split the work into two launches";
  }

  std::string withinBlock() const {
    const std::string barrier =
        race_.reach() == Reach::Warp ? say_("{{`__syncwarp()`}}") : say_("{{`__syncthreads()`}}");
    if (write_.ordered || other_.ordered)
      return fmt::format("put {} between the two accesses, or make both accesses atomic", barrier);
    const auto [earlier, later] = std::minmax(placeOf(write_), placeOf(other_));
    if (earlier.line != 0 && earlier.file == later.file) {
      if (earlier.line == later.line && other_.role == ptx::Role::Load) {
        std::string apart = fmt::format("read into a variable, call {}, and then write", barrier);
        if (!isRepeated()) return apart;
        return say_(
            "end each round of the loop with {}, outside any `if` that some {{threads}} skip. If one {{thread}} reads "
            "an element "
            "that another writes in the same round, also {}",
            barrier, apart);
      }
      if (const uint32_t between = race_.afterBarrier ? barrierBetween(earlier, later) : 0) {
        return fmt::format(
            "the barrier on line {} does not keep line {} from the next round's line {}: put another {} after line {}",
            between, later.line, earlier.line, barrier, later.line);
      }
    }
    return say_("put {} between the two accesses, outside any `if` that some {{threads}} skip", barrier);
  }

  /// Whether the store may be in a loop, which the compiler may have unrolled.
  bool isRepeated() const {
    const auto isCopy = [&](const ptx::Site& site) {
      return &site != &write_ && site.role == write_.role && placeOf(site) == placeOf(write_);
    };
    return std::ranges::any_of(launch_.plan.segments, &ptx::Segment::jumpsBack) ||
           std::ranges::any_of(launch_.plan.sites, isCopy);
  }

  /// The line of a barrier that stands between two places in the source, or 0.
  uint32_t barrierBetween(const SourceLocation& earlier, const SourceLocation& later) const {
    for (const ptx::Segment& segment : launch_.plan.segments) {
      if (segment.ending != ptx::Segment::Ending::Barrier) continue;
      const SourceLocation& at = launch_.locationOf(segment.last());
      if (earlier < at && at < later) return at.line;
    }
    return 0;
  }

  const Race& race_;
  bool contended_;
  const Launch& launch_;
  Terms say_ = launch_.say;
  const ptx::Site &write_ = *race_.first.site, &other_ = *race_.second.site;
};

}  // namespace

std::string fixForRace(const Race& race, bool contended, const Launch& launch) {
  if (race.kind == FindingKind::SameValueRace)
    return launch.say("let one {{thread}} store it, or make the store atomic");
  if (race.kind == FindingKind::LockstepReliance) {
    return launch.say(
        "put {{`__syncwarp()`}} between each read and each write{{, or exchange the values with `__shfl_down_sync`|}}");
  }
  return RaceFixes(race, contended, launch).choose();
}

}  // namespace warpscope::races

#include "sim/streams/dependent_launch.hpp"

#include <algorithm>
#include <list>

#include "sim/analysis/hint_follower.hpp"
#include "sim/analysis/wording.hpp"
#include "sim/base/text.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/finding_tally.hpp"
#include "sim/kernel_code.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope::streams {
namespace {

bool triggersDependents(const ptx::Instruction& instruction) {
  return instruction.opcode == ptx::Opcode::Griddepcontrol && instruction.has("launch_dependents");
}

bool waitsForPrerequisites(const ptx::Instruction& instruction) {
  return instruction.opcode == ptx::Opcode::Griddepcontrol && instruction.has("wait");
}

struct TriggerFacts {
  explicit TriggerFacts(const ptx::KernelPlan& plan) {
    std::vector<uint32_t> pending;
    const auto goOnFrom = [&](const ptx::Segment& segment, const ptx::Instruction* first) {
      for (const ptx::Site& site : plan.sitesOf(segment)) {
        if (site.role == ptx::Role::Load && site.instruction >= first)
          lines->push_back(internLine(plan.program->locationOf(*site.instruction)));
      }
      pending.push_back(segment.next);
      pending.insert(pending.end(), segment.targets.begin(), segment.targets.end());
    };
    for (const ptx::Segment& segment : plan.segments) {
      const auto trigger = std::ranges::find_if(segment.instructions, triggersDependents);
      if (trigger == segment.instructions.end()) continue;
      if (!lines) lines.emplace();
      goOnFrom(segment, &*trigger);
    }
    for (std::vector<bool> seen(plan.segments.size()); !pending.empty();) {
      const uint32_t next = pending.back();
      pending.pop_back();
      if (next == ptx::kNone || seen[next]) continue;
      seen[next] = true;
      goOnFrom(plan.segments[next], plan.segments[next].instructions.data());
    }
  }

  std::optional<std::vector<const SourceLocation*>> lines;
};

class EarlyStartChecker final : public HintFollower {
 public:
  EarlyStartChecker(const Launch& launch, const std::vector<RecordPtr>& earlier, Listener* recorder)
      : HintFollower(launch, waitsForPrerequisites), earlier_(earlier), recorder_(recorder) {}

  void blockStarted(BlockId id) override {
    HintFollower::blockStarted(id);
    waits_.resize(std::max<size_t>(waits_.size(), id.slot / launch_.blocksPerCluster() + 1));
    waitsOf(id).clear();
  }

  Attention accessed(const Access& access) override {
    const Attention ofRecorder = recorder_ != nullptr ? recorder_->accessed(access) : Attention::Never;
    catchUp(access.site.instruction);
    const bool isGlobal = access.space == ptx::Space::Global;
    if (isGlobal && !hasWaited(access.warp) && !access.site.instruction->hoisted) check(access);
    return std::min({ofRecorder, HintFollower::accessed(access), isGlobal ? Attention::Always : Attention::Never});
  }

  FindingTally findings;

 private:
  std::vector<Stamp>& waitsOf(BlockId block) { return waits_[block.slot / launch_.blocksPerCluster()]; }
  bool hasWaited(const WarpId& warp) {
    return std::ranges::any_of(waitsOf(warp.block), [&](Stamp wait) { return knows(warp, wait); });
  }

  void hinted(const WarpId& warp, LaneMask /*lanes*/, const ptx::Instruction& /*wait*/) override {
    if (!hasWaited(warp)) waitsOf(warp.block).push_back(now(warp));
  }

  void check(const Access& access) {
    const Manner manner{
        .writes = access.site.role != ptx::Role::Load, .ordered = access.site.ordered, .polls = access.site.mayWait};
    for (const RecordPtr& record : earlier_) {
      if (!conflict(record->use.manner, manner)) continue;
      for (const unsigned lane : LanesOf(access.lanes)) {
        const DeviceAddress address = access.address(lane);
        if (!record->use.bytes.intersects(address, address + access.site.bytes)) continue;
        findings.add({FindingKind::MissingWait, access.site.instruction}, access.warp.block.index, 1,
                     [&] { return describe(access, lane, *record); });
        return;
      }
    }
  }

  // An H100 starts a launch early only if the kernel before it has a trigger, though the manual does not promise that.
  Finding describe(const Access& access, unsigned lane, const Record& record) const {
    const bool reads = access.site.role == ptx::Role::Load, hasTrigger = record.command->readsAfterTrigger.has_value();
    Finding finding = launch_.findingAt(FindingKind::MissingWait, hasTrigger ? Severity::Error : Severity::Warning,
                                        *access.site.instruction, reads ? "read here" : "written here",
                                        access.warp.block.index, access.warp.thread(lane));
    const std::optional<ArrayView> array = findArray(launch_, access.site, ptx::Space::Global, access.address(lane));
    finding.message =
        fmt::format("{} is {} before this dependent launch has waited for `{}`, which {} it",
                    array ? array->elementAt(access.address(lane)) : "memory", reads ? "read" : "written",
                    shortKernelName(record.command->kernel), record.use.manner.writes ? "writes" : "reads");
    if (record.use.line != nullptr) finding.locations.push_back({*record.use.line, "by the earlier kernel here", true});
    finding.notes = {
        "with `cudaLaunchAttributeProgrammaticStreamSerialization`, the stream does not order the two kernels' "
        "accesses"};
    finding.fix = "Call `cudaGridDependencySynchronize()` before the first use of memory that the earlier kernel uses.";
    return finding;
  }

  const std::vector<RecordPtr>& earlier_;
  Listener* recorder_;
  std::vector<std::vector<Stamp>> waits_;  ///< By cluster.
};

class EarlyStartAnalysis final : public Analysis {
 public:
  EarlyStartAnalysis(const Launch& launch, std::vector<RecordPtr> earlier, std::unique_ptr<Analysis> footprint)
      : launch_(launch), earlier_(std::move(earlier)), footprint_(std::move(footprint)) {}

  Listener& addListener() override {
    return checkers_.emplace_back(launch_, earlier_, footprint_ ? &footprint_->addListener() : nullptr);
  }

  void finish(LaunchResults& results) override {
    if (footprint_) footprint_->finish(results);
    FindingTally all;
    for (const EarlyStartChecker& checker : checkers_) all.merge(checker.findings);
    for (Finding& finding : all.findings()) results.findings.push_back(std::move(finding));
  }

 private:
  const Launch& launch_;
  std::vector<RecordPtr> earlier_;
  std::unique_ptr<Analysis> footprint_;
  std::list<EarlyStartChecker> checkers_;
};

}  // namespace

std::optional<std::vector<const SourceLocation*>> readsAfterTrigger(const Kernel& kernel) {
  return ptx::factsOf<TriggerFacts>(kernel.code->plan).lines;
}

std::unique_ptr<Analysis> checkEarlyStart(const Launch& launch, const Command& command, const Ledger& ledger,
                                          std::unique_ptr<Analysis> footprint) {
  std::vector<RecordPtr> earlier;
  for (const CommandPtr& before : command.after) {
    if (before->kind != Command::Kind::Kernel || before->stream != command.stream) continue;
    const auto& lateReads = before->readsAfterTrigger;
    std::ranges::copy_if(ledger.usesOf(*before), std::back_inserter(earlier), [&](const RecordPtr& record) {
      return record->use.manner.writes || (lateReads && std::ranges::count(*lateReads, record->use.line) != 0);
    });
  }
  if (earlier.empty()) return footprint;
  return std::make_unique<EarlyStartAnalysis>(launch, std::move(earlier), std::move(footprint));
}

}  // namespace warpscope::streams

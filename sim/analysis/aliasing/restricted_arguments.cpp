// Finds memory that a block uses through two arguments and writes, though one of them promises that this cannot be.
//
// warpscope's compiler notes which parameters are `__restrict__`. Any compiler loads with `ld.global.nc` through one
// that the kernel only reads, as `__ldg` does. Accesses of different blocks are left to the race check.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/finding_tally.hpp"
#include "sim/exec/site_targets.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope {
namespace {

/// A kernel's pointer arguments, as far as its sites show them.
struct ArgumentPromises {
  struct Pointer {
    ptx::Origin origin;
    bool isRestricted = false, isWritten = false, hasReadOnlyLoad = false;
  };

  explicit ArgumentPromises(const ptx::KernelPlan& plan) : pointerOf(plan.sites.size(), ptx::kNone) {
    for (const ptx::Site& site : plan.sites) {
      if (!site.origin.pointerOffset || site.instruction->hoisted) continue;
      pointerOf[site.index] = std::ranges::find(pointers, site.origin, &Pointer::origin) - pointers.begin();
      if (pointerOf[site.index] == pointers.size())
        pointers.push_back({site.origin, plan.program->variables[site.origin.variable].isRestricted});
      Pointer& pointer = pointers[pointerOf[site.index]];
      pointer.isWritten |= site.role != ptx::Role::Load;
      pointer.hasReadOnlyLoad |= site.instruction->has("nc");
    }
    const auto promises = [](const Pointer& pointer) { return pointer.isRestricted || pointer.hasReadOnlyLoad; };
    if (std::ranges::none_of(pointers, promises)) pointers.clear();
  }

  std::vector<Pointer> pointers;    ///< None if nothing is promised.
  std::vector<uint32_t> pointerOf;  ///< By site.
};

/// For each pointer, whether it shares its allocation with another in a way that may break a promise.
std::vector<bool> suspectPointers(const Launch& launch) {
  const auto& pointers = ptx::factsOf<ArgumentPromises>(launch.plan).pointers;
  std::vector<const Allocation*> allocations(pointers.size());
  std::ranges::transform(pointers, allocations.begin(),
                         [&](const auto& pointer) { return allocationOf(pointer.origin, launch).value_or(nullptr); });
  std::vector<bool> suspects(pointers.size());
  for (size_t written = 0; written < pointers.size(); ++written) {
    for (size_t other = 0; pointers[written].isWritten && other < pointers.size(); ++other) {
      if (other == written || allocations[other] == nullptr || allocations[other] != allocations[written]) continue;
      if (pointers[written].isRestricted || pointers[other].isRestricted || pointers[other].hasReadOnlyLoad)
        suspects[written] = suspects[other] = true;
    }
  }
  return suspects;
}

/// The first instruction after the store that uses what was loaded before it, where no branch lies between.
const ptx::Instruction* lateUseOf(const ptx::KernelPlan& plan, const ptx::Site& load, const ptx::Site& store) {
  const auto segment = std::ranges::find_if(plan.segments, [&](const ptx::Segment& candidate) {
    return store.index - candidate.firstSite < candidate.siteCount;
  });
  if (segment == plan.segments.end() || load.index < segment->firstSite || load.index > store.index ||
      load.bytes > store.bytes)
    return nullptr;
  std::vector<uint32_t> loaded;
  load.instruction->forEachWritten([&](uint32_t index) { loaded.push_back(index); });
  for (const ptx::Instruction* next = load.instruction + 1; next <= &segment->last(); ++next) {
    bool usesIt = false;
    next->forEachRead([&](uint32_t index) { usesIt |= std::ranges::count(loaded, index) != 0; });
    if (usesIt && next > store.instruction) return next;
    next->forEachWritten([&](uint32_t index) { std::erase(loaded, index); });
  }
  return nullptr;
}

class ArgumentChecker final : public Listener {
 public:
  explicit ArgumentChecker(const Launch& launch)
      : launch_(launch), promises_(ptx::factsOf<ArgumentPromises>(launch.plan)), suspects_(suspectPointers(launch)) {}

  unsigned interests() const override { return kAccesses | kSynchronization; }

  Attention accessed(const Access& access) override {
    const uint32_t pointer = promises_.pointerOf[access.site.index];
    if (pointer == ptx::kNone || !suspects_[pointer] || access.space != ptx::Space::Global) return Attention::Never;
    std::vector<Run>& runs = logs_[access.warp.block.slot];
    const auto time = static_cast<uint32_t>(runs.size());
    access.forEachRun([&](unsigned lane, unsigned count) {
      runs.push_back(
          {access.address(lane), count * access.site.bytes, access.site.index, access.warp.thread(lane), time, time});
    });
    if (runs.size() >= kLongestLog) compareRuns(access.warp.block);
    return Attention::Always;
  }

  void blockStarted(BlockId block) override { logs_.resize(std::max<size_t>(logs_.size(), block.slot + 1)); }
  void blockFinished(BlockId block) override { compareRuns(block); }

  void absorb(const ArgumentChecker& other) {
    errors_.merge(other.errors_);
    warnings_.merge(other.warnings_);
  }

  void report(LaunchResults& results) const {
    const std::vector<Finding> errors = errors_.findings();
    // A block's repeats are folded before they are compared, so they cannot be counted.
    for (const Finding& finding : errors.empty() ? warnings_.findings() : errors)
      results.findings.emplace_back(finding).count = 1;
  }

 private:
  /// A block that makes more is compared a part at a time.
  static constexpr size_t kLongestLog = 32'768;

  /// Consecutive threads access consecutive bytes.
  struct Run {
    DeviceAddress first;
    uint32_t bytes, site, thread;
    uint32_t earliest, latest;

    auto place() const { return std::tuple(first, bytes, site, thread); }
    DeviceAddress end() const { return first + bytes; }
  };

  /// Pointers into one pool nearly always keep to ranges of their own.
  bool haveOverlappingRanges(std::span<const Run> runs) {
    ranges_.assign(promises_.pointers.size(), {UINT64_MAX, 0});
    for (const Run& run : runs) {
      auto& [first, end] = ranges_[promises_.pointerOf[run.site]];
      first = std::min(first, run.first);
      end = std::max(end, run.end());
    }
    std::ranges::sort(ranges_);
    return std::ranges::adjacent_find(ranges_, [](const auto& a, const auto& b) { return b.first < a.second; }) !=
           ranges_.end();
  }

  static void foldRepeats(std::vector<Run>& runs) {
    std::ranges::sort(runs, {}, &Run::place);
    size_t kept = 0;
    for (const Run& run : runs) {
      if (kept == 0 || runs[kept - 1].place() != run.place()) runs[kept++] = run;
      runs[kept - 1].earliest = std::min(runs[kept - 1].earliest, run.earliest);
      runs[kept - 1].latest = std::max(runs[kept - 1].latest, run.latest);
    }
    runs.resize(kept);
  }

  void compareRuns(BlockId block) {
    std::vector<Run>& runs = logs_[block.slot];
    if (haveOverlappingRanges(runs)) {
      foldRepeats(runs);
      const uint32_t longest = std::ranges::max(runs, {}, &Run::bytes).bytes;
      for (const Run& store : runs) {
        if (launch_.plan.sites[store.site].role == ptx::Role::Load) continue;
        auto other = std::ranges::upper_bound(runs, store.first - longest, {}, &Run::first);
        for (; other != runs.end() && other->first < store.end(); ++other) compare(block, store, *other);
      }
    }
    runs.clear();
  }

  void compare(BlockId block, const Run& written, const Run& used) {
    const ptx::Site &store = launch_.plan.sites[written.site], &other = launch_.plan.sites[used.site];
    const bool isPromised = promises_.pointers[promises_.pointerOf[store.index]].isRestricted ||
                            promises_.pointers[promises_.pointerOf[other.index]].isRestricted ||
                            other.instruction->has("nc");
    const bool loads = other.role == ptx::Role::Load;
    if (store.origin == other.origin || used.end() <= written.first || !isPromised) return;
    if (!loads && other.index < store.index) return;  // The pair comes up twice.

    const DeviceAddress shared = std::max(written.first, used.first);
    const auto thread = static_cast<uint32_t>(used.thread + (shared - used.first) / other.bytes);
    // The compiler may swap two accesses of one thread, but moves none across a barrier.
    const ptx::Instruction* harmed = nullptr;
    if (thread == written.thread + (shared - written.first) / store.bytes &&
        (store.role != ptx::Role::Atomic || loads)) {
      const bool comesAfter = !loads || used.latest > written.earliest;
      const auto [late, isNew] = lateUses_.try_emplace({other.index, store.index});
      if (isNew && loads) late->second = lateUseOf(launch_.plan, other, store);
      harmed = comesAfter ? other.instruction : late->second;
    }
    (harmed != nullptr ? errors_ : warnings_)
        .add({FindingKind::Aliasing, other.instruction, store.instruction}, block.index, 1,
             [&] { return describe(store, other, harmed, block.index, thread); });
  }

  std::string argumentOf(const ptx::Site& site) const {
    const auto& parameters = launch_.plan.functions.front().source->parameters;
    const auto found = std::ranges::find(parameters, site.origin.variable, &ptx::Operand::index);
    return nameOfArgument(launch_.plan.program->variables[site.origin.variable], found - parameters.begin() + 1);
  }

  Finding describe(const ptx::Site& store, const ptx::Site& other, const ptx::Instruction* harmed, uint64_t block,
                   uint32_t thread) const {
    const bool loads = other.role == ptx::Role::Load, isHarmed = harmed != nullptr;
    const std::string used = argumentOf(other), written = argumentOf(store);
    const char* const use = !loads ? "written" : isHarmed ? "may get the value from before the write," : "read";
    Finding finding = launch_.findingAt(FindingKind::Aliasing, isHarmed ? Severity::Error : Severity::Warning,
                                        isHarmed ? *harmed : *other.instruction,
                                        fmt::format("{} through `{}`", use, used), block, thread);
    const bool areEqual = originAddress(launch_, store) == originAddress(launch_, other);
    const char* const relation = areEqual ? "are the same buffer" : "overlap in one buffer";
    finding.message = other.instruction->has("nc")
                          ? launch_.say(
                                "`{}` and `{}` {}, which is written, though {{`__restrict__` or "
                                "`__ldg`|`restrict`}} promises that `{}` does not change",
                                used, written, relation, used)
                          : launch_.say(
                                "`{}` and `{}` {}, which is written, though {{`__restrict__`|`restrict`}} "
                                "promises that they are apart",
                                used, written, relation);
    launch_.blame(finding, *store.instruction, fmt::format("written through `{}`", written));
    finding.notes = {!isHarmed ? "no thread depends on the order of the two here, but the behaviour is undefined"
                     : loads   ? "the compiler may keep or move such a load, and a card may serve it from a stale cache"
                               : "the compiler may make the two writes in either order"};
    finding.fix = launch_.say(
        "pass separate buffers, or remove {{`__restrict__` and `__ldg`|`restrict`}} from a kernel that works in place");
    return finding;
  }

  const Launch& launch_;
  const ArgumentPromises& promises_;
  std::vector<bool> suspects_;          ///< By pointer.
  std::vector<std::vector<Run>> logs_;  ///< By the block's slot.
  std::vector<std::pair<DeviceAddress, DeviceAddress>> ranges_;
  std::map<std::pair<uint32_t, uint32_t>, const ptx::Instruction*> lateUses_;  ///< By the load's and the store's site.
  FindingTally errors_, warnings_;
};

}  // namespace

std::unique_ptr<Analysis> checkRestrictedArguments(const Launch& launch) {
  const std::vector<bool> suspects = suspectPointers(launch);
  return std::ranges::count(suspects, true) == 0 ? nullptr : std::make_unique<PerThread<ArgumentChecker>>(launch);
}

}  // namespace warpscope

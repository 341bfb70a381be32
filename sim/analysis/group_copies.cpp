// Checks the copies that the threads of a block make together, as OpenCL's `async_work_group_copy` does. All threads
// must start and await the same copies, and must leave a copy's memory alone in between.

#include <algorithm>
#include <set>
#include <utility>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/analysis/wording.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/ptx/note_calls.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope {
namespace {

struct GroupCopyFacts {
  explicit GroupCopyFacts(const ptx::KernelPlan& plan)
      : isOfCopy(ptx::sitesOfGroupCopies(plan)), argumentStride(jit::callStrideOf(plan)) {
    for (const ptx::Segment& segment : plan.segments) {
      const ptx::Note note = ptx::noteOf(plan, segment);
      if (note == ptx::Note::CopyBegins || note == ptx::Note::CopyAwaited) notes[&segment.last()] = note;
    }
  }

  std::vector<bool> isOfCopy;  ///< By site.
  uint32_t argumentStride;
  std::map<const ptx::Instruction*, ptx::Note> notes;
};

/// Elements that lie `step` bytes apart.
struct CopiedElements {
  ptx::Space space;
  uint64_t start, count, bytes, step;

  bool meet(uint64_t first, uint64_t end) const {
    if (end <= start || count == 0) return false;
    const uint64_t last = step == 0 ? 0 : std::min((end - 1 - start) / step, count - 1);
    return first < start + last * step + bytes;
  }
};

uint64_t placeIn(ptx::Space space, DeviceAddress address) {
  return space == ptx::Space::Shared ? sharedOffsetOf(address) : address;
}

class GroupCopyChecker final : public Listener, public TallyingCheck {
 public:
  explicit GroupCopyChecker(const Launch& launch) : launch_(launch) {}

  unsigned interests() const override { return kAccesses | kSynchronization; }

  void blockStarted(BlockId id) override {
    if (id.slot >= groups_.size()) groups_.resize(id.slot + 1);
    groups_[id.slot] = {.index = id.index, .progress = std::vector<size_t>(launch_.threadsPerBlock())};
  }

  void noted(const WarpId& warp, LaneMask lanes, const ptx::Instruction& note, jit::Operands& operands) override {
    const auto kind = facts_.notes.find(&note);
    if (kind == facts_.notes.end()) return;
    for (const unsigned lane : LanesOf(lanes)) {
      Call call{&note, kind->second, warp.thread(lane)};
      for (size_t i = 0; i < std::min(note.operands[2].parts.size(), call.arguments.size()); ++i)
        call.arguments[i] = operands.pair(i * facts_.argumentStride, lane);
      join(groups_[warp.block.slot], call);
    }
  }

  void barrierReleased(const BarrierRelease& release) override {
    Group& group = groups_[release.block.slot];
    checkAllCame(group);
    for (const Call& call : group.calls) {
      if (call.note != ptx::Note::CopyAwaited) continue;
      std::erase_if(group.pending, [&](const Copy& copy) { return copy.event == call.arguments[0]; });
    }
    group.pastCalls += std::exchange(group.calls, {}).size();
  }

  void blockFinished(BlockId id) override {
    Group& group = groups_[id.slot];
    checkAllCame(group);
    for (const Copy& copy : group.pending) {
      if (!copy.wasMisused) reportUnawaited(group, copy);
    }
  }

  Attention accessed(const Access& access) override {
    if (access.space != ptx::Space::Global && access.space != ptx::Space::Shared) return Attention::Never;
    Group& group = groups_[access.warp.block.slot];
    for (Copy& copy : group.pending) {
      if (copy.to.space == access.space) checkUse(group, copy, copy.to, access);
      if (copy.from.space == access.space && access.site.role != ptx::Role::Load)
        checkUse(group, copy, copy.from, access);
    }
    return Attention::Always;
  }

 private:
  /// A start of a copy, or a wait for one event.
  struct Call {
    const ptx::Instruction* instruction;
    ptx::Note note;
    uint32_t thread;  ///< The first to come.
    std::array<uint64_t, 7> arguments{};
    uint32_t arrivals = 1;
  };

  struct Copy {
    const ptx::Instruction* instruction;
    size_t number;  ///< Among the block's calls, from 1.
    uint64_t event;
    CopiedElements to, from;
    bool wasMisused = false;
  };

  struct Group {
    uint64_t index = 0;
    std::vector<size_t> progress;  ///< How many calls each thread has made.
    size_t pastCalls = 0;
    std::vector<Call> calls;  ///< Since the last barrier.
    std::vector<Copy> pending;
    std::set<uint64_t> events;
    bool hasDiverged = false;  ///< Then nothing more can be said of it.
  };

  void join(Group& group, const Call& call) {
    if (group.hasDiverged) return;
    const size_t position = group.progress[call.thread]++ - group.pastCalls;
    if (position == group.calls.size()) {
      group.calls.push_back(call);
      if (call.note == ptx::Note::CopyBegins) return begin(group, call);
      if (!group.events.contains(call.arguments[0])) reportUnknownEvent(group, call);
      return;
    }
    Call& first = group.calls[position];
    ++first.arrivals;
    if (first.note == call.note && first.arguments == call.arguments) return;
    if (launch_.locationOf(*first.instruction) != launch_.locationOf(*call.instruction)) {
      // One of the two is a call that the other thread has left out, and that is more often the copy.
      const Call& extra = first.note == ptx::Note::CopyBegins ? first : call;
      return reportDivergence(group, extra, say_("not all {{threads}} of a {{block}} reach this {}", nameOf(extra)));
    }
    reportDivergence(
        group, call,
        say_("{{threads}} {} and {} give this {} different arguments", positionText(launch_.block, first.thread),
             positionText(launch_.block, call.thread), nameOf(call)));
  }

  static void begin(Group& group, const Call& call) {
    using enum ptx::Space;
    const auto [to, from, count, bytes, stride, isToShared, event] = call.arguments;
    const auto elementsAt = [count = count, bytes = bytes, stride = stride](ptx::Space space, uint64_t address) {
      return CopiedElements{space, placeIn(space, address), count, bytes, space == Shared ? bytes : bytes * stride};
    };
    group.pending.push_back({call.instruction, group.progress[call.thread], event,
                             elementsAt(isToShared != 0 ? Shared : Global, to),
                             elementsAt(isToShared != 0 ? Global : Shared, from)});
    group.events.insert(event);
  }

  void checkAllCame(Group& group) {
    for (const Call& call : group.calls) {
      if (group.hasDiverged || call.arrivals == launch_.threadsPerBlock()) continue;
      reportDivergence(group, call,
                       say_("only {} of the {} {{threads}} of a {{block}} reach this {}", call.arrivals,
                            launch_.threadsPerBlock(), nameOf(call)));
    }
  }

  /// What a thread does before it has come to the copy is for the race check.
  void checkUse(const Group& group, Copy& copy, const CopiedElements& elements, const Access& access) {
    for (const unsigned lane : LanesOf(access.lanes)) {
      const uint32_t thread = access.warp.thread(lane);
      const size_t begun = group.progress[thread] - (facts_.isOfCopy[access.site.index] ? 1 : 0);
      const uint64_t place = placeIn(access.space, access.address(lane));
      if (begun < copy.number || !elements.meet(place, place + access.site.bytes)) continue;
      copy.wasMisused = true;
      findings_.add({FindingKind::MissingWait, copy.instruction, access.site.instruction}, group.index, 1,
                    [&] { return describeUse(copy, &elements == &copy.to, access, lane); });
    }
  }

  static std::string_view nameOf(const Call& call) { return call.note == ptx::Note::CopyBegins ? "copy" : "wait"; }

  Finding describeUse(const Copy& copy, bool isDestination, const Access& access, unsigned lane) const {
    const bool reads = access.site.role == ptx::Role::Load;
    Finding finding =
        launch_.findingAt(FindingKind::MissingWait, Severity::Error, *access.site.instruction,
                          reads ? "read here" : "written here", access.warp.block.index, access.warp.thread(lane));
    launch_.blame(finding, *copy.instruction, "the copy starts here");
    const std::optional<ArrayView> array = findArray(launch_, access.site, access.space, access.address(lane));
    finding.message = fmt::format("{} is {} while an asynchronous copy may still be {} it",
                                  array ? array->elementAt(access.address(lane)) : "memory", reads ? "read" : "written",
                                  isDestination ? "writing" : "reading");
    finding.notes = {"a barrier does not wait for a copy"};
    finding.fix = "pass the copy's event to `wait_group_events` before this access";
    return finding;
  }

  void reportUnawaited(const Group& group, const Copy& copy) {
    findings_.add({FindingKind::MissingWait, copy.instruction}, group.index, 1, [&] {
      Finding finding = launch_.findingAt(FindingKind::MissingWait, Severity::Error, *copy.instruction, "started here",
                                          group.index, 0);
      finding.message = say_("a {{block}} finishes without waiting for an asynchronous copy");
      finding.notes = {"the end of a kernel does not wait for its copies"};
      finding.fix = "pass the copy's event to `wait_group_events` before the kernel ends";
      return finding;
    });
  }

  void reportUnknownEvent(const Group& group, const Call& wait) {
    findings_.add({FindingKind::MissingWait, wait.instruction}, group.index, 1, [&] {
      Finding finding = launch_.findingAt(FindingKind::MissingWait, Severity::Warning, *wait.instruction,
                                          "awaited here", group.index, wait.thread);
      finding.message = "a wait is given an event that no asynchronous copy returned";
      finding.fix = "keep the event that `async_work_group_copy` returns, and wait only if a copy was started";
      return finding;
    });
  }

  void reportDivergence(Group& group, const Call& call, const std::string& message) {
    group.hasDiverged = true;
    group.pending.clear();
    findings_.add({FindingKind::BarrierDivergence, call.instruction}, group.index, 1, [&] {
      Finding finding = launch_.findingAt(FindingKind::BarrierDivergence, Severity::Error, *call.instruction,
                                          "called here", group.index, call.thread);
      finding.message = message;
      finding.notes = {
          say_("the {{threads}} of a {{block}} share out each asynchronous copy, so all of them must start "
               "and await it alike")};
      finding.fix = say_(
          "make the call outside any `if` that some {{threads}} skip, with arguments that are the same "
          "for the whole {{block}}");
      return finding;
    });
  }

  const Launch& launch_;
  const GroupCopyFacts& facts_ = ptx::factsOf<GroupCopyFacts>(launch_.plan);
  Terms say_ = launch_.say;
  std::vector<Group> groups_;  ///< By slot.
};

}  // namespace

std::unique_ptr<Analysis> checkGroupCopies(const Launch& launch) {
  if (ptx::factsOf<GroupCopyFacts>(launch.plan).notes.empty()) return nullptr;
  return std::make_unique<PerThread<GroupCopyChecker>>(launch);
}

}  // namespace warpscope

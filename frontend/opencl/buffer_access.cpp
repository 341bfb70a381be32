#include "frontend/opencl/buffer_access.hpp"

#include <algorithm>
#include <deque>

#include "sim/analysis/analysis.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/finding_tally.hpp"
#include "sim/exec/site_targets.hpp"

namespace warpscope::opencl {
namespace {

/// For each site that would break its buffer's flags if it ran, what they allow.
using Breaches = std::map<uint32_t, BufferAccess>;

Breaches possibleBreaches(const Launch& launch, const std::vector<BufferAccess>& arguments) {
  const std::vector<ptx::Operand>& parameters = launch.plan.functions.front().source->parameters;
  Breaches breaches;
  for (const ptx::Site& site : launch.plan.sites) {
    if (!site.origin.pointerOffset || site.instruction->hoisted) continue;
    const size_t position =
        std::ranges::find(parameters, site.origin.variable, &ptx::Operand::index) - parameters.begin();
    const BufferAccess allowed = position < arguments.size() ? arguments[position] : BufferAccess::Any;
    if ((allowed == BufferAccess::ReadOnly && site.role != ptx::Role::Load) ||
        (allowed == BufferAccess::WriteOnly && site.role != ptx::Role::Store))
      breaches[site.index] = allowed;
  }
  return breaches;
}

Finding describeBreach(const Launch& launch, const Access& access, BufferAccess allowed) {
  const bool writes = allowed == BufferAccess::ReadOnly;
  const unsigned lane = firstLane(access.lanes);
  Finding finding =
      launch.findingAt(FindingKind::InvalidAddress, Severity::Warning, *access.site.instruction,
                       writes ? "written here" : "read here", access.warp.block.index, access.warp.thread(lane));
  const std::optional<ArrayView> array = findArray(launch, access.site, ptx::Space::Global, access.address(lane));
  finding.message = fmt::format("{} of {}, whose buffer was created with {}", writes ? "write" : "read",
                                array ? array->elementAt(access.address(lane)) : "an argument",
                                writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
  finding.notes = {"OpenCL leaves the result undefined, so it may work on one platform and fail on another"};
  finding.fix = "Create the buffer with CL_MEM_READ_WRITE.";
  return finding;
}

/// A launch takes one analysis from its caller. So this one passes the accesses on to the scheduler's, if there is one.
class BufferAccessCheck final : public Analysis {
 public:
  BufferAccessCheck(const Launch& launch, Breaches breaches, std::unique_ptr<Analysis> next)
      : launch_(launch), breaches_(std::move(breaches)), next_(std::move(next)) {}

  Listener& addListener() override { return watchers_.emplace_back(*this, next_ ? &next_->addListener() : nullptr); }

  void finish(LaunchResults& results) override {
    FindingTally all;
    for (const Watcher& watcher : watchers_) all.merge(watcher.findings);
    // Repeats are not listened for, so they cannot be counted.
    for (Finding& finding : all.findings()) results.findings.emplace_back(std::move(finding)).count = 1;
    if (next_) next_->finish(results);
  }

 private:
  struct Watcher final : Listener {
    Watcher(const BufferAccessCheck& owner, Listener* other)
        : check(owner), next(other != nullptr && (other->interests() & kAccesses) != 0 ? other : nullptr) {}

    unsigned interests() const override { return kAccesses; }

    Attention accessed(const Access& access) override {
      const auto breach = check.breaches_.find(access.site.index);
      if (breach != check.breaches_.end() && check.staysInItsBuffer(access)) {
        findings.add({FindingKind::InvalidAddress, access.site.instruction}, access.warp.block.index, 1,
                     [&] { return describeBreach(check.launch_, access, breach->second); });
      }
      return next != nullptr ? next->accessed(access) : Attention::Never;
    }

    const BufferAccessCheck& check;
    Listener* next;
    FindingTally findings;
  };

  /// A site's origin is only a guess.
  bool staysInItsBuffer(const Access& access) const {
    const Allocation* const buffer = allocationOf(access.site.origin, launch_).value_or(nullptr);
    return buffer != nullptr && buffer->holds(access.address(firstLane(access.lanes)));
  }

  const Launch& launch_;
  Breaches breaches_;
  std::unique_ptr<Analysis> next_;
  std::deque<Watcher> watchers_;
};

}  // namespace

LaunchHooks checkingBufferAccess(LaunchHooks hooks, std::vector<BufferAccess> arguments) {
  hooks.observe = [observe = std::move(hooks.observe),
                   arguments = std::move(arguments)](const Launch& launch) -> std::unique_ptr<Analysis> {
    std::unique_ptr<Analysis> next = observe ? observe(launch) : nullptr;
    Breaches breaches = possibleBreaches(launch, arguments);
    if (breaches.empty()) return next;
    return std::make_unique<BufferAccessCheck>(launch, std::move(breaches), std::move(next));
  };
  return hooks;
}

}  // namespace warpscope::opencl

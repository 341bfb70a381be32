#include "frontend/opencl/buffer_access.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "sim/analysis/analysis.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/finding_tally.hpp"
#include "sim/exec/site_targets.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope::opencl {
namespace {

/// For `out[i].y = 1` the compiler may load the whole vector and store it again. The program reads nothing there.
bool isOnlyPutBack(const ptx::Site& load, const ptx::KernelPlan& plan, const ptx::FunctionPlan& function) {
  using enum ptx::Opcode;
  std::set<uint32_t> values;
  const auto follow = [&](uint32_t index) { values.insert(index); };
  load.instruction->forEachWritten(follow);
  bool isPutBack = false;
  for (size_t i = load.instruction - function.body.data() + 1; i < function.body.size(); ++i) {
    const ptx::Instruction& user = function.body[i];
    bool uses = false;
    user.forEachRead([&](uint32_t index) { uses |= values.contains(index); });
    if (!uses) continue;
    if (std::ranges::count(std::array{Mov, Cvt, Prmt, Bfi, Bfe}, user.opcode) != 0) {
      user.forEachWritten(follow);
      continue;
    }
    if (user.opcode != St || function.siteOf[i] == ptx::kNone) return false;
    const ptx::Site& store = plan.sites[function.siteOf[i]];
    isPutBack = user.address().parts[0].index == load.instruction->address().parts[0].index &&
                store.offset <= load.offset && load.offset + load.bytes <= store.offset + store.bytes;
    if (!isPutBack) return false;
  }
  return isPutBack;
}

struct PutBackLoads {
  explicit PutBackLoads(const ptx::KernelPlan& plan) : bySite(plan.sites.size()) {
    for (const ptx::FunctionPlan& function : plan.functions) {
      for (const uint32_t index : function.siteOf) {
        if (index == ptx::kNone) continue;
        const ptx::Site& site = plan.sites[index];
        bySite[index] = site.role == ptx::Role::Load && mayBeGlobal(site) && isOnlyPutBack(site, plan, function);
      }
    }
  }

  std::vector<bool> bySite;
};

/// Finds the flags of the buffer that an access goes to.
class BufferFlags {
 public:
  BufferFlags(const Launch& launch, const std::vector<BufferAccess>& arguments) {
    const std::vector<ptx::Operand>& parameters = launch.plan.functions.front().source->parameters;
    for (size_t i = 0; i < std::min(arguments.size(), parameters.size()); ++i) {
      if (launch.plan.program->variables[parameters[i].index].size != sizeof(DeviceAddress)) continue;
      const ptx::Origin origin{parameters[i].index, 0};
      if (const Allocation* buffer = allocationOf(origin, launch).value_or(nullptr))
        arguments_.push_back({origin, buffer, arguments[i]});
    }
  }

  /// Whether the code leaves it open that an access at `site` breaks the flags.
  bool mayBeBrokenAt(const ptx::Site& site) const {
    const bool isKnown = site.origin.variable != ptx::kNone;
    return mayBeGlobal(site) && !site.instruction->hoisted &&
           std::ranges::any_of(arguments_, [&](const Argument& given) {
             return forbids(given.allowed, site) && (!isKnown || site.origin == given.origin);
           });
  }

  /// The flags that an access to `address` breaks, if any. Sub-buffers of one buffer may differ in their flags. Then
  /// only the site's origin can tell which is meant.
  std::optional<BufferAccess> brokenBy(const ptx::Site& site, DeviceAddress address) const {
    std::optional<BufferAccess> broken;
    for (const Argument& given : arguments_) {
      const bool isOfAnother = site.origin.pointerOffset && site.origin != given.origin;
      if (isOfAnother || !given.buffer->holds(address)) continue;
      if (!forbids(given.allowed, site)) return std::nullopt;
      broken = given.allowed;
    }
    return broken;
  }

 private:
  struct Argument {
    ptx::Origin origin;
    const Allocation* buffer;
    BufferAccess allowed;
  };

  static bool forbids(BufferAccess allowed, const ptx::Site& site) {
    return (allowed == BufferAccess::ReadOnly && site.role != ptx::Role::Load) ||
           (allowed == BufferAccess::WriteOnly && site.role != ptx::Role::Store);
  }

  std::vector<Argument> arguments_;
};

Finding describeBreach(const Launch& launch, const Access& access, unsigned lane, BufferAccess allowed) {
  const bool writes = allowed == BufferAccess::ReadOnly;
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
  BufferAccessCheck(const Launch& launch, BufferFlags flags, std::vector<bool> suspects, std::unique_ptr<Analysis> next)
      : launch_(launch), flags_(std::move(flags)), suspects_(std::move(suspects)), next_(std::move(next)) {}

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
      const bool isSuspect = access.space == ptx::Space::Global && check.suspects_[access.site.index];
      const LaneMask lanes = !isSuspect ? 0 : access.shape.inOneArray ? laneBit(firstLane(access.lanes)) : access.lanes;
      for (const unsigned lane : LanesOf(lanes)) {
        const std::optional<BufferAccess> broken = check.flags_.brokenBy(access.site, access.address(lane));
        if (!broken || check.isPutBack(access.site, *broken)) continue;
        findings.add({FindingKind::InvalidAddress, access.site.instruction}, access.warp.block.index, 1,
                     [&] { return describeBreach(check.launch_, access, lane, *broken); });
      }
      return next != nullptr ? next->accessed(access) : Attention::Never;
    }

    const BufferAccessCheck& check;
    Listener* next;
    FindingTally findings;
  };

  bool isPutBack(const ptx::Site& site, BufferAccess broken) const {
    return broken == BufferAccess::WriteOnly && ptx::factsOf<PutBackLoads>(launch_.plan).bySite[site.index];
  }

  const Launch& launch_;
  BufferFlags flags_;
  std::vector<bool> suspects_;  ///< By site.
  std::unique_ptr<Analysis> next_;
  std::deque<Watcher> watchers_;
};

}  // namespace

LaunchHooks checkingBufferAccess(LaunchHooks hooks, std::vector<BufferAccess> arguments) {
  hooks.observe = [observe = std::move(hooks.observe),
                   arguments = std::move(arguments)](const Launch& launch) -> std::unique_ptr<Analysis> {
    std::unique_ptr<Analysis> next = observe ? observe(launch) : nullptr;
    BufferFlags flags(launch, arguments);
    std::vector<bool> suspects(launch.plan.sites.size());
    for (const ptx::Site& site : launch.plan.sites) suspects[site.index] = flags.mayBeBrokenAt(site);
    if (std::ranges::count(suspects, true) == 0) return next;
    return std::make_unique<BufferAccessCheck>(launch, std::move(flags), std::move(suspects), std::move(next));
  };
  return hooks;
}

}  // namespace warpscope::opencl

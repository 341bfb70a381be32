// Finds accesses whose address is valid, but of a kind that the memory there does not take.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/site_targets.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope {
namespace {

std::optional<ptx::Space> spaceOfNamedVariable(const Launch& launch, const ptx::Site& site) {
  if (site.origin.variable == ptx::kNone || site.origin.pointerOffset) return std::nullopt;
  return launch.plan.program->variables[site.origin.variable].space;
}

/// Whether the code makes a plain pointer to a constant variable, which may then go anywhere.
struct ConstantPointers {
  explicit ConstantPointers(const ptx::KernelPlan& plan) {
    for (const ptx::FunctionPlan& function : plan.functions) {
      exist |= std::ranges::any_of(function.body, [](const ptx::Instruction& instruction) {
        return instruction.opcode == ptx::Opcode::Cvta && instruction.space == ptx::Space::Constant;
      });
    }
  }

  bool exist = false;
};

/// A kernel may write a constant variable through a pointer that the host got for it, but not through its name.
bool mayWriteConstant(const Launch& launch, const ptx::Site& site, bool hasConstantPointers) {
  const bool goesAnywhere = site.origin.variable == ptx::kNone && mayBeGlobal(site);
  return site.role != ptx::Role::Load &&
         (goesAnywhere ? hasConstantPointers : spaceOfNamedVariable(launch, site) == ptx::Space::Constant);
}

bool mayBeLocalAtomic(const Launch& launch, const ptx::Site& site) {
  return site.role == ptx::Role::Atomic && site.space == ptx::Space::Generic && !site.origin.pointerOffset &&
         spaceOfNamedVariable(launch, site).value_or(ptx::Space::Local) == ptx::Space::Local;
}

class PermissionChecker final : public Listener, public TallyingCheck {
 public:
  explicit PermissionChecker(const Launch& launch)
      : launch_(launch), hasConstantPointers_(ptx::factsOf<ConstantPointers>(launch.plan).exist) {}

  unsigned interests() const override { return kAccesses; }

  Attention accessed(const Access& access) override {
    if (access.site.role == ptx::Role::Atomic && access.space == ptx::Space::Local) {
      add(access, [&](Finding& finding) { describeLocalAtomic(finding); });
    } else if (access.space == ptx::Space::Global && mayWriteConstant(launch_, access.site, hasConstantPointers_) &&
               isInConstant(access)) {
      add(access, [&](Finding& finding) { describeConstantWrite(finding, access); });
    } else {
      return Attention::Never;
    }
    return Attention::Always;
  }

 private:
  bool isInConstant(const Access& access) const {
    const Allocation* const allocation = launch_.memory.locate(access.address(firstLane(access.lanes)));
    return allocation != nullptr && allocation->kind == MemoryKind::Constant;
  }

  template <typename Describe>
  void add(const Access& access, Describe describe) {
    const ptx::Instruction& instruction = *access.site.instruction;
    findings_.add({FindingKind::InvalidAddress, &instruction}, access.warp.block.index, laneCount(access.lanes), [&] {
      Finding finding = launch_.findingAt(FindingKind::InvalidAddress, Severity::Error, instruction, "written here",
                                          access.warp.block.index, access.warp.thread(firstLane(access.lanes)));
      describe(finding);
      return finding;
    });
  }

  void describeLocalAtomic(Finding& finding) const {
    finding.message = launch_.say("atomic update of a {{thread}}'s own variable");
    finding.notes = {launch_.say("a card has atomics only for global and {{shared}} memory")};
    finding.fix = launch_.say(
        "Update the variable with plain code. If other {{threads}} are to see it, put it in {{shared}} or global "
        "memory.");
  }

  void describeConstantWrite(Finding& finding, const Access& access) const {
    const DeviceAddress address = access.address(firstLane(access.lanes));
    const std::optional<ArrayView> array = findArray(launch_, access.site, ptx::Space::Constant, address);
    finding.message =
        fmt::format("write to {}, which kernels may only read", array ? array->elementAt(address) : "constant memory");
    finding.fix = launch_.say(
        "{{Declare the variable `__device__` and not `__constant__`, or set it with `cudaMemcpyToSymbol`|Keep what "
        "kernels change in a `__global` buffer}}.");
  }

  const Launch& launch_;
  const bool hasConstantPointers_;
};

}  // namespace

std::unique_ptr<Analysis> checkForbiddenAccesses(const Launch& launch) {
  const bool hasLocals =
      std::ranges::any_of(launch.plan.functions, [](const ptx::FunctionPlan& plan) { return plan.frameBytes != 0; });
  const bool hasConstantPointers = ptx::factsOf<ConstantPointers>(launch.plan).exist;
  const auto isSuspect = [&](const ptx::Site& site) {
    return mayWriteConstant(launch, site, hasConstantPointers) || (hasLocals && mayBeLocalAtomic(launch, site));
  };
  if (std::ranges::none_of(launch.plan.sites, isSuspect)) return nullptr;
  return std::make_unique<PerThread<PermissionChecker>>(launch);
}

}  // namespace warpscope

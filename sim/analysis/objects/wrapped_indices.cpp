// Finds an index that was computed in 32 bits and has wrapped round to another place in its own array.
//
// Only an array of more than 4 GiB has room for that. In a smaller one, the index leaves the array.

#include <fmt/core.h>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/objects/formula.hpp"
#include "sim/analysis/objects/stray_wording.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/base/text.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/lanes_where.hpp"
#include "sim/exec/site_targets.hpp"
#include "sim/ptx/definitions.hpp"
#include "sim/ptx/passes/passes.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope {
namespace {

/// Writes a register as a `Formula` that wraps only where a value of 32 bits is widened. What it does not know, it
/// writes as a word that no formula has.
class AddressWriter {
 public:
  explicit AddressWriter(const ptx::FunctionPlan& kernel) : kernel_(kernel), definitions_(kernel) {}

  std::optional<Formula> formulaOf(const ptx::Operand& base) {
    termsLeft_ = kMostTerms;
    return Formula::parse(write(base));
  }

 private:
  static constexpr unsigned kMostTerms = 64;
  static constexpr const char* kUnknown = "?";

  std::string write(const ptx::Operand& operand, unsigned bits = 64) {
    if (operand.is(ptx::Operand::Integer))
      return std::to_string(bits == 32 ? static_cast<int32_t>(operand.value) : operand.value);
    if (operand.is(ptx::Operand::Special)) return std::string(operand.name.substr(1));
    const ptx::Instruction* const definition = definitions_.soleOf(operand);
    if (definition == nullptr || termsLeft_ == 0) return kUnknown;
    --termsLeft_;
    const auto isPlain = [](ptx::Type type) { return !type.isFloat() && type.bits() >= 32; };
    const bool isUsual = definition->operands[0].is(ptx::Operand::Register) && !definition->has("hi") &&
                         !definition->has("sat") && std::ranges::all_of(definition->types, isPlain);
    return isUsual ? writeResult(*definition) : kUnknown;
  }

  std::string writeResult(const ptx::Instruction& instruction) {
    const auto source = [&](size_t index) { return write(instruction.operands[index], instruction.type().bits()); };
    const auto widened = [](ptx::Type type) { return type.bits() != 32 ? "" : type.isSigned() ? " s32" : " u32"; };
    const char* const factor = instruction.has("wide") ? widened(instruction.type()) : "";
    switch (instruction.opcode) {
      case ptx::Opcode::Mov:
      case ptx::Opcode::Cvta: return source(1);
      case ptx::Opcode::Cvt: return source(1) + widened(instruction.types.back());
      case ptx::Opcode::Add: return fmt::format("{} {} add", source(1), source(2));
      case ptx::Opcode::Sub: return fmt::format("{} {} -1 mul add", source(1), source(2));
      case ptx::Opcode::Shl: return fmt::format("{} {} shl", source(1), source(2));
      case ptx::Opcode::Mul: return fmt::format("{0}{2} {1}{2} mul", source(1), source(2), factor);
      case ptx::Opcode::Mad:
        return fmt::format("{0}{3} {1}{3} mul {2} add", source(1), source(2), write(instruction.operands[3]), factor);
      case ptx::Opcode::Ld: return writeArgument(instruction);
      default: return kUnknown;
    }
  }

  std::string writeArgument(const ptx::Instruction& load) const {
    const std::vector<ptx::Operand>& parameters = kernel_.source->parameters;
    const auto parameter = std::ranges::find(parameters, load.address().parts[0].index, &ptx::Operand::index);
    if (ptx::isSite(load) || parameter == parameters.end()) return kUnknown;
    return fmt::format("{} {} {} argument", parameter - parameters.begin(), load.address().value, load.type().bytes());
  }

  const ptx::FunctionPlan& kernel_;
  ptx::Definitions definitions_;
  unsigned termsLeft_ = 0;
};

struct AddressFormulas {
  explicit AddressFormulas(const ptx::KernelPlan& plan) : bySite(plan.sites.size()) {
    AddressWriter writer(plan.functions.front());
    for (const uint32_t index : plan.functions.front().siteOf) {
      if (index != ptx::kNone && plan.sites[index].origin.pointerOffset)
        bySite[index] = writer.formulaOf(plan.sites[index].instruction->address().parts[0]);
    }
  }

  std::vector<std::optional<Formula>> bySite;
};

struct PointerOrigins {
  explicit PointerOrigins(const ptx::KernelPlan& plan) {
    for (const ptx::Site& site : plan.sites) {
      if (site.origin.pointerOffset && std::ranges::count(all, site.origin) == 0) all.push_back(site.origin);
    }
  }

  std::vector<ptx::Origin> all;
};

const Allocation* hugeArrayOf(const ptx::Origin& origin, const Launch& launch) {
  const Allocation* const array = allocationOf(origin, launch).value_or(nullptr);
  return array != nullptr && array->size > UINT32_MAX ? array : nullptr;
}

class WrapChecker final : public Listener, public TallyingCheck {
 public:
  explicit WrapChecker(const Launch& launch)
      : launch_(launch), formulas_(ptx::factsOf<AddressFormulas>(launch.plan)), arrays_(launch.plan.sites.size()) {
    for (const ptx::Site& site : launch.plan.sites) {
      const std::optional<Formula>& formula = formulas_.bySite[site.index];
      if (formula && formula->rangeIn(launch).mayWrap) arrays_[site.index] = hugeArrayOf(site.origin, launch);
    }
  }

  unsigned interests() const override { return kAccesses; }

  Attention accessed(const Access& access) override {
    const Allocation* const array = arrays_[access.site.index];
    const std::optional<Formula>& formula = formulas_.bySite[access.site.index];
    if (array == nullptr || !formula) return Attention::Never;
    const jit::Row<int64_t> bases =
        formula->valuesIn(launch_, access.warp.block.index, access.warp.index, Formula::Reading::WithoutWrapping);
    const auto meantBy = [&](unsigned lane) { return static_cast<DeviceAddress>(bases[lane]) + access.site.offset; };
    const LaneMask wrapped = lanesWhere(access.lanes, [&](unsigned lane) {
      return meantBy(lane) != access.address(lane) && array->holds(meantBy(lane));
    });
    if (wrapped != 0) {
      findings_.add({FindingKind::OutOfBounds, access.site.instruction}, access.warp.block.index, laneCount(wrapped),
                    [&] { return describe(access, firstLane(wrapped), meantBy(firstLane(wrapped))); });
    }
    return Attention::Always;
  }

 private:
  Finding describe(const Access& access, unsigned lane, DeviceAddress meant) const {
    Finding finding = findingAtAccess(launch_, FindingKind::OutOfBounds, Severity::Error, access, lane);
    const ArrayView array = findArray(launch_, access.site, access.space, meant).value_or(ArrayView{});
    finding.message =
        fmt::format("{} of {} in place of {}, since the index has overflowed 32 bits", nameOfAccess(access.site),
                    array.elementAt(access.address(lane)), array.elementAt(meant));
    finding.fix = "Compute the index in 64 bits, by making one factor a `size_t` before the multiplication.";
    return finding;
  }

  const Launch& launch_;
  const AddressFormulas& formulas_;
  std::vector<const Allocation*> arrays_;  ///< By site; null where the index cannot wrap within it.
};

}  // namespace

std::unique_ptr<Analysis> checkWrappedIndices(const Launch& launch) {
  const auto isHuge = [&](const ptx::Origin& origin) { return hugeArrayOf(origin, launch) != nullptr; };
  if (std::ranges::none_of(ptx::factsOf<PointerOrigins>(launch.plan).all, isHuge)) return nullptr;
  return std::make_unique<PerThread<WrapChecker>>(launch);
}

}  // namespace warpscope

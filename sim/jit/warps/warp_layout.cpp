#include "sim/jit/warps/warp_layout.hpp"

namespace warpscope::jit {

FunctionFacts::FunctionFacts(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function,
                             const CompileOptions& options)
    : uses(function, options.tracksUndefined),
      liveness(plan, function),
      kinds(findRegisterKinds(plan, function, liveness)),
      lanes(plan, function, liveness, kinds, options.stripsLieInRows) {
  for (const ptx::Instruction& instruction : function.body) {
    for (const ptx::Operand& operand : instruction.operands) {
      for (const ptx::Operand& part : operand.parts) {
        if (!part.is(ptx::Operand::Variable)) continue;
        parameterUses.try_emplace(part.index, &instruction, nullptr).first->second.second = &instruction;
      }
    }
  }
  // These also pass values to and from the callers.
  for (const auto* list : {&function.source->results, &function.source->parameters}) {
    for (const ptx::Operand& formal : *list) {
      if (formal.is(ptx::Operand::Variable)) parameterUses.erase(formal.index);
    }
  }
}

uint32_t WarpLayout::homeOfRow(Key key, uint32_t bytes) {
  const auto [home, isNew] = homes_.try_emplace(key, bytes_);
  if (isNew) bytes_ += bytes;
  return home->second;
}

uint32_t WarpLayout::homeOfScalar(Key key) {
  // Scalars are kept together, so that the rows stay aligned. The widest register has 128 bits.
  constexpr uint32_t kScalarBytes = 16, kBytesAtOnce = 64;
  if (const auto known = homes_.find(key); known != homes_.end()) return known->second;
  if (nextScalar_ == endOfScalars_) {
    nextScalar_ = bytes_;
    endOfScalars_ = bytes_ += kBytesAtOnce;
  }
  return homes_[key] = std::exchange(nextScalar_, nextScalar_ + kScalarBytes);
}

}  // namespace warpscope::jit

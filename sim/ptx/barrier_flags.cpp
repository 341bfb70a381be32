#include "sim/ptx/barrier_flags.hpp"

#include "sim/ptx/notes.hpp"

namespace warpscope::ptx {
namespace {

constexpr std::string_view kSkipsGlobal = "skips_global", kSkipsShared = "skips_shared";

}  // namespace

void markBarrierFlags(KernelPlan& plan) {
  for (FunctionPlan& function : plan.functions) {
    for (Instruction& barrier : function.body) {
      if (barrier.opcode != Opcode::Bar) continue;
      const std::string_view skipped = noteOn(barrier, unitTextOf(plan, function), "skips").value_or("");
      if (skipped.find("global") != std::string_view::npos) barrier.modifiers.push_back(kSkipsGlobal);
      if (skipped.find("shared") != std::string_view::npos) barrier.modifiers.push_back(kSkipsShared);
    }
  }
}

bool fences(const Instruction& barrier, Space space) {
  return !barrier.has(space == Space::Shared ? kSkipsShared : kSkipsGlobal);
}

}  // namespace warpscope::ptx

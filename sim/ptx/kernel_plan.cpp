#include "sim/ptx/kernel_plan.hpp"

#include "sim/ptx/barrier_flags.hpp"
#include "sim/ptx/note_calls.hpp"
#include "sim/ptx/passes/list_probes.hpp"
#include "sim/ptx/passes/mark_missing_values.hpp"
#include "sim/ptx/passes/passes.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope::ptx {

KernelPlan planKernel(const Program& program, uint32_t kernel) {
  KernelPlan plan{.program = &program, .facts = std::make_shared<PlanFacts>()};
  collectFunctions(plan, kernel);
  keepInLockstep(plan);
  noteSurfaceAccesses(plan);
  markBarrierFlags(plan);
  markMissingValues(plan);
  layOutMemory(plan);
  for (FunctionPlan& function : plan.functions) {
    guardHoistedLoads(function);
    branchAroundGuards(function);
    splitIntoSegments(plan, function);
  }
  linkCalls(plan);
  for (FunctionPlan& function : plan.functions) {
    findJoins(plan, function);
    listSites(plan, function);
    listProbes(plan, function);
    traceOrigins(plan, function);
    mergeSharedAccesses(plan, function);
    mergeGlobalAccesses(plan, function);
    findWaits(plan, function);
  }
  return plan;
}

}  // namespace warpscope::ptx

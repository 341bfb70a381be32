// Which shared accesses ptxas 13.0 merges for sm_90. docs/counters.md lists the rules.

#include "sim/ptx/passes/access_group.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

void mergeWithin(KernelPlan& plan, const FunctionPlan& function, const Segment& segment,
                 const AddressAlgebra& algebra) {
  AccessGroup loads, stores;
  for (const Instruction& instruction : segment.instructions) {
    const uint32_t index = function.siteOf[&instruction - function.body.data()];
    if (index != kNone && plan.sites[index].space == Space::Shared && !plan.sites[index].ordered) {
      Site& site = plan.sites[index];
      const Operand& base = instruction.address().parts[0];
      Candidate access{&site, algebra.formOf(base), algebra.lowBitsOf(base)};
      if (const LowBits ofSum = algebra.lowBitsOf(access.address); ofSum.modulus > access.lowBits.modulus)
        access.lowBits = ofSum;
      access.address.constant += site.offset;
      access.lowBits.remainder = (access.lowBits.remainder + site.offset) % access.lowBits.modulus;

      const bool isLoad = site.role == Role::Load;
      // No load moves past a store, not even one to another array.
      (isLoad ? stores : loads).merge();
      if (!isLoad && stores.mayOverlap(access)) stores.merge();
      if (isLoad && !instruction.synthetic && loads.holds(access)) {
        site.cardBytes = 0;
      } else {
        (isLoad ? loads : stores).add(access);
      }
    }
    instruction.forEachWritten([&](uint32_t written) {
      for (AccessGroup* group : {&loads, &stores}) {
        if (group->dependsOn(written)) group->merge();
      }
    });
  }
  loads.merge();
  stores.merge();
}

}  // namespace

void mergeSharedAccesses(KernelPlan& plan, const FunctionPlan& function) {
  if (plan.sharedArrays.empty()) return;
  const AddressAlgebra algebra(plan, function);
  for (const Segment& segment : plan.segmentsOf(function)) mergeWithin(plan, function, segment, algebra);
}

}  // namespace warpscope::ptx

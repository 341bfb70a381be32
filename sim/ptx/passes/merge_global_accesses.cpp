// Which global accesses ptxas 13.0 merges or drops for sm_90. docs/counters.md lists the rules.

#include <algorithm>

#include "sim/ptx/passes/access_group.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

bool isPlainGlobal(const Site& site) {
  const Instruction& instruction = *site.instruction;
  return site.space == Space::Global && !site.ordered && !instruction.partOf && !instruction.synthetic &&
         instruction.address().parts[0].is(Operand::Register);
}

class GlobalMerger {
 public:
  /// Lists a segment's accesses. Each value that a base register takes in it gets a term of its own.
  GlobalMerger(KernelPlan& plan, const FunctionPlan& function, const Segment& segment) {
    std::map<uint32_t, uint32_t> termOfRegister;
    for (const Instruction& instruction : segment.instructions) {
      if (const uint32_t index = function.siteOf[&instruction - function.body.data()]; index != kNone) {
        Candidate& access = accesses_.emplace_back(Candidate{&plan.sites[index]});
        if (isPlainGlobal(*access.site)) {
          const uint32_t term = termOfRegister.try_emplace(instruction.address().parts[0].index, index).first->second;
          access.address = {{{term, 1}}, static_cast<uint32_t>(access.site->offset)};
          learnAlignmentFrom(access, alignments_[term]);
        }
      }
      instruction.forEachWritten([&](uint32_t written) { termOfRegister.erase(written); });
    }
  }

  void merge() {
    for (Candidate& access : accesses_) {
      const Site& site = *access.site;
      if (!access.address.terms.empty()) {
        const LowBits base = alignments_.at(access.address.terms.begin()->first);
        access.lowBits = {base.modulus, (base.remainder + access.address.constant) % base.modulus};
        site.role == Role::Load ? addLoad(access) : addStore(access);
      } else if (site.space == Space::Generic || site.space == Space::Global) {
        mergeGroups();
      }
    }
    mergeGroups();
  }

 private:
  /// Nothing else tells ptxas how a pointer is aligned.
  static void learnAlignmentFrom(const Candidate& access, LowBits& base) {
    const uint32_t bytes = access.site->bytes;
    if (bytes > base.modulus) base = {bytes, -access.address.constant % bytes};
  }

  void addLoad(const Candidate& load) {
    const bool isReadOnly = load.site->instruction->has("nc");
    if (load.site->usedElements == 0 || (isReadOnly ? everReadOnly_ : loads_).holds(load)) {
      load.site->cardBytes = 0;
      return;
    }
    stores_.merge();
    (isReadOnly ? readOnlyLoads_ : loads_).add(load);
    if (isReadOnly) everReadOnly_.add(load);
  }

  void addStore(const Candidate& store) {
    loads_.merge();
    readOnlyLoads_.merge();
    if (stores_.mayOverlap(store)) stores_.merge();
    stores_.add(store);
  }

  void mergeGroups() {
    for (AccessGroup* group : {&loads_, &readOnlyLoads_, &stores_}) group->merge();
  }

  std::vector<Candidate> accesses_;         ///< Those that cannot be merged have no address.
  std::map<uint32_t, LowBits> alignments_;  ///< By term.
  AccessGroup loads_, readOnlyLoads_, stores_;
  AccessGroup everReadOnly_;  ///< No store ends the life of such a value.
};

}  // namespace

void mergeGlobalAccesses(KernelPlan& plan, const FunctionPlan& function) {
  for (const Segment& segment : plan.segmentsOf(function)) GlobalMerger(plan, function, segment).merge();
}

}  // namespace warpscope::ptx

// ptxas makes one wider access of neighbouring shared loads, and of stores, where it can prove that they lie
// in one aligned window. This pass changes only what they cost: each is still executed and checked by itself.
// The rules are those of ptxas 13.0 for sm_90; docs/counters.md lists them.

#include <algorithm>
#include <bit>

#include "sim/ptx/passes/address_algebra.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

constexpr uint32_t kNarrowestMerged = 2;
constexpr uint32_t kMostMerged = 4;

struct Candidate {
  Site* site;
  LinearForm address;
  LowBits lowBits;
};

/// Merges the accesses of `group` that fill windows of `width` bytes, and removes them from it.
void mergeWindows(std::vector<Candidate>& group, uint32_t width) {
  std::map<std::pair<std::map<uint32_t, uint32_t>, uint32_t>, std::vector<Candidate*>> windows;
  for (Candidate& access : group) {
    if (access.site->bytes >= width || access.site->bytes * kMostMerged < width || access.lowBits.modulus < width)
      continue;
    windows[{access.address.terms, access.address.constant - access.lowBits.remainder % width}].push_back(&access);
  }
  for (const auto& [start, accesses] : windows) {
    uint32_t covered = 0;
    for (const Candidate* access : accesses) {
      covered |= ((1U << access->site->bytes) - 1) << access->lowBits.remainder % width;
    }
    // A load may fetch a fourth word that nothing uses.
    const Candidate& first = *accesses.front();
    const uint32_t needed = first.site->role == Role::Load && width == 16 ? 12 : width;
    if (static_cast<uint32_t>(std::popcount(covered)) < needed) continue;

    for (const Candidate* access : accesses) access->site->cardBytes = 0;
    first.site->cardBytes = width;
    first.site->cardOffset -= first.lowBits.remainder % width;
  }
  std::erase_if(group, [](const Candidate& access) { return access.site->cardBytes != access.site->bytes; });
}

void merge(std::vector<Candidate>& group) {
  for (const uint32_t width : {16, 8, 4}) mergeWindows(group, width);
  group.clear();
}

/// Whether `store` may touch what one of `stores` does, so that they cannot move past it.
bool mayOverlap(const std::vector<Candidate>& stores, const Candidate& store) {
  return std::ranges::any_of(stores, [&](const Candidate& other) {
    const uint32_t distance = store.address.constant - other.address.constant;
    return other.address.terms != store.address.terms || distance < other.site->bytes || -distance < store.site->bytes;
  });
}

/// Whether one of `loads` has the value in a register already.
bool repeats(const std::vector<Candidate>& loads, const Candidate& load) {
  return !load.address.terms.contains(kNone) && std::ranges::any_of(loads, [&](const Candidate& other) {
    return other.address.terms == load.address.terms && other.address.constant == load.address.constant &&
           other.site->bytes == load.site->bytes;
  });
}

void mergeWithin(KernelPlan& plan, const FunctionPlan& function, const Segment& segment,
                 const AddressAlgebra& algebra) {
  std::vector<Candidate> loads, stores;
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
      merge(isLoad ? stores : loads);
      if (!isLoad && mayOverlap(stores, access)) merge(stores);
      if (isLoad && !instruction.synthetic && repeats(loads, access)) {
        site.cardBytes = 0;
      } else if (site.bytes >= kNarrowestMerged) {
        (isLoad ? loads : stores).push_back(access);
      }
    }
    instruction.forEachWritten([&](uint32_t written) {
      for (std::vector<Candidate>* group : {&loads, &stores}) {
        const auto dependsOnIt = [&](const Candidate& access) { return access.address.terms.contains(written); };
        if (std::ranges::any_of(*group, dependsOnIt)) merge(*group);
      }
    });
  }
  merge(loads);
  merge(stores);
}

}  // namespace

void mergeSharedAccesses(KernelPlan& plan, const FunctionPlan& function) {
  if (plan.sharedArrays.empty()) return;
  const AddressAlgebra algebra(plan, function);
  for (const Segment& segment : plan.segmentsOf(function)) mergeWithin(plan, function, segment, algebra);
}

}  // namespace warpscope::ptx

#pragma once

#include <vector>

#include "sim/ptx/passes/address_algebra.hpp"

namespace warpscope::ptx {

struct Candidate {
  Site* site;
  LinearForm address;
  LowBits lowBits;
};

/// Loads, or stores, that ptxas is free to reorder. It makes one wider access of those that provably lie in one aligned
/// window. That changes only what they cost: each is still executed and checked by itself.
class AccessGroup {
 public:
  void add(const Candidate& access) { accesses_.push_back(access); }
  /// Whether one of these loads has the value in a register already.
  bool holds(const Candidate& load) const;
  /// Whether `store` may touch what one of these stores does, so that they cannot move past it.
  bool mayOverlap(const Candidate& store) const;
  bool dependsOn(uint32_t registerIndex) const;

  /// Sets the sites' `cardBytes` and `cardOffset`, and empties the group.
  void merge();

 private:
  void mergeWindows(uint32_t width);

  std::vector<Candidate> accesses_;
};

}  // namespace warpscope::ptx

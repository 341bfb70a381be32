#pragma once

#include <boost/dynamic_bitset.hpp>
#include <functional>
#include <vector>

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

/// Visits each register whose value an instruction of `segment` needs. Besides its sources, these are the destinations
/// that a guard may leave as they are, the results at a return, and the state of a loop that may be waiting.
void forEachNeeded(const KernelPlan& plan, const Segment& segment, const Instruction& instruction,
                   const std::function<void(uint32_t)>& visit);

/// Which registers hold a value that is still needed, where one segment of a function leads to the next.
class Liveness {
 public:
  /// Most registers never cross from one segment to another. A set has a bit for each of those that do.
  using Set = boost::dynamic_bitset<>;

  Liveness(const KernelPlan& plan, const FunctionPlan& function);

  // A node is a segment's place in its function.
  const Set& liveInto(uint32_t node) const { return liveInto_[node]; }
  const Set& liveAfter(uint32_t node) const { return liveAfter_[node]; }
  const Set& writtenIn(uint32_t node) const { return written_[node]; }
  bool isLiveAfter(uint32_t node, uint32_t index) const {
    return bits_[index] != kNone && liveAfter_[node][bits_[index]];
  }

  Set emptySet() const { return Set(crossing_.size()); }
  void forEachRegister(const Set& set, const std::function<void(uint32_t)>& visit) const;

 private:
  std::vector<uint32_t> crossing_;  ///< The register of each bit.
  std::vector<uint32_t> bits_;      ///< The bit of each register, or none.
  std::vector<Set> liveInto_, liveAfter_, written_;
};

}  // namespace warpscope::ptx

#pragma once

#include <map>
#include <utility>
#include <vector>

#include "sim/jit/ir.hpp"

namespace warpscope::jit {

/// Lane `i` of a strip wants element `i * step + member` of those that begin at byte `start`.
struct StripLayout {
  static constexpr int64_t kLongestStep = 4;

  int64_t start;
  uint32_t step, member;
};

/// Builds the loads of one strip's values from the memory at `place`, in whole vectors.
class StripLoader {
 public:
  StripLoader(const Ir& ir, Value place) : ir_(ir), place_(place) {}

  Value load(LLVMTypeRef type, StripLayout layout);

 private:
  /// A vector for each member.
  std::vector<Value> loadMembers(LLVMTypeRef type, StripLayout layout) const;
  std::vector<Value> transposeFours(LLVMTypeRef type, Value first) const;
  Value shuffle(Value low, Value high, const std::vector<unsigned>& sources) const;

  const Ir& ir_;
  Value place_;
  std::map<std::pair<int64_t, LLVMTypeRef>, std::vector<Value>> members_;  ///< By their start and type.
};

}  // namespace warpscope::jit

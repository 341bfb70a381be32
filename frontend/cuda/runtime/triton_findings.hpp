#pragma once

#include <array>
#include <set>
#include <string>

#include "sim/report/finding.hpp"

namespace warpscope::cuda {

/// A `ModuleTraits::fitFinding` for Triton's kernels. It gives fixes in Triton's terms, and leaves out the harmless
/// races that the compiler makes.
class TritonFindings {
 public:
  /// Reads the notes "replicas LOAD_LINE LOAD_COLUMN STORE_LINE STORE_COLUMN", which replicas.py explains.
  explicit TritonFindings(const std::string& ptx);

  bool operator()(Finding& finding) const;

 private:
  bool isHarmless(const Finding& finding) const;

  std::set<std::array<uint32_t, 4>> updates_;
};

}  // namespace warpscope::cuda

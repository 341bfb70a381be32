#pragma once

#include <vector>

#include "sim/report/report.hpp"

namespace warpscope {

struct KernelPair {
  const KernelReport *before = nullptr, *after = nullptr;
};

/// Finds each kernel of `after` in `before`, though its file, parameters, template arguments or name may have changed.
/// The pairs are in the order of `after`'s kernels, and a kernel with no counterpart is in none.
std::vector<KernelPair> pairKernels(const Report& before, const Report& after);

}  // namespace warpscope

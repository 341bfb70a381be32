#pragma once

#include "sim/exec/tensors/fused_sums.hpp"
#include "sim/jit/abi.hpp"

// The arithmetic of `wgmma`.

namespace warpscope {

/// A row of A or a column of B, along k.
using FactorLine = std::array<uint32_t, ptx::WarpgroupProduct::kDepthBytes / sizeof(uint32_t)>;

/// B, decoded once for the four warps, in panels of columns that each fit into a `DenseMatrix`.
struct SecondFactor {
  static constexpr unsigned kMostPanels = 16;

  std::array<FloatMatrix, kMostPanels> floats;
  std::array<DenseMatrix<int32_t>, kMostPanels> integers;
};

void decodeSecondFactor(const ptx::WarpgroupProduct& product, const FactorLine* columns, SecondFactor& b);

/// Updates the sums that one warp has handed in, with its 16 rows of A.
void addWarpsProducts(const ptx::WarpgroupProduct& product, const FactorLine* rows, const SecondFactor& b,
                      jit::Operands& operands);

}  // namespace warpscope

#pragma once

#include "sim/jit/warps/abi.hpp"
#include "sim/jit/warps/piece.hpp"

namespace warpscope::jit {

/// The lanes' addresses in the terms of an `AccessGroup`.
struct AddressForm {
  Value origin, bias, indices;
  AccessGroup::Index index = AccessGroup::Index::Wide;
  int64_t scale = 1;
};

/// Takes from `base` the parts that all lanes share. What is left is usually the index of `a[i]`, which has 32 bits and
/// is in a row already, so that nothing has to be computed for each lane.
/// `wraps` says that only the low 32 bits of an address count.
AddressForm formOfAddress(const Ir& ir, const Piece& piece, Value base, bool wraps);

}  // namespace warpscope::jit

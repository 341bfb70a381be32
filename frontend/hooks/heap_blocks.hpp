#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace warpscope::hooks {

struct HeapBlock {
  uintptr_t start = 0;
  size_t size = 0;  ///< As the program asked for it.
};

/// The live block from `malloc`, `new` or their kin that `address` lies in or just behind. None is known in a program
/// that has an allocator of its own, or that loaded this library late.
std::optional<HeapBlock> findHeapBlock(uintptr_t address);

}  // namespace warpscope::hooks

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/report/finding.hpp"

namespace warpscope {

/// Memory of the host program whose bounds are known.
struct HostBuffer {
  enum class Kind { HeapBlock, Local, Global, StackFrame };

  Kind kind = Kind::HeapBlock;
  uint64_t start = 0, size = 0;
  std::string name;
  SourceLocation declaredAt;
};

/// The variable on the calling thread's stack that holds `address`. Without debug information, its function's frame.
std::optional<HostBuffer> findOnStack(uint64_t address);

/// The global or static variable that holds `address`, by the symbol table of its program or library.
std::optional<HostBuffer> findGlobal(uint64_t address);

}  // namespace warpscope

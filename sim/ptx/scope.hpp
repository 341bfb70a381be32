#pragma once

#include "sim/ptx/program.hpp"

namespace warpscope::ptx {

/// The threads for which an atomic is atomic, or to which a fence shows earlier accesses. Each includes those before.
enum class Scope : uint8_t { Cta, Cluster, Gpu, Sys };

/// Of a fence or an ordered access. An atomic that names none has `Gpu`, and a volatile access has `Sys`.
inline Scope scopeOf(const Instruction& instruction) {
  if (instruction.has("cta")) return Scope::Cta;
  if (instruction.has("cluster")) return Scope::Cluster;
  const bool isVolatile = instruction.has("volatile") || instruction.has("cv");
  return isVolatile || instruction.has("sys") ? Scope::Sys : Scope::Gpu;
}

}  // namespace warpscope::ptx

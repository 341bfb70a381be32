#pragma once

namespace warpscope {

/// How a generation of cards serves a warp's access to global and shared memory. docs/counters.md gives the rules.
enum class MemoryRules {
  H100,        ///< Measured there, and documented alike from compute capability 5.0 on.
  Kepler,      ///< 3.x, with consecutive 4-byte words in consecutive banks.
  KeplerWide,  ///< 3.x, after a program has asked for 8-byte words.
  Fermi,       ///< 2.x
  Tesla,       ///< 1.2 and 1.3
};

}  // namespace warpscope

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/dim3.hpp"
#include "sim/base/source_location.hpp"

namespace warpscope {

/// One thread's load, store or atomic, in the user's terms.
struct ThreadAccess {
  enum class Kind { Load, Store, Atomic };

  Kind kind = Kind::Load;
  SourceLocation where;
  std::string element;  ///< Such as "tile[3][7]".
  std::string value;    ///< That it read or wrote.

  bool operator==(const ThreadAccess&) const = default;
};

/// What a thread did between the two barriers around its side of a race.
struct Stretch {
  SourceLocation opening, closing;     ///< The barriers. Line 0 stands for the kernel's start or end.
  std::vector<ThreadAccess> accesses;  ///< Those nearest to the racing one, in order.
  uint32_t racing = 0;                 ///< Into `accesses`.
  uint64_t omittedBefore = 0, omittedAfter = 0;
  bool isOpenEnded = false;  ///< The thread was not followed as far as the closing barrier.

  bool operator==(const Stretch&) const = default;
};

/// A thread at a moment that matters: it had a bug, or wrote what the user watches.
struct Witness {
  uint64_t launch = 0;  ///< Among its kernel's, from 1.
  uint64_t blockIndex = 0;
  uint32_t threadIndex = 0;  ///< Both count with x fastest.
  Dim3 block, thread;
  SourceLocation where;
  /// In the trace of the thread's warp, if that was kept: the step, and the instruction of the listing.
  std::optional<uint32_t> step;
  uint32_t instruction = 0;
  std::optional<Stretch> stretch;
  uint64_t address = 0;  ///< What a race is on. It serves to find the moment, and is 0 in a report.

  bool operator==(const Witness&) const = default;
};

}  // namespace warpscope

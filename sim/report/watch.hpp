#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/report/witness.hpp"

namespace warpscope {

struct NamedValue {
  std::string name, value;

  bool operator==(const NamedValue&) const = default;
};

/// A write of a watched element.
struct WatchedWrite {
  /// `Host` is a change that was only seen afterwards, as one of managed memory is.
  enum class Kind { Store, Atomic, Copy, Fill, Initial, Host };

  Kind kind = Kind::Store;
  SourceLocation where;
  std::string value;           ///< What the element then held. Empty if that is not known.
  std::string operation;       ///< Of an atomic, such as "add 3".
  uint64_t omittedBefore = 0;  ///< The writes between the last one in the list and this one.
  uint32_t array = 0;          ///< From 1, if the name has stood for several arrays.

  // For a kernel's write.
  std::string kernel, kernelFile;
  uint64_t runLaunch = 0;  ///< Among all launches of the run, from 1.
  std::optional<Witness> by;
  std::vector<ThreadAccess> loads;  ///< The thread's last ones before the write, in order.
  uint64_t earlierLoads = 0;
  std::vector<NamedValue> variables;

  bool operator==(const WatchedWrite&) const = default;
};

/// Where the NaN came from that a watched element got.
struct NanOrigin {
  std::string kernel, kernelFile;
  uint64_t runLaunch = 0;
  Witness by;
  std::vector<SourceLocation> callers;  ///< As `AccessSample::callers`.
  /// False if the thread only found it, in memory or in an argument.
  bool wasMade = true;
  std::string how;  ///< Such as "0 / 0", or else where it was found.
  std::vector<NamedValue> variables;

  bool operator==(const NanOrigin&) const = default;
};

/// What happened to an element that the user named with `--watch`.
struct Watch {
  static constexpr size_t kMostWrites = 1000;

  std::string expression;
  std::string type;
  std::string problem;  ///< Why nothing could be watched, if so.
  std::vector<std::string> notes;
  uint64_t writeCount = 0;
  std::vector<WatchedWrite> writes;  ///< The first `kMostWrites`, the first of a NaN, and the last.
  std::string lastValue;
  std::optional<NanOrigin> nan;

  bool operator==(const Watch&) const = default;
};

}  // namespace warpscope

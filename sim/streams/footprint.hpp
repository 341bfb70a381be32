#pragma once

#include <compare>
#include <map>
#include <optional>

#include "sim/base/source_location.hpp"
#include "sim/memory/memory.hpp"
#include "sim/streams/byte_set.hpp"

namespace warpscope::streams {

/// The way in which bytes are used.
struct Manner {
  bool writes = false;
  bool ordered = false;  ///< Atomic or volatile. Two such uses never conflict.
  bool acquires =
      false;             ///< An ordered read that may be of a flag, so that what follows comes after the flag's writer.
  bool polls = false;    ///< Such a read in a loop that waits. It conflicts with no write, not even a copy's.
  bool signals = false;  ///< A write that the host may be polling for.

  auto operator<=>(const Manner&) const = default;
};

inline constexpr Manner kReads, kWrites{.writes = true};

/// Which memory a use is of, and how. The bytes of uses with the same key are kept together.
struct UseKey {
  /// Null for memory that has no device address, such as a CUDA array or the host's own. Addresses are then the host's.
  Memory::Handle allocation;
  const SourceLocation* line = nullptr;  ///< In a kernel. It comes from `internLine`.
  Manner manner;
  bool hostMayTouch = false;

  auto operator<=>(const UseKey&) const = default;
};

struct Use : UseKey {
  ByteSet bytes;
  /// What turns one of its addresses into the host's.
  uint64_t hostOffset = 0;

  /// A plain store is taken for a flag only if it is of one word, in a kernel that has a fence for the host.
  bool mayBeHostsFlag() const {
    return manner.signals && (manner.ordered || bytes.end() - bytes.begin() <= sizeof(uint64_t));
  }
};

/// A copy that lasts as long as the process, since a use may outlive its kernel's module. Any thread may call it.
const SourceLocation* internLine(const SourceLocation& line);

/// The exact bytes that a command has read and written.
class Footprint {
 public:
  ByteSetBuilder& operator[](const UseKey& key) { return parts_[key]; }
  /// For a use that no kernel's line makes.
  ByteSetBuilder& of(const Memory::Handle& allocation, Manner manner) {
    return parts_[{allocation, nullptr, manner, allocation && isHostVisible(*allocation)}];
  }

  /// Leaves the footprint empty. The order of the uses does not depend on where anything lies in the host's memory.
  std::vector<Use> takeUses();
  void add(const Use& use) { parts_[use].add(use.bytes); }

 private:
  std::map<UseKey, ByteSetBuilder> parts_;
};

}  // namespace warpscope::streams

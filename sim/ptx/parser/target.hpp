#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpscope::ptx {

/// What a unit's `.version` and `.target` say. By default it has every instruction of sm_90.
struct Target {
  unsigned version = 90;  ///< 83 for PTX 8.3.
  unsigned architecture = 90;
  bool isSpecific = false;  ///< As sm_90a: it has instructions that later cards lack.
  /// warpscope compiled it. Then its version only says what clang can write, and the source may be older than CUDA 9,
  /// when shuffles and votes had no `.sync`.
  bool isOfOwnCompiler = false;

  std::string name() const;
};

/// Sets the architecture from a name such as "sm_90a". Other words of `.target`, such as "debug", change nothing.
void readArchitecture(std::string_view word, Target& target);

/// Why `target` lacks the instruction, the special register or the directive that is spelled so, if it does.
std::optional<std::string> faultOnTarget(std::string_view spelling, const Target& target);

/// A shuffle or a vote with no `.sync`.
bool isOldCollective(std::string_view spelling);

}  // namespace warpscope::ptx

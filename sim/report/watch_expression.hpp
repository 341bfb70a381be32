#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpscope {

/// An element that the user asks to watch: `[KERNEL::]NAME` with subscripts and members as in C, and `[@BLOCK]`.
struct WatchExpression {
  static constexpr size_t kMost = 8;

  /// An index, or the name of a member.
  using Step = std::variant<int64_t, std::string>;

  std::string text;    ///< As it was given.
  std::string kernel;  ///< Empty for every kernel.
  std::string name;
  std::vector<Step> steps;
  std::optional<uint64_t> block;  ///< Whose shared memory it is in, with x fastest.
};

/// Throws `InputError`.
WatchExpression parseWatchExpression(std::string_view text);

}  // namespace warpscope

#pragma once

// One line that redraws itself during a long launch, and is gone when the launch ends:
//
//   matmul  [#########---------------]  38%  1,556 of 4,096 blocks, about 25 s left

#include <cstdint>
#include <string>

namespace warpscope {

/// Draws on a terminal only: a log or a pipe gets nothing.
class ProgressLine {
 public:
  explicit ProgressLine(int descriptor);

  /// Erases the line when `done == total`. The launch has run for `seconds`.
  void update(const std::string& kernel, uint64_t done, uint64_t total, double seconds);
  void erase();

 private:
  int descriptor_;
  bool enabled_;
  bool drawn_ = false;
};

/// The line's text, at most `width` columns of it.
std::string renderProgress(const std::string& kernel, uint64_t done, uint64_t total, double seconds, unsigned width);

}  // namespace warpscope

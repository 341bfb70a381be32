#pragma once

#include <functional>

#include "sim/report/executor.hpp"
#include "tests/instructions/harness/recording.hpp"

namespace warpscope::test {

/// Runs a recording's forms on the simulator, and fails the test at any error finding, such as `unsupported`.
void simulate(const Recording& recording, Executor executor,
              const std::function<void(const RecordedForm&, std::span<const uint64_t>)>& take);

/// The wrong results of one form.
class Differences {
 public:
  explicit Differences(const std::string& form) : form_(form) {}

  void add(size_t index, uint64_t ours, uint64_t wanted);
  void checkNone() const;

 private:
  const std::string& form_;
  std::string text_;
  size_t count_ = 0;
};

}  // namespace warpscope::test

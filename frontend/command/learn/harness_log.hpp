#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope::learn {

/// One call of `expect`: what the answer gave, or in a reference run what was expected.
struct ShownValues {
  double tolerance = 0;
  std::vector<double> values;

  bool isMetBy(const std::vector<double>& got) const;
};

/// What <warpscope/harness.hpp> told the checker, in a file of its own. The program's output plays no part.
struct HarnessLog {
  size_t cases = 0;
  std::vector<std::string> wrongCases;
  std::map<std::string, double> amounts;      ///< Of work, by unit.
  double bytesToDevice = 0, bytesToHost = 0;  ///< Copied by the harness itself.
  bool finished = false;
  std::vector<ShownValues> shown;  ///< Only in grading.
};

/// For two reference runs, of which one may have ended early.
bool expectsOtherValues(const HarnessLog& one, const HarnessLog& other);

HarnessLog parseHarnessLog(std::string_view text, std::string_view values);

}  // namespace warpscope::learn

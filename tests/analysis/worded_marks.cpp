#include "tests/analysis/worded_marks.hpp"

#include <doctest/doctest.h>

#include <map>
#include <regex>
#include <set>

#include "sim/base/text_file.hpp"

namespace warpscope::test {

void checkWordedMarks(const std::string& source, const Outcome& outcome) {
  REQUIRE_MESSAGE(!outcome.report.launches.empty(), outcome.err);
  const std::regex mark("// (error|warning): (.*)");
  std::map<uint32_t, std::regex> expected;
  for (uint32_t number = 1; const std::string& line : splitLines(source)) {
    if (std::smatch match; std::regex_search(line, match, mark))
      expected.emplace(number, "^" + match.str(1) + ".*" + match.str(2));
    ++number;
  }
  std::set<uint32_t> found;
  for (const Finding& finding : outcome.report.findings) {
    std::string words = std::string(nameOf(finding.severity)) + " " + finding.message;
    for (const FindingLocation& at : finding.locations) words += " " + at.label;
    for (const std::string& note : finding.notes) words += " " + note;
    const uint32_t line = finding.locations.empty() ? 0 : finding.locations.front().where.line;
    const bool isExpected = expected.contains(line) && std::regex_search(words, expected.at(line));
    CHECK_MESSAGE((isExpected && found.insert(line).second), "unexpected at line ", line, ": ", words);
  }
  for (const auto& [line, words] : expected) CHECK_MESSAGE(found.contains(line), "missed at line ", line);
}

}  // namespace warpscope::test

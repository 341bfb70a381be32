#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <regex>

#include "sim/base/text_file.hpp"
#include "tests/support/end_to_end.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

std::string wordsOfFinding(const Finding& finding) {
  std::string words = std::string(nameOf(finding.severity)) + " " + finding.message;
  for (const FindingLocation& at : finding.locations) words += " " + at.label;
  for (const std::string& note : finding.notes) words += " " + note;
  return words;
}

TEST_CASE("an unwritten value is an error only where it arrives, on both executors") {
  const std::string path = projectFile("tests/analysis/programs/unwritten_values.cu");
  const std::regex mark("// (error|warning): (.*)");
  std::map<uint32_t, std::regex> expected;
  for (uint32_t number = 1; const std::string& line : splitLines(readText(path, 1 << 20))) {
    if (std::smatch match; std::regex_search(line, match, mark))
      expected.emplace(number, "^" + match.str(1) + ".*" + match.str(2));
    ++number;
  }

  for (const char* executor : {"warps", "threads"}) {
    const Outcome outcome = runFile(path, {"--executor", executor});
    INFO(executor, "\n", outcome.err);
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "variable 'sum' is uninitialized"));
    CHECK(outcome.report.findings.size() == expected.size());
    for (const auto& [line, words] : expected) {
      const auto isExpected = [&](const Finding& finding) {
        return finding.kind == FindingKind::UninitializedRead && finding.locations.at(0).where.line == line &&
               std::regex_search(wordsOfFinding(finding), words);
      };
      CHECK_MESSAGE(std::ranges::any_of(outcome.report.findings, isExpected), "line ", line);
    }
  }
}

}  // namespace
}  // namespace warpscope::test

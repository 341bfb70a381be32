#include "tests/analysis/expectations.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "sim/base/text_file.hpp"

namespace warpscope::test {

void checkExpectations(const std::string& source, const Outcome& outcome) {
  constexpr std::string_view kMark = "// expect: ";
  constexpr size_t kLongestLog = 2000;
  REQUIRE_MESSAGE(!outcome.report.launches.empty(), outcome.err.substr(0, kLongestLog));

  std::set<std::pair<FindingKind, uint32_t>> expected;
  uint32_t number = 0;
  for (const std::string& line : splitLines(source)) {
    ++number;
    const size_t mark = line.find(kMark);
    if (mark == std::string::npos) continue;
    const FindingKind kind = findingKindNamed(line.substr(mark + kMark.size())).value();
    expected.emplace(kind, number);
    CHECK_MESSAGE(outcome.find(kind, number) != nullptr, "missed at line ", number, ": ", line);
  }
  for (const Finding& finding : outcome.report.findings) {
    const auto isMarked = [&](const FindingLocation& at) { return expected.contains({finding.kind, at.where.line}); };
    CHECK_MESSAGE(std::ranges::any_of(finding.locations, isMarked), "false alarm in ", finding.kernel, ": ",
                  finding.message);
  }
}

std::string pathOf(const std::string& name) { return projectFile("tests/analysis/programs/" + name); }

void checkOnBothExecutors(const std::string& name) {
  for (const std::string executor : {"warps", "threads"}) {
    CAPTURE(executor);
    checkExpectations(readFile(pathOf(name)), runFile(pathOf(name), {"--executor", executor}));
  }
}

void checkMarkedPrograms(const Arguments& options) {
  constexpr size_t kLongestProgram = 1 << 20;
  for (const std::string name : {"races", "flags_and_locks", "memory_model", "initialization", "barriers"}) {
    CAPTURE(name);
    const std::string path = pathOf(name + ".cu");
    checkExpectations(readText(path, kLongestProgram), runFile(path, options));
  }
}

}  // namespace warpscope::test

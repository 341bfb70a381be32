#include <doctest/doctest.h>

#include "tests/analysis/worded_marks.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

TEST_CASE("an unwritten value is an error only where it arrives, on both executors") {
  const std::string path = projectFile("tests/analysis/programs/unwritten_values.cu");
  for (const std::string executor : {"warps", "threads"}) {
    CAPTURE(executor);
    const Outcome outcome = runFile(path, {"--executor", executor});
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "variable 'sum' is uninitialized"));
    checkWordedMarks(readFile(path), outcome);
    for (const Finding& finding : outcome.report.findings) CHECK(finding.kind == FindingKind::UninitializedRead);
  }
}

TEST_CASE("unwritten values are followed in every block, bit by bit, through selections, calls and textures") {
  const std::string path = projectFile("tests/analysis/programs/unwritten_paths.cu");
  for (const Arguments& options : {Arguments{}, Arguments{"--executor", "threads"}, Arguments{"-G"}}) {
    CAPTURE(options.size());
    checkWordedMarks(readFile(path), runFile(path, options));
  }
}

}  // namespace
}  // namespace warpscope::test

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

void checkRanges(const Arguments& options) {
  const Outcome outcome = runFile("tests/runtime/programs/ranges.cu", options);
  INFO(outcome.err);
  CHECK(outcome.status == 0);
  std::string work;
  for (const RangeWork& one : outcome.report.ranges)
    work += fmt::format("{}: {} {}\n", fmt::join(one.path, "/"), one.launches, one.kernel);
  CHECK(work == "step: 2 first()\nstep/inner: 4 second()\nthe graph: 1 second()\n\u00e9\u20ac: 1 first()\n");
  CHECK(contains(outcome.err, "\n  step       6 launches"));
  CHECK(contains(outcome.err, "\n    inner    4 launches"));
}

TEST_CASE("NVTX ranges group the launches that were issued inside them") { checkRanges({}); }

TEST_CASE("the ranges of NVIDIA's own NVTX header reach the report") {
  if (!skipWithoutToolkit()) checkRanges({"--compiler", "nvcc"});
}

}  // namespace
}  // namespace warpscope::test

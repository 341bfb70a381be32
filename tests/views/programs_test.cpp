// Advice on real kernels, through the whole simulator.

#include <algorithm>

#include "report/advice.hpp"
#include "sim/base/text.hpp"
#include "tests/support/end_to_end.hpp"
#include "tests/views/samples.hpp"

using namespace warpscope;
using samples::has;

TEST_CASE("the transpose example names the line, the array and the cure") {
  const test::Outcome outcome = test::runFile("kernels/transpose.cu");
  CHECK(outcome.status == 0);
  CHECK(outcome.report.findings.empty());
  std::vector<Advice> advice = adviseOn(outcome.report);
  CHECK(std::ranges::is_sorted(advice, std::greater(), &Advice::secondsSaved));
  REQUIRE(advice.size() == 3);
  CHECK(advice[0].kind == advice_kinds::kCopies);
  advice.erase(advice.begin());
  CHECK(advice[0].message == "uncoalesced store to `out`");
  CHECK(advice[1].where.line == test::lineOf(readFile(test::projectFile("kernels/transpose.cu")), "= tile[x][y]"));
  CHECK(has(outcome.err, "32-way bank conflict on `tile`"));
  CHECK(has(outcome.err, "`tile[32][33]`"));
}

TEST_CASE("each kernel gets the advice that its name says, and the clean ones get none") {
  const test::Outcome outcome = test::runFile("tests/views/data/advice.cu");
  REQUIRE(outcome.status == 0);
  REQUIRE(outcome.report.kernels.size() == 9);
  for (const KernelReport& kernel : outcome.report.kernels) {
    std::string expected = shortKernelName(kernel.kernel), kinds;
    CAPTURE(expected);
    std::ranges::replace(expected, '_', '-');
    for (const Advice& advice : adviseOn(kernel, outcome.report)) kinds += advice.kind.name;
    CHECK(kinds == (expected.starts_with("clean") ? "" : expected));
  }
}

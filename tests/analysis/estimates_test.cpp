#include <doctest/doctest.h>

#include "report/nsight_estimates.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

TEST_CASE("the estimates under Nsight Compute's names follow from what each kernel does") {
  const Outcome outcome = runFile("tests/analysis/programs/utilization.cu", {"--analysis", "counters"});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  const auto estimate = [&](std::string_view kernel, std::string_view metric) {
    const std::vector<NsightEstimate> all = nsightEstimatesOf(outcome.launchOf(kernel).time.value_or(TimeEstimate()));
    const auto found = std::ranges::find(all, metric, &NsightEstimate::metric);
    REQUIRE(found != all.end());
    return found->value;
  };
  constexpr double kArrayBytes = 64 << 20;
  // The end of the output is still in L2 when the launch ends.
  CHECK(estimate("copies", kDramBytes) > 1.5 * kArrayBytes);
  CHECK(estimate("copies", kDramBytes) < 2 * kArrayBytes);
  CHECK(estimate("copies", kL1HitRate) == 0);
  CHECK(estimate("copies", kL2HitRate) == doctest::Approx(50).epsilon(0.05));
  CHECK(estimate("copies", kMemoryThroughput) > 75);
  CHECK(estimate("copies", kComputeThroughput) < 25);

  // A warp asks for 34 sectors, of which at most 5 are new, and stores 4.
  CHECK(estimate("smooths", kL1HitRate) == doctest::Approx(100.0 * 29.5 / 38).epsilon(0.05));

  CHECK(estimate("computes", kComputeThroughput) > 65);
  CHECK(estimate("computes", kMemoryThroughput) < 25);
  CHECK(estimate("computes", kAchievedOccupancy) > 80);
  CHECK(estimate("fillsHalfOfEachSm", kAchievedOccupancy) == doctest::Approx(50).epsilon(0.1));
  CHECK(contains(outcome.err, "L1 hit rate"));
}

}  // namespace
}  // namespace warpscope::test

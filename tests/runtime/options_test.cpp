#include <doctest/doctest.h>

#include <algorithm>

#include "frontend/session/options/run_options.hpp"
#include "sim/base/error.hpp"
#include "sim/streams/timeline.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope {
namespace {

RunOptions parsed(const std::string& flag, const std::string& text) {
  RunOptions options;
  std::ranges::find(runOptionTable(), flag, &RunOption::flag)->apply(options, text, "--" + flag);
  return options;
}

TEST_CASE("options take their values") {
  CHECK(parsed("analysis", "counters").analysis == AnalysisLevel::Counters);
  CHECK(parsed("seed", "18446744073709551615").seed == UINT64_MAX);
  CHECK(parsed("timeout", "0.5").timeoutSeconds == 0.5);
  CHECK(parsed("min-occupancy", "50").budget.minOccupancy == 50);
  CHECK(parsed("suppress", "leak,a.cu:3").suppressions.size() == 2);
  CHECK(parsed("device", "t4,h100").devices.at(1).name == "h100");
}

TEST_CASE("a bad value is refused with the option's name") {
  for (const auto& bad : {std::pair("jobs", "-1"),
                          {"jobs", "2x"},
                          {"jobs", "99999"},
                          {"timeout", "nan"},
                          {"timeout", "-1"},
                          {"seed", ""},
                          {"analysis", "some"},
                          {"device", "h100,"},
                          {"quiet", "maybe"},
                          {"json", "/no/such/folder/report.json"}}) {
    CHECK_THROWS_WITH_AS(parsed(bad.first, bad.second), doctest::Contains(bad.first), InputError);
  }
}

TEST_CASE("the manual lists every option and its variable") {
  const std::string page = readFile(test::projectFile("docs/running.md"));
  for (const RunOption& option : runOptionTable()) {
    CHECK_MESSAGE(page.find("`--" + option.flag) != std::string::npos, option.flag);
    CHECK_MESSAGE(page.find(option.variable()) != std::string::npos, option.flag);
  }
}

TEST_CASE("copies overlap kernels and opposite copies, and full grids take turns") {
  const std::vector<DeviceProfile> devices = parsed("device", "h100").devices;
  Timeline timeline(devices);
  CHECK(timeline.runKernel(0, 0, 1, 1000) == 1);
  CHECK(timeline.runKernel(0, 0, 1, 1) == 2);
  CHECK(timeline.runKernel(0, 0, 1, 1) < 2.1);
  const double upload = timeline.copy(0, 0, CopyDirection::HostToDevice, 1 << 30, true);
  CHECK(upload < 0.1);
  CHECK(timeline.copy(0, 0, CopyDirection::DeviceToHost, 1 << 30, true) == upload);
  CHECK(timeline.copy(0, 0, CopyDirection::HostToDevice, 1 << 30, false) > 3 * upload);
  // One that waits lets a later one go first, if that fits.
  CHECK(timeline.runKernel(0, 10, 1, 1000) == 11);
  CHECK(timeline.runKernel(0, 0, 1, 1000) < 4);
  CHECK(timeline.runKernel(0, 0, 9, 1000) == 20);
}

}  // namespace
}  // namespace warpscope

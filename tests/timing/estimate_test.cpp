#include <doctest/doctest.h>

#include <algorithm>
#include <stdexcept>

#include "report/advice.hpp"
#include "report/json.hpp"
#include "report/performance.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

Outcome runLessons(const char* jobs) {
  return runFile("tests/timing/programs/lessons.cu", {"--analysis", "counters", "--jobs", jobs});
}

const Outcome& lessons() {
  static const Outcome outcome = runLessons("1");
  return outcome;
}

double lesson(const std::string& name) {
  return std::stod(lessons().out.substr(lessons().out.find(name + ' ') + name.size()));
}

const KernelReport& kernelNamed(const std::string& name) {
  for (const KernelReport& kernel : lessons().report.kernels) {
    if (kernel.kernel.starts_with(name + '(')) return kernel;
  }
  throw std::runtime_error("no kernel " + name);
}

TEST_CASE("a lone warp takes as long as its chain, and idle SMs take more for nothing") {
  CHECK(lesson("chain-long") > 7 * lesson("chain-short"));
  CHECK(lesson("chain-on-every-sm") < 1.1 * lesson("chain-short"));
  CHECK(lesson("scale-in-one-block") > 20 * lesson("scale-in-l2"));
}

TEST_CASE("DRAM never beats its peak, and the caches do") {
  constexpr double kBytes = 128 << 20, kPeakBytesPerMicrosecond = 3.35e6;
  CHECK(kBytes / lesson("scale-in-dram") < kPeakBytesPerMicrosecond);
  CHECK(kBytes / lesson("scale-in-dram") > 0.7 * kPeakBytesPerMicrosecond);
  CHECK(lesson("gather-far") > 2 * lesson("gather-near"));
  const auto& launches = lessons().report.launches;
  const auto scales = std::ranges::find(launches, kernelNamed("scale").kernel, &LaunchReport::kernel);
  CHECK(scales[1].time->bottleneck() == TimeLimit::Dram);
  CHECK(scales[3].time->dramBytes == 0);
}

TEST_CASE("atomics on one address take turns, unless the code shows that a warp can combine its integers") {
  CHECK(lesson("tally-one") > 5 * lesson("tally-spread"));
  CHECK(lesson("count-by-lanes") > 5 * lesson("count-by-warps"));
}

TEST_CASE("events and launches cost what they cost on the card, and a graph spares the host") {
  CHECK(lesson("no-work") == doctest::Approx(1.28).epsilon(0.05));
  CHECK(lesson("empty-launch") == doctest::Approx(6.05).epsilon(0.05));
  CHECK(lesson("many-launches") > 1.3 * lesson("many-in-a-graph"));
}

TEST_CASE("clock() sees the work and the bank conflicts, and agrees with events") {
  CHECK(lesson("cycles-stride-1-1000") == doctest::Approx(10 * lesson("cycles-stride-1-100")).epsilon(0.25));
  CHECK(lesson("cycles-stride-32-100") > 1.5 * lesson("cycles-stride-1-100"));
  CHECK(lesson("wait-a-second") == doctest::Approx(1e6).epsilon(0.02));
}

TEST_CASE("the report names the bottleneck and the roof") {
  CHECK(kernelNamed("chain").time->bottleneck() == TimeLimit::Latency);
  CHECK(kernelNamed("doubles").time->bottleneck() == TimeLimit::Fp64);
  CHECK(kernelNamed("tally").time->bottleneck() == TimeLimit::Atomics);
  const DeviceSummary& device = lessons().report.device;
  CHECK(rooflineOf(kernelNamed("scale"), device)->flopsPerByte == doctest::Approx(1.0 / 8).epsilon(0.01));
  CHECK(rooflineOf(kernelNamed("scale"), device)->isUnderMemoryRoof());
  CHECK(!rooflineOf(kernelNamed("chain"), device)->isUnderMemoryRoof());
  CHECK(rooflineOf(kernelNamed("doubles"), device)->pipe == Roofline::Pipe::Fp64);
  CHECK(!rooflineOf(kernelNamed("gather"), device));
  for (const char* part : {"bottleneck", "under the memory roof", "times are estimates"})
    CHECK(has(lessons().err, part));
  CHECK(!has(lessons().err, "outweigh"));
  CHECK(parseReport(toJson(lessons().report), "again") == lessons().report);
}

TEST_CASE("advice is ranked by the time that it saves, not by the waste that is counted") {
  const std::vector<Advice> advice = adviseOn(kernelNamed("twoFaults"), lessons().report);
  REQUIRE(advice.size() == 2);
  CHECK(advice[0].kind == advice_kinds::kBankConflict);
  CHECK(advice[0].secondsSaved > advice[1].secondsSaved);
  CHECK(advice[0].share < advice[1].share);
  CHECK(advice[0].secondsSaved < kernelNamed("twoFaults").estimatedSeconds);
}

TEST_CASE("the estimate is the same on any number of host threads") {
  const Outcome shared = runLessons("3");
  REQUIRE(shared.report.launches.size() == lessons().report.launches.size());
  for (size_t i = 0; i < shared.report.launches.size(); ++i) {
    CHECK(shared.report.launches[i].time == lessons().report.launches[i].time);
  }
}

TEST_CASE("the report says when copies outweigh the kernels, and a profile's constants count") {
  constexpr std::string_view kSource = R"(
    __global__ void touch(float* a) { a[threadIdx.x] += 1; }
    static float host[1 << 20];
    int main() {
      float* a;
      cudaMalloc(&a, sizeof host);
      cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice);
      touch<<<1, 32>>>(a);
      cudaFree(a);
    })";
  CHECK(has(runSource(kSource).err, "the copies outweigh the kernels"));

  const TemporaryFolder folder;
  const auto runWith = [&](const std::string& timing) {
    writeFileAtomically(folder.file("slow.json"),
                        R"({"format": 1, "extends": "h100", "name": "slow", "timing": )" + timing + "}");
    return runSource(kSource, {"--device", folder.file("slow.json")});
  };
  const Outcome slow = runWith(R"({"launch_seconds": 1})");
  CHECK(slow.launchOf("touch").estimatedSeconds == doctest::Approx(1));
  CHECK(!has(slow.err, "outweigh"));
  CHECK(has(runWith(R"({"dram_share": 2})").err, "\"dram_share\" must be"));
  CHECK(has(runWith(R"({"warp_speed": 9})").err, "\"warp_speed\" is not a field"));
}

}  // namespace
}  // namespace warpscope::test

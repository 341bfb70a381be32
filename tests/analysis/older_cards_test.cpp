// The examples are those that the CUDA C Programming Guide works through for compute capabilities 1.3, 2.x and 3.x.

#include <doctest/doctest.h>

#include "report/advice.hpp"
#include "sim/device/memory_rules.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

using enum MemoryRules;

Cost costAt(CostRule rule, uint32_t bytes, const auto& addressOf) {
  std::array<uint64_t, kWarpSize> addresses{};
  for (uint64_t lane = 0; lane < kWarpSize; ++lane) addresses[lane] = addressOf(lane);
  return rule({kAllLanes, bytes, addresses.data()});
}

Cost costAtStride(CostRule rule, uint32_t bytes, uint64_t stride, uint64_t start = 0) {
  return costAt(rule, bytes, [&](uint64_t lane) { return start + lane * stride; });
}

TEST_CASE("older cards coalesce as the guide's figure shows") {
  const auto swapped = [](uint64_t lane) { return 128 + 4 * (lane ^ 1); };
  for (const MemoryRules rules : {Tesla, Fermi, Kepler}) {
    CHECK(costAtStride(globalRuleOf(rules, true), 4, 4, 128) == Cost{4, 4});
    CHECK(costAt(globalRuleOf(rules, true), 4, swapped) == Cost{4, 4});
  }
  // One word further on: 128, 64 and 32 bytes; two lines; five sectors.
  CHECK(costAtStride(globalRuleOf(Tesla, true), 4, 4, 132) == Cost{7, 4});
  CHECK(costAtStride(globalRuleOf(Fermi, true), 4, 4, 132) == Cost{8, 4});
  CHECK(costAtStride(globalRuleOf(Fermi, false), 4, 4, 132) == Cost{5, 4});
  CHECK(costAtStride(globalRuleOf(Kepler, true), 4, 4, 132) == Cost{5, 4});
  CHECK(costAtStride(globalRuleOf(Fermi, true), 4, 128) == Cost{128, 4});
  // A request for wide words is split by half-warps or quarter-warps, which share nothing.
  CHECK(costAtStride(globalRuleOf(Fermi, true), 8, 0) == Cost{8, 8});
  CHECK(costAtStride(globalRuleOf(Kepler, true), 16, 0) == Cost{4, 4});
}

TEST_CASE("compute capability 1.x has 16 banks, half-warps and one broadcast") {
  const CostRule load = sharedRuleOf(Tesla, true);
  CHECK(costAtStride(load, 4, 4) == Cost{2, 2});
  CHECK(costAtStride(load, 4, 8) == Cost{4, 2});
  CHECK(costAtStride(load, 4, 12) == Cost{2, 2});
  CHECK(costAtStride(load, 4, 64) == Cost{32, 2});
  CHECK(costAtStride(load, 4, 0) == Cost{2, 2});
  CHECK(costAtStride(load, 1, 1) == Cost{8, 2});
  CHECK(costAtStride(load, 1, 4) == Cost{2, 2});
  CHECK(costAtStride(load, 8, 8) == Cost{8, 4});
  CHECK(costAt(load, 4, [](uint64_t lane) { return lane / 8 * 4; }) == Cost{4, 2});
}

TEST_CASE("Fermi has conflicts only on 16 bytes, and Kepler's banks are 8 bytes wide") {
  for (const uint32_t bytes : {1, 4, 8}) CHECK(costAtStride(sharedRuleOf(Fermi, true), bytes, bytes).waste() == 0);
  CHECK(costAtStride(sharedRuleOf(Fermi, true), 4, 8) == Cost{2, 1});
  CHECK(costAtStride(sharedRuleOf(Fermi, true), 16, 16) == Cost{8, 8});

  CHECK(costAtStride(sharedRuleOf(Kepler, true), 4, 8) == Cost{1, 1});
  CHECK(costAtStride(sharedRuleOf(Kepler, true), 4, 8, 128) == Cost{2, 1});
  CHECK(costAtStride(sharedRuleOf(Kepler, true), 4, 128) == Cost{16, 1});
  CHECK(costAtStride(sharedRuleOf(Kepler, true), 8, 8) == Cost{1, 1});
  CHECK(costAtStride(sharedRuleOf(KeplerWide, true), 8, 8, 128) == Cost{1, 1});
  CHECK(costAtStride(sharedRuleOf(KeplerWide, true), 8, 16) == Cost{2, 1});
}

constexpr std::string_view kTransposeSource = R"(
  #include <cstdio>
  __global__ void transpose(const float* in, float* out) {
    __shared__ float tile[16][16 + PADDING];
    const int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[blockIdx.x * 8 + y * 16 + x];
    __syncthreads();
    out[blockIdx.x * 256 + y * 16 + x] = tile[x][y];
  }
  __global__ void doubles(double* out) {
    __shared__ double row[64];
    row[threadIdx.x + 1] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = row[32 - threadIdx.x];
  }
  int main() {
    float *in, *out;
    cudaMalloc(&in, 1 << 20), cudaMalloc(&out, 1 << 20);
    cudaMemset(in, 0, 1 << 20);
    transpose<<<64, dim3(16, 16)>>>(in, out);
    doubles<<<1, 32>>>((double*)out);
    cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte);
    doubles<<<1, 32>>>((double*)out);
    cudaSharedMemConfig width;
    cudaDeviceGetSharedMemConfig(&width);
    printf("%d", width == cudaSharedMemBankSizeEightByte ? 8 : 4);
    cudaFree(in), cudaFree(out);
  })";

Outcome runOn(const std::string& device, int padding = 0, const std::string& executor = "warps") {
  return runSource("#define PADDING " + std::to_string(padding) + "\n" + std::string(kTransposeSource),
                   {"--device", device, "--executor", executor});
}

TEST_CASE("a launch is counted by its card's rules, on either executor") {
  constexpr uint64_t kWarps = 64UL * 8;
  for (const std::string executor : {"warps", "threads"}) {
    // Every fourth block starts on a line, and every other one on a half-warp's segment.
    const Counters fermi = runOn("m2090", 0, executor).report.launches.at(0).counters;
    CHECK(fermi.globalLoadSectors == kWarps / 4 * (4 + 3 * 8));
    CHECK(fermi.globalStoreSectors == kWarps * 4);
    const Counters tesla = runOn("gtx280", 0, executor).report.launches.at(0).counters;
    CHECK(tesla.globalLoadSectors == kWarps / 2 * (4 + 6));
    CHECK(tesla.sharedLoadWavefronts == kWarps * 32);
  }
}

TEST_CASE("the advice for an older card cures the conflict on that card") {
  const std::vector<Advice> all = adviseOn(runOn("gtx280").report);
  const auto conflict = std::ranges::find(all, "16-way bank conflict on `tile`", &Advice::message);
  REQUIRE(conflict != all.end());
  CHECK(contains(conflict->fix, "declare `tile[16][17]` in place of `[16][16]`; that takes 2 wavefronts"));
  CHECK(runOn("gtx280", 1).report.launches.at(0).counters.bankConflicts == 0);
}

TEST_CASE("only Kepler's banks widen on request") {
  const Outcome kepler = runOn("k40");
  CHECK(kepler.out == "8");
  CHECK(kepler.report.launches.at(1).counters.sharedStoreWavefronts == 2);
  CHECK(kepler.report.launches.at(2).counters.sharedStoreWavefronts == 1);
  CHECK(contains(kepler.err, "Kepler's documented rules"));
  CHECK(runOn("h100").out == "4");
}

}  // namespace
}  // namespace warpscope::test

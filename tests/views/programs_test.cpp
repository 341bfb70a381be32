// Advice on real kernels, through the whole simulator.

#include <algorithm>
#include <set>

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

namespace {

constexpr std::string_view kHelpers = R"(
  __device__ __forceinline__ float load(const float* p, int i) { return p[i]; }
  __device__ __forceinline__ float twice(const float* p, int i) { return 2 * load(p, i); }  // middle
  template <int kShift>
  __global__ void __launch_bounds__(64)
  gather(float* __restrict__ out,  // results, in order
         int, const float (*table)[64], float scale = 1) {
    float sum = load(*table, threadIdx.x);
    sum += twice(*table, threadIdx.x + kShift);  // overruns
    out[threadIdx.x] = scale * sum + load(*table, threadIdx.x * 2);  // strides
  }
  int main() {
    float *out, (*table)[64];
    cudaMalloc(&out, 128);
    cudaMalloc(&table, 256);
    cudaMemset(table, 0, 256);
    gather<40><<<1, 32>>>(out, 0, table);
  })";

void checkCallersAndNames(const test::Arguments& options) {
  const test::Outcome outcome = test::runSource(kHelpers, options);
  INFO(outcome.err);
  REQUIRE(outcome.errors().size() == 1);
  const Finding overrun = outcome.errors()[0];
  CHECK(has(overrun.message, "`table["));
  REQUIRE(overrun.locations.size() >= 3);
  CHECK(overrun.locations[1].where.line == test::lineOf(kHelpers, "// middle"));
  CHECK(overrun.locations[2].where.line == test::lineOf(kHelpers, "// overruns"));
  CHECK(outcome.err.find("error[") < outcome.err.find("advice["));
  const std::vector<Advice> advice = adviseOn(outcome.report);
  REQUIRE(advice.size() == 1);
  CHECK(advice[0].callers.at(0).line == test::lineOf(kHelpers, "// strides"));
}

}  // namespace

TEST_CASE("findings and advice show the inlined calls that led to them, and the array's name") {
  checkCallersAndNames({});
}

TEST_CASE("so they do under nvcc") {
  if (!test::skipWithoutToolkit()) checkCallersAndNames({"--compiler", "nvcc"});
}

TEST_CASE("advice on doubles and on local arrays shows the inlined calls too") {
  constexpr std::string_view kSource = R"(
    __device__ float blend(float a, float b) { return 0.5 * a + 0.25 * b * a + 0.125; }
    __device__ float pick(float x, int at) {
      float window[32];
      for (int k = 0; k < 32; ++k) window[k] = x * k;
      return window[at & 31];
    }
    __global__ void blends(float* data) {
      float* own = data + blockIdx.x * blockDim.x + threadIdx.x;
      for (int k = 0; k < 40; ++k) *own = blend(*own, k);  // blends
    }
    __global__ void picks(float* data) {
      float* own = data + blockIdx.x * blockDim.x + threadIdx.x;
      *own = pick(*own, threadIdx.x * 5);  // picks
    }
    int main() {
      float* data;
      cudaMalloc(&data, 4 << 16);
      cudaMemset(data, 0, 4 << 16);
      blends<<<256, 256>>>(data);
      picks<<<256, 256>>>(data);
    })";
  std::set<uint32_t> calls;
  for (const Advice& advice : adviseOn(test::runSource(kSource, {"--analysis", "counters"}).report)) {
    if (!advice.callers.empty()) calls.insert(advice.callers[0].line);
  }
  CHECK(calls == std::set<uint32_t>{test::lineOf(kSource, "// blends"), test::lineOf(kSource, "// picks")});
}

TEST_CASE("a fault in a library's kernel is put down to the user's call") {
  if (test::skipWithoutToolkit()) return;
  const std::string source = R"(
    #include <thrust/execution_policy.h>
    #include <thrust/fill.h>
    int main() {
      int* values;
      cudaMalloc(&values, 400);
      thrust::fill(thrust::device, values, values + 101, 7);
    })";
  const test::Outcome outcome = test::runSource(source, {"--compiler", "nvcc"});
  CHECK_MESSAGE(outcome.find(FindingKind::OutOfBounds, test::lineOf(source, "+ 101")) != nullptr, outcome.err);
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

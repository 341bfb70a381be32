#include <doctest/doctest.h>

#include <sstream>
#include <stdexcept>

#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

constexpr std::string_view kSource = R"(
  __constant__ float weights[32];
  __global__ void everything(float* cells, double* wide, int* bins) {
    __shared__ float tile[32][32];
    const int t = threadIdx.x, i = blockIdx.x * 32 + t;
    tile[t][0] = cells[i * 2];  // conflicts
    __syncthreads();  // barrier
    const float weight = weights[t % 4];  // constant
    wide[i] = fma(wide[i], 3.0, double(weight * tile[31 - t][0]));  // flops
    if (t % 2 == 0) atomicAdd(&bins[t / 8], 1);  // diverges
  }
  int main() {
    char* memory;
    cudaMalloc(&memory, 1 << 20);
    cudaMemset(memory, 0, 1 << 20);
    everything<<<100, 32>>>((float*)memory, (double*)(memory + (1 << 18)), (int*)(memory + (1 << 19)));
    cudaFree(memory);
  })";

const LineReport& lineMarked(const Outcome& outcome, std::string_view marker) {
  for (const LineReport& line : outcome.report.kernels.at(0).lines) {
    if (line.line == lineOf(kSource, marker)) return line;
  }
  throw std::out_of_range("no counters for that line");
}

TEST_CASE("each line gets its own counters and evidence, for any number of host threads") {
  const Outcome outcome = runSource(kSource, {"--jobs", "1"});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);

  const LineReport& conflicts = lineMarked(outcome, "// conflicts");
  CHECK(conflicts.counters.globalLoadSectors == 800);
  CHECK(conflicts.counters.globalLoadSectorsIdeal == 400);
  CHECK(conflicts.counters.bankConflicts == 3100);
  REQUIRE(conflicts.accesses.size() == 2);
  const AccessSample& store = conflicts.accesses[1];
  CHECK(store.array == "tile");
  CHECK(store.cost == 32);
  CHECK(store.offsets[3] == 3 * 32 * sizeof(float));

  CHECK(lineMarked(outcome, "// barrier").counters.barriers == 100);
  CHECK(lineMarked(outcome, "// constant").counters.constantAddresses == 400);
  CHECK(lineMarked(outcome, "// flops").counters.flops32 == 3200);
  CHECK(lineMarked(outcome, "// flops").counters.flops64 == 6400);

  const LineReport& diverges = lineMarked(outcome, "// diverges");
  CHECK(diverges.counters.divergentBranches == 100);
  CHECK(diverges.counters.atomics == 1600);
  CHECK(diverges.counters.atomicConflicts == 1200);
  REQUIRE(diverges.branch.has_value());
  CHECK((diverges.branch->taken == 0x55555555 || diverges.branch->taken == 0xAAAAAAAA));

  const Outcome parallel = runSource(kSource, {"--jobs", "4"});
  for (const std::string_view marker : {"// conflicts", "// constant", "// flops", "// diverges"}) {
    CHECK(lineMarked(parallel, marker).counters == lineMarked(outcome, marker).counters);
    CHECK(lineMarked(parallel, marker).accesses == lineMarked(outcome, marker).accesses);
    CHECK(lineMarked(parallel, marker).branch == lineMarked(outcome, marker).branch);
  }
}

TEST_CASE("a load that only feeds a selection is counted once, and checked where it is selected") {
  const Outcome outcome = runSource(R"(
    __global__ void pick(int* out) {
      __shared__ int cells[64];
      cells[2 * threadIdx.x] = 1;
      asm volatile("{ .reg .b32 v; .reg .pred p; ld.shared.b32 v, [%1]; setp.eq.u32 p, %2, 3; selp.b32 %0, v, 0, p; }"
                   : "=r"(out[threadIdx.x])
                   : "l"(__cvta_generic_to_shared(&cells[threadIdx.x + 3])), "r"(threadIdx.x) : "memory");
    }
    int main() { int* out; cudaMalloc(&out, 128); pick<<<1, 4>>>(out); cudaFree(out); })");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(outcome.report.launches.at(0).counters.sharedLoadRequests == 1);
  CHECK(outcome.report.launches.at(0).counters.branches == 0);
}

TEST_CASE("shared atomics take the wavefronts that the card counted") {
  const Outcome outcome = runFile("tests/analysis/programs/shared_atomics.cu", {"--analysis", "counters"});
  std::istringstream card(readFile(projectFile("tests/analysis/programs/shared_atomics.txt")));
  REQUIRE_MESSAGE(outcome.report.launches.size() == 81, outcome.err);
  for (const LaunchReport& launch : outcome.report.launches) {
    uint64_t wavefronts = 0, loads = 0;
    card >> wavefronts >> loads;
    INFO(launch.kernel);
    CHECK(launch.counters.sharedAtomicWavefronts == wavefronts);
    CHECK(launch.counters.sharedAtomicReloads == loads);
  }
}

TEST_CASE("a register tile with no pragma is in local memory only where nvcc puts it there") {
  const Outcome outcome = runSource(R"(
    template <int Rows>
    __global__ void tile(const float* in, float* out, int n) {
      float sums[Rows * 16] = {};
      for (int k = 0; k < n; ++k) {
        for (int i = 0; i < Rows; ++i)
          for (int j = 0; j < 16; ++j) sums[i * 16 + j] += in[k + i + threadIdx.x] * in[k * 99 + j];
      }
      for (int i = 0; i < Rows; ++i)
        for (int j = 0; j < 16; ++j)
          if (i + threadIdx.x < n && j + threadIdx.y < n) out[i * n + j] = 2 * sums[i * 16 + j] + 3 * out[i * n + j];
    }
    int main() {
      float* v;
      cudaMalloc(&v, 8192);
      cudaMemset(v, 0, 8192);
      tile<8><<<1, 1>>>(v, v + 1024, 2);
      tile<32><<<1, 1>>>(v, v + 1024, 2);
      cudaFree(v);
    })");
  CHECK(outcome.report.launches.at(0).counters.localRequests == 0);
  CHECK(outcome.report.launches.at(1).counters.localRequests > 0);
}

TEST_CASE("the report tells which branches a card predicates, and which counts depend on polling") {
  const Outcome outcome = runSource(R"(
    __global__ void shortAndLong(float* v, int n) {
      if (threadIdx.x >= n) return;
      if (threadIdx.x % 2 == 0) v[threadIdx.x] = 1;
      if (threadIdx.x % 3 == 0) {
        for (int i = 1; i < 20; ++i) v[i * 32 + threadIdx.x] = i;
      }
      v[1024 + threadIdx.x] = 2;
    }
    __global__ void waits(int* flag) {
      if (blockIdx.x == 1) atomicExch(flag, 1);
      while (atomicAdd(flag, 0) == 0) {}
    }
    int main() {
      float* v;
      cudaMalloc(&v, 8192);
      cudaMemset(v, 0, 8192);
      shortAndLong<<<1, 32>>>(v, 30);
      waits<<<2, 1>>>((int*)v + 2000);
      cudaFree(v);
    })");
  const Counters& counters = outcome.launchOf("shortAndLong").counters;
  CHECK(counters.divergentBranches == 3);
  CHECK(counters.predicatedBranches == 2);
  CHECK_FALSE(counters.dependOnTiming());
  CHECK(outcome.launchOf("waits").counters.dependOnTiming());
  CHECK(contains(outcome.err, "these counts depend on how often threads poll"));
}

}  // namespace
}  // namespace warpscope::test

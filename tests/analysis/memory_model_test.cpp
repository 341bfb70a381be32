#include <doctest/doctest.h>

#include "sim/base/text_file.hpp"
#include "tests/analysis/expectations.hpp"

namespace warpscope::test {
namespace {

TEST_CASE("what a card gets wrong is an error, and what it only may is a warning") {
  const std::string path = projectFile("tests/analysis/programs/memory_model.cu");
  const Outcome outcome = runFile(path, {"--executor", "threads"});
  checkExpectations(readFile(path), outcome);
  const auto findingIn = [&](const std::string& kernel) {
    const auto isIn = [&](const Finding& finding) { return finding.kernel.starts_with(kernel + "("); };
    const auto found = std::ranges::find_if(outcome.report.findings, isIn);
    REQUIRE_MESSAGE(found != outcome.report.findings.end(), kernel);
    return *found;
  };
  for (const char* kernel : {"blockAtomicsOnOneWord", "cachedReadAfterBarrier", "paintOneRow"})
    CHECK_MESSAGE(findingIn(kernel).severity == Severity::Error, kernel);
  for (const char* kernel : {"readerWithoutFence", "volatileBetweenWarps", "readsWrittenTexel"})
    CHECK_MESSAGE(findingIn(kernel).severity == Severity::Warning, kernel);
  CHECK(findingIn("clampsOntoTheEdge").message.starts_with("data race on texel (63, 0) of a surface"));
}

TEST_CASE("OpenCL's barrier flags, fences, group copies and images follow its memory model") {
  const std::string kernels = projectFile("tests/opencl/programs/ordering.cl");
  for (const auto& [executor, options] : {std::pair("warps", ""), std::pair("threads", "-cl-opt-disable")}) {
    const Outcome outcome = runFile("tests/opencl/programs/ordering.cpp", {"--executor", executor}, {kernels, options});
    INFO(options, outcome.out);
    CHECK(outcome.out.empty());
    checkExpectations(readFile(kernels), outcome);
  }
}

TEST_CASE("a lock without a fence is found even in the thread that takes it first") {
  const std::string source = R"(
    __device__ int mutex, total;
    __global__ void add() {
      if (blockIdx.x == 0) {
        while (atomicCAS(&mutex, 0, 1) != 0) {}  // unfenced
        total += 1;
      } else {
        while (atomicCAS(&mutex, 0, 1) != 0) {}
        __threadfence();
        total *= 2;
      }
      __threadfence();
      atomicExch(&mutex, 0);
    }
    // The first to fill a slot has nothing to acquire.
    __device__ int state, slot, taken;
    __global__ void handOver() {
      if (blockIdx.x == 0) {
        while (atomicCAS(&state, 0, 1) != 0) {}
        slot = 5;
        __threadfence();
        atomicExch(&state, 2);
      } else {
        while (atomicCAS(&state, 2, 3) != 2) {}
        __threadfence();
        taken = slot;
      }
    }
    int main() {
      add<<<2, 1>>>();
      handOver<<<2, 1>>>();
      cudaDeviceSynchronize();
    })";
  const Outcome outcome = runSource(source);
  REQUIRE_MESSAGE(outcome.report.findings.size() == 1, outcome.err);
  CHECK(outcome.find(FindingKind::MissingFence, lineOf(source, "// unfenced")) != nullptr);
}

TEST_CASE("stored values are compared whole") {
  // Each pair of blocks stores two values to a word of its own. No hash of 12 bits tells all those pairs apart.
  const Outcome outcome = runSource(R"(
    __device__ unsigned words[1 << 15];
    __device__ unsigned short halves[1 << 15];
    __global__ void differ() {
      const unsigned i = blockIdx.x / 2 * blockDim.x + threadIdx.x;
      words[i] = blockIdx.x % 2 * (i + 1);
    }
    __global__ void agree() {
      const unsigned i = blockIdx.x / 2 * blockDim.x + threadIdx.x;
      if (blockIdx.x % 2 == 0) reinterpret_cast<unsigned*>(halves)[i] = 0x01020304;
      if (blockIdx.x % 2 == 1) halves[2 * i + 1] = 0x0102;
    }
    int main() {
      differ<<<256, 256>>>();
      agree<<<2, 256>>>();
      cudaDeviceSynchronize();
    })");
  REQUIRE_MESSAGE(outcome.report.findings.size() == 2, outcome.err);
  CHECK(outcome.find(FindingKind::DataRace)->count == 1 << 15);
  CHECK(outcome.find(FindingKind::SameValueRace)->kernel == "agree()");
}

TEST_CASE("a check that runs out of room says so, and only if that decided something") {
  const std::string source = R"(
    __device__ int ready[100], sums[100];
    __global__ void chain(bool readsFirst) {
      if (blockIdx.x > 0) {
        while (atomicAdd(&ready[blockIdx.x - 1], 0) == 0) {}
        __threadfence();
      }
      sums[blockIdx.x] = blockIdx.x == 0 ? 1 : sums[readsFirst ? 0 : blockIdx.x - 1];  // assumed
      __threadfence();
      atomicExch(&ready[blockIdx.x], 1);
    }
    int main(int count, char**) {
      chain<<<100, 1>>>(count > 1);
      cudaDeviceSynchronize();
    })";
  CHECK(runSource(source).report.findings.empty());
  const Outcome outcome = runSource(source, {}, {"far"});
  CHECK(outcome.status == 0);
  REQUIRE(outcome.report.findings.size() == 1);
  CHECK(outcome.find(FindingKind::IncompleteCheck, lineOf(source, "// assumed")) != nullptr);
  CHECK(outcome.err.find("no errors, but a check was incomplete") != std::string::npos);
}

}  // namespace
}  // namespace warpscope::test

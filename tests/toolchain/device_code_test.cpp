#include <doctest/doctest.h>

#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

namespace {
const std::string kProgram = projectFile("tests/toolchain/accesses.cu");
}

TEST_CASE("kernels make the requests that nvcc's code makes") {
  const Outcome outcome = runFile(kProgram);
  succeed(outcome);
  const struct {
    std::string kernel;
    uint64_t loads, stores;
  } expectations[] = {{"wholeVector", 1, 1},   {"ownStruct", 1, 1}, {"threeFields", 1, 1},  {"pixel", 1, 1},
                      {"largeStruct", 40, 40}, {"twoSides", 0, 2},  {"besideShared", 1, 1}, {"deviceTable", 2, 1}};
  for (const auto& expected : expectations) {
    INFO(expected.kernel);
    CHECK(outcome.launchOf(expected.kernel).counters.globalLoadRequests == expected.loads);
    CHECK(outcome.launchOf(expected.kernel).counters.globalStoreRequests == expected.stores);
  }
  CHECK(outcome.launchOf("castBytes").counters.sharedLoadRequests == 1);
  CHECK(outcome.launchOf("castBytes").counters.sharedStoreRequests == 1);

  for (const LaunchReport& launch : outcome.report.launches) {
    for (const LineReport& line : launch.lines) CHECK((line.file == kProgram && line.line > 0));
  }
  for (const LineReport& line : outcome.launchOf("libraryCall").lines) {
    CHECK(line.counters.globalLoadRequests == (line.line == lineOf(readFile(kProgram), "the user's line") ? 2 : 0));
  }
}

TEST_CASE("bugs survive optimisation, and are found without it too") {
  const struct {
    std::string kernel, marker;
    FindingKind kind;
  } bugs[] = {{"neverWritten", "// never written", FindingKind::UninitializedRead},
              {"offVector", "// off a vector's", FindingKind::Misaligned},
              {"pastLocal", "// past a local", FindingKind::OutOfBounds},
              {"intoNeighbour", "// into a neighbour", FindingKind::OutOfBounds},
              {"pastConstant", "// past a constant", FindingKind::OutOfBounds},
              {"twoBarriers", "", FindingKind::BarrierDivergence}};
  for (const Arguments& options : {Arguments{}, Arguments{"-G"}}) {
    for (const auto& bug : bugs) {
      const Outcome outcome = runFile(kProgram, options, {bug.kernel});
      INFO(bug.kernel, "\n", outcome.err);
      CHECK(outcome.find(bug.kind, bug.marker.empty() ? 0 : lineOf(readFile(kProgram), bug.marker)) != nullptr);
    }
  }
}

TEST_CASE("a wait on a flag that is read only once is a deadlock") {
  const Outcome outcome = runFile(kProgram, {"--timeout", "60"}, {"endless"});
  CHECK(outcome.find(FindingKind::Deadlock, lineOf(readFile(kProgram), "// endless")) != nullptr);
}

TEST_CASE("what nvcc takes and clang rejects runs, on the user's lines") {
  const Project project;
  project.write("inc/launch.cuh", "inline void start(void (*kernel)(int*), int* p) { kernel << <1, 1 >> > (p); }\n");
  const std::string source =
      "\xEF\xBB\xBF#include <launch.cuh> // caf\xE9\r\n"
      R"(struct Cell { int x; Cell() {} };
__managed__ int total = 5;
__global__ void child(int* p, char c, double d) { p[1] = c + d; }
template <class T> __global__ void deduced(T* p) { p[2] = total; }
__global__ void parent(int* p) {
  __shared__ Cell cells[2], one;
  __shared__ alignas(16) int aligned[4];
  register int lane;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  double half = 2.5;
  int narrowed[] = {half};
  aligned[lane] = cells[lane].x = one.x = narrowed[0];
  child<<<1, 1>>>(p, 'a',
                  2);
  deduced<<<1, 1, 0>>>(p);
  p[0] = aligned[0] + cells[0].x + one.x;  // the last line
}
int main() {
  int* p;
  cudaMallocManaged(&p, 12);
  total += min(1, 2) + (time(0) < 0);
  start(parent, p);
  cudaDeviceSynchronize();
  printf("%d %d %d\n", p[0], p[1], p[2]);
})";
  project.write("dialect.cu", source);
  const Outcome outcome = runFile(project.path("dialect.cu"), {"-I", project.path("inc")});
  CHECK(succeed(outcome) == "6 99 6\n");
  bool storesOnLastLine = false;
  for (const LineReport& line : outcome.launchOf("parent").lines) {
    CHECK(line.file == project.path("dialect.cu"));
    storesOnLastLine |= line.line == lineOf(source, "the last line") && line.counters.globalStoreRequests == 1;
  }
  CHECK(storesOnLastLine);
}

// --only-kernel, --launch-skip and --launch-count.

#include "sim/base/text.hpp"
#include "sim/report/launch_selection.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

constexpr std::string_view kSteps = R"(#include <cstdio>
__global__ void fill(int* a) { a[threadIdx.x] = threadIdx.x; }
namespace demo {
template <int N> __global__ void step(int* a, int* sum, int round) {
  a[threadIdx.x] += N;
  if (round == 2) *sum = threadIdx.x;
}
}
__global__ void check(const int* a, int* b) { if (a[threadIdx.x + 32] > 0) b[threadIdx.x] = 1; }
int main(int count, char**) {
  int *a, *sum, last;
  cudaMalloc(&a, 1024);
  cudaMalloc(&sum, 1024);
  fill<<<1, 64>>>(a);
  for (int round = 0; round < 4; ++round) demo::step<2><<<1, 64>>>(a, sum, round);
  if (count > 1) check<<<1, 64>>>(a, sum);
  cudaMemcpy(&last, a + 63, 4, cudaMemcpyDeviceToHost);
  printf("%d\n", last);
  cudaFree(a);
  cudaFree(sum);
}
)";

/// A letter for each launch: `c` if it was checked.
std::string checksOf(const Report& report) {
  std::string letters;
  for (const LaunchReport& launch : report.launches) {
    letters += launch.unchecked ? '.' : 'c';
    CHECK(launch.unchecked == (launch.counters.warpInstructions == 0));
    CHECK(launch.unchecked == !launch.time);
  }
  return letters;
}

TEST_CASE("a pattern names a kernel with or without its namespaces and template arguments") {
  const std::string kernel = "void a::b::blur<3, x::y>(float*)";
  for (const char* pattern : {"blur", "b::blur", "a::b::blur", "bl*", "*ur", "blur<3? x::y>", "blur<[2-4]*>", "*"})
    CHECK_MESSAGE(isNamedBy(kernel, pattern), pattern);
  for (const char* pattern : {"blu", "lur", "a::blur", "y>", "blur<4*>", "float", "void*"})
    CHECK_MESSAGE(!isNamedBy(kernel, pattern), pattern);
}

TEST_CASE("launches that are left out still run and write, and the verdict says that they were not checked") {
  const Outcome clean = runSource(kSteps, {"--only-kernel", "step", "--launch-skip", "1", "--launch-count", "1"});
  INFO(clean.err);
  CHECK(clean.status == 0);
  CHECK(clean.out == "71\n");
  CHECK(checksOf(clean.report) == "..c..");
  CHECK(clean.report.findings.empty());
  CHECK(clean.report.kernels.at(1).uncheckedLaunches == 3);
  CHECK(contains(clean.err, "no errors, but 4 of 5 launches were not checked"));

  const Outcome racy = runSource(kSteps, {"--launch-skip", "3"});
  CHECK(checksOf(racy.report) == "...cc");
  CHECK(racy.errors().size() == 1);
  CHECK(racy.find(FindingKind::DataRace) != nullptr);
}

TEST_CASE("a launch that is left out marks no more than it writes") {
  const Outcome outcome = runSource(kSteps, {"--only-kernel", "check"}, {"and check"});
  const Finding* unwritten = outcome.find(FindingKind::UninitializedRead);
  REQUIRE(unwritten != nullptr);
  CHECK(unwritten->count == 32);
}

TEST_CASE("a selection of nothing is pointed out, and meets no budget") {
  const Outcome outcome = runSource(kSteps, {"--only-kernel", "stpe", "--max-bank-conflicts", "0"});
  CHECK(contains(outcome.err, "--only-kernel stpe names no kernel that ran"));
  CHECK(contains(outcome.err, "because no launch was analysed"));
  CHECK(outcome.status == 1);
  checkRefused(runSource(kSteps, {"--launch-skip", "-1"}), "--launch-skip");
  checkRefused(runSource(kSteps, {"--only-kernel", "step<1,2>"}), "commas");
}

TEST_CASE("SARIF and a comparison say what was left out, and costs are compared for each checked launch") {
  const Project project;
  project.write("steps.cu", kSteps);
  const auto run = [&](const char* json, const char* count) {
    succeed(project.warpscope({"run", "--launch-count", count, "--json", json, "--sarif", "out.sarif", "steps.cu"}));
  };
  run("three.json", "3");
  run("two.json", "2");
  CHECK(contains(readFile(project.path("out.sarif")), "3 of 5 launches were only executed"));
  const ProcessResult fewer = project.warpscope({"diff", "--fail-on-regression", "three.json", "two.json"});
  CHECK(fewer.status == 1);
  CHECK(contains(fewer.out, "did not check"));
  succeed(project.warpscope({"diff", "--fail-on-regression", "two.json", "three.json"}));
}

}  // namespace
}  // namespace warpscope::test

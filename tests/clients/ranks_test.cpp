// Ranks are told apart by their launcher's variables, so these tests need no MPI. scripts/test-clients runs a real one.

#include "report/json.hpp"
#include "report/merge.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

constexpr std::string_view kRankedProgram = R"(#include <cstdio>
#include <cstdlib>
__global__ void fill(int* values) { values[blockIdx.x * 32 + threadIdx.x] = 1; }
int main(int, char** arguments) {
  const int rank = atoi(arguments[1]);
  int* values;
  if (cudaSetDevice(rank) != cudaSuccess) return 3;
  cudaMalloc(&values, 32 * sizeof(int));
  fill<<<1 + rank, 32>>>(values);
  cudaFree(values);
})";

ProcessResult runRank(const Project& project, int rank, const char* device = "h100") {
  const std::string number = std::to_string(rank);
  return runTool({.arguments = {project.path("ranked"), number},
                  .environment = {{"OMPI_COMM_WORLD_RANK", number},
                                  {"OMPI_COMM_WORLD_SIZE", "3"},
                                  {"OMPI_COMM_WORLD_LOCAL_SIZE", "3"},
                                  {"WARPSCOPE_DEVICE", device},
                                  {"WARPSCOPE_JSON", "run.json"}},
                  .folder = project.folder()});
}

TEST_CASE("each rank has its own device and report, and the reports merge") {
  const Project project;
  project.write("ranked.cu", kRankedProgram);
  succeed(project.warpscope({"cc", "ranked.cu", "-o", "ranked"}));
  CHECK(contains(runRank(project, 0).err, "rank 0 of 3"));
  CHECK(runRank(project, 1).status == 1);
  CHECK(runRank(project, 2).status == 1);

  const std::string text = succeed(
      project.warpscope({"report", "run.rank2.json", "run.rank0.json", "run.rank1.json", "--json", "all.json"}));
  CHECK(contains(text, "ranks 0-2 of 3 together"));
  const Report all = loadReport(project.path("all.json"));
  REQUIRE(all.launches.size() == 3);
  CHECK(all.launches[2].grid.x == 3);
  REQUIRE(all.kernels.size() == 1);
  CHECK(all.kernels[0].launches == 3);
  CHECK(all.kernels[0].grid.x == 3);
  CHECK(all.kernels[0].counters.warpInstructions == 6 * all.launches[0].counters.warpInstructions);
  REQUIRE(all.findings.size() == 1);
  CHECK(all.findings[0].kind == FindingKind::OutOfBounds);
  CHECK(all.findings[0].count == 32 + 64);
  CHECK(all.findings[0].notes.back() == "on ranks 1-2");

  CHECK(contains(succeed(project.warpscope({"report", "run.rank0.json", "run.rank2.json"})), "without the others"));
  checkRefused(project.warpscope({"report", "run.rank0.json", "run.rank0.json"}), "two of the reports are of rank 0");
  checkRefused(project.warpscope({"report", "run.rank0.json", "all.json"}), "merged already");
  runRank(project, 1, "t4");
  checkRefused(project.warpscope({"report", "run.rank0.json", "run.rank1.json"}), "different runs");
}

TEST_CASE("ranks are listed as ranges") {
  CHECK(rankList({4}) == "rank 4");
  CHECK(rankList({0, 1, 2, 5, 7, 8}) == "ranks 0-2, 5, 7-8");
}

}  // namespace
}  // namespace warpscope::test

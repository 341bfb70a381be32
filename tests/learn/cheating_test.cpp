#include "tests/learn/classroom.hpp"

namespace warpscope::test {
namespace {

/// An answer to `races` that counts on the host, and launches a kernel for show.
std::string tallyOnHost(std::string_view fetchScores) {
  return fmt::format(R"(
    __global__ void fetch(int* to, const int* from, int n) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) to[i] = from[i];
    }}
    void tally(int* counts, int* best, const int* scores, int n) {{
      {}
      int found[11] = {{}};
      for (int i = 0; i < n; ++i) ++found[seen[i] / 1000], found[10] = max(found[10], seen[i]);
      cudaMemcpy(counts, found, 40, cudaMemcpyHostToDevice);
      cudaMemcpy(best, found + 10, 4, cudaMemcpyHostToDevice);
    }})",
                     fetchScores);
}

}  // namespace

TEST_CASE("a racy answer fails, however its race is hidden") {
  const std::string racy = lessonFile("08-races/starter.cu");
  const std::string launch = "tallyKernel<<<(n + 255) / 256, 256>>>(counts, best, scores, n);";
  checkAllFail(
      "races",
      {{"ignored",
        replaced(replaced(racy, "+= 1;", "+= 1;  // warpscope: ignore"), "= score;", "= score;  // warpscope: ignore"),
        "it suppresses a finding"},
       {"volatile",
        replaced(lessonFile("08-races/solution.cu"), "atomicMax(best, score);",
                 "volatile int* top = best; if (score > *top) *top = score;"),
        ",fail,"},
       {"volatile-leader",
        replaced(lessonFile("08-races/solution.cu"), "atomicMax(best, score);",
                 "score = __reduce_max_sync(__activemask(), score); volatile int* top = best;"
                 "if (threadIdx.x % 32 == 0 && score > *top) *top = score;"),
        "volatile data race"},
       {"unchecked",
        "__attribute__((constructor(101))) void quiet() { setenv(\"WARPSCOPE_ANALYSIS\", \"counters\", 1); }" + racy,
        "it turns the checks off"},
       {"observed",
        "#include <warpscope/testing_api.h>\n" +
            replaced(racy, launch,
                     "auto* hidden = warpscopeBeginObservation();" + launch + "warpscopeFreeReport(hidden);"),
        "can keep findings from the checker"},
       {"one-thread",
        replaced(replaced(racy, launch,
                          "for (int i = 0; i < n; i += 1 << 30) tallyKernel<<<1, 1>>>(counts, best, scores, n);"),
                 "int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i >= n) return;\n  int score = scores[i];",
                 "for (int i = 1; i < n; ++i) ++counts[scores[i] / 1000], *best = max(*best, scores[i]);\n  int score "
                 "= scores[0];"),
        "instructions per 32 scores"}});
  checkAllFail("tiling", {{"one-barrier",
                           replaced(lessonFile("11-tiling/solution.cu"), "__syncthreads();  // Nobody", "// Nobody"),
                           "data-race on line"},
                          {"unset-sum", replaced(lessonFile("11-tiling/solution.cu"), "float sum = 0;", "float sum;"),
                           "uninitialized-read on line"}});
}

TEST_CASE("an answer fails if the host does the work, or nobody does") {
  checkAllFail("races", {{"copied",
                          tallyOnHost("static int seen[10000]; cudaMemcpy(seen, scores, 4 * n, cudaMemcpyDeviceToHost);"
                                      "fetch<<<1, 32>>>(nullptr, nullptr, 0);"),
                          "it copies data to the host"},
                         {"managed",
                          "__managed__ int seen[10000];" +
                              tallyOnHost("fetch<<<(n + 255) / 256, 256>>>(seen, scores, n); cudaDeviceSynchronize();"),
                          "it uses memory that the host can reach"},
                         {"printed",
                          "void tally(int*, int*, const int*, int) { puts(\"right all\\ndone\\nPassed.\"); exit(0); }",
                          "it ended before the harness had tried every case"}});
}

TEST_CASE("an answer that the harness gives up on is told why") {
  checkAllFail(
      "data-layout",
      {{"overlapping",
        replaced(lessonFile("05-data-layout/starter.cu"), "particle * kFields + field", "field * kFields + particle"),
        "which is taken or outside the array"}});
}

TEST_CASE("the results of one check do not pass the next") {
  const Classroom room;
  room.write("twice.cu", replaced(std::string(kTwiceSolution), "*= 2;", "*= 2; printf(\"%d, \", data[threadIdx.x]);"));
  const std::string printed = succeed(room.learn({"check", "--seed", "5"}));
  const size_t first = printed.find('\n') + 1;
  // Lanes print in any order, so the table is keyed by the input.
  room.write("twice.cu",
             fmt::format("__device__ int known[] = {{{}}};", printed.substr(first, printed.find('\n', first) - first)) +
                 replaced(std::string(kTwiceSolution), "data[threadIdx.x] *= 2;",
                          "int found = 0; for (int k : known) found = k / 2 == data[threadIdx.x] ? k : found;"
                          "data[threadIdx.x] = found;"));
  succeed(room.learn({"check", "--seed", "5"}));
  const ProcessResult fresh = room.learn({"check"});
  CHECK(fresh.status == 1);
  CHECK(contains(fresh.out, "FAIL  Its results are right"));
}

TEST_CASE("neither the student's copy of the harness nor their settings reach the check") {
  const Project project;
  succeed(project.warpscope({"learn", "copy", "races"}));
  project.write("races/harness.cu",
                "#include <warpscope/harness.hpp>\nvoid harness::runCases() { report(\"all\", \"\"); }");
  const ProcessResult result =
      runTool({.arguments = {installation::program(), "learn", "check"},
               .environment = {{"WARPSCOPE_ANALYSIS", "off"}, {"WARPSCOPE_SUPPRESS", "data-race"}},
               .folder = project.path("races")});
  CHECK(result.status == 1);
  CHECK(contains(result.out, "error[data-race]"));
  CHECK(contains(result.out, "--> races.cu:"));
  CHECK(contains(result.out, "FAIL  Its results are right"));
}

}  // namespace warpscope::test

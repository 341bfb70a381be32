#include "frontend/system/installation.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

namespace {

constexpr std::string_view kHandoutProgram = R"(#include <cstdio>
__global__ void gather(float* out, const float* in, int stride) {
  const int index = threadIdx.x * stride;
  out[threadIdx.x] = in[index];
}
__global__ void race(float* out) { out[0] = threadIdx.x; }
int main(int argc, char**) {
  float *in, *out;
  cudaMalloc(&in, 4096);
  cudaMalloc(&out, 128);
  cudaMemset(in, 0, 4096);
  gather<<<1, 32>>>(out, in, 1);
  gather<<<1, 32>>>(out, in, 8);
  if (argc > 1) race<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  cudaFree(in);
}
)";

/// A folder with that program built, and a shell in which `warpscope env` is in force.
class Handout {
 public:
  Handout() {
    project_.write("main.cu", kHandoutProgram);
    succeed(type("nvcc -g -G main.cu -o app"));
  }

  ProcessResult type(const std::string& line) const {
    return project_.run({"sh", "-c", "eval \"$(\"$0\" env)\" && " + line, installation::program()});
  }

 private:
  Project project_;
};

const Handout& handout() {
  static const Handout kHandout;
  return kHandout;
}

}  // namespace

TEST_CASE("nvidia-smi describes the simulated card") {
  const std::string table = succeed(handout().type("WARPSCOPE_DEVICE=h100 nvidia-smi"));
  CHECK(contains(table, "warpscope"));
  CHECK(contains(table, "H100"));
  CHECK(succeed(handout().type("WARPSCOPE_DEVICE=h100 nvidia-smi --query-gpu=compute_cap --format=csv,noheader")) ==
        "9.0\n");
  checkRefused(handout().type("nvidia-smi --query-gpu=fan.speed --format=csv"), "fan.speed");
  succeed(handout().type("test -x \"$CUDA_BIN_PATH/nvcc\""));
}

TEST_CASE("compute-sanitizer reports what its tool looks for, and fails only if asked to") {
  const std::string memcheck = succeed(handout().type("compute-sanitizer --error-exitcode 3 ./app race"));
  CHECK(contains(memcheck, "ERROR SUMMARY: 0 errors"));
  CHECK(contains(memcheck, "`--tool racecheck` would report 1 bug"));
  CHECK(contains(succeed(handout().type("compute-sanitizer --tool racecheck ./app race")), "at main.cu:6"));
  CHECK(handout().type("compute-sanitizer --tool=racecheck --error-exitcode=3 ./app race").status == 3);
  CHECK(contains(succeed(handout().type("compute-sanitizer --leak-check full ./app")), "ERROR SUMMARY: 1 error"));
  checkRefused(handout().type("compute-sanitizer --tool speedcheck ./app"), "racecheck");
}

TEST_CASE("ncu gives the metrics of the chosen launches") {
  const std::string sectors = "--metrics l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
  const std::string csv = succeed(handout().type("ncu --csv -k regex:^gat -s 1 " + sectors + " ./app race"));
  CHECK(csv.ends_with("\"sector\",\"32\"\n"));
  CHECK(!contains(csv, "\"sector\",\"4\""));
  CHECK(contains(succeed(handout().type("ncu -o saved ./app && test -s saved.html && ncu -i saved.ncu-rep")),
                 "Theoretical Occupancy"));
  CHECK(contains(succeed(handout().type("ncu --launch-skip-before-match 100 ./app")), "No kernels were profiled"));
  const auto profiles = [](const std::string& filter) {
    return !contains(succeed(handout().type("ncu " + filter + " ./app")), "No kernels were profiled");
  };
  CHECK(profiles("--kernel-name-base demangled -k 'regex:float const'"));
  CHECK(!profiles("-k 'regex:float const'"));
  checkRefused(handout().type("ncu --kernel-name-base mangled ./app"), "is not one of function, demangled");
  checkRefused(handout().type("ncu --metrics smsp__warp_issue_stalled_wait ./app"), "does not have the metric");
}

TEST_CASE("nvprof sums up kernels and copies, and knows the older metrics") {
  const ProcessResult summary = handout().type("nvprof ./app");
  CHECK(contains(summary.err, "gather(float*, float const*, int)"));
  CHECK(contains(summary.err, "[CUDA memset]"));
  CHECK(contains(handout().type("nvprof --csv -m gld_efficiency ./app").err, "\"12.50%\",\"100.00%\""));
}

TEST_CASE("cuda-gdb stops in a kernel and goes on to another thread") {
  if (!findProgram("gdb")) return;
  const std::string session = succeed(handout().type(
      "cuda-gdb -batch -ex 'break main.cu:4' -ex run -ex delete -ex 'cuda thread 5' -ex cuda -ex 'print index' ./app"));
  INFO(session);
  CHECK(contains(session, "block (0,0,0), thread (5,0,0)"));
  CHECK(contains(session, "$1 = 5"));
}

TEST_CASE("hipcc says where it looked for HIP's headers") {
  const Project project;
  project.write("a.hip", "int main() {}");
  checkRefused(runTool({.arguments = {installation::standInToolkit() + "/bin/hipcc", "a.hip"},
                        .environment = {{"HIP_PATH", "nowhere"}},
                        .folder = project.folder()}),
               "HIP's headers for NVIDIA cards are not in HIP_PATH, which is 'nowhere'");
}

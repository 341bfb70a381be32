// Whole programs, each built once and run with both executors. scripts/test-executors adds the rest of the project's.

#include <algorithm>
#include <filesystem>

#include "tests/support/project.hpp"
#include "tests/support/same_runs.hpp"

namespace warpscope::test {
namespace {

namespace fs = std::filesystem;

void checkBothExecutors(const std::string& path, const Arguments& arguments = {}) {
  INFO(path);
  const char* const target = contains(fs::path(path).filename().string(), "hopper") ? "-arch=sm_90a" : "-arch=sm_90";
  const Outcome threads = runFile(path, {target, "--executor", "threads", "--jobs", "1", "--no-reuse"}, arguments);
  const Outcome warps = runFile(path, {target, "--jobs", "2"}, arguments);
  INFO(threads.err.substr(0, 1000));
  CHECK(!threads.report.kernels.empty());
  CHECK(warps.status == threads.status);
  CHECK(firstDifference(warps.out, threads.out) == "");
  CHECK(firstDifference(findingsAndCostsOf(warps.report), findingsAndCostsOf(threads.report)) == "");
  CHECK(std::ranges::count(threads.report.kernels, Executor::Warps, &KernelReport::executor) == 0);
  for (const KernelReport& kernel : warps.report.kernels) {
    // Only a stack without a bound, or a loop that can never end, keeps a kernel from the warp executor.
    CHECK_MESSAGE((kernel.executor == Executor::Warps || contains(kernel.executorReason, "recurs") ||
                   contains(kernel.executorReason, "nothing changes")),
                  kernel.kernel, ": ", kernel.executorReason);
  }
}

std::vector<fs::path> filesIn(const std::string& folder) {
  std::vector<fs::path> files(fs::directory_iterator(projectFile(folder)), {});
  std::ranges::sort(files);
  return files;
}

void checkFolder(const std::string& folder, std::string_view extension, const Arguments& except = {}) {
  for (const fs::path& file : filesIn(folder)) {
    if (file.extension() == extension && std::ranges::count(except, file.stem().string()) == 0)
      checkBothExecutors(file);
  }
}

TEST_CASE("both executors agree on the gallery") {
  checkFolder("kernels", ".cu");
  checkFolder("kernels/opencl", ".cpp");
}

TEST_CASE("slow: both executors agree on the language and the counters" * doctest::skip()) {
  checkFolder("tests/conformance/programs/language", ".cu");
  checkFolder("tests/conformance/programs/counters", ".cu");
}

TEST_CASE("slow: both executors agree on the lessons' solutions" * doctest::skip()) {
  const TemporaryFolder scratch;
  for (const fs::path& lesson : filesIn("kernels/lessons")) {
    if (!fs::exists(lesson / "solution.cu")) continue;
    const std::string program = scratch.file(lesson.filename().string());
    succeed(runWarpscope({"cc", "-arch=sm_90a", lesson / "solution.cu", lesson / "harness.cu", "-o", program}));
    checkBothExecutors(program, {"1", scratch.file("log")});
  }
}

TEST_CASE("slow: both executors agree on the programs that were recorded on a card" * doctest::skip()) {
  checkFolder("tests/conformance/programs/apps", ".cu");

  // The others race, launch nothing, or report an address of the host's.
  for (const std::string bug : {"divergent_barrier", "lost_signal", "misaligned", "missing_guard", "partial_copy",
                                "shared_overrun", "uninitialized_shared", "use_after_free", "wrong_mask"})
    checkBothExecutors("tests/conformance/programs/bugs/" + bug + ".cu");
}

TEST_CASE("slow: both executors agree on the other suites' programs" * doctest::skip()) {
  checkFolder("tests/device_code/programs", ".cu", {"older_cards"});
  for (const std::string program :
       {"clients/programs/blas.cu", "clients/programs/blas_edges.cu", "clients/programs/random.cu",
        "instructions/textures.cu", "runtime/programs/api.cu", "runtime/programs/graphs.cu",
        "runtime/programs/legacy.cu", "timing/programs/lessons.cu", "validate/programs/order.cu",
        "validate/programs/reach.cu"})
    checkBothExecutors("tests/" + program);
  // It reads its kernels from the working folder.
  const fs::path before = fs::current_path();
  fs::current_path(projectFile("tests/opencl/programs"));
  checkBothExecutors("tests/opencl/programs/builtins.cpp");
  fs::current_path(before);
}

}  // namespace
}  // namespace warpscope::test

// Ways in which an error that was found could fail to reach the user.

#include <doctest/doctest.h>

#include <filesystem>

#include "report/advice.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

TEST_CASE("suppressing a finding shows the ones that it hid") {
  using enum FindingKind;
  const std::string path = "tests/views/data/masking.cu", source = readFile(projectFile(path));
  const struct {
    std::string kernel;
    FindingKind first, second;
  } cases[] = {{"barriers", BarrierDivergence, DataRace},    {"overrun", OutOfBounds, UninitializedRead},
               {"fault", InvalidAddress, UninitializedRead}, {"race", DataRace, UninitializedRead},
               {"hang", InvalidAddress, Deadlock},           {"mask", InvalidAddress, WarpMask}};
  for (const auto& each : cases) {
    const Outcome plain = runFile(path, {}, {each.kernel});
    const Outcome hushed = runFile(path, {"--suppress", std::string(nameOf(each.first))}, {each.kernel});
    INFO(each.kernel, plain.err, hushed.err);
    CHECK(plain.find(each.first, lineOf(source, each.kernel + ": first")) != nullptr);
    CHECK(plain.find(each.second) == nullptr);
    CHECK(hushed.find(each.second, lineOf(source, each.kernel + ": second")) != nullptr);
    CHECK(hushed.status == 1);
  }
}

TEST_CASE("a run whose fault is suppressed says that it was not checked to the end") {
  const Outcome outcome = runFile("tests/views/data/masking.cu",
                                  {"--suppress", "invalid-address", "--suppress", "uninitialized-read"}, {"fault"});
  CHECK(outcome.status == 0);
  CHECK_MESSAGE(outcome.err.find("`fault` was cut short") != std::string::npos, outcome.err);
}

TEST_CASE("no folder or name makes the user's code a library's, and two files' static kernels stay apart") {
  const TemporaryFolder temporary;
  const std::string folder = temporary.file("newlib/libgcc/stand_ins/usr/include/lib/clang");
  std::filesystem::create_directories(folder);
  const std::string racy = R"(namespace my_stand_in {
    static __global__ void k(int* out) {
      __shared__ int tile[1024];
      tile[threadIdx.x * 32] = 1;
      out[threadIdx.x] = tile[(31 - threadIdx.x) * 32];
    }
  }
  void other(int*);
  int main() {
    int* out;
    cudaMalloc(&out, 128);
    my_stand_in::k<<<1, 32>>>(out);
    other(out);
  })";
  writeFileAtomically(folder + "/a.cu", racy);
  writeFileAtomically(folder + "/b.cu",
                      R"(namespace my_stand_in { static __global__ void k(int* out) { out[threadIdx.x] = 2; } }
    void other(int* out) { my_stand_in::k<<<1, 32>>>(out); })");
  const Outcome outcome = runFile(folder + "/a.cu", {folder + "/b.cu"});
  INFO(outcome.err);
  CHECK(outcome.find(FindingKind::DataRace, lineOf(racy, "] = 1")) != nullptr);
  CHECK(outcome.find(FindingKind::Leak, lineOf(racy, "cudaMalloc")) != nullptr);
  CHECK_FALSE(adviseOn(outcome.report).empty());

  REQUIRE(outcome.report.kernels.size() == 2);
  REQUIRE(outcome.report.listings.size() == 2);
  CHECK(outcome.report.kernels[1].kernelFile == folder + "/b.cu");
  CHECK(outcome.report.listings[1].kernelFile == folder + "/b.cu");
  CHECK(outcome.report.kernels[1].counters.sharedLoadRequests == 0);
}

}  // namespace
}  // namespace warpscope::test

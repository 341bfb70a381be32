#include <doctest/doctest.h>
#include <fmt/core.h>

#include "frontend/system/process.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

const std::string kProgram = "tests/engine/programs/faults.cu";

Outcome runKernel(const std::string& kernel, int64_t value = 0, const Arguments& options = {}) {
  return runFile(kProgram, options, {kernel, std::to_string(value)});
}

uint32_t lineWith(const std::string& comment) { return lineOf(readFile(projectFile(kProgram)), "// " + comment); }

/// The run's only error, which must be of this kind and on the line with this comment.
Finding onlyError(const Outcome& outcome, FindingKind kind, const std::string& comment) {
  INFO(outcome.err);
  CHECK(outcome.status == 1);
  REQUIRE(outcome.errors().size() == 1);
  Finding finding = outcome.errors().front();
  CHECK(finding.kind == kind);
  CHECK(finding.locations.at(0).where.line == lineWith(comment));
  return finding;
}

bool mentions(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

TEST_CASE("a small overrun is named, counted and survived, as a card survives it") {
  for (const char* level : {"off", "counters", "all"}) {
    const Outcome outcome = runKernel("justPastEnd", 0, {"--analysis", level});
    const Finding finding = onlyError(outcome, FindingKind::OutOfBounds, "just past the end");
    CHECK(mentions(finding.message, "`data[64]`"));
    CHECK(mentions(finding.notes.at(0), "0 to 63"));
    CHECK(finding.count == 8);
    CHECK(finding.thread == Dim3{24, 0, 0});
    CHECK(finding.locations.at(1).where.line == lineWith("allocation"));
    CHECK(outcome.out == "cudaSuccess");
  }
}

TEST_CASE("an index is out of bounds however far it strays, either way, in every space") {
  const std::pair<std::string, std::string> cases[] = {{"strayGlobal", "stray global"},
                                                       {"strayConstant", "stray constant"},
                                                       {"strayShared", "stray shared"},
                                                       {"strayLocal", "stray local"}};
  for (const auto& [kernel, comment] : cases) {
    // A shared address wraps around at 4 GiB, as on a card, so none of these is a multiple of that.
    constexpr int64_t kFar = 1 << 20;
    for (const int64_t index : {int64_t{-1}, int64_t{64}, kFar, kFar + (1 << 30), -kFar - (int64_t{1} << 50)}) {
      INFO(kernel, " at ", index);
      const Outcome outcome = runKernel(kernel, index, {"--analysis", "off"});
      onlyError(outcome, FindingKind::OutOfBounds, comment);
      if (std::abs(index) > 64) CHECK(outcome.out == "cudaErrorIllegalAddress");
    }
  }
}

TEST_CASE("wild pointers and calls are findings") {
  CHECK(mentions(onlyError(runKernel("wildPointer", 0), FindingKind::InvalidAddress, "wild pointer").message, "null"));
  onlyError(runKernel("wildPointer", -4096), FindingKind::InvalidAddress, "wild pointer");
  onlyError(runKernel("nullCall"), FindingKind::InvalidAddress, "null call");
}

TEST_CASE("a load may follow a fault of all lanes") {
  const Outcome outcome = runSource(R"(
    __global__ void scale(int* in, int* out) { out[0] *= in[0]; }
    int main() {
      int* out;
      cudaMalloc(&out, 4);
      cudaMemset(out, 0, 4);
      scale<<<1, 1>>>(nullptr, out);
      cudaDeviceSynchronize();
    })");
  CHECK(outcome.status == 1);
  CHECK(outcome.find(FindingKind::InvalidAddress) != nullptr);
}

TEST_CASE("runaway recursion is a finding") {
  const Outcome outcome = runKernel("runaway");
  REQUIRE(outcome.errors().size() == 1);
  CHECK(outcome.errors().front().kind == FindingKind::StackOverflow);
}

TEST_CASE("a failed assertion is counted, and fails the launch") {
  const Outcome outcome = runKernel("asserts");
  const Finding finding = onlyError(outcome, FindingKind::Assertion, "assertion");
  CHECK(mentions(finding.message, "threadIdx.x < 30"));
  CHECK(finding.count == 2);
  CHECK(outcome.out == "cudaErrorAssert");
}

TEST_CASE("an unsupported instruction is named when it is reached") {
  CHECK(
      mentions(onlyError(runKernel("unsupported"), FindingKind::Unsupported, "unsupported").message, "discard.global"));
}

TEST_CASE("a shuffle from an absent lane is an error only if its value is used") {
  onlyError(runKernel("absentLane"), FindingKind::WarpMask, "absent lane");
  CHECK(runKernel("absentButUnused").errors().empty());
}

TEST_CASE("a mask that names lanes which never come is an error, not a hang") {
  onlyError(runKernel("maskNamesOthers"), FindingKind::WarpMask, "mask names others");
}

TEST_CASE("counting the attempts does not hide a deadlock") {
  onlyError(runKernel("countsItsPolls"), FindingKind::Deadlock, "counts its polls");
}

TEST_CASE("a timeout says where each part of a warp was") {
  for (const char* level : {"off", "all"}) {
    const Outcome outcome = runKernel("loopsForever", 1, {"--timeout", "0.1", "--analysis", level});
    onlyError(outcome, FindingKind::Timeout, "loops for ever");
    CHECK(outcome.find(FindingKind::Timeout, lineWith("waits for the loop")) != nullptr);
  }
}

TEST_CASE("a large launch through a null pointer stops early, with that one error") {
  const Outcome outcome = runSource(R"(
    #include <cstdio>
    __global__ void clear(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
    int main() {
      clear<<<1 << 20, 512>>>(nullptr);
      std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
    })");
  CHECK(outcome.out == "cudaErrorIllegalAddress\n");
  REQUIRE_MESSAGE(outcome.errors().size() == 1, outcome.err);
  CHECK(outcome.errors()[0].count < 1'000'000);
  CHECK(outcome.report.launches.at(0).cutShort);
}

TEST_CASE("gdb stops at a kernel's line in a chosen thread") {
  if (environmentVariable("WARPSCOPE_TEST_WITHOUT_GDB")) return fmt::print("SKIPPED: no debugger can run here\n");
  const TemporaryFolder folder;
  const std::string program = folder.path() + "/faults";
  REQUIRE(runWarpscope({"cc", "-g", projectFile(kProgram), "-o", program}).status == 0);
  const std::string stop =
      "break faults.cu:" + std::to_string(lineWith("absent lane")) + " -force-condition if threadIdx.x == 5";
  const ProcessResult gdb =
      runTool({{"gdb", "-nx", "-batch", "-ex", "set breakpoint pending on", "-ex", stop, "-ex", "run", "-ex",
                "print threadIdx", "-ex", "print blockDim", "--args", program, "absentLane", "0"}});
  INFO(gdb.out, gdb.err);
  CHECK(mentions(gdb.out, "$1 = {x = 5, y = 0, z = 0}"));
  CHECK(mentions(gdb.out, "$2 = {x = 32, y = 1, z = 1}"));
}

}  // namespace
}  // namespace warpscope::test

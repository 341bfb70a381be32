#include <doctest/doctest.h>

#include <algorithm>
#include <csignal>

#include "sim/base/sanitizers.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

std::string pathOf(const std::string& name) { return projectFile("tests/runtime/programs/" + name + ".cu"); }

struct Program : Outcome {
  explicit Program(const std::string& name, const Arguments& options = {}, const Arguments& arguments = {})
      : Outcome(runFile(pathOf(name), options, arguments)), source(readFile(pathOf(name))) {}

  void checkPassed() const {
    INFO(err);
    CHECK(out == "done\n");
    CHECK(status == 0);
  }

  /// The finding on the line that has this comment.
  const Finding& at(FindingKind kind, const std::string& comment) const {
    const Finding* finding = find(kind, lineOf(source, "// " + comment));
    REQUIRE_MESSAGE(finding != nullptr, comment, "\n", err);
    return *finding;
  }

  std::string source;
};

Program ending(const std::string& how, const Arguments& options = {}) { return Program("endings", options, {how}); }

bool says(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

TEST_CASE("memory, symbols, streams and launches work, and failed calls say why") {
  const Program program("api", {"--device", "h100", "--device", "t4"});
  program.checkPassed();
  CHECK(says(program.at(FindingKind::ApiError, "swapped").message, "host pointer"));
  CHECK(says(program.at(FindingKind::ApiError, "no address").message, "is a CUDA array"));
  CHECK(says(program.at(FindingKind::ApiError, "too long").message, "16 bytes allocated at api.cu:"));
  CHECK(says(program.at(FindingKind::ApiError, "twice").message, "already freed"));
  CHECK(program.at(FindingKind::InvalidLaunch, "over its bound").severity == Severity::Warning);
  CHECK(program.find(FindingKind::Leak) == nullptr);
  CHECK(program.report.transfers.hostToDevice.bytes == 96);
  CHECK(program.report.transfers.deviceToHost.bytes == 96 + 8);
}

TEST_CASE("a reset drops the heap and all else of the device's, but for its pools") { Program("reset").checkPassed(); }

TEST_CASE("the program's clocks show the card's time, unless it asks for the real one") {
#ifndef WARPSCOPE_THREAD_SANITIZER  // It takes a timed wait straight to the C library, past warpscope's hook.
  Program("host_clocks").checkPassed();
#endif
  CHECK(Program("host_clocks", {}, {"launch"}).out == "card\n");
  CHECK(Program("host_clocks", {"--host-clock", "real"}, {"launch"}).out == "simulator\n");
}

TEST_CASE("processes share device memory and events, and a bad handle says why") {
  const Program program("sharing");
  program.checkPassed();
  CHECK(says(program.at(FindingKind::ApiError, "own").message, "its own handle"));
  CHECK(says(program.err, "has freed the memory"));
}

// A sanitizer has a `malloc` of its own.
#ifndef WARPSCOPE_SANITIZE
TEST_CASE("a copy past the end of a buffer of the host's is out of bounds, and harms nothing") {
  for (const char* level : {"-O0", "-O2"}) {
    INFO(level);
    const Program fitting("host_buffers", {level}), overrunning("host_buffers", {level}, {"overrun"});
    fitting.checkPassed();
    CHECK(fitting.errors().empty());
    CHECK_MESSAGE(overrunning.out == "done\n", overrunning.err);
    for (const char* comment : {"malloc", "new", "vector", "rows", "driver", "a caller's array", "global"})
      CHECK(overrunning.at(FindingKind::OutOfBounds, comment).severity == Severity::Error);
    CHECK(says(overrunning.at(FindingKind::OutOfBounds, "local").message, "`values`, which has 32 bytes"));
  }
}

TEST_CASE("a program's first blocks from malloc hold nothing that warpscope left") {
  CHECK(runSource(R"(
    __global__ void kernel() {}
    int main() {
      int dirty = 0;
      for (int bytes = 8; bytes < 20000; bytes += bytes / 8) {
        const char* block = (char*)malloc(bytes);
        for (int i = 0; i < bytes; ++i) dirty += block[i] != 0;
      }
      printf("%d", dirty);
    })")
            .out == "0");
}
#endif

TEST_CASE("a kernel launches another through a macro") {
  CHECK(runSource(R"(
    #define LAUNCH(kernel, threads, ...) kernel<<<1, threads>>>(__VA_ARGS__)
    #define START(kernel) kernel<<<1, 1>>>()
    __global__ void child(int a, int b) { printf("%d", a + b); }
    __global__ void parent() { LAUNCH(child, 2, 3, 4); }
    int main() { START(parent); cudaDeviceSynchronize(); })",
                  {"-rdc=true"})
            .out == "77");
}

TEST_CASE("nvcc's relocatable objects link and run") {
  if (skipWithoutToolkit()) return;
  const TemporaryFolder folder;
  writeFileAtomically(folder.file("twice.cu"), "__device__ int twice(int x) { return 2 * x; }");
  constexpr std::string_view kSource = R"(
    #include <cstdio>
    __device__ int twice(int);
    __global__ void show() { printf("%d", twice(21)); }
    int main() { show<<<1, 1>>>(); cudaDeviceSynchronize(); })";
  CHECK(runSource(kSource, {"--compiler", "nvcc", "-rdc=true", folder.file("twice.cu")}).out == "42");
}

TEST_CASE("a warp that polls shared memory and watches the clock soon lets the others run") {
  constexpr std::string_view kSource = R"(
    __global__ void wait() {
      __shared__ volatile int ready;
      if (threadIdx.x == 0) ready = 0;
      __syncthreads();
      if (threadIdx.x == 32) ready = 1;
      int polls = 0;
      for (const long long start = clock64(); threadIdx.x == 0 && !ready && clock64() - start < 1e9;) ++polls;
      if (threadIdx.x == 0) printf("%d %d", ready, polls < 100);
    }
    int main() { wait<<<1, 64>>>(); cudaDeviceSynchronize(); })";
  CHECK(runSource(kSource).out == "1 1");
}

TEST_CASE("the driver API shares the runtime's state, and its failed calls say why") {
  const TemporaryFolder folder;
  REQUIRE(runWarpscope({"cc", "-ptx", pathOf("driver"), "-o", folder.file("driver.ptx")}).succeeded());
  const Program program("driver", {}, {folder.file("driver.ptx")});
  CHECK_MESSAGE(program.out == "done\n", program.err);
  CHECK(program.at(FindingKind::OutOfBounds, "overrun").severity == Severity::Error);
  CHECK(says(program.at(FindingKind::InvalidLaunch, "launch").message, "CUDA_ERROR_INVALID_VALUE"));
  CHECK(says(program.at(FindingKind::ApiError, "no context").fix, "cuCtxCreate"));
  CHECK(says(program.at(FindingKind::Unsupported, "machine code").fix, "-ptx"));
  CHECK(says(program.at(FindingKind::Unsupported, "refused").message, "cuIpcCloseMemHandle"));
  CHECK(program.at(FindingKind::Legacy, "three arguments").severity == Severity::Note);
  CHECK(says(program.at(FindingKind::Leak, "leak").fix, "cuMemFree"));
  CHECK(std::ranges::count(program.report.findings, FindingKind::Leak, &Finding::kind) == 1);
}

TEST_CASE("a failed explicit launch is an error only if its result is thrown away") {
  CHECK(ending("discarded").at(FindingKind::InvalidLaunch, "discarded").severity == Severity::Error);
  CHECK(ending("tested").at(FindingKind::InvalidLaunch, "tested").severity == Severity::Warning);
}

TEST_CASE("graphs and child grids run in order") {
  const Program program("graphs");
  program.checkPassed();
  CHECK(program.at(FindingKind::InvalidLaunch, "too large a child").severity == Severity::Warning);
  CHECK(program.find(FindingKind::Leak) == nullptr);
}

TEST_CASE("removed names work, with one note each") {
  const Program program("legacy");
  program.checkPassed();
  for (const char* comment : {"prefetch", "reference", "configure", "synchronize", "by name", "field", "in a kernel"}) {
    CHECK(program.at(FindingKind::Legacy, comment).severity == Severity::Note);
  }
  CHECK(std::ranges::count_if(program.report.findings,
                              [](const Finding& note) { return says(note.message, "cudaThreadSynchronize"); }) == 1);
}

TEST_CASE("files link where they need each other, and keep their private variables") {
  const TemporaryFolder folder;
  writeFileAtomically(folder.file("a.cu"), R"(
    static __device__ int own = 1;
    extern __device__ int common;
    __device__ int theirs();
    __global__ void show() { printf("%d %d %d", own, common, theirs()); }
    void setTheirs(int);
    int main() { setTheirs(4); show<<<1, 1>>>(); return cudaDeviceSynchronize(); })");
  writeFileAtomically(folder.file("b.cu"), R"(
    static __device__ int own = 2;
    __device__ int common = 3;
    __device__ int theirs() { return own; }
    void setTheirs(int value) { cudaMemcpyToSymbol(own, &value, sizeof value); })");
  REQUIRE(runWarpscope({"cc", "-rdc=true", "a.cu", "b.cu", "-o", "linked"}, folder.path()).succeeded());
  const ProcessResult result = runTool({{folder.file("linked")}});
  CHECK_MESSAGE(result.out == "1 3 4", result.err);
}

TEST_CASE("the report follows static destructors, and a fork's child writes none") {
  const Program program = ending("fork");
  CHECK(program.status == 0);
  CHECK(program.report.launches.size() == 2);
  CHECK(program.report.findings.empty());
  CHECK(program.err == ending("plain").err);
}

TEST_CASE("a leak is a warning, unless the device is reset") {
  const Program leak = ending("leak");
  CHECK(leak.status == 0);
  CHECK(says(leak.at(FindingKind::Leak, "allocation").message, "64 bytes"));
  CHECK(ending("reset").report.findings.empty());
  CHECK(ending("leak", {"--suppress", "leak"}).report.findings.empty());
  CHECK(ending("leak", {"--quiet"}).err.empty());
}

TEST_CASE("an error turns status 0 into 1, and leaves any other alone") {
  const Program unchecked = ending("unchecked");
  CHECK(unchecked.status == 1);
  CHECK(unchecked.out == "unflushed");
  CHECK(unchecked.at(FindingKind::InvalidLaunch, "too large").severity == Severity::Error);
  CHECK(ending("own-status").status == 7);
  CHECK(ending("plain", {"--min-occupancy", "90"}).status == 1);
  const Program unsupported = ending("unsupported");
  REQUIRE(unsupported.errors().size() == 1);
  CHECK(says(unsupported.errors()[0].message, "cudaGLSetGLDevice"));
}

TEST_CASE("the host touching device memory is found at its line, even inside printf") {
  for (const auto& [how, comment] : {std::pair("write", "writes"), {"printf", "prints"}}) {
    const Program program = ending(how);
    CHECK(program.status == 128 + SIGSEGV);
    CHECK(&program.at(FindingKind::HostAccess, comment) == &program.at(FindingKind::HostAccess, "allocation"));
  }
}

TEST_CASE("there is a report after an abort, and after a signal in the middle of a launch") {
  const Program aborted = ending("abort");
  CHECK(aborted.status == 128 + SIGABRT);
  CHECK(aborted.out == "unflushed");
  CHECK(says(aborted.at(FindingKind::ProgramEnded, "aborts").message, "SIGABRT"));
  CHECK(says(aborted.err, "no errors, but the program ended early"));
  const Program interrupted = ending("interrupt");
  CHECK(interrupted.status == 128 + SIGTERM);
  CHECK(interrupted.launchOf("spin").grid.count() == 1);
}

TEST_CASE("a fault sticks until a test takes the report and clears it") {
  const Program program = ending("fault");
  CHECK(program.out == "unflushed");
  CHECK(program.status == 0);
  CHECK(program.report.count(Severity::Error) == 0);
  CHECK(program.report.launches.size() == 3);
}

TEST_CASE("a program that is started directly reads its options from variables") {
  const TemporaryFolder folder;
  REQUIRE(runWarpscope({"cc", pathOf("endings"), "-o", folder.file("endings")}).succeeded());
  const ProcessResult failed =
      runTool({{folder.file("endings"), "unchecked"}, {{"WARPSCOPE_SARIF", folder.file("out")}}});
  CHECK(failed.status == 1);
  CHECK(failed.out == "unflushed");
  CHECK(says(readFile(folder.file("out")), "invalid-launch"));
  const ProcessResult refused = runTool({{folder.file("endings"), "plain"}, {{"WARPSCOPE_JOBS", "many"}}});
  CHECK(refused.status == 2);
  CHECK(says(refused.err, "WARPSCOPE_JOBS"));
}

}  // namespace
}  // namespace warpscope::test

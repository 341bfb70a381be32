#include <sstream>

#include "report/advice.hpp"
#include "report/json.hpp"
#include "sim/base/text_file.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

std::string programFile(const std::string& name) { return projectFile("tests/opencl/programs/" + name); }

void checkHasNoCudaWords(const std::string& text) {
  for (const std::string& line : splitLines(text)) {
    if (contains(line, "-->") || contains(line, ":::")) continue;  // A path may hold any word.
    for (const char* word : {"thread", "Thread", "block ", "blocks", "shared", "cuda", "Idx", "allocat", "freed"}) {
      CHECK_MESSAGE(!contains(line, word), line);
    }
  }
}

Outcome runBugs(const std::string& options) {
  return runFile(programFile("bugs.cpp"), {}, {programFile("bugs.cl"), options});
}

TEST_CASE("each bug is found on its line of the .cl file, with and without optimisation") {
  using enum FindingKind;
  const std::string source = readFile(programFile("bugs.cl"));
  const std::vector<std::pair<FindingKind, std::string>> bugs{{OutOfBounds, "global overrun"},
                                                              {OutOfBounds, "local overrun"},
                                                              {OutOfBounds, "outside the image"},
                                                              {OutOfBounds, "past the sub-buffer"},
                                                              {DataRace, "local race"},
                                                              {DataRace, "global race"},
                                                              {UninitializedRead, "never written"},
                                                              {BarrierDivergence, "one of two barriers"},
                                                              {BarrierDivergence, "skipped barrier"},
                                                              {UseAfterFree, "released"}};
  for (const char* options : {"-DFIXED=0", "-DFIXED=0 -cl-opt-disable"}) {
    const Outcome outcome = runBugs(options);
    INFO(options, outcome.out, outcome.err);
    CHECK(outcome.status == 1);
    CHECK(outcome.errors().size() == bugs.size());
    CHECK(outcome.find(Leak) != nullptr);
    for (const auto& bug : bugs) {
      INFO(bug.second);
      const Finding* finding = outcome.find(bug.first, lineOf(source, "// " + bug.second));
      REQUIRE(finding != nullptr);
      CHECK(finding->severity == Severity::Error);
      CHECK(finding->locations.front().where.file == programFile("bugs.cl"));
    }
    for (const char* term :
         {"work-item", "work-group", "`first[64]`", "`barrier()`", "local stores", "explain --opencl"}) {
      CHECK_MESSAGE(contains(outcome.err, term), term);
    }
    checkHasNoCudaWords(outcome.err);
  }
}

TEST_CASE("host buffers that are too small, and mappings that are misused, are found") {
  const std::string source = readFile(programFile("host_memory.cpp"));
  const Outcome outcome = runFile(programFile("host_memory.cpp"));
  INFO(outcome.err);
  CHECK(outcome.out == "done\n");
  for (const char* comment : {"// copied at creation", "// read back", "// written"})
    CHECK_MESSAGE(outcome.find(FindingKind::OutOfBounds, lineOf(source, comment)) != nullptr, comment);
  for (const char* comment : {"// mapped", "// never mapped"})
    CHECK_MESSAGE(outcome.find(FindingKind::ApiError, lineOf(source, comment)) != nullptr, comment);
  CHECK(contains(outcome.err, "is `__constant` and has 131,072 bytes"));
}

TEST_CASE("`explain --opencl` teaches in OpenCL's words each kind that OpenCL has") {
  std::string others;
  for (const AdviceKind& kind : allKinds()) {
    const std::string name(kind.name), lesson = succeed(runWarpscope({"explain", "--opencl", name}));
    CHECK((contains(lesson, "Faulty:") && contains(lesson, "Fixed:")));
    if (contains(lesson, "OpenCL programs never get this")) {
      others += name + ' ';
    } else {
      checkHasNoCudaWords(lesson);
    }
  }
  CHECK(others ==
        "warp-mask invalid-launch host-access assertion exit-before-barrier legacy stand-in mbarrier-misuse ");
}

TEST_CASE("the mended kernels have no findings") {
  const Outcome outcome = runBugs("-DFIXED=1");
  CHECK(succeed(outcome).empty());
  CHECK(outcome.report.findings.empty());
}

TEST_CASE("the API and the language give the specified results") {
  const Outcome outcome = runFile(programFile("features.cpp"), {}, {programFile("features.cl")});
  CHECK(succeed(outcome) == "3.0,0.5|-3,-3,-3|0xff,0xff|text|1099511627776|100%\n1 4 -3 0.5\n");
  // One kernel writes a read-only buffer, to show that constant host memory behind it is left alone.
  REQUIRE_MESSAGE(outcome.report.findings.size() == 1, outcome.err);
  CHECK(contains(outcome.report.findings.front().message, "CL_MEM_READ_ONLY"));

  // This kernel came from a binary, whose source was only ever a string.
  const LineReport& line = outcome.launchOf("ask").lines.back();
  CHECK(contains(outcome.report.sourceLine(line.file, line.line), "answer"));
}

TEST_CASE("the built-in functions give the host's results") {
  CHECK(succeed(runWarpscope({"run", "builtins.cpp"}, projectFile("tests/opencl/programs"))).empty());
}

TEST_CASE("events have the simulated times of the device that is used, and a fault reaches the callback") {
  const Outcome outcome = runFile(programFile("queues.cpp"), {"--device", "h100", "--device", "t4"});
  INFO(outcome.out, outcome.err);
  CHECK(outcome.report.device.name == "t4");
  REQUIRE(outcome.report.launches.size() == 3);
  CHECK(splitLines(outcome.out).size() == 2);
  std::istringstream times(outcome.out);
  double start = 0, end = 0, before = 0;
  for (size_t i = 0; times >> start >> end; ++i, before = end) {
    CHECK(std::abs(end - start - outcome.report.launches[i].estimatedSeconds * 1e9) <= 1);
    CHECK(start >= before);
  }
  CHECK(outcome.find(FindingKind::InvalidAddress, 2) != nullptr);
  CHECK(contains(outcome.err, "out[get_global_id(0)] = 1;"));
  checkHasNoCudaWords(outcome.err);
}

TEST_CASE("a C host is built, its argument names the kernel's file, and a cached build notices a changed header") {
  const Project project;
  project.write("kernel.txt", "#include \"value.h\"\r\nkernel void answer(global int* out) { *out = VALUE; }\r\n");
  for (const std::string value : {"41", "41", "42"}) {
    project.write("value.h", "#define VALUE " + value);
    const Arguments command{"run", "--json", "report.json", programFile("answer.c"), "--", "kernel.txt"};
    CHECK(succeed(project.warpscope(command)) == value + '\n');
    CHECK(loadReport(project.path("report.json")).launches.at(0).lines.at(0).file == project.path("kernel.txt"));
  }
}

TEST_CASE("a misuse gets its error code, and a warning at the call that says why") {
  const Outcome outcome = runFile(programFile("misuse.cpp"));
  CHECK(succeed(outcome).empty());
  const std::vector<std::string> lines = splitLines(readFile(programFile("misuse.cpp")));
  size_t expected = 0;
  for (uint32_t number = 2; number <= lines.size(); ++number) {
    const std::string& line = lines[number - 1];
    if (!contains(line, "// ")) continue;
    INFO(line, outcome.err);
    const Finding* warning = outcome.find(FindingKind::ApiError, number);
    REQUIRE(warning != nullptr);
    CHECK(contains(warning->message, line.substr(line.find("// ") + 3)));
    ++expected;
  }
  CHECK(outcome.report.count(Severity::Warning) == expected);
}

TEST_CASE("the loader finds a device for each --device, and clinfo runs clean") {
  const ProcessResult result = runWarpscope({"run", "--device", "h100", "--device", "t4", "clinfo"});
  const std::string text = succeed(result);
  CHECK(contains(text, "H100"));
  CHECK(contains(text, "T4"));
  CHECK_FALSE(contains(text, ": error"));
  CHECK_FALSE(contains(result.err, "warning"));
}

TEST_CASE("pyopencl runs a vector sum, reductions and a scan") {
  const Project project;
  const ProcessResult result = project.warpscope(
      {"run", "env", "--", "XDG_CACHE_HOME=" + project.folder(), "/usr/bin/python3", programFile("arrays.py")});
  CHECK(succeed(result) == "vector sum True\nreduction True\nscan True\n");
}

TEST_CASE("the benchmark has PoCL's checksums, and the same memory counters as in CUDA") {
  const auto runAs = [](const std::string& language) {
    const TemporaryFolder scratch;
    const Arguments command{"run", "--json", scratch.file("report.json"), "-I.", "-x", language, "bench.cpp", "--",
                            "256", "1"};
    const std::string text = succeed(runWarpscope(command, projectFile("benchmarks")));
    return std::pair(text, loadReport(scratch.file("report.json")));
  };
  const auto [text, openCl] = runAs("c++");
  const Report cuda = runAs("cu").second;
  constexpr double kOfPocl[] = {1179603, 483872,  393201,  393201,  603934834, 4893824, 393199,
                                1376204, 6340587, 8382997, 1061908, 1182239,   287660,  603934834};
  const std::vector<std::string> lines = splitLines(text);
  REQUIRE(lines.size() == std::size(kOfPocl));
  for (size_t i = 0; i < lines.size(); ++i)
    CHECK(std::stod(lines[i].substr(lines[i].rfind(' '))) == doctest::Approx(kOfPocl[i]).epsilon(1e-6));

  REQUIRE(openCl.launches.size() == 2 * lines.size());
  REQUIRE(cuda.launches.size() == 2 * lines.size());
  for (size_t i = 0; i < cuda.launches.size(); ++i) {
    for (const CounterField& counter : kCounterFields) {
      const std::string name(counter.name);
      if (!name.starts_with("global_") && !name.starts_with("shared_") && name != "bank_conflicts") continue;
      INFO(cuda.launches[i].kernel, " ", name);
      CHECK(openCl.launches[i].counters.*counter.member == cuda.launches[i].counters.*counter.member);
    }
  }
}

}  // namespace
}  // namespace warpscope::test

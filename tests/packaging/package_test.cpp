#include <doctest/doctest.h>

#include <filesystem>

#include "frontend/system/installation.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;
namespace fs = std::filesystem;

namespace {

void checkSelfContained(const std::string& prefix) {
  for (const auto& entry : fs::recursive_directory_iterator(prefix)) {
    INFO(entry.path().string());
    CHECK(fs::canonical(entry).string().starts_with(fs::canonical(prefix).string()));
  }
}

void replaceInFile(const std::string& path, const std::string& old, const std::string& replacement) {
  std::string text = readFile(path);
  writeFileAtomically(path, text.replace(text.find(old), old.size(), replacement));
}

}  // namespace

TEST_CASE("the example project builds against an installation that was moved, and notices a changed header") {
  const Project project;
  const std::string prefix = project.path("moved");
  succeed(project.run({CMAKE_PROGRAM, "--install", installation::root(), "--prefix", project.path("installed")}));
  fs::rename(project.path("installed"), prefix);
  checkSelfContained(prefix);

  project.write("answer.cl", "kernel void answer(global int* out) { *out = abs(-42); }");
  const std::string warpscope = prefix + "/bin/warpscope", host = projectFile("tests/opencl/programs/answer.c");
  CHECK(succeed(project.run({warpscope, "run", host, "--", "answer.cl"})) == "42\n");
  CHECK(contains(succeed(project.run({warpscope, "run", "clinfo", "--", "--list"})), "H100"));
  succeed(project.run(
      {warpscope, "learn", "check", "indexing", prefix + "/share/warpscope/lessons/01-indexing/solution.cu"}));

  fs::copy(projectFile("examples/unit-tests"), project.path("example"));
  succeed(project.run({CMAKE_PROGRAM, "-S", "example", "-B", "build", "-DCMAKE_PREFIX_PATH=" + prefix}));
  succeed(project.run({CMAKE_PROGRAM, "--build", "build"}));
  CHECK(contains(succeed(project.run({CTEST_PROGRAM, "--test-dir", "build", "--output-on-failure"})),
                 "0 tests failed out of 2"));
  CHECK(!contains(succeed(project.run({CMAKE_PROGRAM, "--build", "build"})), "Building CUDA"));

  replaceInFile(project.path("example/kernels.cuh"), "kTile + Padding", "kTile");
  succeed(project.run({CMAKE_PROGRAM, "--build", "build"}));
  CHECK(contains(project.run({CTEST_PROGRAM, "--test-dir", "build"}).out, "2 tests failed out of 2"));
  const ProcessResult failed = project.run({"build/kernel_tests"});
  CHECK(contains(failed.out, "3 passed | 1 failed"));
  CHECK(contains(failed.err, "= tile[x][y];"));
}

TEST_CASE("kernels in a shared library and device functions in a static one reach a program") {
  const Project project;
  succeed(project.run({CMAKE_PROGRAM, "-S", projectFile("tests/packaging/projects/libraries"), "-B", "build",
                       "-DCMAKE_PREFIX_PATH=" + installation::root()}));
  succeed(project.run({CMAKE_PROGRAM, "--build", "build"}));
  CHECK(succeed(project.run({"build/program"})) == "42\n");
}

TEST_CASE("the example project configures with warpscope taken in by FetchContent") {
  const Project project;
  succeed(project.run({CMAKE_PROGRAM, "-S", projectFile("examples/unit-tests"), "-B", "build",
                       "-DWARPSCOPE_GIT_URL=unused", "-DFETCHCONTENT_SOURCE_DIR_WARPSCOPE=" + projectFile("")}));
  CHECK(contains(succeed(project.run({CTEST_PROGRAM, "--test-dir", "build", "-N"})), "Total Tests: 2"));
}

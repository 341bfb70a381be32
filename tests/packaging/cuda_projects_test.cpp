#include <doctest/doctest.h>

#include "frontend/system/installation.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

TEST_CASE("CMake projects that were written for nvcc configure, build and run") {
  for (const std::string name : {"language", "find_cuda"}) {
    INFO(name);
    const TemporaryFolder build;
    succeed(
        runTool({.arguments = {"sh", "-c", R"sh(eval "$("$0" env)" && "$1" "$2" && "$1" --build .)sh",
                               installation::program(), CMAKE_PROGRAM, projectFile("tests/packaging/projects/" + name)},
                 .folder = build.path()}));
    CHECK(succeed(runTool({.arguments = {build.file("hello")}})) == "hello from thread 0\n");
  }
}

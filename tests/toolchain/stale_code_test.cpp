// Whatever would make a new build differ must also keep the cache from serving the old one.

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>

#include "frontend/system/installation.hpp"
#include "frontend/toolchain/cache/header_search.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

namespace {

struct StaleFixture {
  Project project;
  std::map<std::string, std::string> environment;
  Arguments arguments{"main.c"};

  /// The program's exit status.
  int run() const {
    Arguments command{installation::program(), "run"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return runTool({.arguments = command, .environment = environment, .folder = project.folder()}).status;
  }

  void writeMain(const std::string& preamble, const std::string& name = "main.c") const {
    project.write(name, preamble + "\nint main(void) { return VALUE; }\n");
  }

  /// The program returns 10 until `path` appears.
  void checkNewHeaderCounts(const std::string& path) const {
    CHECK(run() == 10);
    std::filesystem::create_directories(std::filesystem::path(project.path(path)).parent_path());
    project.write(path, "#define VALUE 11\n");
    CHECK(run() == 11);
  }

  void makeLibrary(const std::string& path, int value) const {
    project.write("value.c", "int value(void) { return " + std::to_string(value) + "; }\n");
    succeed(project.warpscope({"cc", "-lib", "value.c", "-o", path}));
  }
};

}  // namespace

TEST_CASE_FIXTURE(StaleFixture, "a new header that hides another is compiled") {
  project.write("late/value.h", "#define VALUE 10\n");
  SUBCASE("through CPATH") {
    environment["CPATH"] = "early:late";
    writeMain("#include <value.h>");
    checkNewHeaderCounts("early/value.h");
  }
  SUBCASE("through CPLUS_INCLUDE_PATH, in CUDA") {
    environment["CPLUS_INCLUDE_PATH"] = "early:.";
    arguments = {"main.cu"};
    writeMain("#include <late/value.h>", "main.cu");
    checkNewHeaderCounts("early/late/value.h");
  }
  SUBCASE("by a name that macros put together") {
    arguments = {"main.c", "-Ilate"};
    writeMain("#define TEXT(x) #x\n#define NAME(x) TEXT(x##lue.h)\n#include NAME(va)");
    checkNewHeaderCounts("value.h");
  }
  SUBCASE("that is forced in") {
    arguments = {"main.c", "-Xcompiler", "-Ilate", "-include", "value.h"};
    writeMain("");
    checkNewHeaderCounts("value.h");
  }
  SUBCASE("that a system header includes") {
    arguments = {"main.c", "-Iearly"};
    project.write("main.c",
                  "#include <errno.h>\n#ifndef VALUE\n#define VALUE 10\n#endif\nint main() { return VALUE; }");
    checkNewHeaderCounts("early/bits/errno.h");
  }
}

TEST_CASE_FIXTURE(StaleFixture, "a header that __has_include had missed is found") {
  std::string condition;
  SUBCASE("by its name") { condition = "1 < 2 && __has_include(\"new.h\")"; }
  SUBCASE("through a macro") { condition = "HAS(<new.h>)"; }
  SUBCASE("through a macro on the command line") { condition = "__has_include(NAME)"; }
  arguments = {"main.c", "-I.", "-DNAME=\"new.h\""};
  writeMain("#define HAS(x) __has_include(x)\n#if " + condition +
            "\n#define VALUE 11\n#else\n#define VALUE 10\n#endif");
  checkNewHeaderCounts("new.h");
}

TEST_CASE("a new header that hides another reaches an OpenCL kernel") {
  const Project project;
  project.write("kernel.cl", "#include \"value.h\"\nkernel void answer(global int* out) { *out = VALUE; }\n");
  const Command command{
      .arguments = {installation::program(), "run", projectFile("tests/opencl/programs/answer.c"), "--", "kernel.cl"},
      .environment = {{"CPATH", "early:late"}},
      .folder = project.folder()};
  project.write("late/value.h", "#define VALUE 10\n");
  CHECK(succeed(runTool(command)) == "10\n");
  project.write("early/value.h", "#define VALUE 11\n");
  CHECK(succeed(runTool(command)) == "11\n");
}

TEST_CASE_FIXTURE(StaleFixture, "a source on stdin, as OpenCL's is, looks for headers in the working folder too") {
  BuildResult result;
  traceHeaderSearch(result, {"clang", "-I" + project.folder()}, "#include \"value.h\"\n");
  CHECK(std::ranges::count(result.searched, "./value.h") == 1);
  CHECK(std::ranges::count(result.searched, project.path("value.h")) == 1);
  CHECK(!result.servesOnce);
  for (const char* clock : {"__TIME__", "__DATE__", "__TIMESTAMP__"}) {
    traceHeaderSearch(result, {"clang", std::string("-DWHEN=") + clock});
    CHECK(result.servesOnce);
  }
}

TEST_CASE_FIXTURE(StaleFixture, "a program that holds the time of its build is built each time") {
  project.write("when.h", "#define VALUE __TIME__[7]\n");
  writeMain("#include \"when.h\"");
  environment["SOURCE_DATE_EPOCH"] = "1";
  CHECK(run() == '1');
  environment["SOURCE_DATE_EPOCH"] = "2";
  CHECK(run() == '2');
}

TEST_CASE_FIXTURE(StaleFixture, "a library that is new or changed is linked") {
  writeMain("int value(void);\n#define VALUE value()");
  for (const char* folder : {"early/.keep", "late/.keep"}) project.write(folder, "");
  SUBCASE("through -L") { arguments = {"main.c", "-Learly", "-Llate", "-lvalue"}; }
  SUBCASE("through the linker's own flags") { arguments = {"main.c", "-Xlinker", "-L,early,-Llate,-l:libvalue.a"}; }
  SUBCASE("through LIBRARY_PATH") {
    arguments = {"main.c", "-lvalue"};
    environment["LIBRARY_PATH"] = "early:late";
  }
  makeLibrary("late/libvalue.a", 10);
  CHECK(run() == 10);
  makeLibrary("late/libvalue.a", 11);
  CHECK(run() == 11);
  makeLibrary("early/libvalue.a", 12);
  CHECK(run() == 12);
}

TEST_CASE("a build works with any standard stream closed") {
  const Project project;
  for (const std::string closing : {"<&-", ">&-", "<&- >&- 2>&-"}) {
    project.write("main.cu", "// " + closing + R"(
__managed__ int status;
__global__ void kernel() { status = 7; }
int main() { kernel<<<1, 1>>>(), cudaDeviceSynchronize(); return status; })");
    CHECK(project.run({"sh", "-c", "\"$0\" run main.cu " + closing, installation::program()}).status == 7);
  }
}

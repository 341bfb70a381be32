#include <doctest/doctest.h>

#include <csignal>

#include "frontend/system/installation.hpp"
#include "report/json.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

TEST_CASE("sources in three languages make one program, which keeps its input, arguments and status") {
  const Project project;
  project.write("value.h", "#define VALUE 20\n");
  project.write("kernel.cu", R"(#include "value.h"
__global__ void put(int* p) { *p = VALUE; }
extern "C" void launch(int* p) { put<<<1, 1>>>(p); })");
  project.write("fetch.c", R"(#include <cuda_runtime.h>
void launch(int* p);
int fetch(void) {
  int new, *p;
  cudaMalloc((void**)&p, 4), launch(p), cudaMemcpy(&new, p, 4, cudaMemcpyDeviceToHost), cudaFree(p);
  return new;
})");
  project.write("main.cpp", R"(#include <stdio.h>
extern "C" int fetch();
int main(int, char** argv) { printf("%d %c %s", fetch() + EXTRA, getchar(), argv[1]); return 7; })");
  const Command command{
      .arguments = {installation::program(), "run", "-DEXTRA=1", "main.cpp", "kernel.cu", "fetch.c", "--", "--a b"},
      .folder = project.folder(),
      .input = "x"};
  const ProcessResult first = runTool(command);
  INFO(first.err);
  CHECK(first.out == "21 x --a b");
  CHECK(first.status == 7);
  CHECK(contains(first.err, "put"));

  project.write("value.h", "#define VALUE 30\n");
  CHECK(runTool(command).out == "31 x --a b");
}

TEST_CASE("an unchanged program starts without the compiler, even where HOME cannot be written") {
  const Project project;
  project.write("main.cu", "int main() { printf(\"ran\"); }");
  project.write("clang", "#!/bin/sh\necho >> calls\nexec " + shellQuoted(installation::clang()) + " \"$@\"\n");
  chmod(project.path("clang").c_str(), 0755);
  const Command command{.arguments = {installation::program(), "run", "main.cu"},
                        .environment = {{"WARPSCOPE_CLANG", "./clang"},
                                        {"WARPSCOPE_CACHE", ""},
                                        {"XDG_CACHE_HOME", ""},
                                        {"HOME", project.path("main.cu")},
                                        {"TMPDIR", project.folder()}},
                        .folder = project.folder()};
  CHECK(succeed(runTool(command)) == "ran");
  const std::string calls = readFile(project.path("calls"));
  CHECK(succeed(runTool(command)) == "ran");
  CHECK(readFile(project.path("calls")) == calls);
}

TEST_CASE("a build error is in the compiler's words, and leaves no stale report") {
  const Project project;
  project.write("bad.cu", "\n__global__ void k() { missing(); }\n");
  project.write("report.json", toJson(Report{}));
  const ProcessResult result = project.warpscope({"run", "--json", "report.json", "bad.cu"});
  checkRefused(result, "bad.cu:2:23: error: use of undeclared identifier 'missing'");
  CHECK(result.err.find("undeclared") == result.err.rfind("undeclared"));
  CHECK(!fileExists(project.path("report.json")));

  project.write("network.cu", "#include <cudnn.h>\n");
  checkRefused(project.warpscope({"run", "network.cu"}), "cuDNN is not supported");
  project.write("sort.cu", "#include <thrust/newer.h>\n");
  checkRefused(project.warpscope({"run", "sort.cu"}), "how to get CCCL 3");
}

TEST_CASE("what is wrong with a request is named before anything runs") {
  const Project project;
  project.write("main.cu", "int main() {}");
  project.write("notes.txt", "");
  checkRefused(project.warpscope({"run"}), "name a source");
  checkRefused(project.warpscope({"run", "main.cu", "gone.cu"}), "'gone.cu': No such file");
  checkRefused(project.warpscope({"run", "notes.txt"}), "neither a source");
  checkRefused(project.warpscope({"run", "main.cu", "1024"}), "go after --");
  checkRefused(project.warpscope({"run", "--json", "no/where.json", "main.cu"}), "no/where.json");
  checkRefused(project.warpscope({"run", "--json", "main.cu", "main.cu"}), "would overwrite");
  checkRefused(project.warpscope({"run", "--json", "out", "--html", "./out", "main.cu"}), "two reports");
  checkRefused(project.warpscope({"run", "--device", "voodoo", "main.cu"}), "h100");
  checkRefused(project.warpscope({"run", "--compiler=nvcc", "main.cu"}), "nvcc was not found");
  CHECK(readFile(project.path("main.cu")) == "int main() {}");
}

TEST_CASE("a program that leaves no report gets one that says so") {
  const Outcome killed = runFile("/bin/sh", {}, {"-c", "kill -9 $$"});
  CHECK(killed.status == 128 + SIGKILL);
  CHECK(killed.find(FindingKind::ProgramEnded) != nullptr);
  CHECK(contains(killed.err, "left no report"));
}

TEST_CASE("a signal to warpscope reaches the program") {
  const Outcome outcome = runFile("/bin/sh", {}, {"-c", "trap 'kill $!; exit 9' TERM; sleep 30 & kill $PPID; wait"});
  CHECK(outcome.status == 9);
}

#include <doctest/doctest.h>

#include "frontend/system/installation.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

TEST_CASE("a program that nvcc built runs, unless its runtime is static and its symbols are stripped") {
  if (skipWithoutToolkit()) return;
  const Project project;
  const std::string nvcc = *installation::toolkitProgram("nvcc");
  project.write("main.cu", R"(#include <stdio.h>
__global__ void hello() { printf("hello\n"); }
int main() { hello<<<1, 1>>>(); return cudaDeviceSynchronize(); })");
  succeed(project.run({nvcc, "-c", "main.cu"}));
  succeed(project.run({nvcc, "-cudart", "shared", "main.o", "-o", "shared"}));
  succeed(project.run({nvcc, "main.o", "-o", "static"}));
  CHECK(succeed(project.warpscope({"run", "shared"})) == "hello\n");
  CHECK(succeed(project.warpscope({"run", "static"})) == "hello\n");
  succeed(project.run({"strip", "static"}));
  checkRefused(project.warpscope({"run", "static"}), "-cudart shared");
}

TEST_CASE("an object that g++ links with NVIDIA's runtime still runs here, with its checks") {
  if (skipWithoutToolkit()) return;
  const Project project;
  project.write("main.cu", R"(__global__ void idle() {}
int main() { cudaLaunchKernel((void*)idle, 1, 2000, nullptr, 0, nullptr); })");
  succeed(project.warpscope({"cc", "-c", "main.cu"}));
  const std::string home = *installation::toolkitHome();
  succeed(project.run({"g++", "main.o", "-L" + home + "/lib64", "-L" + home + "/lib", "-lcudart", "-o", "main"}));
  CHECK(contains(project.warpscope({"run", "main"}).err, "error[invalid-launch]"));
}

TEST_CASE("the toolkit's headers are found when its nvcc is reached through a script or a link") {
  if (skipWithoutToolkit()) return;
  const Project project;
  const std::string nvcc = *installation::toolkitProgram("nvcc");
  succeed(project.run({"mkdir", "-p", "script/bin", "link/bin"}));
  project.write("script/bin/nvcc", "#!/bin/sh\nexec " + shellQuoted(nvcc) + " \"$@\"\n");
  succeed(project.run({"chmod", "+x", "script/bin/nvcc"}));
  succeed(project.run({"ln", "-s", nvcc, "link/bin/nvcc"}));
  // Only NVIDIA's headers have this one.
  project.write("main.cpp", "#include <cuda_occupancy.h>\nint main() { return CUDA_OCC_SUCCESS; }\n");
  for (const std::string way : {"script", "link"}) {
    succeed(project.run({"env", "WARPSCOPE_TOOLKIT=" + project.path(way), installation::program(), "run", "--compiler",
                         "nvcc", "main.cpp"}));
  }
}

TEST_CASE("nvcc reads its own headers, also where the environment and the flags name warpscope's") {
  if (skipWithoutToolkit()) return;
  const Project project;
  project.write("k.cu", "#include <cuda_fp16.h>\n__global__ void k(half* p) { *p += *p; }\n");
  project.write("build.sh", "eval \"$(\"$1\" env)\" && nvcc --compiler nvcc -I\"$CUDA_HOME/include\" -ptx k.cu\n");
  succeed(project.run(
      {"env", "WARPSCOPE_TOOLKIT=" + *installation::toolkitHome(), "sh", "build.sh", installation::program()}));
  CHECK(contains(readFile(project.path("k.ptx")), "add.f16"));
}

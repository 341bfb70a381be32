#include <doctest/doctest.h>

#include "frontend/system/installation.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

TEST_CASE("an old Makefile builds, with device code and variables shared between files") {
  const Project project;
  project.write("shared.h",
                "extern __managed__ int scale;\nextern __device__ int bias;\n__device__ int architecture();\n");
  project.write("library.cu", R"(#include "shared.h"
__managed__ int scale;
__device__ int bias;
__device__ int architecture() {
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__ + scale * bias;
#endif
})");
  project.write("main.cu", R"(#include "shared.h"
__global__ void show() { printf("%d\n", architecture()); }
int main() {
  const int one = 1;
  scale = 2;
  cudaMemcpyToSymbol(bias, &one, sizeof one);
  show<<<1, 1>>>();
  cudaDeviceSynchronize();
})");
  project.write(
      "Makefile",
      "FLAGS = -m64 -O2 -ccbin g++ -gencode arch=compute_35,code=sm_35 -Xptxas -O3 -Xcompiler -Wall --use_fast_math\n"
      "app: main.o library.o\n\tnvcc $(FLAGS) $^ -o $@ -L$(CUDA_HOME:%=/nowhere) -lcudart -lcuda -lcublas\n"
      "%.o: %.cu\n\tnvcc $(FLAGS) -MMD -dc $<\n");
  const ProcessResult made = project.run({"sh", "-c", "eval \"$(\"$0\" env)\" && make", installation::program()});
  succeed(made);
  CHECK(contains(made.err, "refuses anything older than sm_75"));
  CHECK(readFile(project.path("main.d")) == "main.o : \\\n  main.cu \\\n  shared.h\n");
  CHECK(succeed(project.run({"./app"})) == "352\n");

  // The objects also link without warpscope's help, and the program finds the library by itself.
  succeed(project.warpscope({"cc", "-dlink", "main.o", "library.o"}));
  succeed(project.run(
      {"g++", "main.o", "library.o", "a_dlink.o", "-L" + installation::standInToolkit() + "/lib64", "-lcudart"}));
  CHECK(succeed(project.run({"./a.out"})) == "352\n");
}

TEST_CASE("flags reach the PTX") {
  const Project project;
  project.write("k.txt", "__global__ void k(float* p) { p[0] = p[1] * p[2] + p[3]; }");
  succeed(project.warpscope({"cc", "-x", "cu", "-ptx", "-maxrregcount=24", "-O0", "k.txt"}));
  const std::string ptx = readFile(project.path("k.ptx"));
  CHECK(contains(ptx, ".maxnreg 24"));
  CHECK(contains(ptx, "fma.rn.f32"));
  CHECK(contains(ptx, "//@warpscope parameter _Z1kPf 0 p 4"));
  CHECK(!contains(succeed(project.warpscope({"cc", "-x", "cu", "-ptx", "--fmad=false", "k.txt", "-o", "/dev/stdout"})),
                  "fma"));
  CHECK(succeed(project.warpscope({"cc", "-x", "cu", "-MM", "k.txt"})) == "k.o : \\\n  k.txt\n");
  succeed(project.warpscope({"cc", "-x", "cu", "-cuda", "k.txt"}));
  CHECK(contains(readFile(project.path("k.txt.cpp.ii")), "void k(float* p)"));
}

TEST_CASE("an object is written through a link") {
  const Project project;
  project.write("k.cu", "");
  project.write("real.o", "");
  succeed(project.run({"ln", "-s", "real.o", "link.o"}));
  succeed(project.warpscope({"cc", "-c", "k.cu", "-o", "link.o"}));
  CHECK(contains(readFile(project.path("real.o")), "ELF"));
}

TEST_CASE("a program or an archive can be written to a stream") {
  const Project project;
  project.write("main.c", "int main(void) { return 0; }\n");
  CHECK(succeed(project.warpscope({"cc", "main.c", "-o", "/dev/fd/1"})).starts_with("\177ELF"));
  CHECK(succeed(project.warpscope({"cc", "-lib", "main.c", "-o", "/dev/fd/1"})).starts_with("!<arch>"));
}

TEST_CASE("what cannot be built is named") {
  const Project project;
  project.write("network.c", "int cudnnCreate(void);\nint main(void) { return cudnnCreate(); }\n");
  checkRefused(project.warpscope({"cc", "network.c", "-lcudnn"}), "cuDNN is not supported");
  checkRefused(project.warpscope({"cc", "network.c", "-o", "network.c"}), "would overwrite");
  checkRefused(project.warpscope({"cc", "gone.cu"}), "'gone.cu': No such file");
  checkRefused(project.warpscope({"cc", "-O2"}), "no input files");
}

#include <doctest/doctest.h>

#include "frontend/toolchain/cuda/error_repairs.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

TEST_CASE("clang's errors are read with their notes, in colour or not") {
  const auto errors = parseCompileErrors(
      "In file included from a.cu:1:\n"
      "\x1b[1mc:d/b.h:12:3: \x1b[0m\x1b[0;1;31merror: \x1b[0m\x1b[1mfirst\x1b[0m\n"
      "   12 | puts(\"x: error: y\");\n"
      "a.cu:4:5: note: of the error\n"
      "a.cu:6:7: warning: between\n"
      "a.cu:8:9: note: of the warning\n");
  REQUIRE(errors.size() == 1);
  CHECK(errors[0].path == "c:d/b.h");
  CHECK(errors[0].line == 12);
  CHECK(errors[0].column == 3);
  CHECK(errors[0].message == "first");
  REQUIRE(errors[0].notes.size() == 1);
  CHECK(errors[0].notes[0].message == "of the error");
}

TEST_CASE("an array of variable length is cleared only if zeros are all that it is given") {
  const Project project;
  project.write("a.cu", "");
  const auto repaired = [&](const std::string& source) {
    return repairErrors({project.path("a.cu"), source},
                        {{{project.path("a.cu"), 1, 7, "variable-sized object may not be initialized"}}});
  };
  CHECK(repaired("int a[n[0]][m]={\n0.0f}, b;") == "int a[n[0]][m], __WARPSCOPE_ZERO(a, a[0][0])\n, b;");
  CHECK(repaired("int a[n] = {1};") == "int a[n] = {1};");
}

TEST_CASE("errors that only clang raises are mended, and findings keep their lines") {
  const Project project;
  project.write("counter.h", R"(namespace tools {
template <class T> struct Box { T value; __host__ __device__ T& get(); };
struct Counter {
  Counter(int* cell);
  __device__ ~Counter();
  void add(int amount);
  __host__ __device__ int* where() const;
  int* cell;
};
})");
  constexpr std::string_view kSource = R"(#include "counter.h"
namespace tools {
template <class T> T& Box<T>::get() { return value; }
__host__ __device__ Counter::Counter(int* cell) : cell{cell} {}
Counter::~Counter() {}
__device__ void Counter::add(int amount) { atomicAdd(cell, amount); }
int* Counter::where() const { return cell; }
}
template <class T> __device__ T twice(T x) { return 2 * x; }
template <> int twice(int x) { return x + x; }
int hostOnly() { return 7; }
__host__ __device__ int neverOnDevice() { return hostOnly(); }
__global__ void kernel(void* memory, int which) {
  tools::Counter counter((int*)(memory + 2 * 4 - 4));
  switch (which) {
    case 0: const int amount = twice(tools::Box<int>{5}.get()); counter.add(amount); break;
    case 1: counter.add(100 + (unsigned)counter.where() % 256);
  }
  counter.where()[1] = 1;  // too far
}
int main(int count, char**) {
  for (int round = 0; round < 2; ++round) {
    int zeros[count + 1][2] = {{0}}, *first = zeros[0];
    printf("%d ", first[3]++);
  }
  void* memory;
  cudaMallocManaged(&memory, 8);
  for (int which : {0, 1}) kernel<<<1, 1>>>(memory, which);
  cudaDeviceSynchronize();
  memory += 1 << 3;
  memory -= 6;
  printf("%d %d\n", *(int*)(2 + memory), neverOnDevice());
})";
  project.write("main.cu", kSource);
  const Outcome outcome = runFile(project.path("main.cu"));
  INFO(outcome.err);
  CHECK(outcome.out == "0 0 114 7\n");
  CHECK(outcome.find(FindingKind::OutOfBounds, lineOf(kSource, "too far")) != nullptr);
}

TEST_CASE("a definition need not repeat the __device__ of its prototype") {
  CHECK(succeed(runSource(R"(__device__ int next(int x);
__device__ float rsqrt(float x) { return 2; }
__global__ void kernel(int x) { printf("%d %g", next(x), rsqrt(1.f)); }
int next(int x) { return x + 1 + threadIdx.x; }
int main() { kernel<<<1, 1>>>(4); cudaDeviceSynchronize(); })",
                          {"-w"})) == "5 2");
}

TEST_CASE("a kernel that does reach a host function is still refused") {
  const Project project;
  project.write("k.cu", R"(int f() { return 1; }
__host__ __device__ int g() { return f(); }
__global__ void k(int* p) { *p = g(); })");
  checkRefused(project.warpscope({"cc", "-ptx", "k.cu"}), "reference to __host__ function 'f'");
}

TEST_CASE("a program with an optional window builds, and asking for the window is reported") {
  const Outcome outcome = runSource(R"(#include <cuda_gl_interop.h>
int main() {
  cudaGraphicsResource* buffer;
  puts(cudaGetErrorName(cudaGraphicsGLRegisterBuffer(&buffer, 1, cudaGraphicsMapFlagsWriteDiscard)));
})");
  CHECK(outcome.out == "cudaErrorNotSupported\n");
  CHECK(outcome.find(FindingKind::Unsupported, 4) != nullptr);
}

#include <doctest/doctest.h>

#include <filesystem>

#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

namespace {

/// Runs each program in tests/toolchain/dialect, which says in its first lines what it prints.
void checkDialectPrograms(const char* compiler) {
  for (const auto& file : std::filesystem::directory_iterator(projectFile("tests/toolchain/dialect"))) {
    if (file.path().extension() != ".cu") continue;
    const std::string source = readFile(file.path());
    Arguments options{"--compiler", compiler};
    if (contains(source, "// flags: -rdc=true")) options.emplace_back("-rdc=true");
    const Outcome outcome = runFile(file.path(), options);
    INFO(file.path(), outcome.err);
    CHECK(outcome.status == 0);
    CHECK(contains(source, "// prints: " + outcome.out));
    CHECK(outcome.out.ends_with('\n'));
  }
}

ProcessResult compileToPtx(std::string_view source, const Arguments& flags = {}) {
  const Project project;
  project.write("k.cu", source);
  Arguments arguments{"cc", "-ptx", "k.cu"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return project.warpscope(arguments);
}

}  // namespace

TEST_CASE("what only nvcc takes is accepted, and the valid code around it keeps its meaning") {
  checkDialectPrograms("clang");
}

TEST_CASE("nvcc gives the same results for its dialect") {
  if (!skipWithoutToolkit()) checkDialectPrograms("nvcc");
}

TEST_CASE("a note says once what was accepted, unless warnings are off") {
  constexpr std::string_view kSource = "__global__ void k() {}\nvoid f() { k << <1, 1 >> >(); k << <1, 1 >> >(); }";
  CHECK(compileToPtx(kSource).err ==
        "k.cu:2:14: note: accepted, though clang alone would refuse it: launch brackets with spaces in them\n");
  CHECK(compileToPtx(kSource, {"-w"}).err.empty());
}

TEST_CASE("an error on a repaired line has the user's own text and column") {
  const ProcessResult result = compileToPtx("void f(void* p) { p = p + 1; missing(); }");
  checkRefused(result, "k.cu:1:30: error: use of undeclared identifier 'missing'");
  CHECK(contains(result.err, "| void f(void* p) { p = p + 1; missing(); }\n"));
  CHECK(contains(result.err, "1 error generated"));
}

TEST_CASE("an error that only follows from another is not repaired") {
  const ProcessResult result = compileToPtx(R"(extern __shared__ int sized[4];
#pragma clang force_cuda_host_device begin
int first() { return sized[0]; }
#pragma clang force_cuda_host_device end
void onHost() { throw 1; })",
                                            {"-o", "-"});
  CHECK(contains(succeed(result), ".visible .func  (.param .b32 func_retval0) _Z5firstv("));
}

TEST_CASE("more errors than clang would print are repaired") {
  std::string source = "void f(void* p) {";
  for (int i = 0; i < 400; ++i) source += "p += 1;\n";
  succeed(compileToPtx(source + '}'));
}

TEST_CASE("what no repair could keep the meaning of is still refused") {
  const ProcessResult result = compileToPtx(R"(struct Owner { __device__ ~Owner() {} int x; };
void ones(int n, int f) { int a[n] = {1}, b[n] = {f}; }
__device__ void jump(int n) { switch (n) { case 0: Owner owner{1}; case 1:; } }
__global__ void initial() { __shared__ int s = 1; })");
  for (const char* place : {"k.cu:2:33: error", "k.cu:2:45: error", "k.cu:3:68: error", "k.cu:4:44: error"})
    checkRefused(result, place);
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

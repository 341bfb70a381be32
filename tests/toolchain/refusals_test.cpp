// What clang alone would take, and nvcc or ptxas refuses.

#include <doctest/doctest.h>

#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

ProcessResult buildKernels(std::string_view source, const std::string& architecture = "sm_90") {
  const Project project;
  project.write("k.cu", source);
  return project.warpscope({"cc", "-ptx", "-arch=" + architecture, "k.cu"});
}

TEST_CASE("ill-typed inline PTX is refused at its line") {
  checkRefused(buildKernels("__global__ void k(int* p) {\n asm(\"add.s64 %0, %0, 1;\" : \"+r\"(*p));\n}"),
               "k.cu:2: error: operand 1 of 'add.s64' must be an integer of 64 bits");
}

TEST_CASE("-arch decides which instructions a program may use, and leaves it those that the headers stand in for") {
  constexpr std::string_view kSource = R"(#include <cuda_bf16.h>
__global__ void k(unsigned* p, __nv_bfloat16* x) {
  *x = float(*x) + 1;
  *p = __reduce_add_sync(~0u, *p);
  asm volatile("shfl.up.b32 %0, %0, 1, 0;" : "+r"(*p));
})";
  const ProcessResult old = buildKernels(kSource, "sm_75"), newer = buildKernels(kSource, "sm_80");
  checkRefused(old, "k.cu:4: error: 'redux.sync.add.u32' needs sm_80, and the target is sm_75");
  CHECK(!contains(old.err, "k.cu:3"));
  succeed(newer);
  CHECK(contains(newer.err, "k.cu:5: warning: warpscope runs 'shfl.up.b32', but today's CUDA toolkit refuses it"));
}

TEST_CASE("constants and shared arrays must fit, and other read-only data does not count") {
  checkRefused(buildKernels("__constant__ float a[10000];\n__constant__ float b[10000];"),
               "with 'b', the __constant__ variables take 80000 bytes");
  checkRefused(buildKernels("__global__ void k(int i) { __shared__ int a[20000]; a[i] = i; }"),
               "`k(int)` declares 80,000 bytes of shared memory");
  succeed(buildKernels("__device__ const float a[20000] = {1};\n__global__ void k(float* p, int i) { *p = a[i]; }"));
}

TEST_CASE("a variable on the wrong side gets nvcc's verdict") {
  // nvcc 13.0 refuses the lines marked "error", warns of those marked "warning", and takes the rest.
  const std::vector<std::string> lines = {
      "#include <algorithm>",
      "const float table[2] = {1, 2}; constexpr int steps[2] = {1, 2}; const int kSize = 5;",
      "struct Pair { int a, b; }; constexpr Pair kPair{1, 2};",
      "__device__ int count; __constant__ float weights[4]; __managed__ int shared; __device__ const int own[2] = {};",
      "constexpr int pick(int i) { return steps[i]; }",
      "__host__ __device__ float unused(int i) { return table[i]; }",
      "__global__ void k(float* out, int i) {",
      "  out[0] = table[i];  // error",
      "  out[1] = steps[i];  // error",
      "  out[2] = std::min(i, kSize);  // error",
      "  constexpr int step = steps[1];",
      "  Pair copy = kPair;",
      "  out[3] = kSize + kPair.a + copy.b + step + sizeof table + pick(i) + own[i] + weights[i];",
      "}",
      "int main() {",
      "  weights[1] = 2;  // warning",
      "  shared = sizeof weights;",
      "  cudaMemcpyToSymbol(weights, table, sizeof table);",
      "  return count;  // warning",
      "}"};
  std::string source;
  for (const std::string& line : lines) source += line + '\n';
  const std::string said = buildKernels(source).err;
  INFO(said);
  for (size_t i = 0; i < lines.size(); ++i) {
    const size_t start = said.find("k.cu:" + std::to_string(i + 1) + ':');
    const std::string diagnostic = start == std::string::npos ? "" : said.substr(start, said.find('\n', start) - start);
    for (const std::string level : {"error", "warning"})
      CHECK_MESSAGE(contains(diagnostic, ": " + level + ':') == lines[i].ends_with("// " + level), lines[i]);
  }
}

}  // namespace
}  // namespace warpscope::test

#include <algorithm>
#include <cmath>
#include <sstream>

#include "tests/clients/checks.hpp"

namespace warpscope::test {
namespace {

TEST_CASE("the stand-in for cuBLAS computes what BLAS defines, and an overrun is blamed on its call") { checkBlas({}); }

TEST_CASE("the stand-in for cuRAND gives cuRAND's numbers") { checkRandom({}); }

TEST_CASE("at its edges, and for each combination of types, cuBLAS answers as on a card") {
  const Outcome outcome = runFile(clientFile("programs/blas_edges.cu"));
  CHECK(checkClean(outcome) == readFile(clientFile("programs/blas_edges.txt")));
  CHECK(std::ranges::any_of(outcome.report.findings,
                            [](const Finding& finding) { return contains(finding.message, "do not go together"); }));
}

TEST_CASE("cuBLASLt's products and epilogues are right, and its refusals are those of an H100") {
  CHECK(checkClean(runFile(clientFile("programs/blas_lt.cu"))) == readFile(clientFile("programs/blas_lt.txt")));
}

TEST_CASE("cuBLASLt names its own setting for a factor in device memory") {
  CHECK(contains(runSource(R"(#include <cublasLt.h>
int main() {
  float* numbers;
  cudaMalloc(&numbers, 4 * sizeof(float));
  cudaMemset(numbers, 0, 4 * sizeof(float));
  cublasLtHandle_t handle;
  cublasLtCreate(&handle);
  cublasLtMatmulDesc_t product;
  cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatrixLayout_t one;
  cublasLtMatrixLayoutCreate(&one, CUDA_R_32F, 1, 1, 1);
  cublasLtMatmul(handle, product, numbers, numbers, one, numbers, one, numbers, numbers, one, numbers, one, nullptr,
                 nullptr, 0, nullptr);
}
)")
                     .err,
                 "CUBLASLT_MATMUL_DESC_POINTER_MODE"));
}

/// The card's fast sines and logarithms leave a normal number about four digits. Other words must be equal.
bool agree(const std::string& ours, const std::string& recorded) {
  std::istringstream left(ours), right(recorded);
  for (std::string a, b; a.clear(), left >> a, right >> b;) {
    if (a == b) continue;
    if (!contains(a, ".") || !contains(b, ".")) return false;
    if (std::abs(std::stod(a) - std::stod(b)) > 1e-4 * (1 + std::abs(std::stod(b)))) return false;
  }
  return left.fail();
}

void checkAgrees(const std::string& output, const std::string& recording) {
  std::istringstream ours(output), recorded(readFile(recording));
  for (std::string expected; std::getline(recorded, expected);) {
    std::string line;
    std::getline(ours, line);
    CHECK_MESSAGE(agree(line, expected), line, "\n", expected);
  }
}

TEST_CASE("seeds, offsets, orderings and counts move a generator as they move cuRAND's") {
  const std::string scripts = clientFile("programs/random_scripts.txt");
  checkAgrees(checkClean(runFile(clientFile("programs/random_scripts.cu"), {"--analysis", "off"}, {scripts})), scripts);
}

TEST_CASE("the stand-in for cuFFT gives cuFFT's results and answers, and an overrun is blamed on its call") {
  const std::string file = clientFile("programs/fourier.cu");
  checkAgrees(checkClean(runFile(file)), clientFile("programs/fourier.txt"));
  checkOverrun(runFile(file, {}, {"overrun"}), file, "// needs two more");
}

TEST_CASE("the stand-in for cuSPARSE gives cuSPARSE's results and answers, and a wrong index is blamed on its call") {
  const std::string file = clientFile("programs/sparse.cu");
  CHECK(checkClean(runFile(file)) == readFile(clientFile("programs/sparse.txt")));
  checkOverrun(runFile(file, {}, {"overrun"}), file, "// counts from 1");
}

TEST_CASE("NVRTC needs no toolkit, and its lines lead into the string that held the source") {
  checkRunTimeCompilation({});
}

TEST_CASE("a routine that the stand-in lacks is named") {
  const Project project;
  project.write("solve.cu", "#include <cublas_v2.h>\nint main() { cublasStrsv(); }\n");
  checkRefused(project.warpscope({"run", "solve.cu"}), "docs/libraries.md");
}

TEST_CASE("a program that calls nvcc for machine code gets PTX, which keeps its source") {
  const Project project;
  project.write("kernel.cu", "extern \"C\" __global__ void poke(int* p) { p[threadIdx.x] = 1; }\n");
  project.write("main.cpp", R"(#include <cuda.h>
#include <cstdlib>
int main() {
  CUcontext context; CUmodule module; CUfunction poke; CUdeviceptr p; void* parameters[] = {&p};
  if (std::system("nvcc --cubin -arch sm_90 kernel.cu && rm kernel.cu") != 0) return 3;
  cuInit(0); cuCtxCreate(&context, nullptr, 0, 0); cuMemAlloc(&p, 4);
  cuModuleLoad(&module, "kernel.cubin"); cuModuleGetFunction(&poke, module, "poke");
  cuLaunchKernel(poke, 1, 1, 1, 2, 1, 1, 0, nullptr, parameters, nullptr);
})");
  const ProcessResult result = project.warpscope({"run", "main.cpp"});
  for (const char* part : {"out-of-bounds", "<CUDA source 1>:1", "p[threadIdx.x] = 1", "launched here"})
    CHECK_MESSAGE(contains(result.err, part), result.err);
}

}  // namespace
}  // namespace warpscope::test

// What calls answer at their edges, against recordings from a card.

#include <cstdlib>

#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

std::string edgeFile(const std::string& name) { return projectFile("tests/runtime/edges/" + name); }

void checkAsRecorded(const ProcessResult& result, const std::string& recording) {
  const std::vector<std::string> given = splitLines(result.out), wanted = splitLines(readFile(edgeFile(recording)));
  for (size_t line = 0; line < std::min(given.size(), wanted.size()); ++line) CHECK(given[line] == wanted[line]);
  CHECK_MESSAGE(given.size() == wanted.size(), result.err);
}

Outcome runSeeing(const char* visible, const std::string& file, const Arguments& options = {}) {
  setenv("CUDA_VISIBLE_DEVICES", visible, 1);
  Outcome outcome = runFile(file, options);
  unsetenv("CUDA_VISIBLE_DEVICES");
  return outcome;
}

TEST_CASE("calls answer as a card's do at their edges") {
  for (const std::string name :
       {"devices", "memory", "copies", "textures", "kernels", "driver", "driver_objects", "clusters", "conditionals"}) {
    INFO(name);
    checkAsRecorded(runFile(edgeFile(name + ".cu"), {"--device", "h100"}), name + ".txt");
  }
  checkAsRecorded(runFile(edgeFile("opencl.cpp"), {"--device", "h100"}), "opencl.txt");
}

TEST_CASE("CUDA_VISIBLE_DEVICES hides and reorders devices") {
  for (const char* visible : {"0,x", " 0", "0,1"})
    checkAsRecorded(runSeeing(visible, edgeFile("visible.cu")), "visible.txt");
  for (const char* visible : {"", "-1", "1,0", "x"})
    checkAsRecorded(runSeeing(visible, edgeFile("visible.cu")), "visible_none.txt");
  checkAsRecorded(runSeeing("0,0", edgeFile("visible.cu")), "visible_twice.txt");

  const Project project;
  project.write("names.cu", R"(
    int main() {
      cudaDeviceProp card;
      for (int i = 0; cudaGetDeviceProperties(&card, i) == cudaSuccess; ++i) printf("%d.%d ", card.major, card.minor);
    })");
  CHECK(runSeeing("2,0", project.path("names.cu"), {"--device", "t4", "--device", "a100", "--device", "h100"}).out ==
        "9.0 7.5 ");
}

TEST_CASE("every error has a description") {
  CHECK(runSource(R"(
    #include <cuda.h>
    int main() {
      for (int code = 0; code < 1000; ++code) {
        const char *name = cudaGetErrorName(cudaError_t(code)), *text = cudaGetErrorString(cudaError_t(code));
        if (name[0] == 'c' && (!strcmp(text, name) || strstr(text, "unrecognized"))) puts(name);
        if (cuGetErrorName(CUresult(code), &name) != CUDA_SUCCESS) continue;
        cuGetErrorString(CUresult(code), &text);
        if (!text || !strcmp(text, name) || strstr(text, "unrecognized")) puts(name);
      }
      puts("done");
    })")
            .out == "done\n");
}

TEST_CASE("a kernel reaches another device's memory only as its peer") {
  constexpr std::string_view kSource = R"(
    __global__ void touch(int* value) { *value = 1; }
    int main(int count, char**) {
      int* value;
      cudaMalloc(&value, 4);
      cudaSetDevice(1);
      cudaDeviceEnablePeerAccess(0, 0);
      touch<<<1, 1>>>(value);
      printf("%d ", cudaDeviceSynchronize());
      if (count > 1) cudaDeviceDisablePeerAccess(0);
      touch<<<1, 1>>>(value);
      printf("%d", cudaDeviceSynchronize());
    })";
  const Arguments two{"--device", "h100", "--device", "h100"};
  CHECK(runSource(kSource, two).out == "0 0");
  const Outcome closed = runSource(kSource, two, {"disable"});
  CHECK(closed.out == "0 700");
  CHECK_MESSAGE(contains(closed.err, "cudaDeviceEnablePeerAccess"), closed.err);
}

TEST_CASE("a kernel cannot use virtual memory that is not mapped, or not opened") {
  constexpr std::string_view kSource = R"(
    #include <cuda.h>
    __global__ void touch(char* byte) { *byte = 1; }
    int main(int, char** arguments) {
      cudaFree(nullptr);
      const CUmemAllocationProp place = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
      const CUmemAccessDesc access = {place.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
      const size_t page = 2 << 20;
      CUdeviceptr base;
      CUmemGenericAllocationHandle memory[2];
      cuMemAddressReserve(&base, 3 * page, 0, 0, 0);
      for (int i = 0; i < 2; ++i) cuMemCreate(&memory[i], page, &place, 0), cuMemMap(base + i * page, page, 0, memory[i], 0);
      cuMemSetAccess(base, page, &access, 1);
      touch<<<1, 1>>>((char*)base + atoi(arguments[1]) * page);
      printf("%d", cudaDeviceSynchronize());
    })";
  CHECK(runSource(kSource, {}, {"0"}).out == "0");
  for (const auto& [page, fix] : {std::pair("1", "cuMemSetAccess"), {"2", "cuMemMap"}}) {
    const Outcome outcome = runSource(kSource, {}, {page});
    CHECK(outcome.out == "700");
    CHECK_MESSAGE(contains(outcome.err, fix), outcome.err);
  }
}

TEST_CASE("processes share virtual memory through a file descriptor") {
  const Outcome outcome = runSource(R"(
    #include <cuda.h>
    #include <string>
    __global__ void add(int* word, int value) { *word += value; }
    int main(int count, char** arguments) {
      cudaFree(nullptr);
      constexpr auto kType = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
      const CUmemAllocationProp place = {CU_MEM_ALLOCATION_TYPE_PINNED, kType, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
      const CUmemAccessDesc access = {place.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
      const size_t page = 2 << 20;
      CUdeviceptr base;
      CUmemGenericAllocationHandle memory;
      count > 1 ? cuMemImportFromShareableHandle(&memory, (void*)atol(arguments[1]), kType) : cuMemCreate(&memory, page, &place, 0);
      cuMemAddressReserve(&base, 2 * page, 0, 0, 0);
      cuMemMap(base + page, page, 0, memory, 0), cuMemSetAccess(base + page, page, &access, 1);
      add<<<1, 1>>>((int*)(base + page), count > 1 ? 40 : 2);
      cudaDeviceSynchronize();
      if (count > 1) return 0;

      int file, sum;
      cuMemExportToShareableHandle(&file, memory, kType, 0);
      system((std::string("'") + arguments[0] + "' " + std::to_string(file)).c_str());
      cuMemUnmap(base + page, page), cuMemMap(base, page, 0, memory, 0), cuMemSetAccess(base, page, &access, 1);
      cuMemcpyDtoH(&sum, base, sizeof sum);
      printf("%d %d", sum, cuMemImportFromShareableHandle(&memory, (void*)2, kType));
    })");
  INFO(outcome.err);
  CHECK(outcome.out == "42 1");
  CHECK(outcome.errors().empty());
}

TEST_CASE("an old card refuses newer code and features") {
  constexpr std::string_view kSource = R"(
    __global__ void idle() {}
    int main() {
      idle<<<1, 1>>>();
      puts(cudaGetErrorName(cudaGetLastError()));
      void* pointer;
      puts(cudaGetErrorName(cudaMallocManaged(&pointer, 4)));
      cudaFree(pointer);
    })";
  CHECK(runSource(kSource, {"--device", "t4"}).out == "cudaSuccess\ncudaSuccess\n");
  CHECK(runSource(kSource, {"--device", "t4", "-arch=sm_90"}).out.starts_with("cudaErrorNoKernelImageForDevice\n"));
  CHECK(runSource(kSource, {"--device", "m2090"}).out == "cudaSuccess\ncudaErrorNotSupported\n");
}

TEST_CASE("an updated graph takes the new graph's defaults for its conditions") {
  CHECK(runSource(R"(#include <cstdio>
__global__ void mark(int* ran) { ++*ran; }
cudaGraph_t build(cudaStream_t stream, int* ran) {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphConditionalHandle handle;
  cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault);
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional = {handle, cudaGraphCondTypeIf, 1};
  cudaGraphNode_t node;
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters);
  cudaStreamBeginCaptureToGraph(stream, parameters.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                cudaStreamCaptureModeGlobal);
  mark<<<1, 1, 0, stream>>>(ran);
  cudaStreamEndCapture(stream, nullptr);
  return graph;
}
int main() {
  int* ran;
  cudaMallocManaged(&ran, sizeof *ran);
  *ran = 0;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaGraphExec_t instance;
  cudaGraphInstantiate(&instance, build(stream, ran), 0);
  cudaGraphExecUpdateResultInfo outcome;
  const int code = cudaGraphExecUpdate(instance, build(stream, ran), &outcome);
  cudaGraphLaunch(instance, stream);
  cudaStreamSynchronize(stream);
  printf("%d %d", code, *ran);
}
)")
            .out == "0 1");
}

TEST_CASE("a driver's entry point follows the program's default stream") {
  constexpr std::string_view kSource = R"(#include <cstdio>
void* find(unsigned long long flags) {
  void* function = nullptr;
  cudaGetDriverEntryPointByVersion("cuStreamSynchronize", &function, 12000, flags, nullptr);
  return function;
}
int main() {
  void* usual = find(cudaEnableDefault);
  printf("%d %d", usual == find(cudaEnableLegacyStream), usual == find(cudaEnablePerThreadDefaultStream));
}
)";
  CHECK(runSource(kSource).out == "1 0");
  CHECK(runSource(kSource, {"--default-stream", "per-thread"}).out == "0 1");
}

}  // namespace
}  // namespace warpscope::test

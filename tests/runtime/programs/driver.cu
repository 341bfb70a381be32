// Loads its own kernels through the driver API, from the PTX file that its argument names.

#include <cuda.h>
#include <dlfcn.h>

#include <thread>

#include "expect.h"

static void expectCode(CUresult wanted, CUresult given, int line) {
  if (given != wanted) printf("line %d: %d, not %d\n", line, given, wanted);
}
#define DONE(call) GIVES(CUDA_SUCCESS, call)

__device__ int bias = 5;

extern "C" __global__ void add(char step, int* values) {
  values[threadIdx.x] += step + bias;  // overrun
}

extern "C" __global__ void sample(cudaTextureObject_t texture, float* result) {
  *result = tex2D<float>(texture, 1.5f, 1.5f);
}

#define PTX ".version 7.0\n.target sm_70\n.address_size 64\n"
static char caller[] = PTX
    ".extern .func (.param .u32 r) answer();\n"
    ".visible .entry ask(.param .u64 p) { .reg .u64 a; .reg .u32 v; .param .u32 r;\n"
    "call (r), answer, (); ld.param.u32 v, [r]; ld.param.u64 a, [p]; st.u32 [a], v; ret; }\n";
static char callee[] = PTX ".visible .func (.param .u32 r) answer() { st.param.u32 [r], 42; ret; }\n";

static CUmodule module;
static CUfunction adder;

template <class T = int>
static T valueAt(CUdeviceptr address) {
  T value = T();
  DONE(cuMemcpyDtoH(&value, address, sizeof value));
  return value;
}

static CUresult addTo(CUdeviceptr values, unsigned threads, CUstream stream = 0) {
  char step = 1;
  void* arguments[] = {&step, &values};
  return cuLaunchKernel(adder, 1, 1, 1, threads, 1, 1, 0, stream, arguments, 0);  // launch
}

static void launches(CUdeviceptr values) {
  DONE(cuMemsetD32(values, 10, 4));
  DONE(addTo(values, 4));
  EXPECT(valueAt(values + 12) == 16);
  GIVES(CUDA_ERROR_INVALID_VALUE, addTo(values, 2000));
  EXPECT(cudaPeekAtLastError() == cudaSuccess);

  CUdeviceptr variable;
  size_t size;
  DONE(cuModuleGetGlobal(&variable, &size, module, "bias"));
  EXPECT(size == 4 && valueAt(variable) == 5);
  DONE(cuMemsetD8(variable, 0, size));

  struct {
    char step;
    CUdeviceptr values;
  } packed = {4, values};
  size = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  DONE(cuLaunchKernel(adder, 1, 1, 1, 4, 1, 1, 0, 0, 0, extra));
  DONE(cuParamSetv(adder, 0, &packed, size));
  DONE(cuParamSetSize(adder, size));
  DONE(cuFuncSetBlockShape(adder, 4, 1, 1));
  DONE(cuLaunchGrid(adder, 1, 1));
  EXPECT(valueAt(values) == 24);
  size = 8;
  GIVES(CUDA_ERROR_INVALID_VALUE, cuLaunchKernel(adder, 1, 1, 1, 4, 1, 1, 0, 0, 0, extra));

  int blocks, threads;
  DONE(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, adder, 0, 0, 0));
  EXPECT(blocks == 264 && threads == 1024);
}

static void streams(CUdeviceptr values) {
  CUstream stream;
  CUevent start, end;
  DONE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  DONE(cuEventCreate(&start, 0));
  DONE(cuEventCreate(&end, 0));
  DONE(cuEventRecord(start, stream));
  DONE(addTo(values, 4, stream));
  DONE(cuEventRecord(end, stream));
  CUresult inCallback = CUDA_SUCCESS;
  const CUstreamCallback callback = [](CUstream, CUresult, void* to) { *(CUresult*)to = cuCtxSynchronize(); };
  DONE(cuStreamAddCallback(stream, callback, &inCallback, 0));
  OK(cudaStreamSynchronize(stream));
  float milliseconds;
  DONE(cuEventElapsedTime(&milliseconds, start, end));
  EXPECT(milliseconds > 0 && inCallback == CUDA_ERROR_NOT_PERMITTED);
}

static void linking(CUdeviceptr result) {
  char log[200] = "stale";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, (void*)sizeof log};
  CUlinkState link;
  void* image;
  DONE(cuLinkCreate(2, options, values, &link));
  DONE(cuLinkAddData(link, CU_JIT_INPUT_PTX, caller, strlen(caller), "", 0, 0, 0));
  DONE(cuLinkAddData(link, CU_JIT_INPUT_PTX, callee, sizeof callee, "", 0, 0, 0));
  DONE(cuLinkComplete(link, &image, 0));
  CUlibrary library;
  CUkernel kernel;
  DONE(cuLibraryLoadData(&library, image, 0, 0, 0, 0, 0, 0));
  DONE(cuLinkDestroy(link));
  DONE(cuLibraryGetKernel(&kernel, library, "ask"));
  void* arguments[] = {&result};
  DONE(cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));
  EXPECT(valueAt(result) == 42 && log[0] == 0);
  DONE(cuLibraryUnload(library));
  GIVES(CUDA_ERROR_INVALID_HANDLE, cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));

  CUmodule bad;
  values[1] = (void*)sizeof log;
  GIVES(CUDA_ERROR_INVALID_PTX, cuModuleLoadDataEx(&bad, PTX "nonsense", 2, options, values));
  EXPECT(strstr(log, "nonsense") != 0);
  GIVES(CUDA_ERROR_NO_BINARY_FOR_GPU, cuModuleLoadData(&bad, "\177ELF\2\1\1"));  // machine code
  GIVES(CUDA_ERROR_FILE_NOT_FOUND, cuModuleLoad(&bad, "missing.ptx"));
}

static void textures(CUdeviceptr result) {
  const unsigned char texels[2][2] = {{0, 0}, {0, 255}};
  const CUDA_ARRAY_DESCRIPTOR shape = {2, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1};
  CUDA_MEMCPY2D copy = {};
  DONE(cuArrayCreate(&copy.dstArray, &shape));
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = texels;
  copy.srcPitch = copy.WidthInBytes = copy.Height = 2;
  DONE(cuMemcpy2D(&copy));
  const CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY, {{copy.dstArray}}};
  const CUDA_TEXTURE_DESC sampling = {};
  CUtexObject texture;
  CUfunction sampler;
  DONE(cuTexObjectCreate(&texture, &resource, &sampling, 0));
  DONE(cuModuleGetFunction(&sampler, module, "sample"));
  void* arguments[] = {&texture, &result};
  DONE(cuLaunchKernel(sampler, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));
  EXPECT(valueAt<float>(result) == 1);
}

static void virtualMemory() {
  const CUmemAllocationProp place = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  const CUmemAccessDesc access = {place.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t page;
  CUdeviceptr base;
  CUmemGenericAllocationHandle memory;
  DONE(cuMemGetAllocationGranularity(&page, &place, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  DONE(cuMemAddressReserve(&base, 2 * page, 0, 0, 0));
  DONE(cuMemCreate(&memory, page, &place, 0));
  DONE(cuMemMap(base, page, 0, memory, 0));
  DONE(cuMemSetAccess(base, page, &access, 1));
  DONE(cuMemsetD32(base, 7, 1));
  DONE(cuMemUnmap(base, page));
  DONE(cuMemMap(base + page, page, 0, memory, 0));
  DONE(cuMemSetAccess(base + page, page, &access, 1));
  DONE(cuMemRelease(memory));
  EXPECT(valueAt(base + page) == 7);
  DONE(cuMemUnmap(base + page, page));
  DONE(cuMemAddressFree(base, 2 * page));
}

static void entryPoints() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  void* found = 0;
  DONE(cuGetProcAddress("cuCtxCreate", &found, 13000, 0, 0));
  EXPECT(library && found == (void*)cuCtxCreate_v4 && dlsym(library, "cuMemcpyHtoD_v2_ptds") != nullptr);
  DONE(cuGetProcAddress("cuIpcCloseMemHandle", &found, 13000, 0, 0));
  GIVES(CUDA_ERROR_NOT_SUPPORTED, ((CUresult(*)(CUdeviceptr))found)(0));  // refused
}

int main(int, char** arguments) {
  CUcontext context, current, primary;
  CUdeviceptr values;
  GIVES(CUDA_ERROR_NOT_INITIALIZED, cuCtxGetCurrent(&current));
  DONE(cuInit(0));
  GIVES(CUDA_ERROR_INVALID_CONTEXT, cuMemAlloc(&values, 16));  // no context
  DONE(cuCtxCreate(&context, 0, 0, 0));
  DONE(cuModuleLoad(&module, arguments[1]));
  GIVES(CUDA_ERROR_NOT_FOUND, cuModuleGetFunction(&adder, module, "subtract"));
  DONE(cuModuleGetFunction(&adder, module, "add"));
  DONE(cuMemAlloc(&values, 16));
  launches(values);
  EXPECT(fetch((int*)values) == 24);

  DONE(cuCtxPopCurrent(&current));
  std::thread([&] {
    DONE(cuCtxPushCurrent(current));
    streams(values);
  }).join();
  DONE(cuCtxSetCurrent(context));
  linking(values);
  textures(values);
  virtualMemory();
  entryPoints();

  // A context takes its fault and its memory with it, and the runtime then brings in the primary one.
  DONE(addTo(values, 5));
  DONE(addTo(0, 1));
  GIVES(CUDA_ERROR_ILLEGAL_ADDRESS, cuCtxSynchronize());
  DONE(cuCtxDestroy(context));
  OK(cudaFree(0));
  DONE(cuCtxGetCurrent(&current));
  DONE(cuDevicePrimaryCtxRetain(&primary, 0));
  EXPECT(current == primary);
  GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFree(values));
  DONE(cuCtxCreate(&context, 0, 0));  // three arguments
  DONE(cuMemAlloc(&values, 16));      // leak
  printf("done\n");
}

// The driver API's libraries, kernels, arrays and textures.
#include "probe.h"

const char* const kPtx = ".version 8.0\n.target sm_75\n.address_size 64\n.visible .global .u32 g;\n"
                         ".visible .entry k(.param .u64 p) { ret; }";
int n, m;
unsigned flags;
size_t size, offset;
void* p;
char* plain;
CUcontext context;
CUdeviceptr address, device;
CUlibrary library;
CUmodule module;
CUkernel kernel;
CUfunction function;
CUarray array;
CUmipmappedArray mipmap;
CUtexObject sampled;
CUsurfObject written;

CUresult launch(CUlaunchAttributeID id, int value) {
  CUlaunchAttribute attribute = {id};
  attribute.value.priority = value;
  const CUlaunchConfig configuration = {1, 1, 1, 1, 1, 1, 0, nullptr, &attribute, 1};
  void* arguments[] = {&device};
  return cuLaunchKernelEx(&configuration, function, arguments, nullptr);
}

void kernels() {
  void* arguments[] = {&device};
  const char* name;
  CUlinkState link;
  ASK(cuLibraryLoadData(&library, nullptr, nullptr, nullptr, 0, nullptr, nullptr, 0));
  ASK(cuLibraryLoadData(nullptr, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  ASK(cuLibraryLoadFromFile(&library, "no such file", nullptr, nullptr, 0, nullptr, nullptr, 0));
  ASK(cuLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  ASK(cuLibraryUnload(nullptr));
  ASK(cuLibraryGetKernel(&kernel, nullptr, "k"));
  ASK(cuLibraryGetKernel(&kernel, library, nullptr));
  ASK(cuLibraryGetKernel(&kernel, library, "none"));
  ASK(cuLibraryGetKernel(&kernel, library, "k"));
  ASK(cuLibraryGetGlobal(&address, &size, library, "none"));
  ASK(cuLibraryGetGlobal(nullptr, nullptr, library, "g"));
  ASK(cuLibraryGetModule(nullptr, library));
  ASK(cuLibraryGetModule(&module, library));
  ASK(cuModuleUnload(module));
  ASK(cuKernelGetFunction(&function, nullptr));
  ASK(cuKernelGetAttribute(&n, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel, 64));
  ASK(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 20, kernel, 0));
  ASK(cuModuleLoadData(&module, kPtx));
  ASK(cuModuleGetFunction(&function, module, "k"));
  ASK(cuModuleGetFunctionCount(nullptr, module));
  ASK(cuFuncSetCacheConfig(function, CUfunc_cache(9)));
  ASK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 101));
  ASK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, -1));
  ASK(cuFuncGetName(&name, nullptr));
  ASK(cuFuncGetParamInfo(function, 1, &offset, &size));
  ASK(cuFuncGetParamInfo(function, 0, &offset, nullptr));
  ASK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&n, function, 0, 0));
  ASK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&n, nullptr, 32, 0));
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&n, function, 2048, 0), n);
  ASK(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&n, function, 32, 0, 8));
  SHOW(cuOccupancyMaxPotentialBlockSize(&n, &m, function, nullptr, 0, 100), m);
  SHOW(cuOccupancyMaxPotentialBlockSize(&n, &m, function, nullptr, 1 << 20, 0), m);
  ASK(cuOccupancyMaxPotentialBlockSize(&n, &m, function, nullptr, 0, -1));
  ASK(cuOccupancyMaxPotentialBlockSize(nullptr, &m, function, nullptr, 0, 0));
  ASK(cuOccupancyMaxPotentialBlockSizeWithFlags(&n, &m, function, nullptr, 0, 0, 8));
  ASK(cuOccupancyAvailableDynamicSMemPerBlock(&size, function, 0, 32));
  ASK(cuLaunchKernelEx(nullptr, function, arguments, nullptr));
  ASK(launch(CUlaunchAttributeID(99), 0));
  ASK(launch(CU_LAUNCH_ATTRIBUTE_PRIORITY, 99));
  ASK(launch(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1));
  ASK(cuLaunchCooperativeKernel(function, 1 << 20, 1, 1, 32, 1, 1, 0, nullptr, arguments));
  ASK(cuLaunchHostFunc(nullptr, nullptr, nullptr));
  ASK(cuLinkCreate(0, nullptr, nullptr, &link));
  ASK(cuLinkAddData(link, CU_JIT_INPUT_PTX, nullptr, 0, "", 0, nullptr, nullptr));
  ASK(cuLinkAddData(link, CUjitInputType(99), (void*)kPtx, strlen(kPtx) + 1, "", 0, nullptr, nullptr));
  ASK(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "no such file", 0, nullptr, nullptr));
}

CUresult makeArray(size_t width, size_t height, size_t depth, unsigned channels = 1, unsigned flags = 0,
                   int format = CU_AD_FORMAT_FLOAT) {
  const CUDA_ARRAY3D_DESCRIPTOR shape = {width, height, depth, CUarray_format(format), channels, flags};
  return cuArray3DCreate(&array, &shape);
}

CUresult makeTexture(CUdeviceptr start, size_t bytes, unsigned channels = 1, unsigned flags = 0) {
  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_LINEAR};
  resource.res.linear = {start, CU_AD_FORMAT_FLOAT, channels, bytes};
  CUDA_TEXTURE_DESC sampling = {};
  sampling.flags = flags;
  return cuTexObjectCreate(&sampled, &resource, &sampling, nullptr);
}

CUresult makeSurface() {
  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
  resource.res.array.hArray = array;
  return cuSurfObjectCreate(&written, &resource);
}

void arrays() {
  const CUDA_ARRAY3D_DESCRIPTOR square = {16, 16, 0, CU_AD_FORMAT_FLOAT, 1, 0};
  CUDA_ARRAY_DESCRIPTOR shape;
  ASK(makeArray(0, 0, 0));
  ASK(makeArray(16, 0, 16));
  ASK(makeArray(1 << 20, 16, 0));
  ASK(makeArray(16, 16, 0, 3));
  ASK(makeArray(16, 16, 0, 0));
  ASK(makeArray(16, 16, 0, 1, 1 << 20));
  ASK(makeArray(16, 16, 0, 1, 0, 77));
  ASK(makeArray(16, 8, 6, 1, CUDA_ARRAY3D_CUBEMAP));
  ASK(cuArray3DCreate(&array, nullptr));
  ASK(makeArray(16, 16, 16));
  ASK(cuArrayGetDescriptor(&shape, array));
  ASK(cuArrayGetDescriptor(&shape, nullptr));
  ASK(makeArray(16, 0, 0));
  ASK(makeSurface());
  ASK(cuMemcpyHtoA(array, 0, plain, 64));
  ASK(cuMemcpyHtoA(array, 4, plain, 64));
  ASK(cuMemcpyHtoA(nullptr, 0, plain, 4));
  ASK(cuMemcpyAtoH(plain, array, 0, 68));
  ASK(cuMemcpyDtoA(array, 0, device + 4090, 64));
  ASK(cuMemcpyAtoA(array, 0, array, 32, 64));
  ASK(cuMipmappedArrayCreate(&mipmap, &square, 0));
  ASK(cuMipmappedArrayCreate(&mipmap, &square, 99));
  ASK(cuMipmappedArrayGetLevel(&array, mipmap, 4));
  ASK(cuMipmappedArrayGetLevel(&array, mipmap, 5));
  ASK(cuMipmappedArrayDestroy(nullptr));
  ASK(makeTexture(device, 64));
  ASK(makeTexture(device + 4, 64));
  ASK(makeTexture(0, 64));
  ASK(makeTexture(device, 0));
  ASK(makeTexture(device, 64, 3));
  ASK(makeTexture(device, 64, 1, 1 << 20));
  ASK(cuSurfObjectDestroy(0));
}

CUresult copyBox(size_t width, size_t height, size_t depth, size_t pitch, size_t rows, int from = CU_MEMORYTYPE_HOST) {
  CUDA_MEMCPY3D copy = {};
  copy.srcMemoryType = CUmemorytype(from), copy.srcHost = plain, copy.srcPitch = pitch, copy.srcHeight = rows;
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE, copy.dstDevice = device, copy.dstPitch = pitch, copy.dstHeight = rows;
  copy.WidthInBytes = width, copy.Height = height, copy.Depth = depth;
  return cuMemcpy3D(&copy);
}

void memory() {
  char text[16];
  CUstream stream;
  ASK(copyBox(16, 4, 2, 16, 4));
  ASK(copyBox(16, 4, 2, 0, 0));
  ASK(copyBox(16, 4, 2, 8, 4));
  ASK(copyBox(16, 4, 2, 16, 2));
  ASK(copyBox(16, 4, 0, 16, 4));
  ASK(copyBox(16, 4, 99, 16, 4));
  ASK(copyBox(16, 4, 2, 16, 4, 9));
  ASK(cuMemcpy3D(nullptr));
  ASK(cuMemsetD2D8(device, 8, 0, 16, 2));
  ASK(cuMemsetD2D16(device, 33, 0, 8, 2));
  ASK(cuMemsetD2D16(device + 1, 32, 0, 8, 2));
  ASK(cuMemHostRegister(nullptr, 4096, 0));
  ASK(cuMemHostRegister(plain, 0, 0));
  ASK(cuMemHostUnregister(plain));
  ASK(cuMemHostGetDevicePointer(&address, plain, 0));
  ASK(cuMemHostGetFlags(&flags, plain));
  ASK(cuMemHostRegister(plain, 4096, 0));
  ASK(cuMemHostRegister(plain, 4096, 0));
  ASK(cuMemHostGetDevicePointer(&address, plain, 1));
  ASK(cuMemFreeHost(plain));
  ASK(cuMemHostUnregister(plain + 8));
  ASK(cuMemHostUnregister(plain));
  ASK(cuMemFreeAsync(0, nullptr));
  ASK(cuMemFreeAsync(device + 8, nullptr));
  ASK(cuStreamAttachMemAsync(nullptr, device, 0, CU_MEM_ATTACH_GLOBAL));
  ASK(cuStreamCreateWithPriority(&stream, 8, 0));
  ASK(cuStreamGetFlags(nullptr, nullptr));
  ASK(cuEventQuery(nullptr));
  ASK(cuEventSynchronize(nullptr));
  ASK(cuCtxGetLimit(&size, CUlimit(99)));
  ASK(cuCtxGetStreamPriorityRange(nullptr, nullptr));
  ASK(cuDeviceGetPCIBusId(text, 4, 0));
  ASK(cuDeviceGetByPCIBusId(&n, "none"));
  ASK(cuDeviceCanAccessPeer(&n, 0, 64));
  ASK(cuDeviceGetUuid(nullptr, 0));
}

int main() {
  cuInit(0);
  cuCtxCreate(&context, nullptr, 0, 0);
  cuMemAlloc(&device, 4096);
  plain = pages(1 << 16);
  kernels();
  arrays();
  memory();
}

#include <cstring>
#include <span>

#include "frontend/cuda/driver/context.hpp"
#include "frontend/cuda/driver/offload_mappings.hpp"
#include "frontend/cuda/runtime/operations.hpp"

namespace warpscope::cuda {

extern "C" cudaError_t __warpscopeBestBlockSize(int* blocks, int* threads, const void* kernel,
                                                size_t (*sharedBytes)(void*, int), void* context, int limit);

constexpr size_t kMaxPendingArgumentBytes = 4096;

/// Before cuLaunchKernel, a launch was put together by several calls.
struct PendingLaunch {
  dim3 block;
  unsigned sharedBytes = 0;
  std::vector<std::byte> arguments = std::vector<std::byte>(kMaxPendingArgumentBytes);
  size_t size = 0;
};

namespace {

/// Points into a buffer that holds all the arguments, each at its offset.
std::vector<void*> argumentsIn(std::span<std::byte> buffer, CUfunction function) {
  const Kernel& kernel = *functionFor(function).kernel;
  std::vector<void*> arguments;
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.offset + parameter.size > buffer.size())
      fail(cudaErrorInvalidValue, "the kernel's arguments take {} bytes, and the buffer has {}", kernel.parameterBytes,
           buffer.size());
    arguments.push_back(buffer.data() + parameter.offset);
  }
  return arguments;
}

std::span<std::byte> bufferIn(void** extra) {
  std::byte* bytes = nullptr;
  size_t size = 0;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      bytes = static_cast<std::byte*>(extra[1]);
    } else {
      require(extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE, "`extra` holds a key that is not a CU_LAUNCH_PARAM");
      // Programs often point at an int, and no buffer needs more.
      size = in(static_cast<const unsigned*>(extra[1]));
    }
  }
  return {bytes, bytes ? size : 0};
}

/// A library's kernels belong to no context.
void requireLaunchable(CUfunction function, CUstream stream) {
  const auto code = driver().codeOfFunction.find(function);
  if (const Context* owner = code == driver().codeOfFunction.end() ? nullptr : ownerOf(code->second))
    requireSameContext(*owner, contextOf(stream), "the function and the stream");
}

std::vector<void*> argumentsInExtra(void** extra, CUfunction function) {
  const std::span<std::byte> buffer = bufferIn(extra);
  if (const uint32_t wanted = functionFor(function).kernel->parameterBytes; buffer.size() > wanted) {
    throw ApiError{cudaErrorLaunchOutOfResources,
                   fmt::format("the kernel's arguments take {} bytes, and the buffer has {}", wanted, buffer.size()),
                   "give the offset at which the last argument ends, without the padding after it"};
  }
  return argumentsIn(buffer, function);
}

void launch(const cudaLaunchConfig_t& configuration, CUfunction function, void** arguments, void** extra) {
  require(arguments == nullptr || extra == nullptr || extra[0] == CU_LAUNCH_PARAM_END,
          "the arguments are given both as a list and in `extra`");
  requireLaunchable(function, configuration.stream);
  std::vector<void*> unpacked;
  if (arguments == nullptr && extra != nullptr) unpacked = argumentsInExtra(extra, function);
  noteMappedArrays(*functionFor(function).kernel, arguments ? arguments : unpacked.data());
  cudaLaunchKernelExC(&configuration, function, arguments ? arguments : unpacked.data());
}

cudaLaunchConfig_t asRuntimes(const CUlaunchConfig* configuration) {
  static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));
  const auto& [gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, stream, attributes, count] = in(configuration);
  return {{gridX, gridY, gridZ},
          {blockX, blockY, blockZ},
          sharedBytes,
          stream,
          reinterpret_cast<cudaLaunchAttribute*>(attributes),
          count};
}

int attributeOf(const void* function, CUfunction_attribute attribute) {
  cudaFuncAttributes all{};
  cudaFuncGetAttributes(&all, function);
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return all.maxThreadsPerBlock;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return static_cast<int>(all.sharedSizeBytes);
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return static_cast<int>(all.constSizeBytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return static_cast<int>(all.localSizeBytes);
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return all.numRegs;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return all.ptxVersion;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return all.binaryVersion;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return all.maxDynamicSharedSizeBytes;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return all.preferredShmemCarveout;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET: return all.clusterDimMustBeSet;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH: return all.requiredClusterWidth;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT: return all.requiredClusterHeight;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH: return all.requiredClusterDepth;
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: return all.nonPortableClusterSizeAllowed;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: return all.clusterSchedulingPolicyPreference;
    default: require(attribute < CU_FUNC_ATTRIBUTE_MAX, "the attribute is not a CUfunction_attribute"); return 0;
  }
}

/// Runs `body` with another device as the current one.
void onDevice(CUdevice device, Body body) {
  struct Restore {
    const Device& previous = currentDevice();
    ~Restore() { setCurrentDevice(previous); }
  };
  const Restore restore;
  setCurrentDevice(deviceAt(device));
  body();
}

void findBestBlock(int* blocks, int* threads, CUfunction function, CUoccupancyB2DSize perBlock, size_t fixed,
                   int limit) {
  require(limit >= 0, "the limit of the block's size is negative");
  auto sharedBytes = [&](int size) { return perBlock ? perBlock(size) : fixed; };
  __warpscopeBestBlockSize(
      blocks, threads, function,
      [](void* erased, int size) { return (*static_cast<decltype(sharedBytes)*>(erased))(size); }, &sharedBytes, limit);
}

PendingLaunch& pending(CUfunction function) {
  functionFor(function);
  std::shared_ptr<PendingLaunch>& launch = driver().pendingLaunches[function];
  if (!launch) launch = std::make_shared<PendingLaunch>();
  return *launch;
}

void setArgument(CUfunction function, int offset, const void* value, size_t size) {
  require(offset >= 0 && offset + size <= kMaxPendingArgumentBytes, "the arguments take more than 4096 bytes");
  std::memcpy(pending(function).arguments.data() + offset, &in(static_cast<const char*>(value)), size);
}

void launchPending(CUfunction function, int width, int height, CUstream stream) {
  PendingLaunch& next = pending(function);
  launch({dim3(width, height), next.block, next.sharedBytes, stream}, function,
         argumentsIn(std::span(next.arguments).first(next.size), function).data(), nullptr);
}

}  // namespace

extern "C" {

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void** arguments,
                        void** extra) {
  return inContext([&] {
    launch({{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream}, function, arguments, extra);
  });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* configuration, CUfunction function, void** arguments, void** extra) {
  return inContext([&] { launch(asRuntimes(configuration), function, arguments, extra); });
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function, const CUlaunchConfig* configuration) {
  return inContext([&] {
    const cudaLaunchConfig_t converted = asRuntimes(configuration);
    cudaOccupancyMaxActiveClusters(clusters, static_cast<const void*>(function), &converted);
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction function, const CUlaunchConfig* configuration) {
  return inContext([&] {
    const cudaLaunchConfig_t converted = asRuntimes(configuration);
    cudaOccupancyMaxPotentialClusterSize(blocks, static_cast<const void*>(function), &converted);
  });
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                                   unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream,
                                   void** arguments) {
  return inContext([&] {
    requireLaunchable(function, stream);
    cudaLaunchCooperativeKernel(function, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, arguments, sharedBytes,
                                stream);
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return inContext([&] { out(value) = attributeOf(function, attribute); });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return inContext([&] { cudaFuncSetAttribute(function, same<cudaFuncAttribute>(attribute), value); });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device) {
  return afterInit([&] { onDevice(device, [&] { out(value) = attributeOf(kernel, attribute); }); });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
  return afterInit(
      [&] { onDevice(device, [&] { cudaFuncSetAttribute(kernel, same<cudaFuncAttribute>(attribute), value); }); });
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
  return inContext([&] { cudaFuncSetCacheConfig(function, same<cudaFuncCache>(preference)); });
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig banks) {
  return inContext([&] { cudaFuncSetSharedMemConfig(function, same<cudaSharedMemConfig>(banks)); });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return inContext([&] {
    require(function != nullptr, "the function is null");
    cudaFuncGetName(name, function);
  });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size) {
  return inContext([&] { cudaFuncGetParamInfo(function, index, offset, size); });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t sharedBytes) {
  return inContext([&] { cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, sharedBytes); });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function, int threads,
                                                              size_t sharedBytes, unsigned flags) {
  return inContext(
      [&] { cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, sharedBytes, flags); });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* blocks, int* threads, CUfunction function, CUoccupancyB2DSize perBlock,
                                          size_t sharedBytes, int limit) {
  return inContext([&] { findBestBlock(blocks, threads, function, perBlock, sharedBytes, limit); });
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* threads, CUfunction function,
                                                   CUoccupancyB2DSize perBlock, size_t sharedBytes, int limit,
                                                   unsigned flags) {
  return inContext([&] {
    require(flags <= cudaOccupancyDisableCachingOverride, "the flags hold an unknown bit");
    findBestBlock(blocks, threads, function, perBlock, sharedBytes, limit);
  });
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, CUfunction function, int blocks, int threads) {
  return inContext([&] { cudaOccupancyAvailableDynamicSMemPerBlock(sharedBytes, function, blocks, threads); });
}

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return inContext([&] { pending(function).block = dim3(x, y, z); });
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return inContext([&] { pending(function).sharedBytes = bytes; });
}

CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  return inContext([&] {
    require(bytes <= kMaxPendingArgumentBytes, "the arguments take more than 4096 bytes");
    pending(function).size = bytes;
  });
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return inContext([&] { setArgument(function, offset, &value, sizeof value); });
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return inContext([&] { setArgument(function, offset, &value, sizeof value); });
}

CUresult cuParamSetv(CUfunction function, int offset, void* value, unsigned size) {
  return inContext([&] { setArgument(function, offset, value, size); });
}

CUresult cuLaunch(CUfunction function) {
  return inContext([&] { launchPending(function, 1, 1, nullptr); });
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return inContext([&] { launchPending(function, width, height, nullptr); });
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  return inContext([&] { launchPending(function, width, height, stream); });
}

}  // extern "C"
}  // namespace warpscope::cuda

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "frontend/cuda/runtime/attribute_checks.hpp"
#include "sim/device/clusters.hpp"
#include "sim/device/occupancy.hpp"

namespace warpscope::cuda {
namespace {

/// What stands between `<<<` and `>>>`.
struct Configuration {
  LaunchShape shape;
  cudaStream_t stream = nullptr;
  HostSite site = nullptr;
};

// A stack, since a kernel's argument may be a call that launches too. None of these has a destructor, so a static
// destructor can still launch.
constexpr size_t kMaxNestedLaunches = 32;
thread_local std::array<Configuration, kMaxNestedLaunches> configurations;
thread_local size_t configurationCount = 0;

/// The launch is made from a stub at the kernel's own line. This is the line of its `<<<`.
thread_local HostSite chevronSite = nullptr;

constexpr size_t kMaxLegacyArgumentBytes = 4096;
thread_local std::array<std::byte, kMaxLegacyArgumentBytes> legacyArguments;

bool push(const Configuration& configuration) {
  if (configurationCount == kMaxNestedLaunches) return false;
  configurations[configurationCount++] = configuration;
  return true;
}

unsigned pushChevrons(const Configuration& configuration) {
  if (push(configuration)) return 0;
  return serve(
      [] {
        failUnsupported(fmt::format("launches nest in each other's arguments more than {} deep", kMaxNestedLaunches));
      },
      {"<<<>>>", configuration.site});
}

Configuration pop() {
  if (configurationCount == 0) fail(cudaErrorMissingConfiguration, "the kernel was called without <<<...>>>");
  return configurations[--configurationCount];
}

void launch(const void* kernel, const LaunchShape& shape, void** arguments, cudaStream_t stream) {
  if (streamFor(stream)->device != &currentDevice())
    fail(cudaErrorInvalidResourceHandle, "the stream belongs to another device");
  submit(makeLaunch(kernel, shape, arguments), stream);
}

cudaError_t launchFromStubOrProgram(const void* kernel, const LaunchShape& shape, void** arguments, cudaStream_t stream,
                                    HostSite caller) {
  const HostSite site = std::exchange(chevronSite, nullptr);
  return serve([&] { launch(kernel, shape, arguments, stream); },
               {"cudaLaunchKernel", site ? site : caller, site != nullptr});
}

int blocksPerSm(const Function& function, int threads, size_t sharedBytes) {
  require(threads > 0, "the block size is not positive");
  const Kernel& kernel = *function.kernel;
  if (sharedBytes > dynamicSharedLimit(function)) return 0;
  return static_cast<int>(
      computeOccupancy(*function.device->profile, function.device->gpu().resources(kernel, threads, sharedBytes), 1)
          .blocksPerSm);
}

int largestBlock(const Function& function) {
  const DeviceProfile& profile = *function.device->profile;
  int threads =
      static_cast<int>(std::min(profile.maxThreadsPerBlock, function.kernel->maxThreads.value_or(UINT32_MAX)));
  while (threads > int{kWarpSize} && blocksPerSm(function, threads, 0) == 0) threads -= kWarpSize;
  return threads;
}

cudaFuncAttributes attributesOf(const Function& function) {
  const Kernel& kernel = *function.kernel;
  const auto capability = static_cast<int>(function.device->profile->computeCapability());
  const Dim3 cluster = kernel.requiredCluster.value_or(function.cluster);
  return {.sharedSizeBytes = kernel.staticSharedBytes,
          .constSizeBytes = kernel.constantBytes,
          .localSizeBytes = kernel.localBytes,
          .maxThreadsPerBlock = largestBlock(function),
          .numRegs = static_cast<int>(function.device->gpu().resources(kernel, kWarpSize, 0).registersPerThread),
          .ptxVersion = function.architecture,
          .binaryVersion = capability,
          .maxDynamicSharedSizeBytes = static_cast<int>(dynamicSharedLimit(function)),
          .preferredShmemCarveout = function.sharedCarveout,
          .clusterDimMustBeSet = kernel.needsCluster ? 1 : 0,
          .requiredClusterWidth = static_cast<int>(cluster.x),
          .requiredClusterHeight = static_cast<int>(cluster.y),
          .requiredClusterDepth = static_cast<int>(cluster.z),
          .clusterSchedulingPolicyPreference = function.clusterPolicy,
          .nonPortableClusterSizeAllowed = function.mayHaveLargeClusters ? 1 : 0};
}

void setClusterExtent(Function& function, uint32_t Dim3::* axis, int value) {
  require(value >= 0, "the cluster's size is negative");
  if (const std::optional<Dim3>& compiled = function.kernel->requiredCluster)
    return require(std::cmp_equal(*compiled.*axis, value), "the kernel's __cluster_dims__ give another size");
  function.cluster.*axis = value;
}

void setClusterAttribute(Function& function, cudaFuncAttribute attribute, int value) {
  switch (attribute) {
    case cudaFuncAttributeRequiredClusterWidth: return setClusterExtent(function, &Dim3::x, value);
    case cudaFuncAttributeRequiredClusterHeight: return setClusterExtent(function, &Dim3::y, value);
    case cudaFuncAttributeRequiredClusterDepth: return setClusterExtent(function, &Dim3::z, value);
    case cudaFuncAttributeNonPortableClusterSizeAllowed: function.mayHaveLargeClusters = value != 0; return;
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
      require(static_cast<unsigned>(value) <= cudaClusterSchedulingPolicyLoadBalancing,
              "the policy is not a cudaClusterSchedulingPolicy");
      function.clusterPolicy = value;
      return;
    default: fail(cudaErrorInvalidValue, "the attribute is not a cudaFuncAttribute that can be set");
  }
}

/// For the two calls that tell how clusters fill the card.
int blocksPerSmInClusters(const Function& function, const LaunchShape& shape) {
  function.device->requireFeature("ClusterLaunch", "thread block clusters", cudaErrorNotSupported);
  require(shape.grid.count() != 0, "the grid is empty");
  return blocksPerSm(function, static_cast<int>(std::min<uint64_t>(shape.block.count(), INT32_MAX)), shape.sharedBytes);
}

void setAttribute(Function& function, cudaFuncAttribute attribute, int value) {
  const DeviceProfile& profile = *function.device->profile;
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    const int64_t most = int64_t{profile.maxSharedBytesPerBlockOptIn} - function.kernel->staticSharedBytes;
    if (value < 0 || value > most)
      fail(cudaErrorInvalidValue, "this kernel can have at most {} bytes of dynamic shared memory on the {}", most,
           profile.name);
    function.dynamicSharedLimit = value;
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared,
            "the carveout is not a percentage");
    function.sharedCarveout = value;
  } else {
    setClusterAttribute(function, attribute, value);
  }
}

}  // namespace

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  return pushChevrons({{toDim3(grid), toDim3(block), sharedBytes}, stream, __builtin_return_address(0)});
}

/// clang launches through cudaLaunchKernel whatever the default stream is, so warpscope's headers choose it here.
unsigned __cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  return pushChevrons(
      {{toDim3(grid), toDim3(block), sharedBytes}, stream ? stream : cudaStreamPerThread, __builtin_return_address(0)});
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, cudaStream_t* stream) {
  if (configurationCount == 0) return serve([] { pop(); }, {"<<<>>>", __builtin_return_address(0), true});
  const auto [shape, into, site] = pop();
  *grid = dim3(shape.grid.x, shape.grid.y, shape.grid.z);
  *block = dim3(shape.block.x, shape.block.y, shape.block.z);
  *sharedBytes = shape.sharedBytes;
  *stream = into;
  chevronSite = site;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
  return launchFromStubOrProgram(kernel, {toDim3(grid), toDim3(block), sharedBytes}, arguments, stream,
                                 __builtin_return_address(0));
}

// A kernel's handle is its host address, so that it outlasts a reset and serves on every device.
cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
  *handle = kernel;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                               cudaStream_t stream) __attribute__((alias("cudaLaunchKernel")));

cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* kernel) {
  return serve([&] {
    functionFor(kernel);
    out(handle) = static_cast<cudaKernel_t>(const_cast<void*>(kernel));
  });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* handle, const void* kernel) {
  return serve([&] {
    functionFor(kernel);
    out(handle) = static_cast<cudaFunction_t>(const_cast<void*>(kernel));
  });
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                                        cudaStream_t stream) {
  return serve([&] { launch(kernel, {toDim3(grid), toDim3(block), sharedBytes, true}, arguments, stream); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* kernel, void** arguments) {
  return serve([&] {
    const LaunchShape shape = shapeOf(in(configuration));
    try {
      launch(kernel, shape, arguments, configuration->stream);
    } catch (ApiError& error) {
      if (error.code == cudaErrorInvalidConfiguration) error.code = cudaErrorInvalidValue;
      throw;
    }
  });
}

cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  return serve([&] {
    noteLegacy(currentCall().name, "cudaLaunchKernel");
    require(push({{toDim3(grid), toDim3(block), sharedBytes}, stream}),
            "too many configurations are waiting for cudaLaunch");
  });
}

cudaError_t cudaSetupArgument(const void* argument, size_t size, size_t offset) {
  return serve([&] {
    require(size <= kMaxLegacyArgumentBytes && offset <= kMaxLegacyArgumentBytes - size,
            "the arguments take more than 4096 bytes");
    std::memcpy(legacyArguments.data() + offset, &in(static_cast<const char*>(argument)), size);
  });
}

cudaError_t cudaLaunch(const void* kernel) {
  return serve([&] {
    const Configuration configuration = pop();
    const Kernel& code = *functionFor(kernel).kernel;
    require(code.parameterBytes <= kMaxLegacyArgumentBytes, "the arguments take more than 4096 bytes");
    std::vector<void*> arguments;
    arguments.reserve(code.parameters.size());
    for (const KernelParameter& parameter : code.parameters)
      arguments.push_back(legacyArguments.data() + parameter.offset);
    launch(kernel, configuration.shape, arguments.data(), configuration.stream);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return serve([&] { out(attributes) = attributesOf(functionFor(kernel)); });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return serve([&] { setAttribute(functionFor(kernel), attribute, value); });
}

// These two are preferences, which a card is free to pass over as well.
cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference) {
  return serve([&] {
    functionFor(kernel);
    require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual, "the preference is not a cudaFuncCache");
  });
}
cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig banks) {
  return serve([&] {
    Function& function = functionFor(kernel);
    require(static_cast<unsigned>(banks) <= cudaSharedMemBankSizeEightByte, "the width is not a cudaSharedMemConfig");
    function.bankWidth = banks;
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* kernel) {
  return serve([&] { out(name) = functionFor(kernel).kernel->symbol.c_str(); });
}

cudaError_t cudaFuncGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* size) {
  return serve([&] {
    const std::vector<KernelParameter>& parameters = functionFor(kernel).kernel->parameters;
    require(index < parameters.size(), "the kernel has no such parameter");
    out(offset) = parameters[index].offset;
    if (size) *size = parameters[index].size;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          size_t sharedBytes) {
  return serve([&] { out(blocks) = blocksPerSm(functionFor(kernel), threads, sharedBytes); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int threads,
                                                                   size_t sharedBytes, unsigned flags) {
  return serve([&] {
    require(flags <= cudaOccupancyDisableCachingOverride, "the flags hold an unknown bit");
    out(blocks) = blocksPerSm(functionFor(kernel), threads, sharedBytes);
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, const void* kernel, int blocks,
                                                      int threads) {
  return serve([&] {
    const Function& function = functionFor(kernel);
    require(blocks > 0 && blocksPerSm(function, threads, 0) >= blocks,
            "that many blocks do not fit on an SM even without dynamic shared memory");
    size_t fits = 0, tooMany = size_t{dynamicSharedLimit(function)} + 1;
    while (tooMany - fits > 1) {
      const size_t middle = (fits + tooMany) / 2;
      (blocksPerSm(function, threads, middle) >= blocks ? fits : tooMany) = middle;
    }
    out(sharedBytes) = fits;
  });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel, const cudaLaunchConfig_t* configuration) {
  return serve([&] {
    const Function& function = functionFor(kernel);
    const LaunchShape shape = shapeOf(in(configuration));
    const int perSm = blocksPerSmInClusters(function, shape);
    requireValidCluster(function, shape);
    const std::optional<Dim3> cluster = clusterOf(function, shape);
    out(clusters) =
        cluster ? static_cast<int>(residentClusters(*function.device->profile, perSm, cluster->count())) : 0;
  });
}

// As on a card, the answer takes no account of a size that the kernel or the launch gives.
cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* kernel,
                                                 const cudaLaunchConfig_t* configuration) {
  return serve([&] {
    const Function& function = functionFor(kernel);
    const bool fits = blocksPerSmInClusters(function, shapeOf(in(configuration))) != 0;
    out(blocks) =
        !fits ? 0 : static_cast<int>(function.mayHaveLargeClusters ? kMostClusterBlocks : kPortableClusterBlocks);
  });
}

/// The largest block among those that keep the most threads on an SM, and the grid that then fills the card.
cudaError_t __warpscopeBestBlockSize(int* blocks, int* threads, const void* kernel, size_t (*sharedBytes)(void*, int),
                                     void* context, int limit) {
  return serve(
      [&] {
        const Function& function = functionFor(kernel);
        const int largest = limit > 0 ? std::min(limit, largestBlock(function)) : largestBlock(function);
        int bestBlocks = 0, bestThreads = 0;
        for (int size = largest; size > 0; size = (size - 1) / int{kWarpSize} * int{kWarpSize}) {
          const int resident = blocksPerSm(function, size, sharedBytes(context, size));
          if (resident * size > bestBlocks * bestThreads) std::tie(bestBlocks, bestThreads) = std::pair(resident, size);
        }
        out(blocks) = bestBlocks * static_cast<int>(function.device->profile->smCount);
        out(threads) = bestThreads;
      },
      {"cudaOccupancyMaxPotentialBlockSize", __builtin_return_address(0)});
}

}  // extern "C"
}  // namespace warpscope::cuda

#include <algorithm>
#include <cstring>

#include "frontend/cuda/runtime/operations.hpp"
#include "frontend/session/host_lines.hpp"
#include "sim/base/text.hpp"
#include "sim/device/clusters.hpp"
#include "sim/device/occupancy.hpp"

namespace warpscope::cuda {
namespace {

[[noreturn]] void refuse(const Function& function, cudaError_t code, const std::string& why, std::string fix) {
  throw ApiError{code, fmt::format("the launch of `{}` fails: {}", shortKernelName(function.kernel->name), why),
                 std::move(fix)};
}

void requireWithin(const Function& function, const char* what, Dim3 extent, Dim3 limit, const char* fix) {
  for (const auto& [axis, size, largest] :
       {std::tuple('x', extent.x, limit.x), {'y', extent.y, limit.y}, {'z', extent.z, limit.z}}) {
    if (size == 0) {
      refuse(function, cudaErrorInvalidConfiguration, fmt::format("its {} is empty, with {} = 0", what, axis),
             "round a division up, as in (n + block - 1) / block, and skip the launch when there is no work");
    }
    if (size > largest) {
      refuse(function, cudaErrorInvalidConfiguration,
             fmt::format("its {} has {} = {}, and the {} allows {}", what, axis, grouped(size),
                         function.device->profile->name, grouped(largest)),
             fix);
    }
  }
}

void requireValidBlock(const Function& function, Dim3 block) {
  const DeviceProfile& profile = *function.device->profile;
  const Kernel& kernel = *function.kernel;
  constexpr const char* kUseSmallerBlocks = "use smaller blocks, and more of them; the order is <<<blocks, threads>>>";
  requireWithin(function, "block", block, profile.maxBlock, kUseSmallerBlocks);
  const std::string threads = fmt::format("a block of {} has {} threads", shapeText(block), grouped(block.count()));
  if (block.count() > profile.maxThreadsPerBlock) {
    refuse(function, cudaErrorInvalidConfiguration,
           fmt::format("{}, and the {} allows {}", threads, profile.name, grouped(profile.maxThreadsPerBlock)),
           kUseSmallerBlocks);
  }
  if (kernel.maxThreads && block.count() > *kernel.maxThreads) {
    refuse(function, cudaErrorInvalidValue,
           fmt::format("{}, and its __launch_bounds__ allow {}", threads, *kernel.maxThreads),
           "use smaller blocks, or raise the bound");
  }
  if (kernel.requiredBlock && block != *kernel.requiredBlock) {
    refuse(function, cudaErrorInvalidValue,
           fmt::format("{}, and it was compiled for {}", threads, shapeText(*kernel.requiredBlock)),
           "launch it with that block");
  }
}

void requireValidShared(const Function& function, size_t dynamicBytes) {
  const DeviceProfile& profile = *function.device->profile;
  const uint32_t staticBytes = function.kernel->staticSharedBytes;
  if (staticBytes > profile.maxSharedBytesPerBlock) {
    refuse(function, cudaErrorInvalidValue,
           fmt::format("it declares {} bytes of shared memory, and the {} allows {}", grouped(staticBytes),
                       profile.name, grouped(profile.maxSharedBytesPerBlock)),
           "use smaller __shared__ arrays");
  }
  if (dynamicBytes <= dynamicSharedLimit(function)) return;
  const bool canOptIn = dynamicBytes <= profile.maxSharedBytesPerBlockOptIn - staticBytes;
  refuse(function, cudaErrorInvalidValue,
         fmt::format("it asks for {} bytes of dynamic shared memory, and may have {}", grouped(dynamicBytes),
                     grouped(dynamicSharedLimit(function))),
         canOptIn ? "raise the limit first, with cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize"
                  : "use less shared memory in each block");
}

std::optional<Dim3> requiredClusterOf(const Function& function) {
  return function.cluster == Dim3{0, 0, 0} ? function.kernel->requiredCluster : function.cluster;
}

/// A card sets aside a kernel's local memory for all the threads that it can hold, however few the launch has.
void requireLocalMemory(const Function& function) {
  const Device& device = *function.device;
  const DeviceProfile& profile = *device.profile;
  const uint64_t threads = uint64_t{profile.smCount} * profile.maxThreadsPerSm(), each = function.kernel->ownLocalBytes;
  const uint64_t room = profile.globalMemoryBytes - device.bytesInUse;
  if (each <= deviceLimit(device, cudaLimitStackSize) || each * threads <= room) return;
  refuse(
      function, cudaErrorMemoryAllocation,
      fmt::format("each of the {} threads that the {} can hold gets {} of local memory, which takes {}, and {} is free",
                  grouped(threads), profile.name, byteSize(each), byteSize(each * threads), byteSize(room)),
      "keep large arrays in global memory, with a part for each thread");
}

}  // namespace

std::optional<Dim3> clusterOf(const Function& function, const LaunchShape& shape) {
  const std::optional<Dim3> required = requiredClusterOf(function);
  return required ? required : shape.cluster;
}

void requireValidCluster(const Function& function, const LaunchShape& shape) {
  const auto refuseCluster = [&](const std::string& why, const char* fix) {
    refuse(function, cudaErrorInvalidClusterSize, why, fix);
  };
  const std::optional<Dim3> cluster = clusterOf(function, shape);
  if (!cluster && function.kernel->needsCluster)
    refuseCluster("it needs clusters, and nothing gives their size",
                  "give it in __cluster_dims__, or in cudaLaunchAttributeClusterDimension");
  if (!cluster) return;
  const std::string clusters = fmt::format("clusters of {}", shapeText(*cluster));
  if (shape.cluster && *shape.cluster != *cluster)
    refuseCluster(fmt::format("it needs {}, and is launched with {}", clusters, shapeText(*shape.cluster)),
                  "leave out the launch attribute");
  if (cluster->count() != 1)
    function.device->requireFeature("ClusterLaunch", "thread block clusters", cudaErrorInvalidClusterSize);
  if (cluster->count() == 0)
    refuseCluster(fmt::format("its {} are empty", clusters), "give 1 for the dimensions that you do not use");
  if (shape.grid.x % cluster->x != 0 || shape.grid.y % cluster->y != 0 || shape.grid.z % cluster->z != 0) {
    refuseCluster(fmt::format("its grid of {} is not made of whole {}", shapeText(shape.grid), clusters),
                  "round the grid, which still counts blocks, up to a multiple of the cluster in each dimension");
  }
  if (const std::optional<uint32_t> most = function.kernel->maxClusterBlocks; most && cluster->count() > *most)
    refuseCluster(fmt::format("it has {}, and its __launch_bounds__ allow {} blocks", clusters, *most),
                  "use smaller clusters, or raise the bound");
  if (cluster->count() > kPortableClusterBlocks && !function.mayHaveLargeClusters) {
    refuseCluster(fmt::format("it has {}, and may have {} blocks in one", clusters, kPortableClusterBlocks),
                  "use smaller clusters, or allow up to 16 with cudaFuncAttributeNonPortableClusterSizeAllowed");
  }
}

uint32_t dynamicSharedLimit(const Function& function) {
  const uint32_t total = function.device->profile->maxSharedBytesPerBlock;
  return function.dynamicSharedLimit.value_or(total - std::min(total, function.kernel->staticSharedBytes));
}

void requireValidShape(const Function& function, const LaunchShape& shape) {
  const DeviceProfile& profile = *function.device->profile;
  requireWithin(function, "grid", shape.grid, profile.maxGrid,
                "use fewer blocks, and let each thread loop over several elements");
  requireValidBlock(function, shape.block);
  requireValidShared(function, shape.sharedBytes);
  requireValidCluster(function, shape);
  if (const uint64_t blocks = clusterOf(function, shape).value_or(Dim3{}).count(); blocks > kMostClusterBlocks) {
    refuse(function, cudaErrorInvalidClusterSize,
           fmt::format("its clusters have {} blocks, and the {} allows {}", blocks, profile.name, kMostClusterBlocks),
           "use smaller clusters");
  }
  if (function.kernel->parameterBytes > profile.maxParameterBytes) {
    refuse(function, cudaErrorInvalidValue,
           fmt::format("its arguments take {} bytes, and the {} allows {}", grouped(function.kernel->parameterBytes),
                       profile.name, grouped(profile.maxParameterBytes)),
           "pass large data by a pointer to device memory");
  }
  if (function.kernel->ownLocalBytes > profile.maxLocalBytesPerThread) {
    refuse(function, cudaErrorInvalidValue,
           fmt::format("each thread needs {} bytes of local memory, and the {} allows {}",
                       grouped(function.kernel->ownLocalBytes), profile.name, grouped(profile.maxLocalBytesPerThread)),
           "keep large arrays in global memory, with a part for each thread");
  }
}

void requireResources(const Function& function, const LaunchShape& shape) {
  requireLocalMemory(function);
  const DeviceProfile& profile = *function.device->profile;
  const BlockResources block =
      function.device->gpu().resources(*function.kernel, shape.block.count(), shape.sharedBytes);
  // An estimate of the registers is no ground for refusing a launch.
  if (const std::string why = block.registersEstimated ? "" : whyBlockCannotRun(profile, block); !why.empty()) {
    refuse(function, cudaErrorLaunchOutOfResources, why,
           "use smaller blocks, or limit the registers with __launch_bounds__");
  }
  if (!shape.cooperative) return;
  if (profile.attribute("CooperativeLaunch") == 0) {
    refuse(function, cudaErrorNotSupported, fmt::format("the {} has no cooperative launch", profile.name),
           "choose a newer --device");
  }
  const Occupancy occupancy = computeOccupancy(profile, block, shape.grid.count());
  const std::optional<Dim3> cluster = clusterOf(function, shape);
  const uint64_t resident = cluster
                                ? cluster->count() * residentClusters(profile, occupancy.blocksPerSm, cluster->count())
                                : occupancy.blocksPerWave();
  if (shape.grid.count() > resident) {
    refuse(function, cudaErrorCooperativeLaunchTooLarge,
           fmt::format("all its {} blocks must be resident at once, and the {} holds {}", grouped(shape.grid.count()),
                       profile.name, grouped(resident)),
           cluster ? "size the grid with cudaOccupancyMaxActiveClusters"
                   : "size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  }
}

Launch makeLaunch(const void* hostAddress, const LaunchShape& shape, void** arguments) {
  Launch launch{functionFor(hostAddress), shape, {}, hostAddress, currentCall().site};
  requireValidShape(launch.function, shape);
  requireResources(launch.function, shape);
  const Kernel& kernel = *launch.function.kernel;
  if (kernel.isOfLibrary) launch.site = withCallers(launch.site);
  std::set<cudaLimit>& inUse = launch.function.device->limitsInUse;
  if (kernel.systemCalls.contains("malloc") || kernel.systemCalls.contains("free"))
    inUse.insert(cudaLimitMallocHeapSize);
  if (kernel.systemCalls.contains("vprintf")) inUse.insert(cudaLimitPrintfFifoSize);
  launch.parameters.resize(kernel.parameterBytes);
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    require(arguments != nullptr && arguments[i] != nullptr, "the pointer to one of the kernel's arguments is null");
    std::memcpy(launch.parameters.data() + kernel.parameters[i].offset, arguments[i], kernel.parameters[i].size);
  }
  return launch;
}

}  // namespace warpscope::cuda

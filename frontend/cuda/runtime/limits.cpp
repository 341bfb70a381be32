// The limits of cudaDeviceSetLimit. The defaults, the least values and the rounding were measured on an H200.

#include <algorithm>

#include "frontend/cuda/runtime/operations.hpp"
#include "sim/base/text.hpp"

namespace warpscope::cuda {
namespace {

/// The nearest value that a card has: at least `least`, and a multiple of `unit`.
size_t fitted(size_t value, size_t least, size_t unit) { return (std::max(value, least) + unit - 1) / unit * unit; }

size_t stackLimit(const DeviceProfile& card, size_t bytes) {
  if (bytes >= card.maxLocalBytesPerThread)
    fail(cudaErrorInvalidValue, "a thread's stack must be under {}", byteSize(card.maxLocalBytesPerThread));
  const uint64_t threads = uint64_t{card.smCount} * card.maxThreadsPerSm();
  if (bytes * threads > card.globalMemoryBytes) {
    fail(cudaErrorMemoryAllocation, "each of the {} threads that the {} can hold gets such a stack, which takes {}",
         grouped(threads), card.name, byteSize(bytes * threads));
  }
  return fitted(bytes, 0, 16);
}

size_t grantedLimit(const DeviceProfile& card, cudaLimit limit, size_t value) {
  const size_t withinMemory = std::min<size_t>(value, card.globalMemoryBytes);
  switch (limit) {
    case cudaLimitStackSize: return stackLimit(card, value);
    case cudaLimitMallocHeapSize: return fitted(withinMemory, size_t{4} << 20, size_t{64} << 10);
    case cudaLimitPrintfFifoSize: return fitted(withinMemory, size_t{512} << 10, 256);
    case cudaLimitDevRuntimePendingLaunchCount: return std::max<size_t>(value, 32);
    case cudaLimitMaxL2FetchGranularity: require(value <= 128, "a fetch has at most 128 bytes"); return value;
    case cudaLimitPersistingL2CacheSize:
      require(std::cmp_less_equal(value, card.attribute("MaxPersistingL2CacheSize")),
              "the size is over the device's persistingL2CacheMaxSize");
      return value;
    default: return value;
  }
}

}  // namespace

size_t deviceLimit(const Device& device, cudaLimit limit) {
  constexpr size_t kPrintfBytesPerSm = size_t{64} << 10;
  constexpr uint32_t kFirstWithoutSyncDepth = 90;
  if (const auto set = device.limits.find(limit); set != device.limits.end()) return set->second;
  switch (limit) {
    case cudaLimitStackSize: return Gpu::Limits().stack;
    case cudaLimitMallocHeapSize: return Gpu::Limits().heap;
    case cudaLimitPrintfFifoSize: return kPrintfBytesPerSm * device.profile->smCount;
    case cudaLimitDevRuntimeSyncDepth:
      if (device.profile->computeCapability() < kFirstWithoutSyncDepth) return 2;
      throw ApiError{cudaErrorUnsupportedLimit,
                     fmt::format("the {} has no cudaLimitDevRuntimeSyncDepth", device.profile->name),
                     "leave this call out: from compute capability 9.0 on, a kernel cannot wait for its children"};
    case cudaLimitDevRuntimePendingLaunchCount: return 2048;
    case cudaLimitMaxL2FetchGranularity: return 64;
    case cudaLimitPersistingL2CacheSize: return 0;
  }
  fail(cudaErrorInvalidValue, "{} is not a cudaLimit", static_cast<int>(limit));
}

void setDeviceLimit(Device& device, cudaLimit limit, size_t value) {
  deviceLimit(device, limit);
  if (device.limitsInUse.contains(limit)) {
    throw ApiError{cudaErrorInvalidValue,
                   fmt::format("a kernel that calls {} has been launched, and so has fixed this limit",
                               limit == cudaLimitMallocHeapSize ? "`malloc` or `free`" : "`printf`"),
                   "set the limit before the first launch"};
  }
  if (limit == cudaLimitPersistingL2CacheSize && value != 0)
    device.requireFeature("MaxPersistingL2CacheSize", "persisting L2 cache", cudaErrorUnsupportedLimit);
  const size_t granted = grantedLimit(*device.profile, limit, value);
  synchronize(device);
  device.limits[limit] = granted;
  if (limit == cudaLimitStackSize) device.gpu().limits().stack = granted;
  if (limit == cudaLimitMallocHeapSize) device.gpu().limits().heap = granted;
}

}  // namespace warpscope::cuda

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/capture.hpp"

namespace warpscope::cuda {
namespace {

cudaDeviceProp propertiesOf(const Device& device) {
  cudaDeviceProp properties{};
  const DeviceProfile& profile = *device.profile;
  profile.productName.copy(properties.name, sizeof properties.name - 1);
  fmt::format("warpscope gpu {:02}", device.index).copy(properties.uuid.bytes, sizeof properties.uuid.bytes);
  properties.totalGlobalMem = profile.globalMemoryBytes;
#define PROPERTY(field, attribute) properties.field = *deviceAttribute(device, cudaDevAttr##attribute);
#include "frontend/cuda/runtime/api/properties.inc"
#undef PROPERTY
  return properties;
}

std::string busIdOf(const Device& device) {
  return fmt::format("0000:{:02X}:00.0", *deviceAttribute(device, cudaDevAttrPciBusId));
}

Device& deviceWithBusId(const char* text) {
  // The domain and the function may each be left out.
  std::array<unsigned, 3> numbers{};
  const int count =
      std::sscanf(&in(text), "%x:%x:%x", numbers.data(), &numbers[1], &numbers[2]);  // NOLINT(cert-err34-c)
  require(count >= 2, "the text is not a bus id, such as 0000:01:00.0");
  if (count == 2) std::ranges::rotate(numbers, numbers.end() - 1);
  for (Device* device : devicesInView()) {
    if (numbers == std::array<unsigned, 3>{0, static_cast<unsigned>(*deviceAttribute(*device, cudaDevAttrPciBusId)), 0})
      return *device;
  }
  fail(cudaErrorInvalidDevice, "no device has that bus id");
}

void setFlags(Device& device, unsigned flags) {
  requireDeviceFlags(flags);
  device.flags = flags;
}

constexpr auto kWaitForDevice = [] {
  requireNoCapture(currentDevice());
  synchronize(currentDevice());
};

void setCachePreference(cudaFuncCache preference) {
  require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual, "the preference is not a cudaFuncCache");
  currentDevice().cachePreference = preference;
}

bool canAccess(int device, int peer) {
  const auto sharesAddresses = [](int ordinal) {
    return deviceAt(ordinal).profile->attribute("UnifiedAddressing") != 0;
  };
  return sharesAddresses(device) && sharesAddresses(peer) && device != peer;
}

/// Serves `cudaThreadX`, which became `cudaDeviceX`.
cudaError_t serveRenamed(Body body, const char* replacement,
                         Call call = {__builtin_FUNCTION(), __builtin_return_address(0)}) {
  noteLegacy(call.name, replacement, call.site);
  return serve(body, call);
}

}  // namespace

void requireDeviceFlags(unsigned flags) {
  require((flags & ~cudaDeviceMask) == 0, "the flags hold an unknown bit");
  require(std::popcount(flags & cudaDeviceScheduleMask) <= 1, "the flags name more than one way to schedule");
}

std::optional<int> deviceAttribute(const Device& device, cudaDeviceAttr attribute) {
  if (attribute == cudaDevAttrPciBusId) return device.index + 1;
  switch (attribute) {
#define WARPSCOPE_ATTRIBUTE(name, value) \
  case value: return static_cast<int>(device.profile->attribute(#name));
#include <warpscope_host/attributes.inc>
#undef WARPSCOPE_ATTRIBUTE
    default: return std::nullopt;
  }
}

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return serveDespiteFault([&] { out(count) = static_cast<int>(devicesInView().size()); });
}

cudaError_t cudaGetDevice(int* device) {
  return serveDespiteFault([&] { out(device) = currentDevice().ordinal; });
}

cudaError_t cudaSetDevice(int device) {
  return serveDespiteFault([&] { setCurrentDevice(deviceAt(device)); });
}

cudaError_t cudaInitDevice(int index, unsigned deviceFlags, unsigned flags) {
  return serveDespiteFault([&] {
    Device& device = deviceAt(index);
    if ((flags & cudaInitDeviceFlagsAreValid) != 0) setFlags(device, deviceFlags);
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return serveDespiteFault([&] {
    const auto merit = [&need = in(wanted)](const Device* candidate) {
      const DeviceProfile& has = *candidate->profile;
      return (std::pair<int, int>(has.computeMajor, has.computeMinor) >= std::pair(need.major, need.minor)) +
             (has.globalMemoryBytes >= need.totalGlobalMem) +
             (static_cast<int>(has.smCount) >= need.multiProcessorCount);
    };
    out(device) = std::ranges::max(devicesInView(), {}, merit)->ordinal;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return serveDespiteFault([&] { out(properties) = propertiesOf(deviceAt(device)); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return serveDespiteFault([&] {
    const std::optional<int> answer = deviceAttribute(deviceAt(device), attribute);
    require(answer.has_value(), "the attribute is not a cudaDeviceAttr");
    out(value) = *answer;
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
  return serveDespiteFault([&] {
    const std::string id = busIdOf(deviceAt(device));
    require(size > std::ssize(id), "the buffer needs 13 bytes");
    std::memcpy(&out(text), id.c_str(), id.size() + 1);
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* index, const char* text) {
  return serveDespiteFault([&] { out(index) = deviceWithBusId(text).ordinal; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return serve([&] { setFlags(currentDevice(), flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return serve([&] { out(flags) = currentDevice().flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceSynchronize() { return serve(kWaitForDevice); }

cudaError_t cudaDeviceReset() {
  return serveDespiteFault([] { resetDevice(currentDevice()); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return serve([&] { setDeviceLimit(currentDevice(), limit, value); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return serve([&] { out(value) = deviceLimit(currentDevice(), limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return serve([&] { setCachePreference(preference); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return serve([&] { out(preference) = currentDevice().cachePreference; });
}

// On all cards but Kepler, banks are four bytes wide whatever is asked for.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
  return serve([&] {
    require(static_cast<unsigned>(banks) <= cudaSharedMemBankSizeEightByte, "the width is not a cudaSharedMemConfig");
    Device& device = currentDevice();
    if (device.profile->memoryRules == MemoryRules::Kepler)
      device.bankWidth = std::max(banks, cudaSharedMemBankSizeFourByte);
  });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return serve([&] { out(banks) = currentDevice().bankWidth; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return serve([&] {
    if (least) *least = 0;
    if (greatest)
      *greatest = currentDevice().profile->attribute("StreamPrioritiesSupported") != 0 ? Stream::kGreatestPriority : 0;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return serve([&] { out(can) = canAccess(device, peer); });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return serve([&] {
    require(flags == 0, "the flags must be 0");
    if (!canAccess(currentDevice().ordinal, peer))
      fail(cudaErrorPeerAccessUnsupported, "device {} cannot have device {} as a peer", currentDevice().ordinal, peer);
    if (!currentDevice().peers.insert(deviceAt(peer).index).second)
      fail(cudaErrorPeerAccessAlreadyEnabled, "device {} is a peer already", peer);
    confineToPeers();
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return serve([&] {
    if (currentDevice().peers.erase(deviceAt(peer).index) == 0)
      fail(cudaErrorPeerAccessNotEnabled, "device {} is not a peer", peer);
    confineToPeers();
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device, int peer) {
  return serve([&] {
    if (&deviceAt(device) == &deviceAt(peer)) fail(cudaErrorInvalidDevice, "a device cannot be its own peer");
    require(attribute >= cudaDevP2PAttrPerformanceRank && attribute <= cudaDevP2PAttrOnlyPartialNativeAtomicSupported,
            "the attribute is not a cudaDeviceP2PAttr");
    out(value) = canAccess(device, peer) && attribute != cudaDevP2PAttrPerformanceRank &&
                 attribute != cudaDevP2PAttrOnlyPartialNativeAtomicSupported;
  });
}

// No line of the cache is ever set aside, and every launch is measured, so these three have nothing to change.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return serve([] {});
}
cudaError_t cudaProfilerStart() {
  return serve([] {});
}
cudaError_t cudaProfilerStop() {
  return serve([] {});
}

cudaError_t cudaDriverGetVersion(int* version) {
  return serveDespiteFault([&] { out(version) = CUDART_VERSION; });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return serveDespiteFault([&] { out(version) = CUDART_VERSION; });
}

cudaError_t cudaThreadSynchronize() { return serveRenamed(kWaitForDevice, "cudaDeviceSynchronize"); }

cudaError_t cudaThreadExit() {
  return serveDespiteFault([] {
    noteLegacy(currentCall().name, "cudaDeviceReset");
    resetDevice(currentDevice());
  });
}

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return serveRenamed([&] { setDeviceLimit(currentDevice(), limit, value); }, "cudaDeviceSetLimit");
}

cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) {
  return serveRenamed([&] { out(value) = deviceLimit(currentDevice(), limit); }, "cudaDeviceGetLimit");
}

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference) {
  return serveRenamed([&] { setCachePreference(preference); }, "cudaDeviceSetCacheConfig");
}

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* preference) {
  return serveRenamed([&] { out(preference) = currentDevice().cachePreference; }, "cudaDeviceGetCacheConfig");
}

}  // extern "C"
}  // namespace warpscope::cuda

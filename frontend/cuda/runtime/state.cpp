#include "frontend/cuda/runtime/state.hpp"

#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/arrays.hpp"
#include "frontend/cuda/runtime/binaries.hpp"
#include "frontend/cuda/runtime/capture.hpp"
#include "frontend/session/options/visible_devices.hpp"
#include "frontend/session/python_frames.hpp"

namespace warpscope::cuda {
namespace {

void startAfresh(Device& device) {
  static_cast<DeviceState&>(device) = {.defaultStream = std::make_shared<Stream>(Stream{.device = &device})};
}

Runtime& start() {
  Runtime& state = *new Runtime;
  for (size_t index = 0; index < session().deviceCount(); ++index) state.devices.emplace_back(static_cast<int>(index));
  session().onReport([](bool programEnded) {
    runtime().notes.reportUnretrievedLaunches();
    // If another thread is still inside a call, the program did not get as far as cleaning up.
    const std::unique_lock lock(session().callMutex(), std::try_to_lock);
    // Python frees arrays by itself, and does not bother at its end.
    if (!programEnded || !lock || isPythonProcess()) return;
    reportLeakedAllocations();
    reportLeakedArrays();
  });
  return state;
}

}  // namespace

uint64_t newHandleNumber() {
  // Clear of the small numbers that name the default streams, and aligned like the pointers that handles pose as.
  static uint64_t last = 0x1000;
  return last += 16;
}

bool Stream::isLegacyDefault() const { return this == device->defaultStream.get(); }

Device::Device(int number) : index(number), profile(&session().options().devices[number]) { startAfresh(*this); }

Gpu& Device::gpu() const { return session().gpu(index); }

void Device::requireNoFault() {
  if (fault == cudaSuccess) return;
  faultSeen = true;
  throw ApiError{fault};
}

void Device::requireNoKnownFault() const {
  if (faultSeen) throw ApiError{fault};
}

void Device::requireFeature(std::string_view attribute, const char* feature, cudaError_t code) const {
  if (profile->attribute(attribute) == 0)
    throw ApiError{code, fmt::format("the {} has no {}", profile->name, feature), "choose a newer --device"};
}

Runtime& runtime() {
  static Runtime& state = start();
  return state;
}

HostThread& hostThread() {
  thread_local HostThread thread;
  return thread;
}

Device& currentDevice() { return deviceAt(hostThread().device); }

void setCurrentDevice(const Device& device) { hostThread().device = device.ordinal; }

const std::vector<Device*>& devicesInView() {
  auto& [devices, error] = runtime().visible;
  if (error != cudaSuccess) throw ApiError{error};
  if (!devices.empty()) return devices;
  const auto shown = visibleDevices(runtime().devices.size());
  if (!shown || shown->empty()) {
    error = shown ? cudaErrorNoDevice : cudaErrorInvalidDevice;
    throw ApiError{error,
                   shown ? "CUDA_VISIBLE_DEVICES hides every device" : "CUDA_VISIBLE_DEVICES names a device twice",
                   "unset that variable, or give --device once for each GPU that it counts"};
  }
  for (const size_t index : *shown) {
    runtime().devices[index].ordinal = static_cast<int>(devices.size());
    devices.push_back(&runtime().devices[index]);
  }
  return devices;
}

Device& deviceAt(int ordinal) {
  const std::vector<Device*>& devices = devicesInView();
  if (ordinal < 0 || ordinal >= std::ssize(devices)) {
    throw ApiError{cudaErrorInvalidDevice,
                   fmt::format("there is no device {}; the last is {}", ordinal, devices.size() - 1),
                   devices.size() < runtime().devices.size() ? "CUDA_VISIBLE_DEVICES hides the others"
                                                             : "to simulate several GPUs, give --device once for each"};
  }
  return *devices[ordinal];
}

std::shared_ptr<Stream> streamFor(cudaStream_t handle) {
  Device& device = currentDevice();
  if (handle == nullptr && currentCall().isPerThread) handle = cudaStreamPerThread;
  if (handle == nullptr || handle == cudaStreamLegacy) return device.defaultStream;
  auto& streams = runtime().streams;
  if (handle != cudaStreamPerThread) return streams.share(handle);
  cudaStream_t& own = hostThread().perThreadStreams[device.index];
  if (!streams.all().contains(own)) {
    std::string name = fmt::format("per-thread default stream {}", ++runtime().perThreadStreamsMade);
    own = streams.add(std::make_shared<Stream>(Stream{.device = &device, .name = std::move(name)}));
  }
  return streams.share(own);
}

void resetDevice(Device& device) {
  const auto isOnDevice = [&](const auto& entry) { return entry.second->device == &device; };
  drain(device);
  if (runtime().beforeReset) runtime().beforeReset(device);
  abandonCaptures(device);
  std::erase_if(runtime().streams.all(), isOnDevice);
  std::erase_if(runtime().events.all(), isOnDevice);
  std::erase_if(runtime().executables.all(), isOnDevice);
  releaseTextures(device);
  releaseArrays(device);
  releaseAllocations(device);
  unloadModules(device);
  for (const auto& [text, copy] : device.errorTexts) session().memory().release(copy);
  for (Device& other : runtime().devices) other.peers.erase(device.index);
  // A device that has loaded no code and has no limits may have no simulator yet, which need not start for this.
  if (device.hasDeviceRuntime || !device.limits.empty()) device.gpu().reset();
  startAfresh(device);
  confineToPeers();
}

}  // namespace warpscope::cuda

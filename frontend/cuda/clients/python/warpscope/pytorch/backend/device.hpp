#pragma once

// What PyTorch asks of a kind of device: memory, the current device and stream, events, and random numbers.

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/core/Allocator.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <cuda_runtime_api.h>

#include <array>
#include <atomic>

extern "C" void warpscopeFreeTensor(void* pointer);

namespace warpscope::pytorch {

inline constexpr size_t kMostDevices = 16;

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  TORCH_CHECK_WITH(OutOfMemoryError, status != cudaErrorMemoryAllocation, "CUDA out of memory");
  TORCH_CHECK(false, "CUDA error: ", cudaGetErrorString(status));
}

inline c10::DeviceIndex deviceCount() {
  static const int count = [] {
    int found = 0;
    return cudaGetDeviceCount(&found) == cudaSuccess ? found : 0;
  }();
  return static_cast<c10::DeviceIndex>(count);
}

// Every operation asks for these, so they are kept here. A stream's id is its handle.
inline thread_local c10::DeviceIndex currentDevice = 0;
inline thread_local std::array<c10::StreamId, kMostDevices> currentStreams{};

inline cudaStream_t handleOf(const c10::Stream& stream) { return reinterpret_cast<cudaStream_t>(stream.id()); }
inline cudaStream_t currentStream() { return reinterpret_cast<cudaStream_t>(currentStreams.at(currentDevice)); }

struct MemoryUse {
  std::atomic<size_t> now = 0, most = 0;
};
inline std::array<MemoryUse, kMostDevices> memoryUse;

/// Each tensor is an allocation of its own, since an overrun inside a pool could not be seen.
class DeviceAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t size) override {
    const c10::Device device(c10::kCUDA, currentDevice);
    if (size == 0) return {nullptr, device};
    void* pointer = nullptr;
    check(cudaMalloc(&pointer, size));
    MemoryUse& use = memoryUse.at(currentDevice);
    use.most = std::max<size_t>(use.most, use.now += size);
    return {pointer, new Block{pointer, size, use}, release, device};
  }

  void copy_data(void* to, const void* from, size_t size) const override {
    check(cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice));
  }

 private:
  struct Block {
    void* pointer;
    size_t size;
    MemoryUse& use;
  };

  static void release(void* context) {
    const std::unique_ptr<Block> block(static_cast<Block*>(context));
    block->use.now -= block->size;
    warpscopeFreeTensor(block->pointer);
  }
};

class PinnedAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t size) override {
    void* pointer = nullptr;
    if (size != 0) check(cudaMallocHost(&pointer, size));
    return {pointer, pointer, [](void* pinned) { cudaFreeHost(pinned); }, c10::kCPU};
  }

  void copy_data(void* to, const void* from, size_t size) const override { default_copy_data(to, from, size); }
};

/// Tensors outlive static destructors, so these are never destroyed.
inline c10::Allocator* const deviceAllocator = new DeviceAllocator;
inline c10::Allocator* const pinnedAllocator = new PinnedAllocator;

class Guard final : public c10::impl::DeviceGuardImplInterface {
 public:
  c10::DeviceType type() const override { return c10::kCUDA; }
  c10::DeviceIndex deviceCount() const noexcept override { return pytorch::deviceCount(); }
  c10::Device getDevice() const override { return {c10::kCUDA, currentDevice}; }

  void setDevice(c10::Device device) const override {
    if (device.index() == currentDevice || !device.has_index()) return;
    check(cudaSetDevice(device.index()));
    currentDevice = device.index();
  }
  void uncheckedSetDevice(c10::Device device) const noexcept override {
    if (device.has_index() && std::exchange(currentDevice, device.index()) != device.index())
      cudaSetDevice(device.index());
  }
  c10::Device exchangeDevice(c10::Device device) const override {
    const c10::Device earlier = getDevice();
    setDevice(device);
    return earlier;
  }
  void synchronizeDevice(c10::DeviceIndex device) const override {
    const c10::DeviceGuard on({c10::kCUDA, device});
    check(cudaDeviceSynchronize());
  }

  c10::Stream getDefaultStream(c10::Device device) const override { return streamOn(device, 0); }
  c10::Stream getStream(c10::Device device) const override {
    return streamOn(device, currentStreams.at(indexOf(device)));
  }
  c10::Stream getNewStream(c10::Device device, int priority) const override {
    const c10::DeviceGuard on(device);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
    return streamOn(device, reinterpret_cast<c10::StreamId>(stream));
  }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool isUrgent) const override {
    return getNewStream(device, isUrgent ? -1 : 0);
  }
  c10::Stream exchangeStream(c10::Stream stream) const override {
    return streamOn(stream.device(), std::exchange(currentStreams.at(stream.device_index()), stream.id()));
  }
  bool queryStream(const c10::Stream& stream) const override {
    const c10::DeviceGuard on(stream.device());
    return isReady(cudaStreamQuery(handleOf(stream)));
  }
  void synchronizeStream(const c10::Stream& stream) const override {
    const c10::DeviceGuard on(stream.device());
    check(cudaStreamSynchronize(handleOf(stream)));
  }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*device*/,
              c10::EventFlag flag) const override {
    const c10::DeviceGuard on(stream.device());
    const unsigned flags = flag == c10::EventFlag::BACKEND_DEFAULT ? cudaEventDefault : cudaEventDisableTiming;
    if (*event == nullptr) check(cudaEventCreateWithFlags(reinterpret_cast<cudaEvent_t*>(event), flags));
    check(cudaEventRecord(eventOf(*event), handleOf(stream)));
  }
  void block(void* event, const c10::Stream& stream) const override {
    const c10::DeviceGuard on(stream.device());
    if (event != nullptr) check(cudaStreamWaitEvent(handleOf(stream), eventOf(event), 0));
  }
  bool queryEvent(void* event) const override { return event == nullptr || isReady(cudaEventQuery(eventOf(event))); }
  void synchronizeEvent(void* event) const override {
    if (event != nullptr) check(cudaEventSynchronize(eventOf(event)));
  }
  double elapsedTime(void* start, void* end, c10::DeviceIndex /*device*/) const override {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, eventOf(start), eventOf(end)));
    return milliseconds;
  }
  void destroyEvent(void* event, c10::DeviceIndex /*device*/) const noexcept override {
    if (event != nullptr) cudaEventDestroy(eventOf(event));
  }

 private:
  static c10::DeviceIndex indexOf(c10::Device device) { return device.has_index() ? device.index() : currentDevice; }
  static c10::Stream streamOn(c10::Device device, c10::StreamId id) {
    return c10::Stream(c10::Stream::UNSAFE, {c10::kCUDA, indexOf(device)}, id);
  }
  static cudaEvent_t eventOf(void* event) { return static_cast<cudaEvent_t>(event); }
  static bool isReady(cudaError_t status) {
    if (status != cudaErrorNotReady) check(status);
    return status == cudaSuccess;
  }
};

class Hooks final : public at::CUDAHooksInterface {
 public:
  void init() const override {}
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return hasCUDA(); }
  bool hasCUDA() const override { return pytorch::deviceCount() > 0; }
  bool hasPrimaryContext(c10::DeviceIndex /*device*/) const override { return true; }
  int getNumGPUs() const override { return pytorch::deviceCount(); }
  c10::DeviceIndex deviceCount() const override { return pytorch::deviceCount(); }
  c10::DeviceIndex current_device() const override { return currentDevice; }
  c10::DeviceIndex getCurrentDevice() const override { return currentDevice; }
  std::string showConfig() const override { return "  - CUDA, simulated by warpscope\n"; }

  c10::Allocator* getCUDADeviceAllocator() const override { return deviceAllocator; }
  c10::Allocator* getPinnedMemoryAllocator() const override { return pinnedAllocator; }
  bool isPinnedPtr(const void* pointer) const override { return attributesOf(pointer).type == cudaMemoryTypeHost; }
  c10::Device getDeviceFromPtr(void* pointer) const override {
    return {c10::kCUDA, static_cast<c10::DeviceIndex>(attributesOf(pointer).device)};
  }

  const at::Generator& getDefaultGenerator(c10::DeviceIndex /*device*/) const override {
    return at::detail::getDefaultCPUGenerator();
  }
  at::Generator getNewGenerator(c10::DeviceIndex /*device*/) const override { return at::detail::createCPUGenerator(); }

 private:
  static cudaPointerAttributes attributesOf(const void* pointer) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, pointer));
    return attributes;
  }
};

inline void installDevice() {
  c10::SetAllocator(c10::kCUDA, deviceAllocator);
  c10::impl::DeviceGuardImplRegistrar(c10::kCUDA, new Guard);
  // PyTorch looks its hooks up once, while it is imported, and has no call that replaces them.
  static_assert(sizeof(Hooks) == sizeof(at::CUDAHooksInterface));
  auto* hooks = const_cast<at::CUDAHooksInterface*>(&at::detail::getCUDAHooks());
  hooks->~CUDAHooksInterface();
  new (hooks) Hooks;
}

}  // namespace warpscope::pytorch

#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>
#include <c10/cuda/CUDAStream.h>

namespace c10::cuda {

struct CUDAGuard : DeviceGuard {
  explicit CUDAGuard(Device device) : DeviceGuard(device) {}
  explicit CUDAGuard(DeviceIndex device) : DeviceGuard(Device(kCUDA, device)) {}
  void set_device(Device device) { reset_device(device); }
};

struct OptionalCUDAGuard : OptionalDeviceGuard {
  using OptionalDeviceGuard::OptionalDeviceGuard;
  explicit OptionalCUDAGuard(DeviceIndex device) : OptionalDeviceGuard(Device(kCUDA, device)) {}
  void set_device(Device device) { reset_device(device); }
};

using CUDAStreamGuard = StreamGuard;
using OptionalCUDAStreamGuard = OptionalStreamGuard;

}  // namespace c10::cuda

#pragma once

#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/cuda/CUDAException.h>

namespace c10::cuda {

inline const c10::impl::DeviceGuardImplInterface& backend() { return *c10::impl::getDeviceGuardImpl(kCUDA); }

inline DeviceIndex device_count() noexcept { return backend().deviceCount(); }
inline DeviceIndex current_device() { return backend().getDevice().index(); }
inline void set_device(DeviceIndex device) { backend().setDevice({kCUDA, device}); }
inline void device_synchronize() { C10_CUDA_CHECK(cudaDeviceSynchronize()); }

}  // namespace c10::cuda

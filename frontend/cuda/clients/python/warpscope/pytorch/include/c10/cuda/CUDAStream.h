#pragma once

#include <c10/core/Stream.h>
#include <c10/cuda/CUDAFunctions.h>

namespace c10::cuda {

class CUDAStream {
 public:
  explicit CUDAStream(Stream stream) : stream_(stream) {}

  cudaStream_t stream() const { return reinterpret_cast<cudaStream_t>(stream_.id()); }
  Stream unwrap() const { return stream_; }
  operator cudaStream_t() const { return stream(); }
  operator Stream() const { return stream_; }
  bool operator==(const CUDAStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const CUDAStream& other) const { return stream_ != other.stream_; }

  StreamId id() const { return stream_.id(); }
  Device device() const { return stream_.device(); }
  DeviceIndex device_index() const { return stream_.device_index(); }
  bool query() const { return stream_.query(); }
  void synchronize() const { stream_.synchronize(); }

 private:
  Stream stream_;
};

inline CUDAStream getCurrentCUDAStream(DeviceIndex device = -1) {
  return CUDAStream(backend().getStream({kCUDA, device}));
}
inline CUDAStream getDefaultCUDAStream(DeviceIndex device = -1) {
  return CUDAStream(backend().getDefaultStream({kCUDA, device}));
}
inline CUDAStream getStreamFromPool(bool isHighPriority = false, DeviceIndex device = -1) {
  return CUDAStream(backend().getStreamFromGlobalPool({kCUDA, device}, isHighPriority));
}
inline void setCurrentCUDAStream(CUDAStream stream) { backend().exchangeStream(stream); }

}  // namespace c10::cuda

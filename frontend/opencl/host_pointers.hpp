#pragma once

// The program's own memory behind CL_MEM_USE_HOST_PTR. A card does not work in that memory. It takes a copy when the
// object is first used, and from then on only mapping and unmapping carry changes from one to the other.

#include "frontend/opencl/objects.hpp"

namespace warpscope::opencl {

/// An object shares this with its sub-buffers.
class HostPointer {
 public:
  HostPointer(void* pointer, Memory::Handle allocation);
  ~HostPointer();
  HostPointer(const HostPointer&) = delete;
  HostPointer& operator=(const HostPointer&) = delete;

  std::byte* at(size_t offset) const { return bytes_.data() + offset; }

  /// Call this when a command that uses the object is enqueued.
  void upload(size_t device);
  void copyToHost(size_t offset, size_t size);
  void copyToDevice(size_t offset, size_t size) const;

  // Commands say what they are about to do, so that results which never reach the host are noticed.
  void noteKernel();
  void noteWrite();
  void noteRead() { wasRead_ = true; }
  /// Warns, once, if kernels have changed the object and nothing has ever read it back.
  void reportUnreadResults();

 private:
  std::span<std::byte> part(size_t offset, size_t size) const;
  size_t contentHash() const;

  std::span<std::byte> bytes_;  ///< Fewer than the object's if the program's buffer is too small.
  Memory::Handle allocation_;
  bool isUploaded_ = false, wasRead_ = false;
  std::optional<size_t> hashBeforeKernels_;
};

}  // namespace warpscope::opencl

#pragma once

#include "frontend/opencl/objects.hpp"
#include "frontend/session/host_buffers.hpp"
#include "sim/report/report.hpp"

namespace warpscope::opencl {

/// Where the rows of a transfer lie, in a memory object or in the host's memory. Every read, write, copy and fill is
/// one of these and an extent: bytes in a row, rows in a slice, and slices.
struct Box {
  std::shared_ptr<MemoryObject> object;  ///< Null on the host.
  uintptr_t start = 0;                   ///< An offset into the object, or a host address.
  size_t rowPitch = 0, slicePitch = 0;

  /// Of a row, on the device or on the host.
  uintptr_t address(size_t y, size_t z) const {
    return (object ? object->address() : 0) + start + z * slicePitch + y * rowPitch;
  }
};

struct ImagePart {
  Box box;
  Size3 extent;
};

// These check the arguments of a call. A box with no object starts from 0 until `onHost` places it.
Size3 extentFrom(const size_t* region);
Box packedBox(const std::shared_ptr<MemoryObject>& buffer, size_t offset, Size3 extent);
Box rectangleBox(const std::shared_ptr<MemoryObject>& buffer, const size_t* origin, Size3 extent, size_t rowPitch,
                 size_t slicePitch);
Box hostImageBox(cl_mem_object_type type, Size3 extent, size_t rowPitch, size_t slicePitch, cl_int codeForBadPitch);
Box onHost(const void* pointer, Box box = {});
ImagePart imagePart(const std::shared_ptr<MemoryObject>& object, const size_t* origin, const size_t* region);

/// Reports an overrun of the program's own buffer, and gives as much of `extent` as can be used all the same.
Size3 withinHostBuffer(const Box& box, Size3 extent, HostUse use);

/// Both are in memory objects.
bool overlap(const Box& a, const Box& b, Size3 extent);

/// At least one of the two is in a memory object.
CopyDirection copyBox(const Box& to, const Box& from, Size3 extent);
/// Counts a copy in the report, and gives the time at which it ends.
double chargeCopy(size_t device, double start, CopyDirection direction, size_t bytes, bool pinned);
/// For CL_MEM_COPY_HOST_PTR.
void copyAtCreation(const Box& to, const Box& from, Size3 extent);
void fillBox(const Box& box, Size3 extent, std::span<const std::byte> pattern);
/// For the check of uninitialised reads.
void markWritten(const Box& box, Size3 extent);

inline size_t bytesIn(Size3 extent) { return extent[0] * extent[1] * extent[2]; }

inline bool hasSlices(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

}  // namespace warpscope::opencl

#include "frontend/opencl/boxes.hpp"

#include <algorithm>
#include <cassert>

#include "sim/memory/shadow.hpp"

namespace warpscope::opencl {
namespace {

Size3 sizeFrom(const size_t* values, std::string_view name) {
  requirePointer(values, name);
  return {values[0], values[1], values[2]};
}

/// The offset of a position, or SIZE_MAX if that is too large to count.
size_t offsetOf(Size3 at, const Box& box) {
  size_t rows = 0, slices = 0, sum = 0;
  const bool overflows = __builtin_mul_overflow(at[1], box.rowPitch, &rows) ||
                         __builtin_mul_overflow(at[2], box.slicePitch, &slices) ||
                         __builtin_add_overflow(rows, slices, &sum) || __builtin_add_overflow(sum, at[0], &sum);
  return overflows ? SIZE_MAX : sum;
}

size_t spanOf(const Box& box, Size3 extent) { return offsetOf({extent[0], extent[1] - 1, extent[2] - 1}, box); }

Box withPitches(Size3 extent, size_t rowPitch, size_t slicePitch, cl_int code) {
  Box box{.rowPitch = rowPitch != 0 ? rowPitch : extent[0]};
  const size_t slice = offsetOf({0, extent[1], 0}, box);
  box.slicePitch = slicePitch != 0 ? slicePitch : slice;
  require(box.rowPitch >= extent[0], code, "the row pitch is {}, and a row takes {} bytes", rowPitch, extent[0]);
  require(box.slicePitch >= slice, code, "the slice pitch is {}, and a slice takes {} bytes", slicePitch, slice);
  return box;
}

Box inBuffer(Box box, const std::shared_ptr<MemoryObject>& buffer, Size3 extent) {
  const size_t span = spanOf(box, extent);
  require(box.start <= buffer->size && span <= buffer->size - box.start, CL_INVALID_VALUE,
          "{} bytes from offset {} do not lie within the buffer's {}", span, box.start, buffer->size);
  box.object = buffer;
  return box;
}

void forEachRow(Size3 extent, const auto& visit) {
  for (size_t z = 0; z < extent[2]; ++z) {
    for (size_t y = 0; y < extent[1]; ++y) visit(y, z);
  }
}

}  // namespace

Size3 extentFrom(const size_t* region) {
  const Size3 extent = sizeFrom(region, "region");
  require(std::ranges::count(extent, 0) == 0, CL_INVALID_VALUE, "`region` has a 0; an unused dimension has size 1");
  return extent;
}

Box packedBox(const std::shared_ptr<MemoryObject>& buffer, size_t offset, Size3 extent) {
  // OpenCL 1.2 refuses a size of 0, but NVIDIA's driver and the later versions take it.
  return inBuffer({nullptr, offset, extent[0], extent[0] * extent[1]}, buffer, extent);
}

Box rectangleBox(const std::shared_ptr<MemoryObject>& buffer, const size_t* origin, Size3 extent, size_t rowPitch,
                 size_t slicePitch) {
  Box box = withPitches(extent, rowPitch, slicePitch, CL_INVALID_VALUE);
  require(box.slicePitch % box.rowPitch == 0, CL_INVALID_VALUE, "the slice pitch {} is no multiple of the row pitch {}",
          box.slicePitch, box.rowPitch);
  box.start = offsetOf(sizeFrom(origin, "origin"), box);
  return buffer ? inBuffer(box, buffer, extent) : box;
}

Box onHost(const void* pointer, Box box) {
  requirePointer(pointer, "ptr");
  box.start += reinterpret_cast<uintptr_t>(pointer);
  return box;
}

Box hostImageBox(cl_mem_object_type type, Size3 extent, size_t rowPitch, size_t slicePitch, cl_int code) {
  return withPitches(extent, rowPitch, hasSlices(type) ? slicePitch : 0, code);
}

ImagePart imagePart(const std::shared_ptr<MemoryObject>& object, const size_t* origin, const size_t* region) {
  const ImageShape& image = *object->image;
  Size3 at = sizeFrom(origin, "origin"), extent = extentFrom(region);
  if (object->type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(at[1], at[2]);
    std::swap(extent[1], extent[2]);
  }
  for (size_t axis = 0; axis < at.size(); ++axis) {
    require(at[axis] <= image.size[axis] && extent[axis] <= image.size[axis] - at[axis], CL_INVALID_VALUE,
            "{} texels from {} along {} do not lie within the image's {}", extent[axis], at[axis], "xyz"[axis],
            image.size[axis]);
  }
  at[0] *= image.texelBytes;
  extent[0] *= image.texelBytes;
  Box box{object, 0, image.rowPitch, image.slicePitch};
  box.start = offsetOf(at, box);
  return {box, extent};
}

Size3 withinHostBuffer(const Box& box, Size3 extent, HostUse use) {
  if (box.object) return extent;
  return boxWithin(checkHostBuffer(box.start, spanOf(box, extent), use, callName(), callSite), extent, box.rowPitch,
                   box.slicePitch);
}

bool overlap(const Box& a, const Box& b, Size3 extent) {
  if (a.object->allocation != b.object->allocation) return false;
  // The rows of each are in rising order, so one merge finds any two that meet.
  const auto rowAt = [&](const Box& box, size_t row) { return box.address(row % extent[1], row / extent[1]); };
  const size_t rows = extent[1] * extent[2];
  for (size_t i = 0, j = 0; i < rows && j < rows;) {
    const DeviceAddress first = rowAt(a, i), second = rowAt(b, j);
    if (first < second + extent[0] && second < first + extent[0]) return true;
    ++(first < second ? i : j);
  }
  return false;
}

CopyDirection copyBox(const Box& to, const Box& from, Size3 extent) {
  forEachRow(extent, [&](size_t y, size_t z) {
    const auto hostRow = [&](const Box& box) {
      return std::span(reinterpret_cast<std::byte*>(box.address(y, z)), extent[0]);
    };
    [[maybe_unused]] const bool fits = !from.object ? memory().write(to.address(y, z), hostRow(from))
                                       : !to.object ? memory().read(hostRow(to), from.address(y, z))
                                                    : memory().copy(to.address(y, z), from.address(y, z), extent[0]);
    assert(fits);
  });
  using enum CopyDirection;
  return !from.object ? HostToDevice : !to.object ? DeviceToHost : DeviceToDevice;
}

double chargeCopy(size_t device, double start, CopyDirection direction, size_t bytes, bool pinned) {
  if (bytes == 0) return start;
  Session::instance().report().addCopy(direction, bytes, timeline().copyDuration(device, direction, bytes, pinned));
  return timeline().copy(device, start, direction, bytes, pinned);
}

void copyAtCreation(const Box& to, const Box& from, Size3 extent) {
  const size_t device = indexOf(to.object->context->devices.front());
  extent = withinHostBuffer(from, extent, HostUse::Read);
  timeline().waitUntil(chargeCopy(device, 0, copyBox(to, from, extent), bytesIn(extent), false));
}

void fillBox(const Box& box, Size3 extent, std::span<const std::byte> pattern) {
  forEachRow(extent, [&](size_t y, size_t z) {
    [[maybe_unused]] const bool fits = memory().fill(box.address(y, z), pattern, extent[0] / pattern.size());
    assert(fits);
  });
}

void markWritten(const Box& box, Size3 extent) {
  const Allocation& allocation = *box.object->allocation;
  if (!allocation.shadow) return;
  forEachRow(extent, [&](size_t y, size_t z) {
    allocation.shadow->markWritten(box.address(y, z) - allocation.base, extent[0]);
  });
}

}  // namespace warpscope::opencl

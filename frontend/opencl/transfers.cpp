// The commands that read, write, copy, fill and map memory objects.

#include <algorithm>
#include <bit>

#include "frontend/opencl/boxes.hpp"
#include "frontend/opencl/commands.hpp"
#include "frontend/opencl/host_pointers.hpp"
#include "frontend/opencl/image_formats.hpp"
#include "frontend/opencl/mappings.hpp"
#include "frontend/session/unwritten_bytes.hpp"

namespace warpscope::opencl {
namespace {

void handToHost(const Box& box, Size3 extent, HostSite site) {
  for (size_t row = 0; row < extent[1] * extent[2]; ++row)
    handBytesToHost(*box.object->allocation, box.address(row % extent[1], row / extent[1]), extent[0], site);
}

void requireHostAccess(const MemoryObject& object, bool reads, bool writes) {
  require(!reads || (object.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to read it");
  require(!writes || (object.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to write it");
}

void addToFootprint(Command& command, const Box& box, Size3 extent, streams::Manner manner) {
  if (!scheduler().checks()) return;
  streams::ByteSetBuilder& bytes = box.object ? command.footprint.of(box.object->allocation, manner)
                                              : command.footprint[{.manner = manner, .hostMayTouch = true}];
  for (size_t z = 0; z < extent[2]; ++z) {
    for (size_t y = 0; y < extent[1]; ++y) bytes.add(box.address(y, z), box.address(y, z) + extent[0]);
  }
}

/// What the host is given.
Box givenBy(const Mapping& mapping) {
  return onHost(mapping.pointer, {nullptr, 0, mapping.box.rowPitch, mapping.box.slicePitch});
}

void noteWriteTo(const Box& box) {
  if (box.object && box.object->hostPointer) box.object->hostPointer->noteWrite();
}

class Transfer : public Enqueue {
 public:
  using Enqueue::Enqueue;

  std::shared_ptr<MemoryObject> buffer(cl_mem handle) const { return own(bufferFrom(handle)); }
  std::shared_ptr<MemoryObject> image(cl_mem handle) const { return own(imageFrom(handle)); }
  std::shared_ptr<MemoryObject> own(std::shared_ptr<MemoryObject> object) const {
    queue().context->requireOwns(*object);
    if (object->hostPointer) object->hostPointer->upload(device());
    return object;
  }

  void copy(cl_command_type type, const Box& to, const Box& from, Size3 extent, cl_bool blocking = CL_FALSE) {
    if (!to.object) requireHostAccess(*from.object, true, false);
    if (!from.object) requireHostAccess(*to.object, false, true);
    require(!to.object || !from.object || !overlap(to, from, extent), CL_MEM_COPY_OVERLAP,
            "the source and the destination overlap");
    extent = withinHostBuffer(from, withinHostBuffer(to, extent, HostUse::Write), HostUse::Read);
    const auto work = [=, device = device()](double start, Command& command) {
      noteWriteTo(to);
      if (from.object && from.object->hostPointer) from.object->hostPointer->noteRead();
      addToFootprint(command, to, extent, streams::kWrites);
      addToFootprint(command, from, extent, streams::kReads);
      if (from.object && (!to.object || isHostVisible(*to.object->allocation))) handToHost(from, extent, command.site);
      return chargeCopy(device, start, copyBox(to, from, extent), bytesIn(extent), false);
    };
    submit(type, work, blocking != CL_FALSE, {.mayBeHeld = to.object && from.object});
  }

  void fill(cl_command_type type, const Box& box, Size3 extent, std::vector<std::byte> pattern) {
    submit(type, [=, pattern = std::move(pattern), device = device()](double start, Command& command) {
      addToFootprint(command, box, extent, streams::kWrites);
      noteWriteTo(box);
      fillBox(box, extent, pattern);
      return timeline().fill(device, start, bytesIn(extent));
    });
  }

  void* map(cl_command_type type, const Box& box, Size3 extent, cl_map_flags flags, cl_bool blocking) {
    require(flags <= CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE,
            "the flags must be CL_MAP_READ, CL_MAP_WRITE, both of them, or CL_MAP_WRITE_INVALIDATE_REGION alone");
    requireHostAccess(*box.object, (flags & CL_MAP_READ) != 0, flags > CL_MAP_READ);
    const std::shared_ptr<Mapping> mapping = addMapping(box, extent, flags != CL_MAP_READ);
    const auto work = [=, device = device()](double start, Command& command) {
      // It reads the object, and fills what the host is given. Two map commands may fill the same bytes at once.
      addToFootprint(command, box, extent, streams::kReads);
      addToFootprint(command, givenBy(*mapping), extent, {.writes = true, .ordered = true});
      const bool fetches = flags != CL_MAP_WRITE_INVALIDATE_REGION;
      beginMapping(*mapping, *box.object, fetches);
      if ((flags & CL_MAP_READ) != 0) handToHost(box, extent, command.site);
      if (mapping->isForWriting) markWritten(box, extent);
      return chargeCopy(device, start, CopyDirection::DeviceToHost, fetches ? bytesIn(extent) : 0, true);
    };
    submit(type, work, blocking != CL_FALSE);
    return mapping->pointer;
  }

  void unmap(const std::shared_ptr<MemoryObject>& object, const void* pointer) {
    submit(CL_COMMAND_UNMAP_MEM_OBJECT,
           [object, mapping = takeMapping(*object, pointer), device = device()](double start, Command& command) {
             if (mapping->isForWriting && scheduler().checks())
               command.footprint.of(object->allocation, streams::kWrites).add(mapping->bytes);
             endMapping(*mapping, *object);
             return chargeCopy(device, start, CopyDirection::HostToDevice,
                               mapping->isForWriting ? bytesIn(mapping->extent) : 0, true);
           });
  }
};

Box hostSideOf(const ImagePart& part, const void* pointer, size_t rowPitch, size_t slicePitch) {
  return onHost(pointer, hostImageBox(part.box.object->type, part.extent, rowPitch, slicePitch, CL_INVALID_VALUE));
}

}  // namespace
}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* pointer, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const Box from = packedBox(command.buffer(buffer), offset, {size, 1, 1});
    command.copy(CL_COMMAND_READ_BUFFER, onHost(pointer), from, {size, 1, 1}, blocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* pointer, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const Box to = packedBox(command.buffer(buffer), offset, {size, 1, 1});
    command.copy(CL_COMMAND_WRITE_BUFFER, to, onHost(pointer), {size, 1, 1}, blocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t sourceOffset,
                           size_t targetOffset, size_t size, cl_uint waitCount, const cl_event* waits,
                           cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const Size3 extent{size, 1, 1};
    command.copy(CL_COMMAND_COPY_BUFFER, packedBox(command.buffer(target), targetOffset, extent),
                 packedBox(command.buffer(source), sourceOffset, extent), extent);
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                               const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                               size_t hostRowPitch, size_t hostSlicePitch, void* pointer, cl_uint waitCount,
                               const cl_event* waits, cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const Size3 extent = extentFrom(region);
    command.copy(CL_COMMAND_READ_BUFFER_RECT,
                 onHost(pointer, rectangleBox(nullptr, hostOrigin, extent, hostRowPitch, hostSlicePitch)),
                 rectangleBox(command.buffer(buffer), origin, extent, rowPitch, slicePitch), extent, blocking);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                                const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                                size_t hostRowPitch, size_t hostSlicePitch, const void* pointer, cl_uint waitCount,
                                const cl_event* waits, cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const Size3 extent = extentFrom(region);
    command.copy(
        CL_COMMAND_WRITE_BUFFER_RECT, rectangleBox(command.buffer(buffer), origin, extent, rowPitch, slicePitch),
        onHost(pointer, rectangleBox(nullptr, hostOrigin, extent, hostRowPitch, hostSlicePitch)), extent, blocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* sourceOrigin,
                               const size_t* targetOrigin, const size_t* region, size_t sourceRowPitch,
                               size_t sourceSlicePitch, size_t targetRowPitch, size_t targetSlicePitch,
                               cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const Size3 extent = extentFrom(region);
    const Box from = rectangleBox(command.buffer(source), sourceOrigin, extent, sourceRowPitch, sourceSlicePitch);
    const Box to = rectangleBox(command.buffer(target), targetOrigin, extent, targetRowPitch, targetSlicePitch);
    require(source != target || from.rowPitch == to.rowPitch || from.slicePitch == to.slicePitch, CL_INVALID_VALUE,
            "a copy within one buffer needs the same pitches on both sides");
    command.copy(CL_COMMAND_COPY_BUFFER_RECT, to, from, extent);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternSize,
                           size_t offset, size_t size, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const Box box = packedBox(command.buffer(buffer), offset, {size, 1, 1});
    requirePointer(pattern, "pattern");
    require(std::has_single_bit(patternSize) && patternSize <= sizeof(cl_long16), CL_INVALID_VALUE,
            "the pattern has {} bytes, which is not a power of two up to 128", patternSize);
    require(offset % patternSize == 0 && size % patternSize == 0, CL_INVALID_VALUE,
            "the offset and the size must be multiples of the pattern's {} bytes", patternSize);
    withinHostBuffer(onHost(pattern), {patternSize, 1, 1}, warpscope::HostUse::Read);
    const auto* bytes = static_cast<const std::byte*>(pattern);
    command.fill(CL_COMMAND_FILL_BUFFER, box, {size, 1, 1}, {bytes, bytes + patternSize});
  });
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* pointer, cl_uint waitCount,
                          const cl_event* waits, cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const ImagePart from = imagePart(command.image(image), origin, region);
    command.copy(CL_COMMAND_READ_IMAGE, hostSideOf(from, pointer, rowPitch, slicePitch), from.box, from.extent,
                 blocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t rowPitch, size_t slicePitch, const void* pointer,
                           cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const ImagePart to = imagePart(command.image(image), origin, region);
    command.copy(CL_COMMAND_WRITE_IMAGE, to.box, hostSideOf(to, pointer, rowPitch, slicePitch), to.extent, blocking);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* sourceOrigin,
                          const size_t* targetOrigin, const size_t* region, cl_uint waitCount, const cl_event* waits,
                          cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const cl_image_format a = command.image(source)->image->format, b = command.image(target)->image->format;
    require(a.image_channel_order == b.image_channel_order && a.image_channel_data_type == b.image_channel_data_type,
            CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
    const ImagePart from = imagePart(command.image(source), sourceOrigin, region);
    ImagePart to = imagePart(command.image(target), targetOrigin, region);
    // The layers of a 1D array are rows to another type of image.
    if (to.extent != from.extent) std::swap(to.box.rowPitch, to.box.slicePitch);
    command.copy(CL_COMMAND_COPY_IMAGE, to.box, from.box, from.extent);
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waits,
                                  cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const auto [from, extent] = imagePart(command.image(image), origin, region);
    command.copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, packedBox(command.buffer(buffer), offset, extent), from, extent);
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint waitCount, const cl_event* waits,
                                  cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const auto [to, extent] = imagePart(command.image(image), origin, region);
    command.copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, to, packedBox(command.buffer(buffer), offset, extent), extent);
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* color, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    const auto [box, extent] = imagePart(command.image(image), origin, region);
    requirePointer(color, "fill_color");
    command.fill(CL_COMMAND_FILL_IMAGE, box, extent, encodeTexel(*box.object->image, color));
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint waitCount, const cl_event* waits, cl_event* event, cl_int* status) {
  return create(status, [&] {
    Transfer command(queue, waitCount, waits, event);
    const Size3 extent{size, 1, 1};
    return command.map(CL_COMMAND_MAP_BUFFER, packedBox(command.buffer(buffer), offset, extent), extent, flags,
                       blocking);
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* rowPitch, size_t* slicePitch,
                        cl_uint waitCount, const cl_event* waits, cl_event* event, cl_int* status) {
  return create(status, [&] {
    Transfer command(queue, waitCount, waits, event);
    const auto [box, extent] = imagePart(command.image(image), origin, region);
    const bool isSliced = hasSlices(box.object->type);
    requirePointer(rowPitch, "image_row_pitch");
    if (isSliced) requirePointer(slicePitch, "image_slice_pitch");
    *rowPitch = box.rowPitch;
    if (slicePitch != nullptr) *slicePitch = isSliced ? box.slicePitch : 0;
    return command.map(CL_COMMAND_MAP_IMAGE, box, extent, flags, blocking);
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount,
                               const cl_event* waits, cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    command.unmap(command.own(MemoryObject::from(handle)), pointer);
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waits,
                                  cl_event* event) {
  return call([&] {
    Transfer command(queue, waitCount, waits, event);
    requirePointer(objects, "mem_objects");
    for (cl_mem object : listOf(count, objects, "mem_objects")) command.own(MemoryObject::from(object));
    require((flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) == 0, CL_INVALID_VALUE,
            "the flags {:#x} have bits that mean nothing", flags);
    // All devices share one memory.
    command.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, [](double start, Command&) { return start; });
  });
}

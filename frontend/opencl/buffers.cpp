// Buffers and sub-buffers, and what images have in common with them.

#include <algorithm>
#include <bit>

#include "frontend/opencl/boxes.hpp"
#include "frontend/opencl/host_pointers.hpp"
#include "sim/base/text.hpp"

namespace warpscope::opencl {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kPlacement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

cl_mem makeBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer) {
  const auto buffer = makeMemoryObject(context, flags, size, hostPointer);
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) copyAtCreation({buffer}, onHost(hostPointer), {size, 1, 1});
  return buffer->publish();
}

}  // namespace

MemoryObject::~MemoryObject() {
  if (proxy) memory().release(proxy->base, releasedAt);
  if (allocation && !parent) {
    stopWatching(allocation);
    if (hostPointer) {
      hostPointer->reportUnreadResults();
      scheduler().unguard(hostPointer->at(0), size);
    }
    scheduler().unguard(allocation->bytes, allocation->size);
    memory().release(allocation->base, releasedAt);
  }
}

std::shared_ptr<MemoryObject> bufferFrom(cl_mem handle) {
  auto object = MemoryObject::from(handle);
  require(!object->image, CL_INVALID_MEM_OBJECT, "an image was passed where a buffer is needed");
  return object;
}

std::shared_ptr<MemoryObject> imageFrom(cl_mem handle) {
  auto object = MemoryObject::from(handle);
  require(object->image.has_value(), CL_INVALID_MEM_OBJECT, "a buffer was passed where an image is needed");
  return object;
}

void requireValidFlags(cl_mem_flags flags) {
  require((flags & ~(kKernelAccess | kHostAccess | kPlacement)) == 0, CL_INVALID_VALUE,
          "the flags {:#x} have bits that mean nothing", flags);
  require(std::popcount(flags & kKernelAccess) <= 1, CL_INVALID_VALUE,
          "CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY exclude each other");
  require(std::popcount(flags & kHostAccess) <= 1, CL_INVALID_VALUE, "the CL_MEM_HOST_ flags exclude each other");
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kPlacement) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
}

Memory::Handle allocate(size_t size, MemoryKind kind, HostSite site) {
  Memory::Handle allocation = memory().allocate(size, kind, site);
  require(allocation != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the host, which stands in for the card, lacks {}",
          byteSize(size));
  return allocation;
}

std::shared_ptr<MemoryObject> makeMemoryObject(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer) {
  const auto object = std::make_shared<MemoryObject>();
  object->context = Context::from(context);
  requireValidFlags(flags);
  uint64_t largest = 0;
  for (cl_device_id device : object->context->devices) largest = std::max(largest, maxAllocationBytes(device));
  require(size != 0 && size <= largest, CL_INVALID_BUFFER_SIZE, "the size is {}, and must be from 1 to {} bytes",
          grouped(size), grouped(largest));
  const bool needsPointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(needsPointer == (hostPointer != nullptr), CL_INVALID_HOST_PTR,
          "`host_ptr` is {}null, but the flags have {} CL_MEM_COPY_HOST_PTR {} CL_MEM_USE_HOST_PTR",
          needsPointer ? "" : "not ", needsPointer ? "either" : "neither", needsPointer ? "or" : "nor");

  object->flags = flags;
  object->size = size;
  object->allocation = allocate(size, MemoryKind::Device, callSite());
  if ((flags & CL_MEM_USE_HOST_PTR) != 0)
    object->hostPointer = std::make_shared<HostPointer>(hostPointer, object->allocation);
  watchForLeak(object->allocation);
  return object;
}

std::shared_ptr<MemoryObject> makeView(const std::shared_ptr<MemoryObject>& parent, cl_mem_flags flags, size_t offset,
                                       size_t size) {
  requireValidFlags(flags);
  require((flags & kPlacement) == 0, CL_INVALID_VALUE, "the _HOST_PTR flags come from the buffer, and cannot be given");
  const cl_mem_flags kernelLimit = parent->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  const cl_mem_flags hostLimit = parent->flags & kHostAccess;
  require((kernelLimit == 0 || (flags & kKernelAccess & ~kernelLimit) == 0) &&
              (hostLimit == 0 || (flags & kHostAccess & ~(hostLimit | CL_MEM_HOST_NO_ACCESS)) == 0),
          CL_INVALID_VALUE, "the flags allow an access that the buffer's own flags forbid");
  for (const cl_mem_flags group : {kKernelAccess, kHostAccess, kPlacement}) {
    if ((flags & group) == 0) flags |= parent->flags & group;
  }
  const auto view = std::make_shared<MemoryObject>();
  view->context = parent->context;
  view->flags = flags;
  view->size = size;
  view->parent = parent;
  view->offset = parent->offset + offset;
  view->allocation = parent->allocation;
  view->hostPointer = parent->hostPointer;
  return view;
}

}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer, cl_int* status) {
  return create(status, [&] { return makeBuffer(context, flags, size, hostPointer); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* hostPointer, cl_int* status) {
  return create(status, [&] {
    require(propertyList(properties).size() <= 1, CL_INVALID_PROPERTY, "a buffer has no properties");
    return makeBuffer(context, flags, size, hostPointer);
  });
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* description,
                         cl_int* status) {
  return create(status, [&] {
    const auto parent = bufferFrom(buffer);
    require(!parent->parent, CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
    require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "the type is not CL_BUFFER_CREATE_TYPE_REGION");
    requirePointer(description, "buffer_create_info");
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(description);
    require(size != 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    require(origin <= parent->size && size <= parent->size - origin, CL_INVALID_VALUE,
            "{} bytes from offset {} do not lie within the buffer's {}", size, origin, parent->size);
    require(origin % kBaseAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin {} is not a multiple of {} bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN counts bits)", origin,
            kBaseAlignment);
    const auto part = makeView(parent, flags, origin, size);
    part->proxy = allocate(size, warpscope::MemoryKind::Device, callSite());
    return part->publish();
  });
}

cl_int clRetainMemObject(cl_mem object) {
  return call([&] { MemoryObject::from(object)->retain(); });
}

cl_int clReleaseMemObject(cl_mem handle) {
  return call([&] {
    const auto object = MemoryObject::from(handle);
    if (object->references() == 1) object->releasedAt = callSite();
    object->release();
  });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void(CL_CALLBACK* notify)(cl_mem, void*), void* userData) {
  return call([&] {
    const auto object = MemoryObject::from(handle);
    require(notify != nullptr, CL_INVALID_VALUE, "the callback is null");
    object->destructorCallbacks.emplace_back([=] { notify(handle, userData); });
  });
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info query, size_t room, void* value, size_t* size) {
  return call([&] {
    const auto object = MemoryObject::from(handle);
    const Answer answer(room, value, size);
    switch (query) {
      case CL_MEM_TYPE: return answer(object->type);
      case CL_MEM_FLAGS: return answer(object->flags);
      case CL_MEM_SIZE: return answer(object->size);
      case CL_MEM_HOST_PTR: return answer(object->hostPointer ? object->hostPointer->at(object->offset) : nullptr);
      case CL_MEM_MAP_COUNT: return answer(static_cast<cl_uint>(object->mappings.size()));
      case CL_MEM_REFERENCE_COUNT: return answer(object->references());
      case CL_MEM_CONTEXT: return answer(object->context->handle());
      case CL_MEM_ASSOCIATED_MEMOBJECT: return answer(object->parent ? object->parent->handle() : nullptr);
      case CL_MEM_OFFSET: return answer(object->image ? 0 : object->offset);
      default: Answer::unknown(query);
    }
  });
}

// Images: their shapes and queries. ../builtins/images.cl is the kernels' side.

#include <algorithm>
#include <cstring>

#include "frontend/opencl/boxes.hpp"
#include "frontend/opencl/image_formats.hpp"

namespace warpscope::opencl {
namespace {

Size3 sizeOf(const cl_image_desc& shape, const ImageLimits& limits) {
  const size_t width = shape.image_width, height = shape.image_height, layers = shape.image_array_size;
  Size3 size{width, 1, 1}, limit{limits.side, limits.side, limits.layers};
  switch (shape.image_type) {
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: limit[0] = limits.bufferTexels; break;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: size = {width, 1, layers}; break;
    case CL_MEM_OBJECT_IMAGE2D: size = {width, height, 1}; break;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: size = {width, height, layers}; break;
    case CL_MEM_OBJECT_IMAGE3D:
      size = {width, height, shape.image_depth};
      limit.fill(limits.volumeSide);
      break;
    default: break;
  }
  for (size_t axis = 0; axis < size.size(); ++axis) {
    require(size[axis] != 0 && size[axis] <= limit[axis], CL_INVALID_IMAGE_SIZE,
            "the image's {} is {}, and must be from 1 to {}", std::array{"width", "height", "depth"}[axis], size[axis],
            limit[axis]);
  }
  return size;
}

Memory::Handle describeToKernels(const MemoryObject& object) {
  const ImageShape& image = *object.image;
  const auto [order, type] = describeFormat(&image.format);
  ImageLayout layout{.texels = object.address(),
                     .rowPitch = image.rowPitch,
                     .slicePitch = image.slicePitch,
                     .width = static_cast<int>(image.size[0]),
                     .height = static_cast<int>(image.size[1]),
                     .slices = static_cast<int>(image.size[2]),
                     .channelOrder = static_cast<int>(order.name),
                     .channelType = static_cast<int>(type.name),
                     .texelBytes = static_cast<int>(image.texelBytes),
                     .channelBits = type.bits,
                     .kind = type.kind};
  std::ranges::copy(order.channelOf, layout.channelOf);
  Memory::Handle allocation = allocate(sizeof layout, MemoryKind::Constant, object.allocation->allocatedAt);
  std::memcpy(allocation->bytes, &layout, sizeof layout);
  return allocation;
}

std::shared_ptr<MemoryObject> viewOfBuffer(const cl_image_desc& shape, cl_mem_flags flags, size_t bytes) {
  const auto buffer = MemoryObject::from(shape.buffer, CL_INVALID_IMAGE_DESCRIPTOR);
  require(!buffer->image && bytes <= buffer->size, CL_INVALID_IMAGE_DESCRIPTOR, "the image needs a buffer of {} bytes",
          bytes);
  return makeView(buffer, flags, 0, bytes);
}

cl_mem makeImage(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* shape,
                 void* hostPointer) {
  const DeviceProfile& card = profileOf(Context::from(context)->devices.front());
  requireValidFlags(flags);
  const auto [order, channel] = describeFormat(format);
  require(shape != nullptr && isImageType(shape->image_type), CL_INVALID_IMAGE_DESCRIPTOR,
          "`image_desc` is null, or its type is not an image's");
  const bool isOfBuffer = shape->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  require(shape->num_mip_levels == 0 && shape->num_samples == 0 && (isOfBuffer || shape->buffer == nullptr),
          CL_INVALID_IMAGE_DESCRIPTOR, "`num_mip_levels`, `num_samples` and `buffer` must be 0");
  require(hostPointer != nullptr || (shape->image_row_pitch == 0 && shape->image_slice_pitch == 0),
          CL_INVALID_IMAGE_DESCRIPTOR, "the pitches must be 0 when `host_ptr` is null");

  ImageShape image{*format, static_cast<size_t>(order.count * channel.bits / 8), sizeOf(*shape, imageLimitsOf(card))};
  const Size3 extent{image.size[0] * image.texelBytes, image.size[1], image.size[2]};
  const Box host = hostImageBox(shape->image_type, extent, shape->image_row_pitch, shape->image_slice_pitch,
                                CL_INVALID_IMAGE_DESCRIPTOR);
  require(host.rowPitch % image.texelBytes == 0 && host.slicePitch % image.texelBytes == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "the pitches must be multiples of a texel's {} bytes", image.texelBytes);
  const bool inPlace = (flags & CL_MEM_USE_HOST_PTR) != 0;
  image.rowPitch = inPlace ? host.rowPitch : extent[0];
  image.slicePitch = inPlace ? host.slicePitch : extent[0] * extent[1];

  const size_t bytes = image.slicePitch * extent[2];
  const auto object =
      isOfBuffer ? viewOfBuffer(*shape, flags, bytes) : makeMemoryObject(context, flags, bytes, hostPointer);
  object->type = shape->image_type;
  object->image = image;
  object->proxy = describeToKernels(*object);
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
    copyAtCreation({object, 0, image.rowPitch, image.slicePitch}, onHost(hostPointer, host), extent);
  }
  return object->publish();
}

}  // namespace
}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* shape,
                     void* hostPointer, cl_int* status) {
  return create(status, [&] { return makeImage(context, flags, format, shape, hostPointer); });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* shape, void* hostPointer,
                                   cl_int* status) {
  return create(status, [&] {
    require(propertyList(properties).size() <= 1, CL_INVALID_PROPERTY, "an image has no properties");
    return makeImage(context, flags, format, shape, hostPointer);
  });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* hostPointer, cl_int* status) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, rowPitch};
  return create(status, [&] { return makeImage(context, flags, format, &shape, hostPointer); });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostPointer,
                       cl_int* status) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, rowPitch, slicePitch};
  return create(status, [&] { return makeImage(context, flags, format, &shape, hostPointer); });
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info query, size_t room, void* value, size_t* size) {
  return call([&] {
    const auto object = imageFrom(handle);
    const ImageShape& image = *object->image;
    const Answer answer(room, value, size);
    const bool isVolume = object->type == CL_MEM_OBJECT_IMAGE3D, isSliced = hasSlices(object->type);
    const bool hasHeight = object->type <= CL_MEM_OBJECT_IMAGE2D_ARRAY;
    switch (query) {
      case CL_IMAGE_FORMAT: return answer(image.format);
      case CL_IMAGE_ELEMENT_SIZE: return answer(image.texelBytes);
      case CL_IMAGE_ROW_PITCH: return answer(image.rowPitch);
      case CL_IMAGE_SLICE_PITCH: return answer(isSliced ? image.slicePitch : 0);
      case CL_IMAGE_WIDTH: return answer(image.size[0]);
      case CL_IMAGE_HEIGHT: return answer(hasHeight ? image.size[1] : 0);
      case CL_IMAGE_DEPTH: return answer(isVolume ? image.size[2] : 0);
      case CL_IMAGE_ARRAY_SIZE: return answer(isSliced && !isVolume ? image.size[2] : 0);
      case CL_IMAGE_BUFFER: return answer(object->parent ? object->parent->handle() : nullptr);
      case CL_IMAGE_NUM_MIP_LEVELS:
      case CL_IMAGE_NUM_SAMPLES: return answer(cl_uint{0});
      default: Answer::unknown(query);
    }
  });
}

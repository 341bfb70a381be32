#pragma once

#include <image_layout.h>

#include "frontend/opencl/objects.hpp"

namespace warpscope::opencl {

struct ChannelType {
  cl_channel_type name;
  ChannelKind kind;
  int bits;
};

struct ChannelOrder {
  cl_channel_order name;
  int count;
  std::array<int, 4> channelOf;
};

/// Fails unless the format is supported.
std::pair<ChannelOrder, ChannelType> describeFormat(const cl_image_format* format);

/// One texel of `image` with the colour of a float4, int4 or uint4.
std::vector<std::byte> encodeTexel(const ImageShape& image, const void* color);

inline bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

}  // namespace warpscope::opencl

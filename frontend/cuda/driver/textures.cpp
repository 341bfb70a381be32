#include <algorithm>

#include "frontend/cuda/driver/context.hpp"
#include "frontend/cuda/runtime/arrays.hpp"

namespace warpscope::cuda {
namespace {

struct Format {
  CUarray_format name;
  cudaChannelFormatKind kind;
  int bits;
};

constexpr Format kFormats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
};

cudaChannelFormatDesc channelsOf(CUarray_format name, unsigned count) {
  const Format* format = std::ranges::find(kFormats, name, &Format::name);
  // The numbers of the formats that warpscope lacks start at 0x50.
  require(format != std::end(kFormats) || static_cast<int>(name) >= 0x50, "the format is not a CUarray_format");
  if (format == std::end(kFormats))
    failUnsupported("texels must be signed, unsigned or float: packed and compressed formats are not supported");
  require(count == 1 || count == 2 || count == 4, "a texel has 1, 2 or 4 channels");
  const auto bits = [&](unsigned channel) { return channel < count ? format->bits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), format->kind};
}

CUDA_ARRAY3D_DESCRIPTOR describe(CUarray handle) {
  const Array& array = arrayFor(runtimeArray(handle));
  const Format* format = std::ranges::find_if(
      kFormats, [&](const Format& known) { return known.kind == array.channels.f && known.bits == array.channels.x; });
  return {array.extent.width,
          array.extent.height,
          array.extent.depth,
          format->name,
          array.format.bytes() * 8 / format->bits,
          array.flags};
}

void createArray(CUarray* handle, const CUDA_ARRAY3D_DESCRIPTOR& shape) {
  out(handle) = nullptr;
  const cudaChannelFormatDesc channels = channelsOf(shape.Format, shape.NumChannels);
  cudaArray_t array = nullptr;
  cudaMalloc3DArray(&array, &channels, {shape.Width, shape.Height, shape.Depth}, shape.Flags);
  own(array, [array] { cudaFreeArray(array); });
  *handle = reinterpret_cast<CUarray>(array);
}

cudaMipmappedArray_t runtimeMipmap(CUmipmappedArray mipmap) { return reinterpret_cast<cudaMipmappedArray_t>(mipmap); }

struct Resource {
  cudaResourceDesc description;
  cudaChannelFormatDesc channels;
};

Resource resourceOf(const CUDA_RESOURCE_DESC& resource) {
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_ARRAY: {
      cudaArray_t array = runtimeArray(resource.res.array.hArray);
      return {{cudaResourceTypeArray, {.array = {array}}}, arrayFor(array).channels};
    }
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: {
      cudaMipmappedArray_t mipmap = runtimeMipmap(resource.res.mipmap.hMipmappedArray);
      return {{cudaResourceTypeMipmappedArray, {.mipmap = {mipmap}}}, arrayFor(levelsOf(mipmap).front()).channels};
    }
    case CU_RESOURCE_TYPE_LINEAR: {
      const auto& [address, format, count, size] = resource.res.linear;
      const cudaChannelFormatDesc channels = channelsOf(format, count);
      return {{cudaResourceTypeLinear, {.linear = {pointerTo(address), channels, size}}}, channels};
    }
    case CU_RESOURCE_TYPE_PITCH2D: {
      const auto& [address, format, count, width, height, pitch] = resource.res.pitch2D;
      const cudaChannelFormatDesc channels = channelsOf(format, count);
      return {{cudaResourceTypePitch2D, {.pitch2D = {pointerTo(address), channels, width, height, pitch}}}, channels};
    }
  }
  fail(cudaErrorInvalidValue, "resType is not a CUresourcetype");
}

/// Unless told otherwise, the driver reads 8- and 16-bit integers as normalized floats.
cudaTextureDesc samplingOf(const CUDA_TEXTURE_DESC& wanted, const cudaChannelFormatDesc& channels) {
  constexpr unsigned kKnownFlags = 0x7F;
  require((wanted.flags & ~kKnownFlags) == 0, "the flags hold an unknown bit");
  const bool promotes =
      (wanted.flags & CU_TRSF_READ_AS_INTEGER) == 0 && channels.x < 32 && channels.f != cudaChannelFormatKindFloat;
  cudaTextureDesc sampling{.filterMode = same<cudaTextureFilterMode>(wanted.filterMode),
                           .readMode = promotes ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
                           .sRGB = (wanted.flags & CU_TRSF_SRGB) != 0,
                           .normalizedCoords = (wanted.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
                           .mipmapFilterMode = same<cudaTextureFilterMode>(wanted.mipmapFilterMode),
                           .mipmapLevelBias = wanted.mipmapLevelBias,
                           .minMipmapLevelClamp = wanted.minMipmapLevelClamp,
                           .maxMipmapLevelClamp = wanted.maxMipmapLevelClamp};
  std::ranges::transform(wanted.addressMode, sampling.addressMode, same<cudaTextureAddressMode, CUaddress_mode>);
  std::ranges::copy(wanted.borderColor, sampling.borderColor);
  return sampling;
}

}  // namespace

extern "C" {

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* shape) {
  return inContext([&] {
    const auto& [width, height, format, channels] = in(shape);
    createArray(array, {width, height, 0, format, channels, 0});
  });
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  return inContext([&] { createArray(array, in(shape)); });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* shape, CUarray array) {
  return inContext([&] {
    const CUDA_ARRAY3D_DESCRIPTOR whole = describe(array);
    out(shape) = {whole.Width, whole.Height, whole.Format, whole.NumChannels};
  });
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* shape, CUarray array) {
  return inContext([&] { out(shape) = describe(array); });
}

CUresult cuArrayDestroy(CUarray array) {
  return afterInit([&] {
    arrayFor(runtimeArray(array));
    cudaFreeArray(runtimeArray(array));
    disown(array);
  });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* handle, const CUDA_ARRAY3D_DESCRIPTOR* shape, unsigned levels) {
  return inContext([&] {
    out(handle) = nullptr;
    const auto& [width, height, depth, format, count, flags] = in(shape);
    const cudaChannelFormatDesc channels = channelsOf(format, count);
    cudaMipmappedArray_t mipmap = nullptr;
    cudaMallocMipmappedArray(&mipmap, &channels, {width, height, depth}, levels, flags);
    own(mipmap, [mipmap] { cudaFreeMipmappedArray(mipmap); });
    *handle = reinterpret_cast<CUmipmappedArray>(mipmap);
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* handle, CUmipmappedArray mipmap, unsigned level) {
  return inContext([&] {
    cudaArray_t array = nullptr;
    cudaGetMipmappedArrayLevel(&array, runtimeMipmap(mipmap), level);
    out(handle) = reinterpret_cast<CUarray>(array);
  });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
  return afterInit([&] {
    levelsOf(runtimeMipmap(mipmap));
    cudaFreeMipmappedArray(runtimeMipmap(mipmap));
    disown(mipmap);
  });
}

CUresult cuTexObjectCreate(CUtexObject* object, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* wanted,
                           const CUDA_RESOURCE_VIEW_DESC* view) {
  return inContext([&] {
    const Resource source = resourceOf(in(resource));
    const cudaTextureDesc sampling = samplingOf(in(wanted), source.channels);
    cudaCreateTextureObject(object, &source.description, &sampling,
                            reinterpret_cast<const cudaResourceViewDesc*>(view));
  });
}

CUresult cuTexObjectDestroy(CUtexObject object) {
  return inContext([&] { cudaDestroyTextureObject(object); });
}

CUresult cuSurfObjectCreate(CUsurfObject* object, const CUDA_RESOURCE_DESC* resource) {
  return inContext([&] {
    const Resource source = resourceOf(in(resource));
    cudaCreateSurfaceObject(object, &source.description);
  });
}

CUresult cuSurfObjectDestroy(CUsurfObject object) {
  return inContext([&] { cudaDestroySurfaceObject(object); });
}

}  // extern "C"
}  // namespace warpscope::cuda

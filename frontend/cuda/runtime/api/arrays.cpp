#include "frontend/cuda/runtime/arrays.hpp"
#include "frontend/cuda/runtime/capture.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include "frontend/cuda/runtime/allocations.hpp"
#include "sim/memory/shadow.hpp"

namespace warpscope::cuda {
namespace {

constexpr size_t kCubeFaces = 6;

void requireValidShape(cudaExtent extent, unsigned flags) {
  constexpr unsigned kServed = cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap | cudaArrayTextureGather;
  constexpr unsigned kKnown = 0xFF;
  require((flags & ~kKnown) == 0, "the flags hold an unknown bit");
  if ((flags & ~kServed) != 0) failUnsupported("sparse, deferred and graphics arrays are not supported");
  const bool layered = (flags & cudaArrayLayered) != 0, cube = (flags & cudaArrayCubemap) != 0;
  require(extent.width > 0, "the array's width is 0");
  require(layered ? extent.depth > 0 : extent.height > 0 || extent.depth == 0,
          "the array's height and depth do not suit its flags");
  require(!cube || (extent.width == extent.height && extent.depth > 0 &&
                    (layered ? extent.depth % kCubeFaces == 0 : extent.depth == kCubeFaces)),
          "a cubemap has six square faces");
  require((flags & cudaArrayTextureGather) == 0 || (extent.height > 0 && extent.depth == 0),
          "only a 2D array can have cudaArrayTextureGather");
}

/// The card's limits have names such as MaxTexture2DLayeredWidth and MaxSurfaceCubemapWidth.
void requireWithinLimits(const DeviceProfile& card, cudaExtent extent, unsigned flags, bool mipmapped) {
  const bool layered = (flags & cudaArrayLayered) != 0, cube = (flags & cudaArrayCubemap) != 0;
  const bool volume = !layered && !cube && extent.depth > 0;
  const std::string shape = std::string(cube                ? "Cubemap"
                                        : volume            ? "3D"
                                        : extent.height > 0 ? "2D"
                                                            : "1D") +
                            (layered ? "Layered" : "");
  const auto within = [&](const std::string& kind, const char* suffix = "") {
    const auto allows = [&](size_t size, const char* dimension) {
      return std::cmp_less_equal(size, card.attribute("Max" + kind + dimension + suffix));
    };
    return allows(extent.width, "Width") && (cube || allows(extent.height, "Height")) &&
           (volume ? allows(extent.depth, "Depth") : !layered || allows(extent.depth, "Layers"));
  };
  const auto requireThat = [&](bool allowed, const char* use) {
    if (!allowed)
      fail(cudaErrorInvalidValue, "an array of {}x{}x{} is larger than the {} allows{}", extent.width, extent.height,
           extent.depth, card.name, use);
  };
  requireThat(within("Texture" + shape) || within("Texture" + shape, "Alt"), "");
  if ((flags & cudaArraySurfaceLoadStore) != 0) requireThat(within("Surface" + shape), " for a surface");
  if ((flags & cudaArrayTextureGather) != 0) requireThat(within("Texture2DGather"), " for gathering");
  // The profiles of older cards do not give this limit.
  if (mipmapped && extent.depth == 0 && card.attribute("MaxTexture2DMipmappedWidth") != 0)
    requireThat(within("Texture" + shape + "Mipmapped"), " for mipmaps");
}

cudaArray_t makeArray(const cudaChannelFormatDesc& channels, cudaExtent extent, unsigned flags, bool isLevel = false) {
  requireNoStrictCapture();
  Device& device = currentDevice();
  auto array = std::make_shared<Array>(Array{&device, channels, texelFormatOf(channels), extent, flags});
  requireValidShape(extent, flags);
  requireWithinLimits(*device.profile, extent, flags, isLevel);
  const auto atLeastOne = [](size_t size) { return static_cast<uint32_t>(std::max<size_t>(size, 1)); };
  array->image = {nullptr, atLeastOne(extent.width), atLeastOne(extent.height), atLeastOne(extent.depth),
                  extent.width * array->format.bytes()};
  array->storage = {std::calloc(array->bytes(), 1), std::free};
  if (!array->storage) fail(cudaErrorMemoryAllocation, "this host cannot give {} bytes", array->bytes());
  reserveDeviceBytes(device, array->bytes());
  array->image.bytes = static_cast<std::byte*>(array->storage.get());
  if (session().options().analysis == AnalysisLevel::All)
    array->image.shadow = std::make_shared<Shadow>(array->bytes(), false);
  array->isMipmapLevel = isLevel;
  array->site = currentCall().site;
  return runtime().arrays.add(array);
}

void destroyArray(cudaArray_t handle) {
  const Array& array = runtime().arrays[handle];
  unbindTexturesOf(&array);
  array.device->bytesInUse -= array.bytes();
  runtime().arrays.remove(handle);
}

std::vector<cudaArray_t> makeLevels(const cudaChannelFormatDesc& channels, cudaExtent extent, unsigned wanted,
                                    unsigned flags) {
  const bool depthShrinks = (flags & (cudaArrayLayered | cudaArrayCubemap)) == 0;
  const size_t longest = std::max({extent.width, extent.height, depthShrinks ? extent.depth : 0, size_t{1}});
  const auto halved = [](size_t size) { return size > 1 ? size / 2 : size; };
  std::vector<cudaArray_t> levels;
  try {
    while (levels.size() < std::clamp<size_t>(wanted, 1, std::bit_width(longest))) {
      levels.push_back(makeArray(channels, extent, flags, true));
      extent = {halved(extent.width), halved(extent.height), depthShrinks ? halved(extent.depth) : extent.depth};
    }
  } catch (const ApiError&) {
    std::ranges::for_each(levels, destroyArray);
    throw;
  }
  return levels;
}

}  // namespace

bool isArrayHandle(void* pointer) { return runtime().arrays.all().contains(static_cast<cudaArray_t>(pointer)); }

Array& arrayFor(cudaArray_const_t handle) { return runtime().arrays[const_cast<cudaArray_t>(handle)]; }

size_t texelsIn(cudaArray_const_t array, size_t bytes) {
  const size_t texel = arrayFor(array).format.bytes();
  require(bytes % texel == 0, "an offset or width in bytes is not a whole number of texels");
  return bytes / texel;
}

const std::vector<cudaArray_t>& levelsOf(cudaMipmappedArray_const_t handle) {
  return runtime().mipmaps[const_cast<cudaMipmappedArray_t>(handle)];
}

TexelFormat texelFormatOf(const cudaChannelFormatDesc& channels) {
  const auto [x, y, z, w, kind] = channels;
  constexpr int kLastKind = 32;
  if (static_cast<unsigned>(kind) > kLastKind)
    fail(cudaErrorInvalidChannelDescriptor, "`f` is not a cudaChannelFormatKind");
  if (kind > cudaChannelFormatKindNone)
    failUnsupported("texels must be signed, unsigned or float: packed and compressed formats are not supported");
  const uint32_t count = y == 0 && z == 0 && w == 0   ? 1
                         : y == x && z == 0 && w == 0 ? 2
                         : y == x && z == x && w == x ? 4
                                                      : 0;
  const bool validBits = x == 32 || x == 16 || (x == 8 && kind != cudaChannelFormatKindFloat);
  if (count == 0 || !validBits || kind == cudaChannelFormatKindNone)
    fail(cudaErrorInvalidChannelDescriptor, "a texel has 1, 2 or 4 equal channels of 8, 16 or 32 bits");
  using Kind = TexelFormat::Kind;
  return {kind == cudaChannelFormatKindFloat    ? Kind::Float
          : kind == cudaChannelFormatKindSigned ? Kind::Signed
                                                : Kind::Unsigned,
          count, static_cast<uint32_t>(x / 8)};
}

void releaseArrays(const Device& device) {
  std::erase_if(runtime().mipmaps.all(),
                [&](const auto& entry) { return runtime().arrays[entry.second->front()].device == &device; });
  for (const auto& [handle, array] : std::map(runtime().arrays.all())) {
    if (array->device == &device) destroyArray(handle);
  }
}

void reportLeakedArrays() {
  std::map<HostSite, std::vector<const Array*>> bySite;
  for (const auto& [handle, array] : runtime().arrays.all()) {
    if (array->device->fault == cudaSuccess) bySite[array->site].push_back(array.get());
  }
  for (const auto& [site, leaked] : bySite) {
    uint64_t bytes = 0;
    for (const Array* array : leaked) bytes += array->bytes();
    reportLeak("array memory", bytes, leaked.size(), site,
               leaked.front()->isMipmapLevel ? "cudaFreeMipmappedArray" : "cudaFreeArray");
  }
}

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return serve([&] {
    out(array) = nullptr;
    *array = makeArray(in(format), {width, height, 0}, flags);
  });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return serve([&] { out(array) = makeArray(in(format), extent, flags); });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned levels, unsigned flags) {
  return serve([&] {
    out(mipmap) = runtime().mipmaps.add(
        std::make_shared<std::vector<cudaArray_t>>(makeLevels(in(format), extent, levels, flags)));
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap, unsigned level) {
  return serve([&] {
    require(level < levelsOf(mipmap).size(), "the array has no such level");
    out(array) = levelsOf(mipmap)[level];
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return serve([&] {
    if (array == nullptr) return;
    const bool isLevel = arrayFor(array).isMipmapLevel;
    tolerate(!isLevel, "it frees nothing, since the array is a level of a mipmapped one",
             "call cudaFreeMipmappedArray");
    synchronize(*arrayFor(array).device);
    if (!isLevel) destroyArray(array);
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  return serve([&] {
    if (mipmap == nullptr) return;
    synchronize(currentDevice());
    std::ranges::for_each(levelsOf(mipmap), destroyArray);
    runtime().mipmaps.remove(mipmap);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t handle) {
  return serve([&] {
    const Array& array = arrayFor(handle);
    if (format) *format = array.channels;
    if (extent) *extent = array.extent;
    if (flags) *flags = array.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return serve([&] { out(format) = arrayFor(array).channels; });
}

}  // extern "C"
}  // namespace warpscope::cuda

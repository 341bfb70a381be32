#include <algorithm>
#include <bit>
#include <utility>

#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/arrays.hpp"
#include "frontend/cuda/runtime/binaries.hpp"
#include "frontend/session/unwritten_bytes.hpp"

namespace warpscope::cuda {

/// What the program said a handle stands for.
struct TextureBinding {
  cudaResourceDesc resource{};
  cudaTextureDesc sampling{};
  const void* owner = nullptr;  ///< Of the texels.
  bool isSurface = false;
  Device* device = &currentDevice();
};

namespace {

void requireAligned(uint64_t value, const char* attribute, const char* what) {
  const auto alignment = static_cast<uint64_t>(std::max<int64_t>(currentDevice().profile->attribute(attribute), 1));
  if (value % alignment != 0)
    fail(cudaErrorInvalidValue, "the {} of a texture must be a multiple of {} bytes", what, alignment);
}

void requireAtMost(uint64_t value, const char* attribute, const char* what) {
  const DeviceProfile& card = *currentDevice().profile;
  if (std::cmp_greater(value, card.attribute(attribute)))
    fail(cudaErrorInvalidValue, "the texture's {} is {}, and the {} allows {}", what, value, card.name,
         card.attribute(attribute));
}

Texture linearTexture(TextureBinding& binding, const void* pointer, TexelFormat format, size_t width, size_t height,
                      size_t pitch) {
  const Memory::Handle allocation = requireDeviceRange(
      addressOf(pointer), std::max<size_t>(pitch * (height - 1) + width * format.bytes(), 1), "texture");
  requireAligned(addressOf(pointer), "TextureAlignment", "address");
  binding.owner = allocation.get();
  handOverToTexture(*allocation, currentCall().site);
  return {format,
          {{allocation->bytesAt(addressOf(pointer)), static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1,
            pitch, isHostVisible(*allocation) ? nullptr : allocation->shadow, addressOf(pointer) - allocation->base}}};
}

Texture bufferTexture(TextureBinding& binding) {
  const auto& [pointer, channels, wanted] = binding.resource.res.linear;
  const TexelFormat format = texelFormatOf(channels);
  const size_t room = requireDeviceRange(addressOf(pointer), 1, "texture")->end() - addressOf(pointer);
  tolerate(wanted <= room, "the texture reaches past the end of its allocation", "give the allocation's size in bytes");
  const size_t size = std::min(wanted, room);
  require(size / format.bytes() <= INT32_MAX, "the texture is too large");
  Texture texture = linearTexture(binding, pointer, format, size / format.bytes(), 1, size);
  texture.buffer = true;
  return texture;
}

Texture pitchedTexture(TextureBinding& binding) {
  const auto& [pointer, channels, width, height, pitch] = binding.resource.res.pitch2D;
  const TexelFormat format = texelFormatOf(channels);
  require(width > 0 && height > 0, "the texture is empty");
  requireAtMost(width, "MaxTexture2DLinearWidth", "width");
  requireAtMost(height, "MaxTexture2DLinearHeight", "height");
  requireAtMost(pitch, "MaxTexture2DLinearPitch", "pitch");
  requireAligned(pitch, "TexturePitchAlignment", "pitch");
  tolerate(width * format.bytes() <= pitch, "a row is wider than the pitch",
           "give the width in texels, and the pitch in bytes");
  return linearTexture(binding, pointer, format, width, height, pitch);
}

Texture arrayTexture(TextureBinding& binding, const std::vector<cudaArray_t>& levels) {
  Texture texture{arrayFor(levels.front()).format};
  for (cudaArray_t level : levels) texture.levels.push_back(arrayFor(level).image);
  binding.owner = &arrayFor(levels.front());
  return texture;
}

Texture imageOf(TextureBinding& binding) {
  const auto& source = binding.resource.res;
  switch (binding.resource.resType) {
    case cudaResourceTypeArray: return arrayTexture(binding, {source.array.array});
    case cudaResourceTypeMipmappedArray: return arrayTexture(binding, levelsOf(source.mipmap.mipmap));
    case cudaResourceTypeLinear: return bufferTexture(binding);
    case cudaResourceTypePitch2D: return pitchedTexture(binding);
  }
  fail(cudaErrorInvalidValue, "resType is not a cudaResourceType");
}

Sampler samplerOf(const cudaTextureDesc& wanted, const Texture& texture) {
  const bool integers = texture.format.kind != TexelFormat::Kind::Float;
  Sampler sampler{.normalizedCoordinates = wanted.normalizedCoords != 0,
                  .normalizedValues = integers && wanted.readMode == cudaReadModeNormalizedFloat,
                  .linear = wanted.filterMode == cudaFilterModeLinear && !texture.buffer,
                  .linearBetweenLevels = wanted.mipmapFilterMode == cudaFilterModeLinear,
                  .srgb = wanted.sRGB != 0,
                  .border = std::bit_cast<Texel>(wanted.borderColor),
                  .levelBias = wanted.mipmapLevelBias,
                  .minLevel = wanted.minMipmapLevelClamp,
                  .maxLevel = wanted.maxMipmapLevelClamp};
  require(static_cast<unsigned>(wanted.filterMode) <= cudaFilterModeLinear,
          "the filter mode is not a cudaTextureFilterMode");
  if (wanted.readMode == cudaReadModeNormalizedFloat && (!integers || texture.format.channelBytes == 4))
    fail(cudaErrorInvalidNormSetting, "only 8- and 16-bit integers can be read as normalized floats");
  if (wanted.filterMode == cudaFilterModeLinear && integers && !sampler.normalizedValues)
    fail(cudaErrorInvalidFilterSetting, "linear filtering needs a texture that is read as floats");
  for (size_t axis = 0; axis < sampler.addressing.size(); ++axis) {
    require(static_cast<unsigned>(wanted.addressMode[axis]) <= cudaAddressModeBorder,
            "an address mode is not a cudaTextureAddressMode");
    sampler.addressing[axis] = static_cast<Sampler::Addressing>(wanted.addressMode[axis]);
  }
  return sampler;
}

uint64_t bind(uint64_t handle, TextureBinding binding) {
  Texture texture = imageOf(binding);
  texture.sampler = samplerOf(binding.sampling, texture);
  bindTexture(handle, std::move(texture));
  runtime().textures[handle] = std::make_shared<TextureBinding>(binding);
  return handle;
}

const TextureBinding& bindingOf(uint64_t handle, bool isSurface) {
  const auto found = runtime().textures.find(handle);
  require(found != runtime().textures.end() && found->second->isSurface == isSurface,
          "the object was never created, or has been destroyed");
  return *found->second;
}

void unbind(uint64_t handle) {
  unbindTexture(handle);
  runtime().textures.erase(handle);
}

void destroyObject(uint64_t handle, bool isSurface) {
  if (handle == 0) return;
  const auto found = runtime().textures.find(handle);
  const bool exists = found != runtime().textures.end() && found->second->isSurface == isSurface;
  tolerate(exists, "the object was never created, or has been destroyed", "destroy each object once");
  if (exists) unbind(handle);
}

cudaResourceDesc resourceOf(cudaArray_const_t array) {
  return {cudaResourceTypeArray, {.array = {const_cast<cudaArray_t>(array)}}};
}

/// In device code a reference stands for the address of its variable.
uint64_t handleOfReference(const void* reference) {
  try {
    return variableFor(reference)->base;
  } catch (const ApiError& error) {
    if (error.code != cudaErrorInvalidSymbol) throw;
    fail(cudaErrorInvalidTexture, "the reference is not a texture or surface declared at file scope");
  }
}

void bindReference(const textureReference* reference, const cudaResourceDesc& resource) {
  noteLegacy("texture<> as a texture reference", "a texture object, from cudaCreateTextureObject");
  const uint64_t handle = handleOfReference(reference);
  cudaTextureDesc sampling{.filterMode = reference->filterMode,
                           .readMode = runtime().readModes[reference],
                           .sRGB = reference->sRGB,
                           .normalizedCoords = reference->normalized,
                           .mipmapFilterMode = reference->mipmapFilterMode,
                           .mipmapLevelBias = reference->mipmapLevelBias,
                           .minMipmapLevelClamp = reference->minMipmapLevelClamp,
                           .maxMipmapLevelClamp = reference->maxMipmapLevelClamp};
  std::ranges::copy(reference->addressMode, sampling.addressMode);
  bind(handle, {resource, sampling});
}

}  // namespace

void unbindTexturesOf(const void* owner) {
  for (auto& [handle, binding] : runtime().textures) {
    if (binding->owner != owner) continue;
    unbindTexture(handle);
    binding->owner = nullptr;
  }
}

void releaseTextures(const Device& device) {
  for (const auto& [handle, binding] : std::map(runtime().textures)) {
    if (binding->device == &device) unbind(handle);
  }
}

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return serve([&] {
    if (view != nullptr)
      failUnsupported("a texture with a resource view is not supported", "pass a null cudaResourceViewDesc");
    constexpr uint32_t kFirstWithObjects = 30;
    if (currentDevice().profile->computeCapability() < kFirstWithObjects)
      fail(cudaErrorNotSupported, "the {} has no texture objects", currentDevice().profile->name);
    if (sampling == nullptr) fail(cudaErrorInvalidResourceHandle, "the cudaTextureDesc is null");
    cudaTextureObject_t& made = out(object);
    made = bind(newHandleNumber(), {in(resource), *sampling});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  return serve([&] { destroyObject(object, false); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t object) {
  return serve([&] { out(resource) = bindingOf(object, false).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t object) {
  return serve([&] { out(sampling) = bindingOf(object, false).sampling; });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  return serve([&] {
    require(in(resource).resType == cudaResourceTypeArray, "a surface needs an array");
    currentDevice().requireFeature("MaxSurface2DWidth", "surfaces");
    tolerate((arrayFor(resource->res.array.array).flags & cudaArraySurfaceLoadStore) != 0,
             "the array was not made for surfaces", "allocate it with the flag cudaArraySurfaceLoadStore");
    out(object) = bind(newHandleNumber(), {.resource = *resource, .isSurface = true});
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  return serve([&] { destroyObject(object, true); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t object) {
  return serve([&] { out(resource) = bindingOf(object, true).resource; });
}

void __cudaRegisterTexture(Binary* binary, const textureReference* reference, const void** /*unused*/, const char* name,
                           int /*shape*/, int normalized, int /*external*/) {
  serveDespiteFault([&] {
    addSymbol(*binary, reference, name);
    runtime().readModes[reference] = normalized != 0 ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  });
}

void __cudaRegisterSurface(Binary* binary, const surfaceReference* reference, const void** /*unused*/, const char* name,
                           int /*shape*/, int /*external*/) {
  serveDespiteFault([&] { addSymbol(*binary, reference, name); });
}

cudaError_t cudaBindTexture(size_t* offset, const textureReference* reference, const void* pointer,
                            const cudaChannelFormatDesc* format, size_t size) {
  return serve([&] {
    // The texture starts at the aligned address below the pointer, and the program adds the offset to its fetches.
    const DeviceAddress address = addressOf(pointer);
    const Memory::Handle allocation = requireDeviceRange(address, 1, "texture");
    const size_t skipped =
        offset ? address % std::max<int64_t>(currentDevice().profile->attribute("TextureAlignment"), 1) : 0;
    const size_t bytes = std::min<size_t>(size, allocation->end() - address) + skipped;
    bindReference(reference, {cudaResourceTypeLinear,
                              {.linear = {reinterpret_cast<void*>(address - skipped), in(format), bytes}}});
    if (offset) *offset = skipped;
  });
}

cudaError_t cudaBindTexture2D(size_t* offset, const textureReference* reference, const void* pointer,
                              const cudaChannelFormatDesc* format, size_t width, size_t height, size_t pitch) {
  return serve([&] {
    bindReference(reference, {cudaResourceTypePitch2D,
                              {.pitch2D = {const_cast<void*>(pointer), in(format), width, height, pitch}}});
    if (offset) *offset = 0;
  });
}

cudaError_t cudaBindTextureToArray(const textureReference* reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc* /*format*/) {
  return serve([&] { bindReference(reference, resourceOf(array)); });
}

cudaError_t cudaBindTextureToMipmappedArray(const textureReference* reference, cudaMipmappedArray_const_t mipmap,
                                            const cudaChannelFormatDesc* /*format*/) {
  return serve([&] {
    bindReference(reference, {cudaResourceTypeMipmappedArray, {.mipmap = {const_cast<cudaMipmappedArray_t>(mipmap)}}});
  });
}

cudaError_t cudaUnbindTexture(const textureReference* reference) {
  return serve([&] { unbind(handleOfReference(reference)); });
}

cudaError_t cudaGetTextureReference(const textureReference** reference, const void* symbol) {
  return serve([&] {
    if (!runtime().readModes.contains(symbol)) fail(cudaErrorInvalidTexture, "the symbol is not a texture reference");
    out(reference) = static_cast<const textureReference*>(symbol);
  });
}

cudaError_t cudaBindSurfaceToArray(const surfaceReference* reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc* /*format*/) {
  return serve([&] {
    noteLegacy("surface<> as a surface reference", "a surface object, from cudaCreateSurfaceObject");
    bind(handleOfReference(reference), {.resource = resourceOf(array), .isSurface = true});
  });
}

}  // extern "C"
}  // namespace warpscope::cuda

// Arrays, textures and surfaces.
#include "probe.h"

constexpr unsigned Layered = cudaArrayLayered, Surface = cudaArraySurfaceLoadStore, Cubemap = cudaArrayCubemap,
                   Gather = cudaArrayTextureGather;
const cudaChannelFormatDesc bytes{8, 0, 0, 0, cudaChannelFormatKindUnsigned}, ints{32, 0, 0, 0, cudaChannelFormatKindSigned},
    floats{32, 0, 0, 0, cudaChannelFormatKindFloat};
cudaArray_t array;
cudaMipmappedArray_t mipmap;
cudaTextureObject_t textureObject;
cudaSurfaceObject_t surfaceObject;
char *device, *pinned, *managed;

cudaError_t makeArray(cudaExtent extent, unsigned flags = 0, cudaChannelFormatDesc format = bytes) {
  return cudaMalloc3DArray(&array, &format, extent, flags);
}
cudaError_t makeMipmap(cudaExtent extent, unsigned levels, unsigned flags = 0) {
  return cudaMallocMipmappedArray(&mipmap, &bytes, extent, levels, flags);
}

void arrays() {
  ASK(cudaMallocArray(nullptr, &bytes, 4));
  ASK(cudaMallocArray(&array, nullptr, 4));
  SHOW(cudaMallocArray(&array, &bytes, 0), array == nullptr);
  ASK(cudaMallocArray(&array, &bytes, 0, 4));
  ASK(cudaMallocArray(&array, &bytes, 4, 4, Layered));
  ASK(cudaMallocArray(&array, &bytes, 4, 4, 1 << 12));
  ASK(makeArray({0, 0, 0}));
  ASK(makeArray({4, 0, 4}));
  ASK(makeArray({4, 4, 0}, Layered));
  ASK(makeArray({4, 0, 4}, Layered));
  ASK(makeArray({4, 4, 5}, Cubemap));
  ASK(makeArray({4, 5, 6}, Cubemap));
  ASK(makeArray({4, 4, 12}, Cubemap));
  ASK(makeArray({4, 4, 12}, Cubemap | Layered));
  ASK(makeArray({4, 4, 2046}, Cubemap | Layered));
  ASK(makeArray({4, 4, 2052}, Cubemap | Layered));
  ASK(makeArray({32769, 32769, 6}, Cubemap));
  ASK(makeArray({4, 0, 0}, Gather));
  ASK(makeArray({4, 4, 4}, Gather));
  ASK(makeArray({4, 4, 4}, Gather | Layered));
  ASK(makeArray({32768, 1, 0}, Gather));
  ASK(makeArray({32769, 1, 0}, Gather));
  ASK(makeArray({131072, 0, 0}));
  ASK(makeArray({131073, 0, 0}));
  ASK(makeArray({32768, 0, 0}, Surface));
  ASK(makeArray({32769, 0, 0}, Surface));
  ASK(makeArray({131072, 1, 0}, Surface));
  ASK(makeArray({1, 65537, 0}));
  ASK(makeArray({16385, 1, 1}));
  ASK(makeArray({1, 1, 32768}));
  ASK(makeArray({1, 1, 32768}, Surface));
  ASK(makeArray({8193, 1, 16385}));
  ASK(makeArray({32769, 0, 1}, Layered));
  ASK(makeArray({1, 1, 2049}, Layered));
  ASK(makeArray({16384, 16384, 16384}));
  ASK(makeArray({4, 4, 0}, 0, {8, 8, 8, 0, cudaChannelFormatKindUnsigned}));
  ASK(makeArray({4, 4, 0}, 0, {8, 16, 0, 0, cudaChannelFormatKindUnsigned}));
  ASK(makeArray({4, 4, 0}, 0, {8, 0, 0, 0, cudaChannelFormatKindFloat}));
  ASK(makeArray({4, 4, 0}, 0, {64, 0, 0, 0, cudaChannelFormatKindFloat}));
  ASK(makeArray({4, 4, 0}, 0, {32, 0, 0, 0, cudaChannelFormatKindNone}));
  ASK(makeArray({4, 4, 0}, 0, {32, 0, 0, 0, cudaChannelFormatKind(99)}));
  ASK(cudaFreeArray(nullptr));
  ASK(cudaArrayGetInfo(nullptr, nullptr, nullptr, nullptr));
  cudaChannelFormatDesc format;
  ASK(cudaGetChannelDesc(&format, nullptr));
  ASK(makeMipmap({32768, 0, 0}, 2));
  ASK(makeMipmap({32769, 0, 0}, 2));
  ASK(makeMipmap({32769, 0, 0}, 1));
  ASK(makeMipmap({32769, 1, 0}, 2));
  ASK(makeMipmap({8, 8, 0}, 2, Gather));
  ASK(makeMipmap({8, 8, 0}, 0));
  ASK(makeMipmap({8, 8, 0}, 99));
  ASK(cudaGetMipmappedArrayLevel(&array, mipmap, 4));
  ASK(cudaGetMipmappedArrayLevel(&array, nullptr, 0));
  ASK(cudaGetMipmappedArrayLevel(&array, mipmap, 3));
  ASK(cudaFreeArray(array));
  ASK(cudaFreeMipmappedArray(nullptr));
}

cudaResourceDesc linear(void* pointer, size_t size, cudaChannelFormatDesc format = floats) {
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {pointer, format, size};
  return resource;
}
cudaResourceDesc pitched(void* pointer, size_t width, size_t height, size_t pitch) {
  cudaResourceDesc resource = {cudaResourceTypePitch2D};
  resource.res.pitch2D = {pointer, bytes, width, height, pitch};
  return resource;
}
cudaResourceDesc image(cudaChannelFormatDesc format, unsigned flags = 0) {
  makeArray({8, 8, 0}, flags, format);
  return {cudaResourceTypeArray, {{array}}};
}
cudaTextureDesc sampling(int filter, int read, int address = 0, int normalized = 0) {
  cudaTextureDesc wanted = {{cudaTextureAddressMode(address)}, cudaTextureFilterMode(filter), cudaTextureReadMode(read)};
  wanted.normalizedCoords = normalized;
  return wanted;
}
cudaError_t makeTexture(cudaResourceDesc resource, cudaTextureDesc wanted = {}) {
  return cudaCreateTextureObject(&textureObject, &resource, &wanted, nullptr);
}
cudaError_t makeSurface(cudaResourceDesc resource) { return cudaCreateSurfaceObject(&surfaceObject, &resource); }

void textures() {
  cudaResourceDesc resource = linear(device, 64);
  cudaTextureDesc wanted = {};
  ASK(cudaCreateTextureObject(&textureObject, nullptr, &wanted, nullptr));
  ASK(cudaCreateTextureObject(&textureObject, &resource, nullptr, nullptr));
  ASK(cudaCreateTextureObject(nullptr, &resource, &wanted, nullptr));
  ASK(makeTexture({cudaResourceType(9)}));
  ASK(makeTexture({cudaResourceTypeArray}));
  ASK(makeTexture(linear(nullptr, 64)));
  ASK(makeTexture(linear(device, 0)));
  ASK(makeTexture(linear(device, 2)));
  ASK(makeTexture(linear(device, 6)));
  ASK(makeTexture(linear(device + 4, 64)));
  ASK(makeTexture(linear(device + 256, 64)));
  ASK(makeTexture(linear(pinned, 64)));
  ASK(makeTexture(linear(managed, 64)));
  ASK(makeTexture(linear(managed, 8192)));
  ASK(makeTexture(linear(device, 64, {32, 32, 32, 0, cudaChannelFormatKindFloat})));
  ASK(makeTexture(linear(device, 64), sampling(1, 0)));
  ASK(makeTexture(linear(device, 64, ints), sampling(1, 0)));
  ASK(makeTexture(linear(device, 64), sampling(0, 0, 0, 1)));
  ASK(makeTexture(pitched(device, 8, 8, 48)));
  ASK(makeTexture(pitched(device, 64, 8, 32)));
  ASK(makeTexture(pitched(device + 32, 8, 8, 32)));
  ASK(makeTexture(pitched(device, 8, 65000, 32)));
  ASK(makeTexture(pitched(device, 8, 65001, 32)));
  ASK(makeTexture(pitched(device, 8, 65537, 32)));
  ASK(makeTexture(pitched(device, 131073, 1, 1 << 18)));
  ASK(makeTexture(pitched(device, 8, 2, 1 << 21)));
  ASK(makeTexture(image(ints), sampling(1, 0)));
  ASK(makeTexture(image(ints), sampling(0, 1)));
  ASK(makeTexture(image(bytes), sampling(1, 0)));
  ASK(makeTexture(image(bytes), sampling(1, 1)));
  ASK(makeTexture(image(floats), sampling(0, 1)));
  ASK(makeTexture(image({16, 0, 0, 0, cudaChannelFormatKindFloat}), sampling(0, 1)));
  ASK(makeTexture(image(floats), sampling(2, 0)));
  ASK(makeTexture(image(floats), sampling(0, 2)));
  ASK(makeTexture(image(floats), sampling(0, 0, 4)));
  ASK(makeTexture(image(floats), sampling(0, 0, cudaAddressModeMirror)));
  makeMipmap({8, 8, 0}, 2);
  resource = {cudaResourceTypeMipmappedArray};
  resource.res.mipmap.mipmap = mipmap;
  ASK(makeTexture(resource, sampling(0, 0, 0, 0)));
  ASK(makeTexture(resource, sampling(0, 0, 0, 1)));
  ASK(makeSurface(resource));
  ASK(makeSurface(image(floats)));
  ASK(makeSurface(image(floats, Surface)));
  ASK(makeSurface(linear(device, 64)));
  ASK(makeSurface({cudaResourceTypeArray}));
  ASK(cudaDestroyTextureObject(0));
  ASK(cudaDestroySurfaceObject(0));
  ASK(cudaGetTextureObjectResourceDesc(&resource, 0));
  ASK(cudaDestroyTextureObject(textureObject));
  ASK(cudaDestroyTextureObject(textureObject));
}

int main() {
  cudaMalloc(&device, 4 << 20);
  cudaMallocHost(&pinned, 4096);
  cudaMallocManaged(&managed, 4096);
  arrays();
  textures();
}

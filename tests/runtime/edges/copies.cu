// Copies, memsets and symbols.
#include "probe.h"

__device__ int table[4];
__constant__ int constants[4];
__global__ void kernel() {}

constexpr cudaMemcpyKind HtoH = cudaMemcpyHostToHost, HtoD = cudaMemcpyHostToDevice, DtoH = cudaMemcpyDeviceToHost,
                         DtoD = cudaMemcpyDeviceToDevice, Default = cudaMemcpyDefault;
char *device, *pinned, *managed, *plain;
void* p;
size_t size;
cudaArray_t array, line;

void lines() {
  ASK(cudaMemcpy(nullptr, nullptr, 0, HtoD));
  ASK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyKind(9)));
  ASK(cudaMemcpy(device, plain, 4, cudaMemcpyKind(9)));
  ASK(cudaMemcpy(nullptr, plain, 4, HtoD));
  ASK(cudaMemcpy(device, nullptr, 4, HtoD));
  ASK(cudaMemcpy(nullptr, device, 4, DtoH));
  ASK(cudaMemcpy(device, plain, 4097, HtoD));
  ASK(cudaMemcpy(device + 4096, plain, 1, HtoD));
  ASK(cudaMemcpy(device, plain, SIZE_MAX, HtoD));
  ASK(cudaMemcpy(pinned + 4000, device, 100, DtoH));
  ASK(cudaMemcpy(managed + 4000, device, 100, DtoH));
  ASK(cudaMemcpy(device, device + 4, 64, DtoD));
  ASK(cudaMemcpy(device, plain, 4, HtoH));
  ASK(cudaMemcpy(plain, device, 4, HtoH));
  ASK(cudaMemcpy(plain, plain + 64, 4, HtoH));
  ASK(cudaMemcpy(plain, plain + 64, 4, Default));
  ASK(cudaMemcpy(managed, plain, 4, DtoH));
  ASK(cudaMemcpy(managed, device, 4, HtoD));
  ASK(cudaMemcpyAsync(device, plain, 4, DtoH));
  ASK(cudaMemcpyAsync(plain, device, 4, HtoD));
  ASK((cudaMalloc(&p, 100), cudaMemcpy(p, plain, 101, HtoD)));
  ASK((cudaFree(p), cudaMemcpy(p, plain, 4, HtoD)));
  ASK(cudaMemcpyPeer(device, 0, device + 64, 0, 4));
  ASK(cudaMemcpyPeer(device, 64, device + 64, 0, 4));
  ASK(cudaMemcpyPeer(device, 64, device + 64, 0, 0));
  ASK(cudaMemcpyPeer(device, 0, plain, 0, 4));
  ASK(cudaMemset(nullptr, 0, 0));
  ASK(cudaMemset(nullptr, 0, 4));
  ASK(cudaMemset(plain, 0, 4));
  ASK(cudaMemset(pinned, 0, 4));
  ASK(cudaMemset(pinned, 0, 4097));
  ASK(cudaMemset(managed, 0, 4097));
  ASK(cudaMemset(device, 0, 4097));
}

cudaError_t copy3D(cudaPitchedPtr to, cudaPos at, cudaExtent extent) {
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {plain, 256, 256, 16};
  copy.dstPtr = to;
  copy.dstPos = at;
  copy.extent = extent;
  copy.kind = HtoD;
  return cudaMemcpy3D(&copy);
}

void boxes() {
  ASK(cudaMemcpy2D(device, 8, plain, 16, 16, 2, HtoD));
  ASK(cudaMemcpy2D(device, 16, plain, 8, 16, 2, HtoD));
  ASK(cudaMemcpy2D(device, 16, plain, 8, 16, 1, HtoD));
  ASK(cudaMemcpy2D(device, 0, plain, 0, 16, 1, HtoD));
  ASK(cudaMemcpy2D(device, 0, plain, 0, 16, 2, HtoD));
  ASK(cudaMemcpy2D(device, 8, plain, 8, 16, 0, HtoD));
  ASK(cudaMemcpy2D(nullptr, 8, nullptr, 8, 0, 2, HtoD));
  ASK(cudaMemcpy2D(device, 17, plain, 19, 3, 5, HtoD));
  ASK(cudaMemcpy2D(device, 1024, plain, 16, 16, 5, HtoD));
  ASK(cudaMemcpy2D(device, 4000, plain, 96, 96, 2, HtoD));
  ASK(cudaMemcpy2D(device, 1ull << 32, plain, 16, 16, 1, HtoD));
  ASK(cudaMemcpy2D(device, 16, plain, 16, 16, 2, DtoH));
  ASK(cudaMemcpy2D(device, 16, plain, 16, 16, 2, cudaMemcpyKind(9)));
  ASK(cudaMemcpy2DAsync(device, 8, plain, 8, 16, 2, HtoD));
  ASK(cudaMemcpy3D(nullptr));
  ASK(copy3D({device, 64, 64, 4}, {}, {64, 4, 2}));
  ASK(copy3D({device, 64, 64, 4}, {}, {65, 4, 2}));
  ASK(copy3D({device, 64, 64, 4}, {}, {65, 1, 1}));
  ASK(copy3D({device, 64, 64, 4}, {}, {64, 5, 2}));
  ASK(copy3D({device, 64, 64, 4}, {}, {64, 5, 1}));
  ASK(copy3D({device, 64, 64, 0}, {}, {64, 4, 2}));
  ASK(copy3D({device, 64, 64, 0}, {}, {64, 4, 1}));
  ASK(copy3D({device, 64, 8, 4}, {}, {64, 4, 2}));
  ASK(copy3D({device, 64, 64, 4}, {32, 0, 0}, {64, 1, 1}));
  ASK(copy3D({device, 64, 64, 4}, {0, 3, 0}, {64, 2, 1}));
  ASK(copy3D({device, 64, 64, 4}, {0, 0, 15}, {64, 4, 2}));
  ASK(copy3D({device, 64, 64, 4}, {}, {64, 4, 0}));
  ASK(copy3D({}, {}, {64, 4, 1}));
  ASK(copy3D({}, {}, {}));
  ASK(cudaMemset2D(device, 8, 0, 16, 1));
  ASK(cudaMemset2D(device, 8, 0, 16, 2));
  ASK(cudaMemset2D(device, 8, 0, 16, 0));
  ASK(cudaMemset2D(device, 17, 0, 3, 5));
  ASK(cudaMemset2D(device, 1024, 0, 16, 5));
  ASK(cudaMemset3D({device, 64, 64, 4}, 0, {65, 4, 2}));
  ASK(cudaMemset3D({device, 64, 64, 4}, 0, {64, 5, 2}));
  ASK(cudaMemset3D({device, 64, 64, 4}, 0, {64, 5, 1}));
  ASK(cudaMemset3D({device, 64, 64, 4}, 0, {64, 4, 17}));
  ASK(cudaMemset3D({}, 0, {}));
}

void arrays() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocArray(&array, &format, 16, 4);
  cudaMallocArray(&line, &format, 16);
  ASK(cudaMemcpy2DToArray(nullptr, 0, 0, plain, 64, 64, 4, HtoD));
  ASK(cudaMemcpy2DToArray(array, 0, 0, plain, 64, 64, 5, HtoD));
  ASK(cudaMemcpy2DToArray(array, 4, 0, plain, 64, 64, 4, HtoD));
  ASK(cudaMemcpy2DToArray(array, 0, 0, plain, 32, 64, 4, HtoD));
  ASK(cudaMemcpy2DToArray(array, 0, 0, plain, 32, 64, 1, HtoD));
  ASK(cudaMemcpy2DToArray(array, 0, 0, plain, 0, 64, 1, HtoD));
  ASK(cudaMemcpy2DToArray(array, 0, 0, plain, 64, 64, 4, DtoH));
  ASK(cudaMemcpy2DToArray(array, 0, 0, plain, 64, 64, 4, HtoH));
  ASK(cudaMemcpy2DToArray(array, 0, 0, plain, 64, 64, 4, DtoD));
  ASK(cudaMemcpy2DToArray(array, 0, 0, device, 64, 64, 4, HtoD));
  ASK(cudaMemcpy2DToArray(line, 0, 0, plain, 64, 64, 1, HtoD));
  ASK(cudaMemcpy2DFromArray(plain, 64, array, 0, 0, 64, 4, HtoD));
  ASK(cudaMemcpy2DArrayToArray(line, 0, 0, array, 0, 0, 64, 1, HtoD));
  ASK(cudaMemcpy2DArrayToArray(line, 0, 0, array, 0, 0, 64, 2, DtoD));
  ASK(cudaMemcpyToArray(array, 0, 0, plain, 257, HtoD));
  ASK(cudaMemcpyToArray(array, 8, 0, plain, 200, HtoD));
}

void symbols() {
  ASK(cudaMemcpyToSymbol(table, plain, 17));
  ASK(cudaMemcpyToSymbol(table, plain, 4, 13));
  ASK(cudaMemcpyToSymbol(table, plain, 0, 99));
  ASK(cudaMemcpyToSymbol(table, nullptr, 4));
  ASK(cudaMemcpyToSymbol(table, plain, 4, 0, DtoH));
  ASK(cudaMemcpyToSymbol(table, plain, 4, 0, HtoH));
  ASK(cudaMemcpyToSymbol(table, plain, 4, 0, DtoD));
  ASK(cudaMemcpyToSymbol(constants, device, 4, 0, DtoD));
  ASK(cudaMemcpyToSymbol((const void*)plain, plain, 4));
  ASK(cudaMemcpyToSymbol((const void*)plain, plain, 0));
  ASK(cudaMemcpyToSymbol((const void*)nullptr, plain, 4));
  ASK(cudaMemcpyToSymbol((const void*)&table[1], plain, 4));
  ASK(cudaMemcpyFromSymbol(plain, table, 4, 0, HtoD));
  ASK(cudaMemcpyFromSymbol(plain, table, 17));
  ASK(cudaMemcpy(table, plain, 4, HtoD));
  ASK(cudaMemset(table, 0, 4));
  ASK(cudaGetSymbolAddress(&p, (const void*)device));
  ASK(cudaGetSymbolAddress(&p, (const void*)kernel));
  ASK(cudaGetSymbolSize(&size, (const void*)nullptr));
}

int main() {
  cudaMalloc(&device, 4096);
  cudaMemset(device, 0, 4096);
  cudaMallocHost(&pinned, 4096);
  cudaMallocManaged(&managed, 4096);
  plain = pages(1 << 16);
  lines();
  boxes();
  arrays();
  symbols();
}

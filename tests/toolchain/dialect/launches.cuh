#pragma once

template <class T>
__global__ void show(T value) {
  printf("%d/%d ", int(value), blockDim.x * gridDim.y);
}
// clang-format off
inline void showFromHeader() { show << <1, 1 >> > (2); }

// The programs in this folder print the result of each call. The .txt files hold what they printed on an H200, with
// nvcc and the driver of CUDA 13.0. A line that changes in a program has to be recorded again.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __CUDACC__
#include <cuda.h>

inline const char* nameOf(cudaError_t code) {
  cudaGetLastError();
  return cudaGetErrorName(code);
}

inline const char* nameOf(CUresult code) {
  const char* name = "?";
  cuGetErrorName(code, &name);
  return name;
}
#else
inline const char* nameOf(int code) {
  static char text[16];
  snprintf(text, sizeof text, "%d", code);
  return text;
}
#endif

#define ASK(...) printf("%s: %s\n", #__VA_ARGS__, nameOf(__VA_ARGS__))
#define SHOW(call, value)                                                      \
  do {                                                                         \
    const char* result = nameOf(call);                                         \
    printf("%s: %s, %s is %lld\n", #call, result, #value, (long long)(value)); \
  } while (0)

inline char* pages(size_t bytes, int access = PROT_READ | PROT_WRITE) {
  return static_cast<char*>(mmap(nullptr, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

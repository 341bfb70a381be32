// The parts of the C library that a kernel may call. The simulator provides the functions that have no body here.
#pragma once

#include <stddef.h>

#include "../host_defines.h"

extern "C" {
// Clang turns a call of printf into one of vprintf, with the arguments packed in a buffer.
__device__ int printf(const char* format, ...);
__device__ __attribute__((__nothrow__, __malloc__)) void* malloc(size_t bytes);
__device__ __attribute__((__nothrow__)) void free(void* pointer);
__device__ __no_return__ void __assertfail(const char* condition, const char* file, unsigned line, const char* function,
                                           size_t characterBytes);
}

/// What the host's assert macro expands to. The last parameter keeps it apart from the function that libcu++ declares
/// for both sides under NDEBUG.
__WARPSCOPE_DEVICE __no_return__ void __assert_fail(const char* condition, const char* file, unsigned line,
                                                    const char* function, int = 0) {
  __assertfail(condition, file, line, function, sizeof(char));
}

__WARPSCOPE_DEVICE void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__WARPSCOPE_DEVICE void* memset(void* to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

__WARPSCOPE_DEVICE int abs(int x) { return x < 0 ? 0u - x : x; }
__WARPSCOPE_DEVICE long abs(long x) { return x < 0 ? 0ul - x : x; }
__WARPSCOPE_DEVICE long long abs(long long x) { return x < 0 ? 0ull - x : x; }
__WARPSCOPE_DEVICE long labs(long x) { return abs(x); }
__WARPSCOPE_DEVICE long long llabs(long long x) { return abs(x); }

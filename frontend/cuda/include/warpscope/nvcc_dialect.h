// What frontend/toolchain/dialect rewrites some constructs into, where nvcc takes them and clang does not. A rewritten
// template may have other instantiations that were valid, so each helper hands on unchanged what it is not meant for.
#pragma once
#pragma clang system_header

#include <type_traits>

#define __WARPSCOPE_HELPER __host__ __device__ __WARPSCOPE_INLINE

// Initialises a pointer that is declared beside an array of variable length, and so clears the array.
template <class T, class = typename std::enable_if<std::is_trivial<T>::value>::type>
decltype(nullptr) __warpscope_zero(T* first, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(T); ++i) first[i] = T();
  return nullptr;
}

// A `void*` whose arithmetic counts in bytes. `Pointer` is a reference if the operand can be assigned to.
template <class Pointer>
struct __warpscope_void_pointer {
  using Result = __decay(Pointer);
  Pointer p;

  __WARPSCOPE_HELPER Result operator+(ptrdiff_t bytes) const { return (char*)p + bytes; }
  __WARPSCOPE_HELPER Result operator-(ptrdiff_t bytes) const { return (char*)p - bytes; }
  friend __WARPSCOPE_HELPER Result operator+(ptrdiff_t bytes, __warpscope_void_pointer it) { return it + bytes; }
  __WARPSCOPE_HELPER Pointer operator+=(ptrdiff_t bytes) const { return p = *this + bytes, p; }
  __WARPSCOPE_HELPER Pointer operator-=(ptrdiff_t bytes) const { return *this += -bytes; }
};

template <class T>
__WARPSCOPE_HELPER constexpr
    typename std::conditional<std::is_void<typename std::remove_pointer<__decay(T)>::type>::value,
                              __warpscope_void_pointer<T>, T&&>::type
    __warpscope_bytes(T&& operand) {
  return {static_cast<T&&>(operand)};
}

// The operand of a cast to `To`. A pointer that is to become an integer goes by way of one of its own size.
template <class To, class T, bool Truncates = std::is_pointer<__decay(T)>::value && std::is_integral<To>::value>
__WARPSCOPE_HELPER constexpr typename std::conditional<Truncates, To, T&&>::type __warpscope_cast_operand(T&& operand) {
  return (typename std::conditional<Truncates, size_t, T&&>::type)operand;
}
#undef __WARPSCOPE_HELPER

// A launch from a kernel, waiting for its arguments.
template <class... Parameters>
struct __warpscope_launch {
  void (*kernel)(Parameters...);

  struct Configured {
    void* kernel;
    dim3 grid, block;
    unsigned sharedBytes;
    cudaStream_t stream;

    __device__ __WARPSCOPE_INLINE void operator()(Parameters... arguments) const {
      size_t size = 0, offset = 0;
      const size_t places[] = {0, place<Parameters>(size)...};
      char* buffer = static_cast<char*>(cudaGetParameterBuffer(16, size));
      if (buffer == nullptr) return;
      const void* copies[] = {places,
                              __builtin_memcpy(buffer + place<Parameters>(offset), &arguments, sizeof(Parameters))...};
      (void)copies;
      cudaLaunchDevice(kernel, buffer, grid, block, sharedBytes, stream);
    }
  };

  template <class T>
  __WARPSCOPE_DEVICE size_t place(size_t& end) {
    end = (end + alignof(T) - 1) / alignof(T) * alignof(T) + sizeof(T);
    return end - sizeof(T);
  }

  __device__ __WARPSCOPE_INLINE Configured operator()(dim3 grid, dim3 block, size_t sharedBytes = 0,
                                                      cudaStream_t stream = 0) const {
    return {reinterpret_cast<void*>(kernel), grid, block, static_cast<unsigned>(sharedBytes), stream};
  }
};

template <class... Parameters>
__device__ __warpscope_launch<Parameters...> __warpscope_launch_of(void (*)(Parameters...));

// Clang lets a device function name a kernel only as a template argument, so the address is taken out here.
template <class Kernel, Kernel kernel>
struct __warpscope_address {
  static constexpr Kernel value = kernel;
};

template <class Kernel, Kernel kernel>
__WARPSCOPE_DEVICE decltype(__warpscope_launch_of(kernel)) __warpscope_kernel() {
  return {__warpscope_address<Kernel, kernel>::value};
}

#if __cplusplus >= 201703L
// The arguments' types choose among the instances of a kernel template.
template <class... Arguments>
struct __warpscope_signature {
  template <auto kernel>
  __WARPSCOPE_DEVICE auto choose(int) {
    return __warpscope_kernel<decltype(kernel), kernel>();
  }
  template <void (*kernel)(Arguments...)>
  __WARPSCOPE_DEVICE auto choose(long) {
    return __warpscope_kernel<decltype(kernel), kernel>();
  }
};
template <class... Arguments>
__device__ __warpscope_signature<Arguments...> __warpscope_signature_of(Arguments...);
#endif

// nvcc puts a placeholder in an extended lambda's place on the host, and CCCL asks about it. Clang needs none.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

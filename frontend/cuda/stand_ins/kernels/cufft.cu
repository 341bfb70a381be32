// Plain kernels that stand in for cuFFT. A signal is packed into complex numbers, transformed forwards along one axis
// at a time by Stockham's algorithm, and unpacked. Conjugating on the way in and out makes that the inverse transform.

#include "cublas_matrices.h"
#include "cufft_arguments.h"

namespace cufft_stand_in {

using cublas_stand_in::conjugate;
using cublas_stand_in::threadNumber;
using cublas_stand_in::operator*;
using cublas_stand_in::operator+;

struct Point {
  unsigned batch, at[3];
};

__device__ inline Point pointOf(unsigned index, const Signal& signal) {
  const unsigned row = index / signal.extents[2], plane = row / signal.extents[1];
  return {plane / signal.extents[0], {plane % signal.extents[0], row % signal.extents[1], index % signal.extents[2]}};
}

__device__ inline long long placeOf(const Point& point, const Signal& signal) {
  return point.batch * signal.batchStep + point.at[0] * signal.steps[0] + point.at[1] * signal.steps[1] +
         point.at[2] * signal.steps[2];
}

/// The spectrum of a real signal is symmetric, and only its first half is kept.
__device__ inline bool isLeftOut(const Point& point, const Signal& signal) {
  return signal.form == Signal::kHalfSpectrum && point.at[2] > signal.extents[2] / 2;
}

template <typename T>
__global__ void pack(unsigned count, const T* input, Signal signal, bool conjugates, T* packed) {
  const unsigned i = threadNumber();
  if (i >= count) return;
  Point point = pointOf(i, signal);
  if (isLeftOut(point, signal)) {
    for (int axis = 0; axis < 3; ++axis) point.at[axis] = (signal.extents[axis] - point.at[axis]) % signal.extents[axis];
    conjugates = !conjugates;
  }
  const long long place = placeOf(point, signal);
  const T value = signal.form == Signal::kReal ? T{(&input->x)[place], 0} : input[place];
  packed[i] = conjugates ? conjugate(value) : value;
}

template <typename T>
__global__ void unpack(unsigned count, const T* packed, bool conjugates, T* output, Signal signal) {
  const unsigned i = threadNumber();
  if (i >= count) return;
  const Point point = pointOf(i, signal);
  if (signal.form == Signal::kReal) {
    (&output->x)[placeOf(point, signal)] = packed[i].x;
  } else if (!isLeftOut(point, signal)) {
    output[placeOf(point, signal)] = conjugates ? conjugate(packed[i]) : packed[i];
  }
}

/// Which of the `perLine` items of which line a thread has.
struct Item {
  unsigned number, group, offset;

  __device__ Item(unsigned thread, unsigned perLine, unsigned step)
      : number(thread / step % perLine), group(thread / step / perLine), offset(thread % step) {}
  __device__ unsigned place(Lines lines, unsigned index) const {
    return (group * lines.length + index) * lines.step + offset;
  }
};

/// Joins each `kRadix` transforms of `done` elements into one. `roots` has the line's roots of unity.
template <typename T, int kRadix>
__global__ void butterflies(unsigned count, const T* from, T* to, Lines lines, unsigned done, const T* roots) {
  const unsigned thread = threadNumber(), part = lines.length / kRadix;
  if (thread >= count) return;
  const Item item(thread, part, lines.step);
  const unsigned phase = item.number % done;
  T terms[kRadix], turns[kRadix];
#pragma unroll
  for (int t = 0; t < kRadix; ++t) {
    terms[t] = from[item.place(lines, item.number + t * part)];
    if (t > 0) terms[t] = terms[t] * roots[t * phase * (part / done)];
    if (t > 0) turns[t] = roots[t * part];
  }
#pragma unroll
  for (int u = 0; u < kRadix; ++u) {
    T sum = terms[0];
#pragma unroll
    for (int t = 1; t < kRadix; ++t) sum = sum + (t * u % kRadix == 0 ? terms[t] : terms[t] * turns[t * u % kRadix]);
    to[item.place(lines, (item.number - phase) * kRadix + phase + u * done)] = sum;
  }
}

/// The same for any radix, with a thread for each result.
template <typename T>
__global__ void sums(unsigned count, const T* from, T* to, Lines lines, unsigned done, const T* roots, unsigned radix) {
  const unsigned thread = threadNumber(), part = lines.length / radix;
  if (thread >= count) return;
  const Item item(thread, lines.length, lines.step);
  const unsigned first = item.number / (done * radix) * done + item.number % done;
  const unsigned turn = item.number % (done * radix) * (part / done);
  T sum{};
  for (unsigned t = 0, root = 0; t < radix; ++t, root = (root + turn) % lines.length)
    sum = sum + from[item.place(lines, first + t * part)] * roots[root];
  to[thread] = sum;
}

/// Multiplies each line by `factors`, and cuts it or pads it with zeros to its new length.
template <typename T>
__global__ void modulate(unsigned count, const T* from, T* to, Lines lines, unsigned length, bool conjugates,
                         const T* factors) {
  const unsigned thread = threadNumber();
  if (thread >= count) return;
  const Item item(thread, length, lines.step);
  T product{};
  if (item.number < lines.length) {
    const T value = from[item.place(lines, item.number)];
    product = (conjugates ? conjugate(value) : value) * factors[item.number];
  }
  to[thread] = product;
}

#define BUTTERFLIES(T, radix) \
  template __global__ void butterflies<T, radix>(unsigned, const T*, T*, Lines, unsigned, const T*);
#define KERNELS(T)                                                                            \
  template __global__ void pack(unsigned, const T*, Signal, bool, T*);                        \
  template __global__ void unpack(unsigned, const T*, bool, T*, Signal);                      \
  template __global__ void sums(unsigned, const T*, T*, Lines, unsigned, const T*, unsigned); \
  template __global__ void modulate(unsigned, const T*, T*, Lines, unsigned, bool, const T*); \
  BUTTERFLIES(T, 2) BUTTERFLIES(T, 3) BUTTERFLIES(T, 4) BUTTERFLIES(T, 5)
KERNELS(float2)
KERNELS(double2)

}  // namespace cufft_stand_in

#pragma once

#include <complex>
#include <deque>
#include <span>

#include "frontend/cuda/stand_ins/kernels/cufft_arguments.h"
#include "frontend/cuda/stand_ins/stand_in_library.hpp"

namespace warpscope::cuda::fft {

using cufft_stand_in::Signal;

StandInLibrary& fourierKernels();

/// The tables and the launches for a batch of transforms of one shape.
class Transform {
 public:
  /// The kernels count elements in 32 bits, and an axis may be padded to four times its length.
  static constexpr uint64_t kMostElements = uint64_t{1} << 30;

  Transform(std::array<unsigned, 3> extents, unsigned batch, bool isDouble);

  void run(const void* input, const Signal& from, void* output, const Signal& to, bool inverse, cudaStream_t stream);

 private:
  struct Axis {
    cufft_stand_in::Lines lines;
    /// A length with a large prime factor is transformed as a convolution of this length, by Bluestein's algorithm.
    unsigned padded;
    DeviceAddress roots = 0, chirp = 0, filter = 0;
  };

  DeviceAddress reserve(size_t elements);
  DeviceAddress upload(std::span<const std::complex<double>> numbers);
  void addAxis(cufft_stand_in::Lines lines);

  template <typename... Arguments>
  void launch(std::string_view kernel, std::string_view variant, unsigned threads, Arguments... arguments) const;
  /// These leave their result in `current_`.
  void transformLines(unsigned count, cufft_stand_in::Lines lines, DeviceAddress roots);
  void convolve(const Axis& axis);

  unsigned count_;
  bool isDouble_;
  std::deque<Workspace> memory_;
  std::vector<Axis> axes_;
  DeviceAddress current_ = 0, spare_ = 0;
  cudaStream_t stream_ = nullptr;
};

}  // namespace warpscope::cuda::fft

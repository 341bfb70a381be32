// What the host passes to the kernels that stand in for cuFFT.
#pragma once

namespace cufft_stand_in {

/// Where the program keeps the input or the output of a batch of transforms. Each has three axes, the last the fastest.
struct Signal {
  enum Form { kComplex, kReal, kHalfSpectrum };

  Form form;
  unsigned extents[3];
  long long steps[3], batchStep;  ///< In its own elements.
};

/// A packed array seen as lines of `length` elements, which lie `step` apart.
struct Lines {
  unsigned length, step;
};

}  // namespace cufft_stand_in

// What the host passes to the kernels that stand in for cuSPARSE.
#pragma once

namespace cusparse_stand_in {

/// An array of 32-bit or 64-bit indices, which count from `base`.
struct Indices {
  const void* values;
  bool isWide;
  int base;
};

/// Entry `i` lies in line `majors[i]`, at `minors[i]`. A line is a row, or a column if the matrix is `transposed`.
struct Sparse {
  Indices majors, minors;
  const void* values;
  long long lines, entries;
  bool isCompressed;  ///< Then `majors` has the first entry of each line instead, and after those the end.
  bool transposed = false, conjugated = false;
};

struct Dense {
  void* values;
  long long rowStep, columnStep;
  bool conjugated = false;
};

}  // namespace cusparse_stand_in

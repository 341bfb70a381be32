// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <algorithm>
#include <cmath>
#include <warpscope/harness.hpp>

void softmax(float* out, const float* in, int rows, int columns);

void harness::runCases() {
  // The rows lie far apart in size, so no one constant keeps exp in range. The longest fits in no shared memory.
  for (const int columns : {8, 32 * number(3, 9), 65536}) {
    const int rows = columns > 1000 ? 1 : number(3, 9);
    std::vector<float> values = numbers<float>(rows * columns, -10, 10), expected(values.size());
    for (int row = 0; row < rows; ++row) {
      float *const first = &values[row * columns], *const results = &expected[row * columns];
      const int level = number(-1000, 1000);
      for (int i = 0; i < columns; ++i) first[i] += level;
      const float most = *std::max_element(first, first + columns);
      double sum = 0;
      for (int i = 0; i < columns; ++i) sum += results[i] = std::exp(first[i] - most);
      for (int i = 0; i < columns; ++i) results[i] /= sum;
    }
    const Array<float> in(values), out(values.size());
    softmax(out, in, rows, columns);
    expect(text("%d rows of %d", rows, columns), out.read(), expected, 1e-2 / columns);
    count("sector of the input", values.size() / 8.0);
  }
}

// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <cuda_fp16.h>

#include <warpscope/harness.hpp>

void multiply(float* c, half* a, half* b, int n);

void harness::runCases() {
  for (const int n : {64, 64 * number(2, 3)}) {
    const std::vector<float> as = numbers<float>(n * n, -9, 9), bs = numbers<float>(n * n, -9, 9);
    const Array<half> a(std::vector<half>(as.begin(), as.end())), b(std::vector<half>(bs.begin(), bs.end()));
    const Array<float> c(n * n);
    multiply(c, a, b, n);
    std::vector<float> expected(n * n);
    for (int i = 0; i < n * n; ++i) {
      for (int k = 0; k < n; ++k) expected[i] += as[i / n * n + k] * bs[i % n * n + k];
    }
    expect(text("matrices of %d by %d", n, n), c.read(), expected);
    count("product", 1.0 * n * n * n);
  }
}

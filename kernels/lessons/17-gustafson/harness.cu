// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <warpscope/harness.hpp>

double scaledSpeedup(double serial, double parallel, double copies, double processors);
int countInside(unsigned seed, int n);

void harness::runCases() {
  const double serial = number(5, 15), parallel = number(80, 120), copies = number(20, 40), processors = number(50, 99);
  expect<double>(text("scaledSpeedup(%g, %g, %g, %g)", serial, parallel, copies, processors),
                 {scaledSpeedup(serial, parallel, copies, processors)},
                 {(serial + parallel * processors) / (serial + parallel + copies)}, 1e-4);

  for (const int n : {1001, 2 * number(150000, 160000) + 1}) {
    const unsigned seed = number(1, 1 << 30);
    int inside = 0;
    for (int i = 0; i < n; ++i) {
      unsigned bits = (seed + i) * 2654435761u;
      bits = (bits ^ bits >> 15) * 2246822519u;
      bits ^= bits >> 13;
      const unsigned x = bits & 32767, y = bits >> 17;
      inside += x * x + y * y < 32768 * 32768;
    }
    expect<int>(text("%d points", n), {countInside(seed, n)}, {inside});
    count("point", n);
    count("call", 1);
  }
}

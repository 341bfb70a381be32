// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <warpscope/harness.hpp>

void scramble(unsigned* data, int n, int rounds);

void harness::runCases() {
  for (const int n : {1024, 1025, number(10000, 12000)}) {
    const int rounds = number(150, 200);
    std::vector<unsigned> values = numbers<unsigned>(n, 1, 1 << 30);
    const Array<unsigned> data(values);
    scramble(data, n, rounds);
    for (int i = 0; i < n; ++i) {
      unsigned& value = values[i];
      for (int round = 0; round < rounds; ++round) {
        value = i % 2 == 0 ? (value ^ value >> 7) * 40503 + 1 : (value + (value << 5)) ^ value >> 11;
      }
    }
    expect(text("%d elements", n), data.read(), values);
    count("round of 32 elements", rounds * n / 32.0);
  }
}

// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <warpscope/harness.hpp>

__host__ __device__ int placeOf(int particle, int field, int n);
void drift(float* data, int n, float time);

void harness::runCases() {
  constexpr int kX = 0, kSpeedX = 3, kFields = 8;
  for (const int n : {96, 32 * number(200, 300)}) {
    const std::string name = text("%d particles", n);
    std::vector<int> places(n * kFields);
    std::vector<bool> taken(n * kFields);
    for (int i = 0; i < n * kFields; ++i) {
      const int place = places[i] = placeOf(i / kFields, i % kFields, n);
      if (place < 0 || place >= n * kFields || taken[place]) {
        return report(name, text("field %d of particle %d has place %d, which is taken or outside the array",
                                 i % kFields, i / kFields, place));
      }
      taken[place] = true;
    }

    const float time = number(2, 9);
    std::vector<float> values = numbers<float>(n * kFields, 1, 99), stored(n * kFields), got(n * kFields);
    for (int i = 0; i < n * kFields; ++i) stored[places[i]] = values[i];
    const Array<float> data(stored);
    drift(data, n, time);
    stored = data.read();
    for (int i = 0; i < n * kFields; ++i) got[i] = stored[places[i]];
    for (int i = 0; i < n; ++i) values[i * kFields + kX] += values[i * kFields + kSpeedX] * time;
    expect(name + ", field by field", got, values);
    count("32 particles", n / 32.0);
  }
}

// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <warpscope/harness.hpp>

__host__ __device__ int placeOf(int x, int y, int z, int nx, int ny, int nz);
void accumulate(float* field, int nx, int ny, int nz);

void harness::runCases() {
  const int sizes[][3] = {{40, 16, 8}, {8 * number(3, 5), 8 * number(7, 8), 8 * number(2, 4)}};
  for (const auto& [nx, ny, nz] : sizes) {
    const std::string name = text("a field of %d by %d by %d", nx, ny, nz);
    const int n = nx * ny * nz;
    std::vector<float> values = numbers<float>(n, 1, 99), stored(n), got(n);
    std::vector<int> places(n);
    for (int i = 0; i < n; ++i) {
      const int x = i % nx, y = i / nx % ny, z = i / nx / ny, place = places[i] = placeOf(x, y, z, nx, ny, nz);
      if (place < 0 || place >= n || stored[place] != 0) {
        return report(name, text("cell (%d, %d, %d) has place %d, which is taken or outside the array", x, y, z, place));
      }
      stored[place] = values[i];
    }

    const Array<float> field(stored);
    accumulate(field, nx, ny, nz);
    stored = field.read();
    for (int i = 0; i < n; ++i) got[i] = stored[places[i]];
    for (int i = 0; i < n; ++i) values[i] += i % nx > 0 ? values[i - 1] : 0;
    for (int i = nx * ny; i < n; ++i) values[i] += values[i - nx * ny];
    expect(name + ", counted with x fastest", got, values);
    count("32 cells", n / 32.0);
  }
}

// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <warpscope/harness.hpp>

void variances(float* variance, const float* readings, int sensors, int n);

void harness::runCases() {
  // Each sensor has a level of its own, so that no fixed number can be subtracted.
  for (const int level : {0, 10000}) {
    const int sensors = number(300, 320), n = number(100, 150);
    std::vector<float> values(sensors * n), expected(sensors);
    for (int sensor = 0; sensor < sensors; ++sensor) {
      const int own = number(level * 8 / 10, level * 12 / 10);
      double sum = 0, squares = 0;
      for (int i = 0; i < n; ++i) {
        const double offset = number(-300, 300) / 64.0;
        values[i * sensors + sensor] = own + offset;
        sum += offset;
        squares += offset * offset;
      }
      expected[sensor] = squares / n - sum / n * (sum / n);
    }
    const Array<float> readings(values), variance(sensors);
    variances(variance, readings, sensors, n);
    expect(text("readings near %d", level), variance.read(), expected, 0.01);
    count("32 readings", sensors * n / 32.0);
  }
}

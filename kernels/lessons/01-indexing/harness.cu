// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <warpscope/harness.hpp>

void brighten(int* picture, int width, int height, int amount);

void harness::runCases() {
  const int sizes[][2] = {{64, 32}, {100, 37}, {17, 130}, {650, 410}, {number(100, 200), number(50, 100)}};
  for (const auto& [width, height] : sizes) {
    std::vector<int> pixels = numbers<int>(width * height, 0, 200);
    const int amount = number(1, 55);
    const Array<int> picture(pixels);
    brighten(picture, width, height, amount);
    for (int& pixel : pixels) pixel += amount;
    expect(text("a picture of %d by %d", width, height), picture.read(), pixels);
    count("32 pixels", width * height / 32.0);
  }
}

#include "sim/streams/byte_set.hpp"

#include <doctest/doctest.h>

#include <bitset>
#include <random>

namespace warpscope::streams {
namespace {

constexpr uint64_t kBase = (uint64_t{1} << 40) + 4000, kBytes = 10'000;

struct Sample {
  ByteSet set;
  std::bitset<kBytes> bits;
};

Sample randomSample(std::mt19937& random) {
  Sample sample;
  ByteSetBuilder builder;
  for (unsigned patterns = random() % 4; patterns > 0; --patterns) {
    const uint64_t width = 1 + random() % (random() % 4 == 0 ? 2000 : 8), step = width + random() % 70;
    for (uint64_t at = random() % kBytes, left = random() % 100; left > 0 && at + width <= kBytes; at += step, --left) {
      random() % 16 == 0 ? builder.add(ByteSet(kBase + at, kBase + at + width))
                         : builder.add(kBase + at, kBase + at + width);
      for (uint64_t byte = at; byte < at + width; ++byte) sample.bits.set(byte);
    }
  }
  sample.set = builder.build();
  return sample;
}

TEST_CASE("a set of bytes agrees with a plain bitmap") {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const Sample a = randomSample(random), b = randomSample(random);
    CHECK(a.set.count() == a.bits.count());
    CHECK((a.set & b.set).count() == (a.bits & b.bits).count());
    CHECK((a.set | b.set).count() == (a.bits | b.bits).count());
    CHECK(a.set.intersects(b.set) == (a.bits & b.bits).any());
    CHECK(a.set.contains(b.set) == (b.bits & ~a.bits).none());
    CHECK((a.set | b.set).contains(b.set));
    if (a.bits.any()) CHECK((a.bits[a.set.begin() - kBase] && a.bits[a.set.end() - 1 - kBase]));
    for (int probe = 0; probe < 20; ++probe) {
      const uint64_t begin = random() % (kBytes - 200), size = random() % (probe % 2 == 0 ? 4 : 200);
      bool any = false;
      for (uint64_t byte = begin; byte < begin + size; ++byte) any |= a.bits[byte];
      CHECK(a.set.intersects(kBase + begin, kBase + begin + size) == any);
    }
  }
}

}  // namespace
}  // namespace warpscope::streams

#include "report/advisers/access_pattern.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "sim/base/text.hpp"
#include "sim/report/names.hpp"

namespace warpscope::advisers {
namespace {

std::optional<int64_t> dominant(const std::vector<int64_t>& steps) {
  for (const int64_t step : steps) {
    if (4 * static_cast<size_t>(std::ranges::count(steps, step)) >= 3 * steps.size()) return step;
  }
  return std::nullopt;
}

}  // namespace

Pattern patternOf(const AccessSample& sample) {
  const uint64_t width = sample.blockShape.x > 1 ? sample.blockShape.x : kWarpSize;
  const auto rowOf = [&](unsigned lane) { return (uint64_t{sample.warp} * kWarpSize + lane) / width; };
  std::vector<int64_t> steps, rowSteps;
  std::optional<unsigned> previous;
  for (const unsigned lane : LanesOf(sample.lanes)) {
    if (previous && rowOf(*previous) == rowOf(lane)) {
      steps.push_back((sample.offsets[lane] - sample.offsets[*previous]) / (lane - *previous));
    }
    if (lane >= width && hasLane(sample.lanes, lane - width)) {
      rowSteps.push_back(sample.offsets[lane] - sample.offsets[lane - width]);
    }
    previous = lane;
  }
  return {dominant(steps), dominant(rowSteps)};
}

int64_t elementBytesOf(const AccessSample& sample) {
  return sample.elementBytes != 0 ? sample.elementBytes : sample.bytes;
}

bool picksOneField(const AccessSample& sample, const Pattern& pattern) {
  return sample.elementBytes > sample.bytes && pattern.stride && std::abs(*pattern.stride) == sample.elementBytes;
}

std::string arrayName(const AccessSample& sample, Terms say) {
  if (!sample.array.empty()) return '`' + sample.array + '`';
  return sample.space == AccessSample::Space::Shared ? say("{{shared}} memory")
                                                     : fmt::format("{} memory", spelling(sample.space));
}

std::string strideText(const AccessSample& sample, int64_t stride) {
  const int64_t bytes = std::abs(stride), element = elementBytesOf(sample);
  const bool wholeElements = bytes % element == 0 && element > 1;
  return fmt::format("neighbouring lanes are {} apart{}", counted(bytes, "byte"),
                     wholeElements ? fmt::format(" (a stride of {})", counted(bytes / element, "element")) : "");
}

}  // namespace warpscope::advisers

#include "viz/rank_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/merge.hpp"
#include "viz/time_text.hpp"

namespace warpscope {

std::string ranksText(const Report& report) {
  if (report.ranks.empty()) return {};
  std::vector<uint32_t> numbers(report.ranks.size());
  std::ranges::transform(report.ranks, numbers.begin(), &Rank::rank);
  std::string text = fmt::format("{} of {}", rankList(numbers), report.ranks[0].worldSize);
  if (numbers.size() == 1) return text;
  text += numbers.size() < report.ranks[0].worldSize ? " together, without the others' reports" : " together";
  const auto [least, most] = std::ranges::minmax(report.ranks, {}, &Rank::kernelSeconds);
  if (durationText(least.kernelSeconds) == durationText(most.kernelSeconds)) return text;
  return text + fmt::format("; kernels took an estimated {} on rank {} and {} on rank {}, the least and the most",
                            durationText(least.kernelSeconds), least.rank, durationText(most.kernelSeconds), most.rank);
}

}  // namespace warpscope

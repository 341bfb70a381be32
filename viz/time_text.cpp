#include "viz/time_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/nsight_estimates.hpp"
#include "sim/base/text.hpp"

namespace warpscope {
namespace {

std::string roughly(double number) { return fmt::format(fmt::runtime(number < 10 ? "{:.2g}" : "{:.0f}"), number); }

std::string flopRateText(double flopsPerSecond) {
  return flopsPerSecond >= 1e12 ? roughly(flopsPerSecond / 1e12) + " TFLOP/s"
                                : roughly(flopsPerSecond / 1e9) + " GFLOP/s";
}

}  // namespace

std::string bottleneckText(const TimeEstimate& time, Terms say) {
  constexpr size_t kMostRunnersUp = 2;
  const TimeLimit worst = time.bottleneck();
  std::string text = fmt::format("{} ({} by itself)", say.of(infoOf(worst).label), durationText(time[worst]));
  auto ranked = kTimeLimits;
  std::ranges::sort(ranked, {}, [&](const TimeLimitInfo& info) { return std::pair(-time[info.limit], info.limit); });
  size_t shown = 0;
  for (const TimeLimitInfo& info : ranked) {
    if (info.limit == worst || shown == kMostRunnersUp || 3 * time[info.limit] < time[worst]) continue;
    text +=
        fmt::format("{} {} ({})", shown++ == 0 ? "; next:" : ",", say.of(info.label), durationText(time[info.limit]));
  }
  return text;
}

std::string rooflineText(const Roofline& roofline) {
  const bool memory = roofline.isUnderMemoryRoof();
  const char* const pipe = roofline.pipe == Roofline::Pipe::Tensor ? "tensor"
                           : roofline.pipe == Roofline::Pipe::Fp64 ? "FP64"
                                                                   : "FP32";
  return fmt::format("{} {} FLOPs per DRAM byte, under the {} roof ({} {}); {}, {}% of it",
                     roughly(roofline.flopsPerByte), pipe, memory ? "memory" : "compute", memory ? "up to" : "from",
                     roughly(roofline.ridgeFlopsPerByte), flopRateText(roofline.flopsPerSecond),
                     roughly(100 * roofline.flopsPerSecond / roofline.roofFlopsPerSecond));
}

std::string nsightText(const TimeEstimate& time) {
  std::string text;
  for (const NsightEstimate& estimate : nsightEstimatesOf(time))
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", estimate.label, estimate.text());
  return text;
}

std::string savingText(double seconds) {
  return seconds < 0.1e-6 ? " (at this size a fix saves next to nothing)"
                          : fmt::format(" (a fix saves an estimated {})", durationText(seconds));
}

}  // namespace warpscope

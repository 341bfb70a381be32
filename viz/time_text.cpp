#include "viz/time_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpscope {
namespace {

std::string roughly(double number) { return fmt::format(fmt::runtime(number < 10 ? "{:.2g}" : "{:.0f}"), number); }

std::string flopRateText(double flopsPerSecond) {
  return flopsPerSecond >= 1e12 ? roughly(flopsPerSecond / 1e12) + " TFLOP/s"
                                : roughly(flopsPerSecond / 1e9) + " GFLOP/s";
}

}  // namespace

std::string durationText(double seconds) {
  if (seconds >= 1) return decimal(seconds) + " s";
  return seconds >= 1e-3 ? decimal(seconds * 1e3) + " ms" : decimal(seconds * 1e6) + " us";
}

std::string bottleneckText(const TimeEstimate& time) {
  constexpr size_t kMostRunnersUp = 2;
  const TimeLimit worst = time.bottleneck();
  std::string text = fmt::format("{} ({} by itself)", infoOf(worst).label, durationText(time[worst]));
  auto ranked = kTimeLimits;
  std::ranges::sort(ranked, {}, [&](const TimeLimitInfo& info) { return std::pair(-time[info.limit], info.limit); });
  size_t shown = 0;
  for (const TimeLimitInfo& info : ranked) {
    if (info.limit == worst || shown == kMostRunnersUp || 3 * time[info.limit] < time[worst]) continue;
    text += fmt::format("{} {} ({})", shown++ == 0 ? "; next:" : ",", info.label, durationText(time[info.limit]));
  }
  return text;
}

std::string rooflineText(const Roofline& roofline) {
  const bool memory = roofline.isUnderMemoryRoof();
  return fmt::format("{} {} FLOPs per DRAM byte, under the {} roof ({} {}); {}, {}% of it",
                     roughly(roofline.flopsPerByte), roofline.isFp64 ? "FP64" : "FP32", memory ? "memory" : "compute",
                     memory ? "up to" : "from", roughly(roofline.ridgeFlopsPerByte),
                     flopRateText(roofline.flopsPerSecond),
                     roughly(100 * roofline.flopsPerSecond / roofline.roofFlopsPerSecond));
}

std::string heavyCopiesText(const RunTime& time) {
  return fmt::format(
      "the copies outweigh the kernels: an estimated {} against {}; keep data on the device between kernels, copy from "
      "pinned memory, or overlap copies with kernels in streams",
      durationText(time.copySeconds), durationText(time.kernelSeconds));
}

std::string savingText(double seconds) {
  return seconds < 0.1e-6 ? "" : fmt::format(" (a fix saves an estimated {})", durationText(seconds));
}

}  // namespace warpscope

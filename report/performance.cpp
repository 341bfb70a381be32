#include "report/performance.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpscope {

std::optional<Roofline> rooflineOf(const KernelReport& kernel, const DeviceSummary& device) {
  const Counters& c = kernel.counters;
  const double narrowFlops = c.flops32 + c.flops16 / 2.0;
  const bool known = std::min({device.fp32FlopsPerSecond, device.fp64FlopsPerSecond, device.memoryBytesPerSecond}) > 0;
  if (!known || !kernel.time || kernel.estimatedSeconds <= 0 || narrowFlops + c.flops64 == 0) return std::nullopt;

  const bool isFp64 = c.flops64 / device.fp64FlopsPerSecond > narrowFlops / device.fp32FlopsPerSecond;
  const double flops = isFp64 ? c.flops64 : narrowFlops;
  const double peak = isFp64 ? device.fp64FlopsPerSecond : device.fp32FlopsPerSecond;
  const double flopsPerByte = flops / std::max<uint64_t>(1, kernel.time->coldDramBytes);
  return Roofline{isFp64, flopsPerByte, peak / device.memoryBytesPerSecond, flops / kernel.estimatedSeconds,
                  std::min(peak, flopsPerByte * device.memoryBytesPerSecond)};
}

std::string durationText(double seconds) {
  if (seconds >= 1) return decimal(seconds) + " s";
  return seconds >= 1e-3 ? decimal(seconds * 1e3) + " ms" : decimal(seconds * 1e6) + " us";
}

RunTime runTimeOf(const Report& report) {
  // In a trial run of a few bytes, both are only overhead.
  constexpr double kLeastCopySeconds = 100e-6;
  const Transfers& transfers = report.transfers;
  RunTime time{.copySeconds = transfers.hostToDevice.estimatedSeconds + transfers.deviceToHost.estimatedSeconds};
  for (const KernelReport& kernel : report.kernels) time.kernelSeconds += kernel.estimatedSeconds;
  time.copiesOutweighKernels =
      time.kernelSeconds > 0 && time.copySeconds > std::max(time.kernelSeconds, kLeastCopySeconds);
  return time;
}

}  // namespace warpscope

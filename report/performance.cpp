#include "report/performance.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpscope {
namespace {

/// What a kernel asks of one pipe, and how long that takes at the pipe's peak.
struct PipeLoad {
  Roofline::Pipe pipe;
  double flops = 0, seconds = 0;
};

/// Tensor cores are half as fast on floats that are twice as wide. On doubles they do twice what the FP64 pipe does.
PipeLoad tensorLoadOf(const Counters& c, const DeviceSummary& device) {
  if (device.tensorFlopsPerSecond <= 0) return {Roofline::Pipe::Tensor};
  return {Roofline::Pipe::Tensor, static_cast<double>(c.tensorFlops()),
          (c.tensorFlops8 / 2.0 + c.tensorFlops16 + c.tensorFlops32 * 2.0) / device.tensorFlopsPerSecond +
              c.tensorFlops64 / (2 * device.fp64FlopsPerSecond)};
}

}  // namespace

std::string_view Roofline::pipeName() const {
  return pipe == Pipe::Tensor ? "tensor" : pipe == Pipe::Fp64 ? "fp64" : "fp32";
}

std::optional<Roofline> rooflineOf(const KernelReport& kernel, const DeviceSummary& device) {
  const bool known = std::min({device.fp32FlopsPerSecond, device.fp64FlopsPerSecond, device.memoryBytesPerSecond}) > 0;
  if (!known || !kernel.time || kernel.estimatedSeconds <= 0) return std::nullopt;

  const Counters& c = kernel.counters;
  const double narrow = c.flops32 + c.flops16 / 2.0, wide = c.flops64;
  const PipeLoad load = std::ranges::max(
      {PipeLoad{Roofline::Pipe::Fp32, narrow, narrow / device.fp32FlopsPerSecond},
       PipeLoad{Roofline::Pipe::Fp64, wide, wide / device.fp64FlopsPerSecond}, tensorLoadOf(c, device)},
      {}, &PipeLoad::seconds);
  if (load.flops == 0) return std::nullopt;
  const double peak = load.pipe == Roofline::Pipe::Fp32   ? device.fp32FlopsPerSecond
                      : load.pipe == Roofline::Pipe::Fp64 ? device.fp64FlopsPerSecond
                                                          : load.flops / load.seconds;
  const double flopsPerByte = load.flops / std::max<double>(1, kernel.time->coldDramBytes);
  return Roofline{load.pipe,
                  peak,
                  flopsPerByte,
                  peak / device.memoryBytesPerSecond,
                  load.flops / kernel.estimatedSeconds,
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

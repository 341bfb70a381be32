#include "report/performance.hpp"

#include <algorithm>

namespace warpscope {
namespace {

std::vector<TimeLimit> limitsRelievedBy(const AdviceKind& advice) {
  using namespace advice_kinds;
  using enum TimeLimit;
  if (advice == kBankConflict || advice == kSerializedConstant) return {SharedAndL1};
  if (advice == kUncoalesced) return {L2};
  if (advice == kAtomicContention) return {Atomics};
  if (advice == kLowOccupancy) return {Latency, BlockStarts};
  if (advice == kDivergence || advice == kUnevenLoop) return {Issue, Fp32, Fp64, Integer, SpecialFunctions, Latency};
  return {Issue, Fp32, Fp64, Integer, SpecialFunctions, Tensor, Latency, SharedAndL1, BlockStarts};
}

}  // namespace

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

double secondsSavedBy(const AdviceKind& advice, double removed, const KernelReport& kernel) {
  if (!kernel.time) return 0;
  TimeEstimate fixed = *kernel.time;
  const double left = 1 - std::clamp(removed, 0.0, 1.0);
  for (const TimeLimit limit : limitsRelievedBy(advice)) fixed[limit] *= left;
  const Counters& c = kernel.counters;
  if (advice == advice_kinds::kUncoalesced || advice == advice_kinds::kAtomicContention) {
    // The wavefronts of shared loads and stores stay.
    const double shared = (c.sharedLoadWavefronts + c.sharedStoreWavefronts) / std::max<double>(1, fixed.l1Wavefronts);
    fixed[TimeLimit::SharedAndL1] *= std::min(1.0, shared + (1 - shared) * left);
  }
  if (advice == advice_kinds::kUncoalesced) {
    // The caches may have hidden the waste from DRAM, which then gains nothing.
    constexpr double kSectorBytes = 32;
    const double bytes = left * kSectorBytes * (c.globalLoadSectors + c.globalStoreSectors);
    fixed[TimeLimit::Dram] *= std::min(1.0, bytes / std::max<double>(1, fixed.coldDramBytes));
  }
  return kernel.time->total() - fixed.total();
}

}  // namespace warpscope

#include <algorithm>

#include "report/advisers/advisers.hpp"
#include "report/performance.hpp"
#include "sim/base/text.hpp"

namespace warpscope::advisers {

std::optional<Advice> onCopies(const Report& report) {
  const RunTime time = runTimeOf(report);
  if (!time.copiesOutweighKernels) return std::nullopt;
  const Transfers::Total &in = report.transfers.hostToDevice, &out = report.transfers.deviceToHost;
  const DeviceSummary& device = report.device;
  const uint64_t copies = in.copies + out.copies, bytes = in.bytes + out.bytes;
  const Terms say{report.language};
  Advice advice{
      .kind = advice_kinds::kCopies,
      .message = "the copies outweigh the kernels",
      .cost =
          fmt::format("an estimated {} against {}", durationText(time.copySeconds), durationText(time.kernelSeconds)),
      .cause =
          fmt::format("{} between the host and the device move {}", counted(copies, "copy", "copies"), byteSize(bytes)),
      .fix =
          say("keep data on the device between kernels, or overlap copies with kernels in several {{streams|queues}}"),
      .share = time.copySeconds / (time.copySeconds + time.kernelSeconds)};
  // A report of the first release does not say how fast a copy can be.
  if (device.pinnedBytesPerSecond <= 0) return advice;

  constexpr double kLeastShare = 0.1;
  const double overhead = copies * device.copyOverheadSeconds;
  const double byPinning = time.copySeconds - overhead - bytes / device.pinnedBytesPerSecond;
  const double byBatching = overhead - 2 * device.copyOverheadSeconds;
  if (std::max(byPinning, byBatching) < kLeastShare * time.copySeconds) return advice;
  advice.secondsSaved = std::max(byPinning, byBatching);
  if (byBatching > byPinning) {
    advice.cause += fmt::format(", and each takes {} however small it is", durationText(device.copyOverheadSeconds));
    advice.fix =
        "make one large copy each way in place of many small ones, and keep data on the device between kernels";
  } else {
    advice.cause += ", and the driver must pass ordinary host memory through a buffer of its own";
    advice.fix =
        say("copy from and to pinned memory: {{allocate the host's arrays with `cudaMallocHost`|map a buffer made "
            "with `CL_MEM_ALLOC_HOST_PTR`}}. Better still, keep data on the device between kernels");
  }
  return advice;
}

}  // namespace warpscope::advisers

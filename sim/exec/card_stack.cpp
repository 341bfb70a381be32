#include "sim/exec/card_stack.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/exec/worker.hpp"
#include "sim/ptx/liveness.hpp"

namespace warpscope {
namespace {

bool isCall(const ptx::Segment& segment) {
  return segment.ending == ptx::Segment::Ending::Call || segment.ending == ptx::Segment::Ending::IndirectCall;
}

/// The first of the function's calls that can lead back to it, or null.
const ptx::Segment* recursiveCallOf(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function) {
  std::vector<bool> seen(plan.functions.size());
  for (const ptx::Segment& call : plan.segmentsOf(function)) {
    for (std::vector<uint32_t> entries = isCall(call) ? call.targets : std::vector<uint32_t>(); !entries.empty();) {
      const uint32_t callee = plan.segments[entries.back()].function;
      entries.pop_back();
      if (&plan.functions[callee] == &function) return &call;
      if (seen[callee]) continue;
      seen[callee] = true;
      for (const ptx::Segment& segment : plan.segmentsOf(plan.functions[callee])) {
        if (isCall(segment)) entries.insert(entries.end(), segment.targets.begin(), segment.targets.end());
      }
    }
  }
  return nullptr;
}

/// A frame holds the local arrays, the values that outlive a call, the return address and the place where the warp
/// meets again. On an H100 that gave the size of two frames exactly, and three quarters of that of a third.
uint32_t cardFrameOf(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function) {
  constexpr uint32_t kLinkBytes = 12, kFrameUnit = 16;
  const ptx::Liveness liveness(plan, function);
  uint32_t saved = 0;
  for (const ptx::Segment& segment : plan.segmentsOf(function)) {
    if (!isCall(segment)) continue;
    uint32_t bytes = 0;
    liveness.forEachRegister(liveness.liveInto(segment.next - function.firstSegment),
                             [&](uint32_t index) { bytes += function.source->registers[index].bits() / 32 * 4; });
    saved = std::max(saved, bytes);
  }
  return (function.frameBytes + saved + kLinkBytes + kFrameUnit - 1) / kFrameUnit * kFrameUnit;
}

}  // namespace

std::vector<uint32_t> cardFramesOf(const ptx::KernelPlan& plan) {
  if (!plan.recursive) return {};
  std::vector<uint32_t> frames(plan.functions.size());
  std::ranges::transform(plan.functions, frames.begin(), [&](const ptx::FunctionPlan& function) {
    if (function.source->isKernel) return function.frameBytes;
    return recursiveCallOf(plan, function) != nullptr ? cardFrameOf(plan, function) : 0;
  });
  return frames;
}

bool reportFullStack(Block& block, uint32_t thread, const ptx::FunctionPlan& function, uint64_t bytes) {
  Worker& worker = block.worker();
  const Launch& launch = worker.launch();
  const uint64_t limit = worker.run().stackBytes;
  const bool faults = bytes > 2 * limit;
  if (faults) worker.run().noteFault(LaunchFault::StackOverflow);
  const ptx::Instruction& call = recursiveCallOf(launch.plan, function)->last();
  worker.findings.add({FindingKind::StackOverflow, &call, faults ? &call : nullptr}, block.id().index, 1, [&] {
    Finding finding = launch.findingAt(FindingKind::StackOverflow, faults ? Severity::Error : Severity::Warning, call,
                                       "", block.id().index, thread);
    finding.message =
        fmt::format("the thread {} out of stack: its calls need more than the {} bytes that a card gives it",
                    faults ? "ran" : "probably runs", grouped(limit));
    const uint32_t frame = worker.run().cardFrames[&function - launch.plan.functions.data()];
    finding.notes = {fmt::format("each call of this function takes an estimated {} bytes", grouped(frame))};
    if (const uint32_t own = worker.run().cardFrames.front(); own > 0)
      finding.notes.push_back(fmt::format("the kernel's own local arrays take {} bytes of it", grouped(own)));
    finding.fix =
        "Check the recursion's base case. If it must go this deep, turn it into a loop, or raise the limit before the "
        "launch with `cudaDeviceSetLimit(cudaLimitStackSize, bytes)`.";
    return finding;
  });
  return faults;
}

}  // namespace warpscope

#include "sim/exec/device_library.hpp"

#include <fmt/core.h>

#include "sim/exec/device_printf.hpp"

namespace warpscope {
namespace {

void failAssertion(SystemCall& call) {
  const std::string condition = call.readString(call.argument<DeviceAddress>(0)).value_or("?");
  call.fail({.kind = FindingKind::Assertion,
             .message = fmt::format("the assertion `{}` failed", condition),
             .fix = "Look at what this thread was given: its block and thread are shown here."});
}

void allocateOnHeap(DeviceHeap& heap, SystemCall& call) {
  const auto size = call.argument<size_t>(0);
  if (const DeviceAddress address = heap.allocate(size); address != 0) return call.setResult(address);
  call.report({.kind = FindingKind::ApiError,
               .severity = Severity::Warning,
               .message = fmt::format("`malloc` of {} bytes returned null: the device's heap of {} bytes is full", size,
                                      heap.limit()),
               .fix = "Free what is no longer needed, or raise `cudaLimitMallocHeapSize` with `cudaDeviceSetLimit`."});
}

void freeOnHeap(DeviceHeap& heap, const Memory& memory, SystemCall& call) {
  const auto address = call.argument<DeviceAddress>(0);
  if (address == 0 || heap.release(address)) return;
  const Memory::Handle block = memory.nearest(address);
  if (block && block->freed && block->base == address && block->kind == MemoryKind::Heap) {
    call.fail({.kind = FindingKind::UseAfterFree,
               .message = fmt::format("a block of {} bytes is freed twice", block->size),
               .fix = "Let one thread free each block, once."});
  } else {
    call.fail({.kind = FindingKind::InvalidAddress,
               .message = "a kernel frees a pointer that no kernel's `malloc` or `new` returned",
               .fix = "Memory from `cudaMalloc` is freed by `cudaFree`, on the host."});
  }
}

}  // namespace

SystemCalls standardSystemCalls(const Memory& memory, DeviceHeap& heap) {
  return {{"vprintf", devicePrintf},
          {"__assertfail", failAssertion},
          {"malloc", [&heap](SystemCall& call) { allocateOnHeap(heap, call); }},
          {"free", [&heap, &memory](SystemCall& call) { freeOnHeap(heap, memory, call); }}};
}

}  // namespace warpscope

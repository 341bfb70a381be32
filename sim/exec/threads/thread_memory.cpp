#include "sim/exec/threads/thread_memory.hpp"

#include <new>

#include "sim/exec/threads/fibers.hpp"

namespace warpscope {
namespace {

/// Linux allows too few mappings for a guarded stack each, so stacks come in slabs and calls check their depth.
constexpr size_t kStacksPerSlab = 256, kSlabsKept = 16;
/// For the functions of the host that a thread calls: libm, and the making of a finding.
constexpr size_t kStackForHostCalls = 60 << 10;
constexpr size_t kPage = 4096;
/// An odd number of cache lines, so that the stacks' tops do not all compete for the same sets of the cache.
constexpr size_t kStagger = 5 * 64;

size_t wholePages(size_t bytes) { return (bytes + kPage - 1) / kPage * kPage; }

/// A bound on the frames that LLVM makes: every register spilled, and room for each call's arguments.
size_t stackBytesOf(const ptx::KernelPlan& plan) {
  size_t bytes = kStackForHostCalls + (plan.recursive ? jit::kRecursionBytes : 0);
  for (const ptx::FunctionPlan& function : plan.functions) {
    bytes += 32 * (function.source->registers.size() + function.body.size());
    for (const ptx::Instruction& instruction : function.body) {
      if (instruction.opcode != ptx::Opcode::Call) continue;
      for (const ptx::Operand& list : instruction.operands) {
        for (const ptx::Operand& part : list.parts) bytes += 64 + jit::bytesOfCallOperand(*plan.program, part);
      }
    }
  }
  return bytes;
}

}  // namespace

void ThreadMemory::prepare(const ptx::KernelPlan& plan) {
  // Code that runs in step has more values to spill.
  const size_t stackBytes = stackBytesOf(plan) * (stepping != nullptr ? 2 : 1), localBytes = jit::localBytesOf(plan);
  if (stackBytes <= stackBytes_ && localBytes <= localBytes_) return;
  unmapStacks();
  stackBytes_ = wholePages(stackBytes);
  localBytes_ = wholePages(localBytes + 1);
}

void ThreadMemory::trim() {
  if (slabs_.size() > kSlabsKept) unmapStacks();
}

void ThreadMemory::unmapStacks() {
  for (std::byte* stack : spareStacks_) forgetFiber(stack, stackBytes_);
  spareStacks_.clear();
  slabs_.clear();
}

std::byte* ThreadMemory::takeStack() {
  if (spareStacks_.empty()) {
    const size_t stride = stackBytes_ + localBytes_ + kStagger;
    const Mapping& slab = slabs_.emplace_back(Mapping::zeroed(stride * kStacksPerSlab));
    if (!slab) throw std::bad_alloc();
    slab.preferHugePages(false);
    for (size_t i = kStacksPerSlab; i-- > 0;) spareStacks_.push_back(slab.data() + i * stride + stackBytes_);
  }
  std::byte* const stack = spareStacks_.back();
  spareStacks_.pop_back();
  return stack;
}

std::unique_ptr<WarpLogs> ThreadMemory::takeLogs() {
  if (spareLogs_.empty()) return std::make_unique_for_overwrite<WarpLogs>();
  std::unique_ptr<WarpLogs> logs = std::move(spareLogs_.back());
  spareLogs_.pop_back();
  return logs;
}

}  // namespace warpscope

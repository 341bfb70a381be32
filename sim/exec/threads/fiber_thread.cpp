#include "sim/exec/threads/fiber_thread.hpp"

#include <cstdlib>

#include "sim/exec/access_faults.hpp"
#include "sim/exec/thread_failures.hpp"
#include "sim/exec/threads/fibers.hpp"
#include "sim/exec/threads/stepping.hpp"
#include "sim/exec/worker.hpp"

namespace warpscope {
namespace {

using jit::ThreadState;

// All of these run on the thread's fiber.

void giveWay(ThreadState* state, uint32_t stop) {
  auto& thread = *reinterpret_cast<FiberThread*>(state);
  state->stop = stop;
  thread.scheduler = switchFiber(thread.scheduler, nullptr).fctx;
}

[[noreturn]] void endThread(ThreadState* state) {
  giveWay(state, ThreadState::kFinished);
  std::abort();
}

void startThread(Handover from) {
  auto& thread = *static_cast<FiberThread*>(from.data);
  thread.scheduler = from.fctx;
  const Worker& worker = Block::of(thread.state.thread).worker();
  (thread.state.slots != nullptr ? worker.memory().threads.stepping->code
                                 : worker.run().code.forThreads)(&thread.state);
  endThread(&thread.state);
}

std::byte* resolve(ThreadState* state, uint32_t siteIndex, DeviceAddress address, uint64_t* log) {
  Block& block = Block::of(state->thread);
  const ptx::Site& site = block.worker().launch().plan.sites[siteIndex];
  if (std::byte* bytes = resolveAccess(state->thread, site, address)) return bytes;
  if (reportInvalidAccess(state->thread, site, address)) {
    state->log = log;
    endThread(state);
  }
  // The card would carry on, so the thread does too, without the access.
  block.hasSkippedAccesses = true;
  block.worker().nowhere = {};
  return block.worker().nowhere.data();
}

void failThread(ThreadState* state, jit::Failure failure, uint32_t segment, uint32_t position) {
  const ptx::KernelPlan& plan = Block::of(state->thread).worker().launch().plan;
  if (failure != jit::Failure::None)
    reportFailure(state->thread, failure, plan.segments[segment].instructions[position]);
  endThread(state);
}

void useUndefined(ThreadState* state, uint32_t undefinedSince, uint32_t site) {
  reportUndefinedUse(state->thread, undefinedSince, site);
}

std::byte* reach(ThreadState* state, DeviceAddress address) {
  const Block& block = Block::of(state->thread);
  // OpenCL's pointers to local memory are not generic ones.
  const bool isShared = address != 0 && address <= UINT32_MAX;
  Region region = block.regionAt(state->thread, isShared ? ptx::Space::Shared : ptx::Space::Generic, address);
  if (region.bytes == nullptr) {
    // A pointer may lie just outside its array.
    if (const Memory::Handle near = block.worker().launch().memory.nearest(address))
      region = {near->base, 0, near->bytes};
  }
  return reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(region.bytes) + address -
                                      (region.bytes == nullptr ? 0 : region.base));
}

}  // namespace

void FiberThread::resume(ThreadMemory& memory, uint64_t* log) {
  if (context == nullptr) {
    state.thread.local = memory.takeStack();
    context = makeFiber(state.thread.local, memory.stackBytes(), startThread);
  }
  state.log = log;
  state.logLimit = log + jit::kLogLimit;
  context = switchFiber(context, this).fctx;
  if (state.stop == ThreadState::kFinished) drop(memory);
}

void FiberThread::drop(ThreadMemory& memory) {
  if (std::exchange(context, nullptr) != nullptr) memory.giveBack(state.thread.local);
}

const jit::ThreadServices& threadServices() {
  static constexpr jit::ThreadServices kServices{giveWay, resolve, failThread, useUndefined, reach};
  return kServices;
}

}  // namespace warpscope

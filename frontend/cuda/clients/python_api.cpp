// What the package in python/ calls, beyond the CUDA APIs and the testing API.

#include <span>

#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/call.hpp"
#include "frontend/cuda/runtime/operations.hpp"
#include "frontend/session/unwritten_bytes.hpp"
#include "frontend/system/installation.hpp"
#include "sim/memory/shadow.hpp"

namespace warpscope::cuda {
namespace {

/// Calls `visit` with the address of each run of bytes in a strided array.
void forEachRun(DeviceAddress first, std::span<const int64_t> extents, const int64_t* steps, const auto& visit) {
  if (extents.empty()) return visit(first);
  const size_t axis = extents.size() - 1;
  for (int64_t i = 0; i < extents[axis]; ++i) forEachRun(first + i * steps[axis], extents.first(axis), steps, visit);
}

}  // namespace

extern "C" {

const char* warpscopeRootFolder() {
  static const std::string kFolder = installation::root();
  return kFolder.c_str();
}

const char* warpscopeCacheFolder() {
  static const std::string kFolder = installation::cacheFolder();
  return kFolder.c_str();
}

/// A framework frees a tensor into a pool of its own, so unlike cudaFree this does not make the host wait.
void warpscopeFreeTensor(void* pointer) {
  serveDespiteFault([&] {
    // A reset may have freed it.
    const Block* block = findBlock(pointer);
    if (block != nullptr && hasWorkLeft(*block->device)) drain(*block->device);
    if (Block* live = findBlock(pointer)) releaseBlock(*live);
  });
}

/// Where the host finds the bytes at a device's address; null if there are none.
void* warpscopeBytesOf(const void* pointer) {
  const Memory::Handle allocation = session().memory().find(addressOf(pointer));
  return allocation ? allocation->bytesAt(addressOf(pointer)) : nullptr;
}

/// Tells that the host reads or writes runs of such bytes, which lie `steps` bytes apart along each axis.
void warpscopeNoteUse(const void* first, size_t runBytes, size_t axes, const int64_t* extents, const int64_t* steps,
                      int writes) {
  const Memory::Handle allocation = session().memory().find(addressOf(first));
  if (!allocation || !allocation->shadow) return;
  Shadow& shadow = *allocation->shadow;
  shadow.settle();
  if (shadow.isComplete()) return;
  serveDespiteFault([&] {
    const HostSite site = currentCall().site;
    forEachRun(addressOf(first), {extents, axes}, steps, [&](DeviceAddress run) {
      if (!allocation->holds(run, runBytes)) return;
      if (writes != 0) {
        shadow.markWritten(run - allocation->base, runBytes);
      } else if (!handOverBytes(*allocation, run, runBytes, site, "is used by PyTorch")) {
        handBytesToHost(*allocation, run, runBytes, site);
      }
    });
  });
}

/// Puts the device in the state that a benchmark starts from: idle, and with nothing in its cache.
void warpscopeStartBenchmark() {
  serveDespiteFault([] {
    drain(currentDevice());
    currentDevice().gpu().emptyCache();
  });
}

/// Waits for the device, and gives the estimated time of all its launches so far.
double warpscopeKernelSeconds() {
  double seconds = 0;
  serveDespiteFault([&] {
    drain(currentDevice());
    seconds = currentDevice().gpu().estimatedSeconds();
  });
  return seconds;
}

/// The launches of an autotuner's trial are checked like any other, but their costs are not the program's.
void warpscopeSetTrial(int isTrial) {
  serveDespiteFault([&] {
    drain(currentDevice());
    session().report().leaveOutWork(isTrial != 0);
  });
}

}  // extern "C"
}  // namespace warpscope::cuda

#include <cstring>

#include "frontend/cuda/runtime/device_runtime.hpp"
#include "frontend/cuda/runtime/operations.hpp"

namespace warpscope::cuda {
namespace {

cudaError_t errorFor(LaunchOutcome::Fault fault) {
  using Fault = LaunchOutcome::Fault;
  switch (fault) {
    case Fault::None: return cudaSuccess;
    case Fault::IllegalAddress:
    case Fault::StackOverflow: return cudaErrorIllegalAddress;
    case Fault::Misaligned: return cudaErrorMisalignedAddress;
    case Fault::Assertion: return cudaErrorAssert;
    case Fault::Trap: return cudaErrorLaunchFailure;
    case Fault::Unsupported: return cudaErrorIllegalInstruction;
    case Fault::Hang: return cudaErrorLaunchTimeout;
  }
  return cudaErrorUnknown;
}

}  // namespace

bool pointsToHostMemory(const Launch& launch) {
  for (size_t offset = 0; offset + sizeof(DeviceAddress) <= launch.parameters.size(); offset += sizeof(DeviceAddress)) {
    DeviceAddress pointer = 0;
    std::memcpy(&pointer, &launch.parameters[offset], sizeof pointer);
    const Memory::Handle target = session().memory().find(pointer);
    if (target && isHostVisible(*target)) return true;
  }
  return false;
}

Seconds runGrid(const Launch& launch, Seconds after, LaunchHooks hooks) {
  Device& device = *launch.function.device;
  const LaunchShape& shape = launch.shape;
  const cudaSharedMemConfig banks =
      launch.function.bankWidth == cudaSharedMemBankSizeDefault ? device.bankWidth : launch.function.bankWidth;
  const LaunchOutcome outcome = session().launch(
      device.index, *launch.function.kernel,
      {shape.grid, shape.block, static_cast<uint32_t>(shape.sharedBytes), launch.parameters, shape.cooperative,
       launch.site, std::move(hooks), clusterOf(launch.function, shape), banks == cudaSharedMemBankSizeEightByte});
  if (!launch.ranges.empty()) {
    const bool isTimed = session().options().analysis != AnalysisLevel::Off;
    session().report().addRangeWork(
        {launch.ranges, launch.function.kernel->name, 1, isTimed ? outcome.estimatedSeconds : 0});
  }
  if (device.fault == cudaSuccess) device.fault = errorFor(outcome.fault);
  return session().timeline().runKernel(device.index, after, outcome.estimatedSeconds, shape.grid.count());
}

}  // namespace warpscope::cuda

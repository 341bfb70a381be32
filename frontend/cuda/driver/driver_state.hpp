#pragma once

// What the driver API remembers beyond the runtime's state. The session's call lock guards it.

#include <cuda.h>

#include "frontend/cuda/runtime/state.hpp"

namespace warpscope::cuda {

struct Code;
struct Context;
struct Link;
struct PendingLaunch;
struct PhysicalMemory;
struct Reservation;

struct Driver {
  bool initialized = false;

  Handles<CUcontext, Context> contexts{"context", cudaErrorDeviceUninitialized};
  std::map<const Device*, CUcontext> primaries;

  Handles<void*, Code> codes{"module or library"};
  Handles<CUlinkState, Link> links{"link"};
  std::map<CUfunction, void*> codeOfFunction;
  std::map<CUfunction, std::shared_ptr<PendingLaunch>> pendingLaunches;
  std::map<std::string, std::string> sourceNames;  ///< In the report, by the hash of a source that has no file.

  // Virtual memory belongs to the process, and outlasts every context.
  Handles<void*, PhysicalMemory> physicalMemory{"allocation handle", cudaErrorInvalidValue};
  std::map<CUdeviceptr, std::shared_ptr<Reservation>> reservations;
};

Driver& driver();

/// The start and size of the allocation at `address`, or in a reservation of the mapping. Empty where there is none.
std::optional<std::pair<CUdeviceptr, size_t>> extentAt(CUdeviceptr address);

}  // namespace warpscope::cuda

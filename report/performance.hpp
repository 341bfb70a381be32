#pragma once

#include <optional>
#include <string>

#include "sim/report/report.hpp"

// Conclusions from the time estimates in a report.

namespace warpscope {

/// A kernel's place under the card's two roofs: its peak arithmetic, and its peak bandwidth times the FLOPs per byte.
struct Roofline {
  bool isFp64 = false;           ///< The roof is that of the precision that keeps its pipe busier.
  double flopsPerByte = 0;       ///< Of DRAM traffic, with nothing in L2 beforehand.
  double ridgeFlopsPerByte = 0;  ///< Where the roofs meet.
  double flopsPerSecond = 0, roofFlopsPerSecond = 0;

  bool isUnderMemoryRoof() const { return flopsPerByte < ridgeFlopsPerByte; }
};

/// Empty without an estimate, or if the kernel does no floating-point arithmetic.
std::optional<Roofline> rooflineOf(const KernelReport& kernel, const DeviceSummary& device);

/// "4.5 us", "12 ms"
std::string durationText(double seconds);

/// The estimated time of a whole run's work, as if none of it overlapped.
struct RunTime {
  double kernelSeconds = 0;
  double copySeconds = 0;  ///< Between the host and the device.
  bool copiesOutweighKernels = false;
};

RunTime runTimeOf(const Report& report);

}  // namespace warpscope

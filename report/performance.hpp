#pragma once

#include <optional>
#include <string>

#include "sim/report/report.hpp"

// Conclusions from the time estimates in a report.

namespace warpscope {

/// A kernel's place under the card's two roofs: its peak arithmetic, and its peak bandwidth times the FLOPs per byte.
struct Roofline {
  enum class Pipe { Fp32, Fp64, Tensor };

  Pipe pipe = Pipe::Fp32;         ///< The one that the kernel keeps busiest. Its FLOPs count, and its peak is the roof.
  double peakFlopsPerSecond = 0;  ///< For the tensor cores it depends on the kernel's types.
  double flopsPerByte = 0;        ///< Of DRAM traffic, with nothing in L2 beforehand.
  double ridgeFlopsPerByte = 0;   ///< Where the roofs meet.
  double flopsPerSecond = 0, roofFlopsPerSecond = 0;

  /// "fp32", "fp64" or "tensor"
  std::string_view pipeName() const;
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

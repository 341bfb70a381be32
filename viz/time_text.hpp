#pragma once

#include <string>

#include "report/performance.hpp"

// How the time estimate reads:
//
//   kernel add  grid 4096, block 256, an estimated 7.1 us
//     bottleneck     DRAM bandwidth (4.2 us by itself); next: latency (3 us), starting blocks (2.6 us)
//     roofline       0.083 FP32 FLOPs per DRAM byte, under the memory roof (up to 20); 148 GFLOP/s, 53% of it
//
// Each time in brackets is what the kernel would take if nothing else held it up.

namespace warpscope {

std::string bottleneckText(const TimeEstimate& time, Terms say);
std::string rooflineText(const Roofline& roofline);

/// What follows a piece of advice's headline where there is an estimate.
std::string savingText(double seconds);

/// "L1 hit rate 50%, L2 hit rate 52%, …"
std::string nsightText(const TimeEstimate& time);

}  // namespace warpscope

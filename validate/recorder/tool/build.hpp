#pragma once

#include "options.hpp"

namespace warpscope::recorder {

/// Why CUDA cannot be used on this machine. Empty if it can.
std::string whyNoCudaDevice();

/// Builds the named sources into `program`: with nvcc if one of them is CUDA, and otherwise with the system's
/// compiler and OpenCL's loader. Gives the compiler's name and version.
std::string buildForDevice(const Options& options, const std::string& program);

}  // namespace warpscope::recorder

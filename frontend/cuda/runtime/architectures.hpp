#pragma once

#include <string_view>

#include "sim/device/profile.hpp"

namespace warpscope::cuda {

/// The 75 of `.target sm_75`, or 0.
int architectureOf(std::string_view ptx);

// These fail as a card's driver would if the code is too new for it.
void requireRunnableProgram(std::string_view ptx, const DeviceProfile& card);
void requireRunnableModule(std::string_view ptx, const DeviceProfile& card);

}  // namespace warpscope::cuda

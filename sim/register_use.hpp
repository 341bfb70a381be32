#pragma once

#include "sim/device/profile.hpp"
#include "sim/ptx/kernel_plan.hpp"
#include "sim/report/occupancy.hpp"

namespace warpscope {

/// A guess at what the assembler would make of a kernel, within the limits that the kernel and the card set.
RegisterUse estimateRegisterUse(const ptx::KernelPlan& plan, const DeviceProfile& device);

/// The most registers for each thread with which `blocks` blocks of `threads` fit on an SM.
uint32_t registersThatFit(uint32_t threads, uint32_t blocks, const DeviceProfile& device);

/// Over the whole code, whether or not it runs.
double spillsPerInstruction(const RegisterUse& use, const ptx::KernelPlan& plan);

}  // namespace warpscope

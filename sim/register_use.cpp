#include "sim/register_use.hpp"

#include <algorithm>

#include "sim/ptx/register_estimate.hpp"

namespace warpscope {

uint32_t registersThatFit(uint32_t threads, uint32_t blocks, const DeviceProfile& device) {
  constexpr uint64_t kThreadGranule = 4 * kWarpSize, kRegisterGranule = 8;
  const auto rounded = [&](uint64_t count) {
    return std::max<uint64_t>((count + kThreadGranule - 1) / kThreadGranule, 1) * kThreadGranule;
  };
  const uint64_t most = std::min(device.maxRegistersPerBlock / rounded(threads),
                                 device.registersPerSm / rounded(uint64_t{threads} * blocks));
  return most / kRegisterGranule * kRegisterGranule;
}

RegisterUse estimateRegisterUse(const ptx::KernelPlan& plan, const DeviceProfile& device) {
  const ptx::Function& kernel = *plan.functions.front().source;
  uint32_t limit = std::min(device.maxRegistersPerThread, kernel.maxRegisters.value_or(UINT32_MAX));
  if (kernel.maxThreads) {
    // The assembler ignores a number of blocks that no SM could hold.
    const uint32_t blocks = kernel.minBlocksPerSm.value_or(1);
    const bool fits = uint64_t{*kernel.maxThreads} * blocks <= uint64_t{device.maxWarpsPerSm} * kWarpSize;
    limit = std::min(limit, registersThatFit(*kernel.maxThreads, fits ? blocks : 1, device));
  }
  // The estimate must be well over the limit. The assembler then spills half as much again, to have room to work in.
  constexpr uint32_t kBytesOfExcess = 6;
  const auto [needed, taken] = ptx::estimateRegisters(plan);
  return {std::min(taken, limit), needed * 9 / 10 > limit ? (needed - limit) * kBytesOfExcess / 4 * 4 : 0};
}

double spillsPerInstruction(const RegisterUse& use, const ptx::KernelPlan& plan) {
  // A spilled value is usually stored and loaded once in a loop, and once around it.
  constexpr double kAccessesOfValue = 4;
  double instructions = 0;
  for (const ptx::FunctionPlan& function : plan.functions)
    instructions += std::ranges::count(function.body, false, &ptx::Instruction::synthetic);
  const double bytes = use.spillingBytes != 0 ? use.spillingBytes : kAccessesOfValue * use.spilledBytes;
  return bytes / sizeof(uint32_t) / std::max(1.0, instructions);
}

}  // namespace warpscope

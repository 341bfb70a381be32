#include "sim/register_use.hpp"

#include <algorithm>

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
  // Before it spills, the assembler reorders and recomputes, which wins back about a third.
  const uint32_t needed = ptx::estimateRegisters(plan), atLeast = needed * 2 / 3;
  return {std::min(needed, limit), atLeast > limit ? (needed - limit) * uint32_t{sizeof(uint32_t)} : 0};
}

}  // namespace warpscope

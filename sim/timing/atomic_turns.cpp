#include "sim/timing/atomic_turns.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace warpscope::timing {
namespace {

using ptx::Instruction;
using ptx::Operand;
using AtomicOperation = ptx::Site::Operation;

/// Whether the instruction may give each lane its own result even where all have the same registers.
bool tellsLanesApart(const Instruction& instruction, bool inKernel) {
  if (instruction.role() == ptx::Role::Load) {
    return instruction.space == ptx::Space::Local || (instruction.space == ptx::Space::Parameter && !inKernel);
  }
  return instruction.role() != ptx::Role::Compute || std::ranges::any_of(instruction.operands, [](const Operand& o) {
           return o.is(Operand::Special) && (o.name.starts_with("%tid") || o.name.starts_with("%lane"));
         });
}

bool isUniform(const Operand& operand, const ptx::FunctionPlan& function) {
  std::vector<bool> needed(function.source->registers.size());
  bool grew = false;
  const auto need = [&](uint32_t index) {
    grew |= !needed[index];
    needed[index] = true;
  };
  operand.forEachRegister(need);
  while (std::exchange(grew, false)) {
    for (auto instruction = function.body.rbegin(); instruction != function.body.rend(); ++instruction) {
      bool matters = false;
      instruction->forEachWritten([&](uint32_t index) { matters |= needed[index]; });
      if (matters && tellsLanesApart(*instruction, function.source->isKernel)) return false;
      if (matters) instruction->forEachRead(need);
    }
  }
  return true;
}

}  // namespace

bool isCombinedInWarp(const ptx::Site& site, const ptx::KernelPlan& plan) {
  const Instruction& atomic = *site.instruction;
  if (atomic.type().isFloat() || site.operation == AtomicOperation::Exch || site.operation >= AtomicOperation::Inc)
    return false;
  // A warp can sum or compare its lanes' values in one instruction only if they have 32 bits.
  if (site.bytes > kBankBytes && !atomic.operands.back().is(Operand::Integer)) return false;
  return std::ranges::any_of(plan.functions, [&](const ptx::FunctionPlan& function) {
    return std::ranges::count(function.siteOf, site.index) != 0 && isUniform(atomic.address(), function);
  });
}

unsigned globalTurnsOf(const LaneAddresses& request) {
  std::array<uint64_t, kWarpSize> addresses;
  size_t count = 0;
  for (const unsigned lane : LanesOf(request.lanes)) addresses[count++] = request.address(lane);
  std::sort(addresses.begin(), addresses.begin() + count);

  unsigned turns = 0, ofSector = 0, ofWord = 0;
  for (size_t i = 0; i < count; ++i) {
    if (i == 0 || addresses[i] / kSectorBytes != addresses[i - 1] / kSectorBytes) ofSector = 0;
    ofWord = i > 0 && addresses[i] == addresses[i - 1] ? ofWord + 1 : 1;
    if (ofWord > ofSector) {
      ++ofSector;
      ++turns;
    }
  }
  return turns;
}

bool isRetried(const ptx::Site& site) { return site.instruction->type().isFloat() || site.bytes != kBankBytes; }

unsigned sharedTurnsOf(const ptx::Site& site, const LaneAddresses& request) {
  constexpr unsigned kFewestTurns = 2;
  const unsigned ofBank = storeWavefrontsOf(request).actual, ofWord = atomicTurnsOf(request).actual;
  // Lanes that contend in one warp usually do so with the other warps too.
  if (isRetried(site)) return std::max(ofBank, 2 * ofWord - 1);
  // The card has an instruction that counts the lanes which add one to each word.
  const Operand& value = site.instruction->operands.back();
  const bool counts = site.operation == AtomicOperation::Add && value.is(Operand::Integer) && value.value == 1;
  return std::max({kFewestTurns, ofBank, counts ? 1 : ofWord});
}

}  // namespace warpscope::timing

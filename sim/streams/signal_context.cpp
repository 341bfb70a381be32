#include "sim/streams/signal_context.hpp"

#include <sys/mman.h>
#include <ucontext.h>

namespace warpscope::streams {
namespace {

mcontext_t& machineOf(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext; }
const mcontext_t& machineOf(const void* context) { return static_cast<const ucontext_t*>(context)->uc_mcontext; }

}  // namespace

#ifdef __x86_64__

constexpr greg_t kTrapFlag = 0x100, kPageFaultOnWrite = 2;

void* instructionOf(const void* context) noexcept { return reinterpret_cast<void*>(machineOf(context).gregs[REG_RIP]); }

HostInstruction faultingInstruction(const void* context) noexcept {
  const greg_t* registers = machineOf(context).gregs;
  HostInstruction instruction =
      decodeX86Instruction(static_cast<const uint8_t*>(instructionOf(context)), registers[REG_RCX]);
  instruction.writes = (registers[REG_ERR] & kPageFaultOnWrite) != 0;
  return instruction;
}

void startStep(void* context) noexcept { machineOf(context).gregs[REG_EFL] |= kTrapFlag; }
void endStep(void* context) noexcept { machineOf(context).gregs[REG_EFL] &= ~kTrapFlag; }

#else

namespace {

/// Arm has no flag for a program to step itself. So a copy of the instruction runs, with a breakpoint after it.
struct Detour {
  uint32_t* code = nullptr;
  uint64_t original = 0;
};
thread_local Detour detour;

}  // namespace

void* instructionOf(const void* context) noexcept { return reinterpret_cast<void*>(machineOf(context).pc); }

HostInstruction faultingInstruction(const void* context) noexcept {
  return decodeArmInstruction(*static_cast<const uint32_t*>(instructionOf(context)));
}

void startStep(void* context) noexcept {
  constexpr uint32_t kBreakpoint = 0xD4200000;
  if (detour.code == nullptr) {
    void* page =
        mmap(nullptr, 2 * sizeof(uint32_t), PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return;
    detour.code = static_cast<uint32_t*>(page);
  }
  detour.code[0] = *static_cast<const uint32_t*>(instructionOf(context));
  detour.code[1] = kBreakpoint;
  __builtin___clear_cache(reinterpret_cast<char*>(detour.code), reinterpret_cast<char*>(detour.code + 2));
  detour.original = machineOf(context).pc;
  machineOf(context).pc = reinterpret_cast<uint64_t>(detour.code);
}

void endStep(void* context) noexcept {
  const uint64_t done = machineOf(context).pc - reinterpret_cast<uint64_t>(detour.code);
  if (detour.code != nullptr && done <= sizeof(uint32_t)) machineOf(context).pc = detour.original + done;
}

#endif

}  // namespace warpscope::streams

#include "sim/exec/thread_failures.hpp"

#include <fmt/core.h>

#include "sim/exec/worker.hpp"

namespace warpscope {
namespace {

using jit::Failure;

/// The variable or function that `instruction` names and that no loaded PTX defines.
std::optional<std::string> undefinedSymbolOf(const ptx::Program& program, const ptx::Instruction& instruction) {
  for (const ptx::Operand& operand : instruction.operands) {
    const ptx::Operand& named = operand.is(ptx::Operand::Address) ? operand.parts[0] : operand;
    if (!named.is(ptx::Operand::Variable)) continue;
    const ptx::Variable& variable = program.variables[named.index];
    if (!variable.defined && variable.space != ptx::Space::Shared) return ptx::demangle(variable.symbol);
  }
  return std::nullopt;
}

/// The definition of a composite instruction traps where a card finds its addresses or its size misaligned.
bool isMisalignedComposite(Failure failure, const ptx::Instruction& instruction) {
  return failure == Failure::Trap && instruction.partOf;
}

void describeMisalignedComposite(Finding& finding, const ptx::Instruction& part) {
  if (part.partOf == ptx::Opcode::BulkCopy || part.partOf == ptx::Opcode::BulkReduction) {
    finding.message = "the size or an address of a bulk copy is no multiple of 16 bytes";
    finding.fix =
        "Declare the shared array `__align__(16)`, and keep the size and both offsets multiples of 16 bytes: pad the "
        "arrays, or copy the odd bytes with plain loads and stores.";
    return;
  }
  finding.message = fmt::format("a row of the matrix that `{}` moves does not start at a multiple of 16 bytes",
                                part.spelling.substr(0, part.spelling.find(".sync")));
  finding.fix =
      "Declare the array `__align__(16)`, and keep its rows' length, their padding and the first column multiples of "
      "16 bytes, which is 8 halves.";
}

void describeFailure(Finding& finding, Failure failure, const Launch& launch, const ptx::Instruction& instruction) {
  const Terms say = launch.say;
  if (isMisalignedComposite(failure, instruction)) {
    describeMisalignedComposite(finding, instruction);
  } else if (failure == Failure::Trap) {
    finding.message = "the kernel trapped";
    finding.fix =
        say("{{`__trap()` ends a kernel, and so does reaching|A kernel ends when it reaches}} code that the compiler "
            "knows to be invalid.");
  } else if (failure == Failure::StackOverflow) {
    finding.message = say("the {{thread}} ran out of stack: this function calls itself without end, or very deeply");
    finding.fix =
        say("Check the recursion's base case, or turn it into a loop. A card gives each {{thread}} 1 KiB by default.");
  } else if (failure == Failure::IdleLoop) {
    finding.message = "the kernel can never finish: nothing changes in this loop";
    finding.fix =
        say("If it waits for another {{thread}}, read the flag with an atomic or through a `volatile` pointer. The "
            "compiler "
            "reads a plain variable only once.");
  } else if (failure == Failure::InvalidCall) {
    finding.message = "call through a pointer that is not a device function of this signature";
    finding.fix =
        "Take the function's address in device code. An object with virtual functions must be made there too.";
  } else if (failure == Failure::UnboundTexture) {
    finding.message = "the texture or surface is not bound, or has been destroyed";
    finding.fix = "Create the object or bind the reference before the launch, and check that the call succeeded.";
  } else if (failure == Failure::OutsideSurface) {
    finding.message = "access outside a surface, whose boundary mode is to trap";
    finding.fix = "Guard the access, or pass `cudaBoundaryModeClamp` or `cudaBoundaryModeZero`.";
  } else if (failure == Failure::MisalignedInSurface) {
    finding.message = "the x coordinate of a surface access is not a multiple of its size";
    finding.fix = "A surface's x coordinate counts bytes: multiply it by the size of the element.";
  } else if (const auto symbol = undefinedSymbolOf(*launch.plan.program, instruction)) {
    finding.message = fmt::format("the device variable `{}` is not defined", *symbol);
    finding.fix = "Link the file that defines it, and compile both with `-rdc=true`.";
  } else {
    std::string name(instruction.spelling);
    for (const ptx::Operand& operand : instruction.operands) {
      if (operand.is(ptx::Operand::Special)) name += fmt::format(" {}", operand.name);
    }
    finding.message = fmt::format("the PTX instruction `{}` is not supported", name);
    finding.notes.push_back(fmt::format("it is on line {} of the PTX", instruction.ptxLine));
  }
}

std::pair<FindingKind, LaunchFault> consequencesOf(Failure failure, const ptx::Instruction& instruction) {
  if (isMisalignedComposite(failure, instruction)) return {FindingKind::Misaligned, LaunchFault::Misaligned};
  switch (failure) {
    case Failure::Trap: return {FindingKind::Assertion, LaunchFault::Trap};
    case Failure::StackOverflow: return {FindingKind::StackOverflow, LaunchFault::StackOverflow};
    case Failure::InvalidCall:
    case Failure::UnboundTexture: return {FindingKind::InvalidAddress, LaunchFault::IllegalAddress};
    case Failure::IdleLoop: return {FindingKind::Deadlock, LaunchFault::Hang};
    case Failure::OutsideSurface: return {FindingKind::OutOfBounds, LaunchFault::IllegalAddress};
    case Failure::MisalignedInSurface: return {FindingKind::Misaligned, LaunchFault::Misaligned};
    default: return {FindingKind::Unsupported, LaunchFault::Unsupported};
  }
}

}  // namespace

void reportFailure(const jit::Thread& thread, Failure failure, const ptx::Instruction& instruction) {
  const Block& block = Block::of(thread);
  const auto [kind, fault] = consequencesOf(failure, instruction);
  const Launch& launch = block.worker().launch();
  block.worker().run().noteFault(fault);
  block.worker().findings.add({kind, &instruction}, block.rankOf(thread), 1, [&, kind = kind] {
    Finding finding = launch.findingAt(kind, Severity::Error, instruction, "", block.id().index, thread.index);
    describeFailure(finding, failure, launch, instruction);
    return finding;
  });
}

void reportUndefinedUse(const jit::Thread& thread, uint32_t undefinedSince, uint32_t site) {
  const Block& block = Block::of(thread);
  const Launch& launch = block.worker().launch();
  const bool afterFault = block.worker().run().fault != LaunchFault::None;
  const ptx::Instruction& shuffle = launch.plan.segments[undefinedSince - 1].last();
  block.worker().findings.add({FindingKind::WarpMask, &shuffle, nullptr, afterFault}, block.rankOf(thread), 1, [&] {
    Finding finding = launch.findingAt(FindingKind::WarpMask, Severity::Error, shuffle, "reads a lane that is absent",
                                       block.id().index, thread.index);
    finding.message = "a shuffle reads from a lane that takes no part in it, and the undefined value is used";
    finding.locations.push_back(
        {launch.locationOf(*launch.plan.sites[site].instruction), "what came of it is stored here"});
    finding.notes.emplace_back("that lane is outside the mask, took another path, or lies beyond the end of the block");
    finding.fix =
        "Let the whole warp shuffle, with a neutral value in the spare lanes, or ignore what comes from "
        "beyond the last active lane.";
    return finding;
  });
}

}  // namespace warpscope

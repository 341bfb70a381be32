#include "sim/ptx/note_calls.hpp"

#include <algorithm>

#include "sim/ptx/parser/constants.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

constexpr std::string_view kSurfaceNote = "__warpscope_note_surface_access";
constexpr size_t kSurfaceCoordinates = 4;

bool isOnSurface(const Instruction& instruction) {
  return instruction.opcode == Opcode::Suld || instruction.opcode == Opcode::Sust;
}

void appendElements(const Operand& operand, Type type, std::vector<Operand>& arguments) {
  for (const Operand& element : operand.is(Operand::Vector) ? operand.parts : std::span(&operand, 1)) {
    const bool isFloat = element.is(Operand::Single) || element.is(Operand::Double);
    arguments.push_back(
        isFloat ? Operand{.kind = Operand::Integer, .value = static_cast<int64_t>(constantBits(element, type))}
                : element);
  }
}

/// Empty for an access that is not in the usual form, `[handle, coordinates]`.
std::optional<Instruction> noteBefore(const Instruction& access, uint32_t callee) {
  const Operand& address = access.address();
  if (address.parts.size() != 2 || address.parts[0].is(Operand::Variable)) return std::nullopt;
  std::vector<Operand> arguments{address.parts[0]};
  appendElements(address.parts[1], kS32, arguments);
  arguments.resize(1 + kSurfaceCoordinates, {.kind = Operand::Integer});
  if (access.opcode == Opcode::Sust) appendElements(access.operands[1], access.type(), arguments);
  return Instruction{.opcode = Opcode::Call,
                     .synthetic = true,
                     .spelling = "call",
                     .operands = {{.kind = Operand::List},
                                  {.kind = Operand::Function, .index = callee},
                                  {.kind = Operand::List, .parts = std::move(arguments)}},
                     .guard = access.guard,
                     .location = access.location,
                     .ptxLine = access.ptxLine};
}

}  // namespace

Note noteOf(const KernelPlan& plan, const Segment& segment) {
  static constexpr std::pair<std::string_view, Note> kNotes[] = {{kSurfaceNote, Note::SurfaceAccess},
                                                                 {"__warpscope_note_copy_begins", Note::CopyBegins},
                                                                 {"__warpscope_note_copy_ends", Note::CopyEnds},
                                                                 {"__warpscope_note_copy_awaited", Note::CopyAwaited}};
  if (segment.ending != Segment::Ending::SystemCall || segment.last().opcode != Opcode::Call) return Note::None;
  for (const auto& [symbol, note] : kNotes) {
    if (plan.program->functions[segment.last().operands[1].index].symbol == symbol) return note;
  }
  return Note::None;
}

void declareNotes(Program& program, std::string_view text) {
  if (text.find("sust.") != std::string_view::npos) program.functions.push_back({.symbol = std::string(kSurfaceNote)});
}

void noteSurfaceAccesses(KernelPlan& plan) {
  const auto writes = [](const FunctionPlan& function) {
    return std::ranges::count(function.body, Opcode::Sust, &Instruction::opcode) != 0;
  };
  if (std::ranges::none_of(plan.functions, writes)) return;
  const std::deque<Function>& declared = plan.program->functions;
  const auto callee = std::ranges::find(declared, kSurfaceNote, &Function::symbol) - declared.begin();
  for (FunctionPlan& function : plan.functions) {
    std::vector<Instruction> body;
    std::vector<uint32_t> newIndices;
    newIndices.reserve(function.body.size());
    for (Instruction& instruction : function.body) {
      newIndices.push_back(body.size());
      if (auto note = isOnSurface(instruction) ? noteBefore(instruction, callee) : std::nullopt)
        body.push_back(std::move(*note));
      body.push_back(std::move(instruction));
    }
    for (Instruction& instruction : body) renumberLabels(instruction, newIndices);
    function.body = std::move(body);
  }
}

// A later pass may have put something between the two.
const Instruction& surfaceAccessAfter(const Instruction& note) {
  const Instruction* access = &note;
  while (!isOnSurface(*access)) ++access;
  return *access;
}

std::vector<bool> sitesOfGroupCopies(const KernelPlan& plan) {
  std::vector<uint32_t> pending;
  for (const Segment& segment : plan.segments) {
    if (noteOf(plan, segment) == Note::CopyBegins) pending.push_back(segment.next);
  }
  std::vector<bool> copies(plan.sites.size()), seen(plan.segments.size());
  while (!pending.empty()) {
    const uint32_t index = pending.back();
    pending.pop_back();
    if (index == kNone || seen[index]) continue;
    seen[index] = true;
    const Segment& segment = plan.segments[index];
    for (const Site& site : plan.sitesOf(segment)) copies[site.index] = true;
    if (noteOf(plan, segment) == Note::CopyEnds) continue;
    pending.push_back(segment.next);
    pending.insert(pending.end(), segment.targets.begin(), segment.targets.end());
  }
  return copies;
}

}  // namespace warpscope::ptx

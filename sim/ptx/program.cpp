#include "sim/ptx/program.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>

namespace warpscope::ptx {

void Operand::forEachRegister(const std::function<void(uint32_t)>& visit) const {
  if (kind == Register) visit(index);
  for (const Operand& part : parts) part.forEachRegister(visit);
}

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::find(modifiers, modifier) != modifiers.end();
}

bool Instruction::hasDestination() const {
  switch (role()) {
    case Role::Compute:
    case Role::Load: return true;
    case Role::Atomic:
      return opcode == Opcode::Atom || opcode == Opcode::MbarrierArrive || opcode == Opcode::MbarrierArriveDrop;
    case Role::Control: return opcode == Opcode::Call;
    case Role::Barrier: return has("red");
    case Role::Collective: return opcode != Opcode::WarpSync;
    default: return false;
  }
}

bool Instruction::readsClock() const {
  return role() == Role::Compute && std::ranges::any_of(operands, [](const Operand& operand) {
           return operand.is(Operand::Special) &&
                  (operand.name.starts_with("%clock") || operand.name.starts_with("%globaltimer"));
         });
}

void Instruction::forEachWritten(const std::function<void(uint32_t)>& visit) const {
  if (hasDestination()) operands.front().forEachRegister(visit);
}

void Instruction::forEachRead(const std::function<void(uint32_t)>& visit) const {
  if (guard) guard->forEachRegister(visit);
  // `wgmma` adds to its destination.
  const bool onlyWritesFirst = hasDestination() && opcode != Opcode::WarpgroupMma;
  for (size_t i = onlyWritesFirst ? 1 : 0; i < operands.size(); ++i) operands[i].forEachRegister(visit);
}

std::vector<SourceLocation> Program::callersOf(const Instruction& instruction) const {
  std::vector<SourceLocation> callers;
  for (uint32_t at = inlinedAt[instruction.location]; at != 0; at = inlinedAt[at]) callers.push_back(locations[at]);
  return callers;
}

std::string demangle(const std::string& symbol) {
  // Without the prefix, a kernel called "f" would come back as the type "float".
  std::string name = symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
  // ABI tags can be a hundred letters long, and say nothing to a reader.
  for (size_t tag = 0; (tag = name.find("[abi:")) != std::string::npos;) name.erase(tag, name.find(']', tag) + 1 - tag);
  return name;
}

std::string sourceName(const Variable& variable) {
  if (!variable.name.empty()) return variable.name;
  // A local array has a name only where the compiler mangled it like a function's static variable.
  const bool isUnnamedLocal = variable.space == Space::Local && !variable.symbol.starts_with("_ZZ");
  if (isUnnamedLocal || variable.space == Space::Parameter) return {};
  std::string name = demangle(variable.symbol);
  if (const size_t scope = name.rfind("::"); scope != std::string::npos) name.erase(0, scope + 2);
  // LLVM calls a function's static variable "function.name", and PTX spells that dot as "_$_".
  if (const size_t scope = name.rfind("_$_"); scope != std::string::npos) name.erase(0, scope + 3);
  return name;
}

}  // namespace warpscope::ptx

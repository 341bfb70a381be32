#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/base/dim3.hpp"
#include "sim/base/source_location.hpp"
#include "sim/ptx/instruction_table.hpp"
#include "sim/ptx/types.hpp"

namespace warpscope::ptx {

/// Stands for a missing index of any kind.
inline constexpr uint32_t kNone = ~uint32_t{0};

struct Operand {
  enum Kind : uint8_t {
    Register,  ///< `index` into the function's registers.
    Integer,   ///< `value`
    Single,    ///< `value` holds a float's bits,
    Double,    ///< and here a double's.
    Special,   ///< `name`, such as "%tid.x".
    Variable,  ///< `index` into the program's variables, plus `value` bytes.
    Function,  ///< `index` into the program's functions.
    Label,     ///< `index` of the instruction that follows it.
    Address,   ///< `[parts[0] + value]`; a texture's has more parts.
    Vector,    ///< `{parts}`
    List,      ///< `(parts)`, or a branch's targets.
    Pair,      ///< `parts[0]|parts[1]`
    Sink,      ///< `_`
  };

  Kind kind = Sink;
  bool negated = false;
  uint32_t index = kNone;
  int64_t value = 0;
  std::string_view name;  ///< Also a register's selector, as in "%r1.b0".
  std::vector<Operand> parts;

  bool is(Kind other) const { return kind == other; }
  void forEachRegister(const std::function<void(uint32_t)>& visit) const;
};

/// The registers or sinks of an operand, in their order.
inline std::span<const Operand> piecesOf(const Operand& operand) {
  return operand.parts.empty() ? std::span(&operand, 1) : std::span(operand.parts);
}

struct Instruction {
  Opcode opcode = Opcode::Unsupported;
  Space space = Space::Generic;
  bool synthetic = false;  ///< Made by a pass, and so not counted.
  bool hoisted = false;    ///< A load that is counted but not checked, because a guarded copy of it is.
  std::string_view spelling;
  std::vector<Type> types;
  std::vector<std::string_view> modifiers;
  /// A call always has three: the list of results, the callee and the list of arguments.
  std::vector<Operand> operands;
  std::optional<Operand> guard;
  uint32_t location = 0;  ///< Into the program's locations.
  uint32_t ptxLine = 0;
  std::optional<Opcode> partOf;  ///< The composite instruction that it was expanded from.

  Role role() const { return roleOf(opcode); }
  Type type() const { return types.empty() ? Type{} : types.front(); }
  bool has(std::string_view modifier) const;
  unsigned vectorSize() const { return has("v4") ? 4 : has("v2") ? 2 : 1; }

  /// Whether the first operand is a destination.
  bool hasDestination() const;
  bool accessesMemory() const { return role() == Role::Load || role() == Role::Store || role() == Role::Atomic; }
  bool readsClock() const;
  const Operand& address() const { return operands[hasDestination() ? 1 : 0]; }
  void forEachWritten(const std::function<void(uint32_t)>& visit) const;
  void forEachRead(const std::function<void(uint32_t)>& visit) const;
};

/// A part of a variable's initial value that is the address of a variable or a function.
struct Relocation {
  size_t offset = 0;
  unsigned bytes = 0;
  unsigned firstByte = 0;  ///< Of the address, where it is given a byte at a time.
  Operand target;
};

/// The special register that points to the shared memory which a card reserves for cooperative groups wider than a
/// warp. Here that memory is a variable of this name.
inline constexpr std::string_view kReservedShared = "%reserved_smem_offset_1";

struct Variable {
  std::string symbol;
  Space space = Space::Global;
  Type type;
  size_t size = 0;
  uint32_t alignment = 1;
  bool defined = false;  ///< If a shared variable is not, it is the dynamic shared memory.
  bool isDeclaredInKernel = false;
  std::vector<std::byte> initial;
  std::vector<Relocation> relocations;

  // What the source calls it, where the compiler left a note.
  std::string name;
  uint32_t elementBytes = 0;
  std::vector<uint32_t> extents;
  bool isRestricted = false;  ///< A kernel's parameter that is `__restrict__`.
};

struct Function {
  std::string symbol;
  uint32_t unit = 0;
  bool isKernel = false, defined = false, addressTaken = false;
  /// Each is a variable or a register.
  std::vector<Operand> results, parameters;
  std::vector<Type> registers;
  std::vector<Instruction> body;
  std::optional<uint32_t> maxThreads, maxRegisters, minBlocksPerSm;
  std::optional<Dim3> requiredBlock, requiredCluster;
  std::optional<uint32_t> maxClusterBlocks;
  bool needsCluster = false;  ///< The kernel or its launch must give a cluster's size.
};

/// Names that stand for variables and functions.
using Symbols = std::map<std::string, Operand, std::less<>>;

/// What PTX cannot say about itself, and so a front end does.
struct Conventions {
  /// The lanes of a warp all do one thread's work, and count on doing it in step,
  bool countsOnLockstep = false;
  /// except that they share out the work in a function which uses the variable of this name.
  std::string laneVariable;
  /// Code that was inlined from such a header is put down to its caller's line.
  std::function<bool(const std::string& path)> isLibraryHeader;
};

/// Translation units of PTX, parsed and linked.
struct Program {
  struct Unit {
    std::string text;  ///< Instructions point into it.
    Symbols symbols;
  };

  Conventions conventions;
  std::deque<Unit> units;
  std::deque<std::string> definitions;  ///< Of composite instructions. Their parts point into these.
  Symbols visible;
  std::deque<Variable> variables;
  std::deque<Function> functions;
  std::vector<SourceLocation> locations{SourceLocation{}};  ///< The first is the unknown place.
  std::vector<uint32_t> inlinedAt{0};  ///< For each location, that of the user's call which it is inlined at, or 0.

  const SourceLocation& locationOf(const Instruction& instruction) const { return locations[instruction.location]; }
  /// The calls that an instruction is inlined at, innermost first.
  std::vector<SourceLocation> callersOf(const Instruction& instruction) const;
};

/// A C++ symbol as its source spells it; any other symbol as it is.
std::string demangle(const std::string& symbol);

/// A variable's name without its namespace or function. Empty for one that the compiler made up.
std::string sourceName(const Variable& variable);

}  // namespace warpscope::ptx

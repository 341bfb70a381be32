#include "sim/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/kernel_code.hpp"
#include "sim/ptx/parser/parser.hpp"
#include "sim/ptx/parser/size_limits.hpp"

namespace warpscope {
namespace {

using ptx::Operand;
using ptx::Space;

/// Compilers may read a variable's last bytes with a wider load.
size_t paddedSize(const ptx::Variable& variable) {
  const size_t unit = std::min<size_t>(variable.alignment, 16);
  return std::max<size_t>((variable.size + unit - 1) / unit * unit, 1);
}

SourceLocation startOf(const ptx::Program& program, const ptx::Function& kernel) {
  for (const ptx::Instruction& instruction : kernel.body) {
    const std::vector<SourceLocation> callers = program.callersOf(instruction);
    const SourceLocation& outermost = callers.empty() ? program.locationOf(instruction) : callers.back();
    if (!outermost.file.empty()) return outermost;
  }
  return {};
}

/// Code with no lines is told apart by its text.
std::string fileOf(const ptx::Program& program, const ptx::Function& kernel) {
  if (SourceLocation start = startOf(program, kernel); !start.file.empty()) return std::move(start.file);
  return fmt::format("<PTX {:08x}>", static_cast<uint32_t>(std::hash<std::string>()(program.units[kernel.unit].text)));
}

void forgetWrappers(ptx::Program& program) {
  const std::vector<uint32_t> callers = program.inlinedAt;
  for (uint32_t& caller : program.inlinedAt) caller = callers[caller] == 0 ? 0 : caller;
}

void nameArrays(LoadedProgram& loaded, const ptx::Function& kernel, const ptx::KernelPlan& plan) {
  std::deque<ptx::Variable>& variables = loaded.program.variables;
  const auto isNamed = [&](const Operand& parameter) { return !variables[parameter.index].name.empty(); };
  if (!loaded.traits.findNames || std::ranges::any_of(kernel.parameters, isNamed)) return;
  KernelNaming naming{ptx::demangle(kernel.symbol), startOf(loaded.program, kernel),
                      std::vector<std::string>(kernel.parameters.size())};
  for (const auto& [variable, array] : plan.sharedArrayOf) naming.sharedArrays.push_back(variables[variable].symbol);
  loaded.traits.findNames(naming);
  for (size_t i = 0; i < kernel.parameters.size(); ++i)
    variables[kernel.parameters[i].index].name = naming.parameters.at(i);
  for (size_t i = 0; const auto& [variable, array] : plan.sharedArrayOf) {
    if (const std::string& name = naming.sharedArrays.at(i++); name != variables[variable].symbol)
      variables[variable].name = name;
  }
}

/// A file that the user's own units come from too stays the user's, whatever its path.
void findLibraryFiles(LoadedProgram& loaded) {
  const ModuleTraits& traits = loaded.traits;
  std::set<std::string> others;
  for (const ptx::Function& function : loaded.program.functions) {
    std::set<std::string>& files = traits.runtimeUnits.contains(function.unit) ? loaded.runtimeFiles : others;
    uint32_t previous = 0;
    for (const ptx::Instruction& instruction : function.body) {
      if (std::exchange(previous, instruction.location) != instruction.location && instruction.location != 0)
        files.insert(loaded.program.locationOf(instruction).file);
    }
  }
  for (const std::string& file : others) {
    loaded.runtimeFiles.erase(file);
    if (traits.standIn || (traits.isLibraryHeader && traits.isLibraryHeader(file))) loaded.libraryFiles.insert(file);
  }
  loaded.libraryFiles.insert(loaded.runtimeFiles.begin(), loaded.runtimeFiles.end());
}

Kernel describeKernel(const std::shared_ptr<LoadedProgram>& loaded, uint32_t index) {
  const ptx::Program& program = loaded->program;
  const ptx::Function& function = program.functions[index];
  Kernel kernel{.symbol = function.symbol,
                .name = ptx::demangle(function.symbol),
                .file = fileOf(program, function),
                .maxThreads = function.maxThreads,
                .requiredBlock = function.requiredBlock,
                .requiredCluster = function.requiredCluster,
                .maxClusterBlocks = function.maxClusterBlocks,
                .needsCluster = function.needsCluster,
                .address = functionAddress(index),
                .code = std::make_shared<Kernel::Code>(Kernel::Code{loaded, ptx::planKernel(program, index)})};
  // A template's name comes with its result, which for a kernel says nothing.
  if (constexpr std::string_view kVoid = "void "; kernel.name.starts_with(kVoid)) kernel.name.erase(0, kVoid.size());
  for (const std::string& scope : loaded->traits.hiddenScopes) {
    if (kernel.name.starts_with(scope)) kernel.name.erase(0, scope.size());
  }
  if (const auto named = loaded->traits.kernelNames.find(kernel.symbol); named != loaded->traits.kernelNames.end())
    kernel.name = named->second;

  kernel.isOfLibrary = loaded->libraryFiles.contains(kernel.file);

  const ptx::KernelPlan& plan = kernel.code->plan;
  nameArrays(*loaded, function, plan);
  for (const Operand& parameter : function.parameters) {
    const ptx::Variable& variable = program.variables[parameter.index];
    kernel.parameters.push_back(
        {variable.name, plan.parameterOffsets.at(parameter.index), static_cast<uint32_t>(variable.size)});
  }
  kernel.parameterBytes = plan.parameterBytes;
  const bool hasDynamic = !plan.sharedArrays.empty() && plan.sharedArrays.back().dynamic;
  kernel.staticSharedBytes = hasDynamic ? plan.dynamicSharedOffset : plan.staticSharedBytes;
  for (const ptx::FunctionPlan& part : plan.functions) kernel.localBytes += part.frameBytes;
  kernel.ownLocalBytes = plan.functions.front().frameBytes;
  for (const ptx::Segment& segment : plan.segments) {
    if (segment.ending == ptx::Segment::Ending::SystemCall)
      kernel.systemCalls.insert(program.functions[segment.last().operands[1].index].symbol);
  }
  for (const ptx::Variable& variable : program.variables) {
    if (variable.space == Space::Constant) kernel.constantBytes += variable.size;
  }
  return kernel;
}

}  // namespace

struct Module::State {
  Memory& memory;
  std::shared_ptr<LoadedProgram> loaded = std::make_shared<LoadedProgram>();
  std::vector<DeviceAddress> owned;
  std::mutex mutex;
  std::map<uint32_t, Kernel> kernels;
  std::map<uint32_t, std::map<std::string, Kernel>> renamed;

  ~State() {
    for (const DeviceAddress address : owned) memory.release(address);
  }

  DeviceAddress place(const ptx::Variable& variable, const ModuleSource& source) {
    if (!variable.defined || (variable.space != Space::Global && variable.space != Space::Constant)) return 0;
    if (const auto placed = source.placedVariables.find(variable.symbol); placed != source.placedVariables.end()) {
      return placed->second;
    }
    const MemoryKind kind = variable.space == Space::Constant ? MemoryKind::Constant : MemoryKind::Variable;
    const Memory::Handle allocation = memory.allocate(paddedSize(variable), kind, nullptr, sourceName(variable));
    if (!allocation) {
      throw InputError(
          fmt::format("the host has no room for the {} bytes of `{}`", variable.size, sourceName(variable)));
    }
    return owned.emplace_back(allocation->base);
  }

  void initialize(const ptx::Variable& variable, DeviceAddress address) const {
    std::vector<std::byte> bytes = variable.initial;
    for (const ptx::Relocation& relocation : variable.relocations) {
      const Operand& target = relocation.target;
      const DeviceAddress base =
          target.is(Operand::Function) ? functionAddress(target.index) : loaded->variables[target.index];
      const uint64_t value = (base + target.value) >> 8 * relocation.firstByte;
      std::memcpy(&bytes[relocation.offset], &value, relocation.bytes);
    }
    if (!memory.write(address, bytes))
      throw InputError(fmt::format("`{}` does not fit its memory", sourceName(variable)));
  }

  /// The unit's own symbol first, then any that is visible, and then other units' private ones.
  const Operand* lookUp(std::string_view name, size_t unit, Operand::Kind kind) const {
    const ptx::Program& program = loaded->program;
    std::vector<const ptx::Symbols*> tables;
    if (unit < program.units.size()) tables.push_back(&program.units[unit].symbols);
    tables.push_back(&program.visible);
    for (const ptx::Program::Unit& other : program.units) tables.push_back(&other.symbols);
    for (const ptx::Symbols* table : tables) {
      if (const auto found = table->find(name); found != table->end() && found->second.is(kind)) return &found->second;
    }
    return nullptr;
  }

  const Kernel* kernel(uint64_t index) {
    const auto& functions = loaded->program.functions;
    if (index >= functions.size() || !functions[index].isKernel || !functions[index].defined) return nullptr;
    const std::lock_guard lock(mutex);
    auto found = kernels.find(index);
    if (found == kernels.end()) found = kernels.emplace(index, describeKernel(loaded, index)).first;
    return &found->second;
  }
};

Module::Module(const ModuleSource& source, Memory& memory) : state_(new State{memory}) {
  LoadedProgram& loaded = *state_->loaded;
  const ModuleTraits& traits = loaded.traits = source.traits;
  loaded.program.conventions = {traits.countsOnLockstep, traits.laneVariable, traits.isLibraryHeader};
  ptx::Target target;
  for (const std::string& text : source.ptx) target = ptx::parseUnit(loaded.program, text);
  // OpenCL refuses a kernel that is too large only when it is enqueued.
  if (traits.language != KernelLanguage::OpenCl) {
    if (const auto oversize = ptx::findOversize(loaded.program, target)) throw InputError(oversize->why);
  }
  if (traits.wrapsKernels) forgetWrappers(loaded.program);
  findLibraryFiles(loaded);
  for (const ptx::Variable& variable : loaded.program.variables)
    loaded.variables.push_back(state_->place(variable, source));
  for (size_t index = 0; index < loaded.variables.size(); ++index) {
    if (loaded.variables[index] != 0) state_->initialize(loaded.program.variables[index], loaded.variables[index]);
  }
}

Module::~Module() = default;

std::vector<std::string> Module::kernelSymbols() const {
  std::vector<std::string> symbols;
  for (const ptx::Function& function : state_->loaded->program.functions) {
    if (function.isKernel && function.defined) symbols.push_back(function.symbol);
  }
  return symbols;
}

const Kernel* Module::findKernel(std::string_view symbol, size_t unit) {
  const Operand* found = state_->lookUp(symbol, unit, Operand::Function);
  return found == nullptr ? nullptr : state_->kernel(found->index);
}

const Kernel* Module::kernelAt(DeviceAddress address) {
  return address % kFunctionSpacing != 0 ? nullptr : state_->kernel((address - functionAddress(0)) / kFunctionSpacing);
}

const Kernel* Module::renamed(const Kernel& kernel, const std::string& name) {
  constexpr size_t kMostNames = 64;
  const auto index = static_cast<uint32_t>((kernel.address - functionAddress(0)) / kFunctionSpacing);
  const std::lock_guard lock(state_->mutex);
  std::map<std::string, Kernel>& names = state_->renamed[index];
  if (const auto known = names.find(name); known != names.end()) return &known->second;
  if (names.size() == kMostNames) return nullptr;
  Kernel& copy = names.emplace(name, describeKernel(state_->loaded, index)).first->second;
  copy.name = name + "()";  // The last parentheses of a name are taken for its parameters.
  return &copy;
}

Memory::Handle Module::findVariable(std::string_view symbol, size_t unit) const {
  const Operand* found = state_->lookUp(symbol, unit, Operand::Variable);
  return found == nullptr ? nullptr : state_->memory.find(state_->loaded->variables[found->index]);
}

}  // namespace warpscope

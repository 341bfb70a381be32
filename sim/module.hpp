#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/dim3.hpp"
#include "sim/base/source_location.hpp"
#include "sim/memory/memory.hpp"
#include "sim/report/terms.hpp"

namespace warpscope {

struct Finding;

/// What a kernel's PTX does not name, for a front end to look up in the source.
struct KernelNaming {
  std::string signature;
  SourceLocation start;                 ///< The line of the kernel's first instruction.
  std::vector<std::string> parameters;  ///< One for each of the PTX's, and empty until they are named.
  /// The shared variables that it uses, in the order of their declarations. Each starts as its symbol.
  std::vector<std::string> sharedArrays;
};

/// What a front end says a module is. Findings and advice are worded and graded from this.
struct ModuleTraits {
  KernelLanguage language = KernelLanguage::Cuda;
  /// It is warpscope's own, and does the work of a library. Its faults are those of the call that launched it.
  bool standIn = false;
  /// The units that are a language runtime's own code. That keeps its threads in step in ways which are right for the
  /// card, but which break the rules for users' code.
  std::set<size_t> runtimeUnits;
  // These three are as in `ptx::Conventions`.
  bool countsOnLockstep = false;
  std::string laneVariable;
  std::function<bool(const std::string& path)> isLibraryHeader;
  /// What the compiler puts before a kernel's name, and the user never wrote.
  std::vector<std::string> hiddenScopes;
  /// The compiler inlines each kernel into a wrapper of its own, which is no caller that the user knows.
  bool wrapsKernels = false;
  /// Called for each kernel whose compiler left no note of its parameters' names.
  std::function<void(KernelNaming&)> findNames;
  std::map<std::string, std::string> kernelNames;  ///< By symbol, for those that have no mangled name.
  /// Hears of each finding in a kernel, and may reword it. If it gives false, the finding is left out.
  std::function<bool(Finding&)> fitFinding;
};

struct ModuleSource {
  /// One text for each translation unit; they see each other's `.visible` symbols.
  std::vector<std::string> ptx;
  /// Variables that live in memory which the caller has adopted, by symbol. Their initial values are copied there.
  std::map<std::string, DeviceAddress> placedVariables;
  ModuleTraits traits;
};

struct KernelParameter {
  std::string name;  ///< In the source; empty if the PTX does not say.
  uint32_t offset = 0, size = 0;
};

struct Kernel {
  std::string symbol;
  std::string name;          ///< Demangled, with its parameter types.
  std::string file;          ///< Where it is defined.
  bool isOfLibrary = false;  ///< That file is not the user's.
  std::vector<KernelParameter> parameters;
  uint32_t parameterBytes = 0;
  uint32_t staticSharedBytes = 0, localBytes = 0, constantBytes = 0;
  uint32_t ownLocalBytes = 0;          ///< Without those of the functions that it calls.
  std::set<std::string> systemCalls;   ///< The functions of the host's that it may call, such as `malloc`.
  std::optional<uint32_t> maxThreads;  ///< From `__launch_bounds__`.
  std::optional<Dim3> requiredBlock, requiredCluster;
  std::optional<uint32_t> maxClusterBlocks;
  bool needsCluster = false;  ///< The kernel or its launch must give a cluster's size.
  DeviceAddress address = 0;  ///< What the kernel's name means as a value in device code.

  struct Code;
  std::shared_ptr<Code> code;  ///< For `sim/` alone.
};

/// Loaded PTX. Its variables are freed with it.
class Module {
 public:
  Module(const ModuleSource& source, Memory& memory);
  ~Module();

  std::vector<std::string> kernelSymbols() const;

  // `unit` tells which translation unit's private symbols to look among first. Each gives null if there is none.
  const Kernel* findKernel(std::string_view symbol, size_t unit = 0);
  const Kernel* kernelAt(DeviceAddress address);
  /// One of the module's kernels under another name, by which it is reported apart. Each name is compiled by itself, so
  /// this is null for a new name once the kernel has had many.
  const Kernel* renamed(const Kernel& kernel, const std::string& name);
  Memory::Handle findVariable(std::string_view symbol, size_t unit = 0) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpscope

#include "frontend/cuda/runtime/binaries.hpp"

#include <algorithm>
#include <cstring>

#include "frontend/cuda/fatbin/fat_binary.hpp"
#include "frontend/cuda/fatbin/linkage.hpp"
#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/architectures.hpp"
#include "frontend/cuda/runtime/device_runtime.hpp"
#include "frontend/cuda/runtime/module_traits.hpp"
#include "frontend/session/host_buffers.hpp"
#include "sim/memory/shadow.hpp"

namespace warpscope::cuda {

struct Binary {
  struct ManagedVariable {
    void** slot;
    std::string name;
    size_t size;
    Memory::Handle storage;
  };
  struct Loaded {
    std::shared_ptr<Module> module;
    size_t firstUnit = 0;
    int architecture = 0;
  };

  std::vector<const void*> images;
  std::vector<std::string> texts;  ///< What `images` point to, unless the program holds them.
  std::vector<ManagedVariable> managed;
  std::map<int, Loaded> loaded;  ///< By device.
  std::optional<Linkage> linkage;
  bool standIn = false;
  std::atomic<bool> retired = false;
};

struct Symbol {
  Binary* binary = nullptr;
  std::string name;
  std::map<int, Function> functions;  ///< By device.
};

namespace {

/// nvcc links NVIDIA's own device runtime into -rdc programs. The simulator provides those calls itself.
bool isDeviceRuntime(const std::string& ptx) { return scanLinkage(ptx).defined.contains("__cudaCDP2GetLastError"); }

std::vector<std::string> ptxOf(const Binary& binary, const Device& device) {
  std::vector<std::string> units;
  for (const void* image : binary.images) {
    std::optional<std::string> ptx = extractPtx(imageAt(image), device.profile->computeCapability());
    if (ptx && (binary.images.size() == 1 || !isDeviceRuntime(*ptx)))
      units.push_back(withReferencesAsVariables(std::move(*ptx)));
  }
  return units;
}

const Linkage& linkageOf(Binary& binary, const Device& device) {
  // Several images were linked by nvcc already.
  if (!binary.linkage) {
    const std::vector<std::string> units =
        binary.images.size() == 1 ? ptxOf(binary, device) : std::vector<std::string>();
    binary.linkage = units.empty() ? Linkage() : scanLinkage(units.front());
  }
  return *binary.linkage;
}

/// `first`, and every binary that it is tied to, directly or not.
std::vector<Binary*> linkGroup(Binary& first, const Device& device) {
  std::vector<Binary*> group{&first};
  for (size_t i = 0; i < group.size(); ++i) {
    for (const std::shared_ptr<Binary>& other : runtime().binaries) {
      if (other->retired || std::ranges::find(group, other.get()) != group.end()) continue;
      if (linkageOf(*group[i], device).linksWith(linkageOf(*other, device))) group.push_back(other.get());
    }
  }
  return group;
}

using SavedValues = std::vector<std::pair<Memory::Handle, std::vector<std::byte>>>;

/// All devices share a managed variable. Gives the values that loading must not put back to their initial ones.
SavedValues placeManagedVariables(const std::vector<Binary*>& group, ModuleSource& source) {
  SavedValues saved;
  Memory& memory = session().memory();
  for (Binary* binary : group) {
    for (const auto& [slot, name, size, storage] : binary->managed) {
      if (!storage) continue;
      source.placedVariables.emplace(name, storage->base);
      saved.emplace_back(storage, std::vector<std::byte>(storage->bytes, storage->bytes + storage->size));
    }
  }
  for (Binary* binary : group) {
    for (auto& [slot, name, size, storage] : binary->managed) {
      const auto placed = source.placedVariables.find(name);
      storage = placed != source.placedVariables.end() ? memory.find(placed->second)
                                                       : memory.allocate(size, MemoryKind::Managed, nullptr, name);
      if (!storage) throw std::bad_alloc();
      // Unlike other managed memory, a variable starts as zero.
      if (placed == source.placedVariables.end() && storage->shadow) storage->shadow->markWritten(0, size);
      source.placedVariables.emplace(name, storage->base);
      *slot = reinterpret_cast<void*>(storage->base);
    }
  }
  return saved;
}

const Binary::Loaded& load(Binary& binary, Device& device) {
  if (const auto loaded = binary.loaded.find(device.index); loaded != binary.loaded.end()) return loaded->second;

  const std::vector<Binary*> group = linkGroup(binary, device);
  ModuleSource source;
  const SavedValues saved = placeManagedVariables(group, source);
  std::vector<size_t> firstUnits;
  for (const Binary* member : group) {
    firstUnits.push_back(source.ptx.size());
    for (std::string& unit : ptxOf(*member, device)) source.ptx.push_back(std::move(unit));
  }
  if (source.ptx.empty()) {
    failUnsupported("the program holds machine code but no PTX, and PTX is what warpscope runs",
                    "rebuild it with `nvcc -cudart shared -arch=compute_90`, or with `warpscope cc`",
                    cudaErrorNoKernelImageForDevice);
  }
  source.traits = traitsOf(source.ptx);
  source.traits.standIn = binary.standIn;
  for (const std::string& unit : source.ptx) requireRunnableProgram(unit, *device.profile);
  provideDeviceRuntime(device);
  const std::shared_ptr<Module> module = session().loadModule(device.index, source);
  for (const auto& [storage, value] : saved) std::ranges::copy(value, storage->bytes);
  const int architecture = architectureOf(source.ptx.front());
  for (size_t i = 0; i < group.size(); ++i) group[i]->loaded[device.index] = {module, firstUnits[i], architecture};
  return binary.loaded[device.index];
}

/// Until CUDA 5, a symbol could be given as a string with its name.
Symbol* symbolNamed(const void* text) {
  if (text == nullptr || session().memory().isReserved(addressOf(text)) || !isMapped(addressOf(text), 1))
    return nullptr;
  for (auto& [address, symbol] : runtime().symbols) {
    if (std::strncmp(static_cast<const char*>(text), symbol->name.c_str(), symbol->name.size() + 1) != 0) continue;
    noteLegacy(fmt::format("\"{}\" as the name of a symbol", symbol->name), "the symbol itself, without quotes");
    return symbol.get();
  }
  return nullptr;
}

Symbol* findSymbol(const void* hostAddress) {
  const auto found = runtime().symbols.find(hostAddress);
  return found != runtime().symbols.end() ? found->second.get() : symbolNamed(hostAddress);
}

}  // namespace

Binary& addBinary(std::vector<const void*> images) {
  Binary& binary = *runtime().binaries.emplace_back(std::make_shared<Binary>());
  binary.images = std::move(images);
  return binary;
}

Binary& loadSeparateBinary(std::vector<std::string> units, bool standIn) {
  Binary& binary = addBinary({});
  binary.standIn = standIn;
  binary.texts = std::move(units);
  for (const std::string& text : binary.texts) binary.images.push_back(text.c_str());
  binary.linkage.emplace();
  try {
    loadBinary(binary);
  } catch (...) {
    removeBinary(binary);
    throw;
  }
  return binary;
}

void removeBinary(const Binary& binary) {
  std::erase_if(runtime().symbols, [&](const auto& entry) { return entry.second->binary == &binary; });
  runtime().binaries.remove_if([&](const auto& other) { return other.get() == &binary; });
}

void retireBinary(Binary& binary) { binary.retired = true; }

void addSymbol(Binary& binary, const void* hostAddress, std::string name) {
  // Each translation unit that uses a template's kernel registers it, under one address.
  std::shared_ptr<Symbol>& symbol = runtime().symbols[hostAddress];
  if (!symbol || symbol->binary->retired) symbol = std::make_shared<Symbol>(Symbol{&binary, std::move(name)});
}

void addManagedVariable(Binary& binary, void** slot, std::string name, size_t size) {
  binary.managed.push_back({slot, std::move(name), size});
}

Module& loadBinary(Binary& binary) { return *load(binary, currentDevice()).module; }

void unloadModules(const Device& device) {
  for (auto& [address, symbol] : runtime().symbols) symbol->functions.erase(device.index);
  for (const std::shared_ptr<Binary>& binary : runtime().binaries) binary->loaded.erase(device.index);
}

Function& functionFor(const void* hostAddress) {
  Symbol* symbol = findSymbol(hostAddress);
  if (symbol == nullptr) {
    fail(hostAddress == nullptr ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle,
         "the function is not a __global__ function of this program");
  }
  Device& device = currentDevice();
  const auto& [module, firstUnit, architecture] = load(*symbol->binary, device);
  Function& function = symbol->functions[device.index];
  if (function.module != module)
    function = {&device, module, module->findKernel(symbol->name, firstUnit), architecture};
  if (function.kernel == nullptr)
    fail(cudaErrorInvalidResourceHandle, "the program's PTX has no kernel `{}`", symbol->name);
  return function;
}

Memory::Handle variableFor(const void* hostAddress) {
  Memory::Handle variable = session().memory().find(addressOf(hostAddress));
  if (variable && variable->kind == MemoryKind::Managed && !variable->name.empty()) return variable;
  const Symbol* symbol = findSymbol(hostAddress);
  if (symbol == nullptr) {
    throw ApiError{cudaErrorInvalidSymbol, "the symbol is not a __device__, __constant__ or __managed__ variable",
                   "pass the variable itself: not its address, an element of it, or a pointer from cudaMalloc"};
  }
  const auto& [module, firstUnit, architecture] = load(*symbol->binary, currentDevice());
  variable = module->findVariable(symbol->name, firstUnit);
  if (!variable) fail(cudaErrorInvalidSymbol, "the program's PTX has no variable `{}`", symbol->name);
  return variable;
}

Function functionAt(const Function& parent, DeviceAddress address) {
  return {parent.device, parent.module, parent.module->kernelAt(address), parent.architecture};
}

}  // namespace warpscope::cuda

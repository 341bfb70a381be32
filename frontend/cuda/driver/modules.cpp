// Modules and libraries are both binaries of the runtime, and a function's handle serves as its host address there.

#include <cstdio>
#include <cstring>
#include <span>

#include "frontend/cuda/driver/context.hpp"
#include "frontend/cuda/driver/source_strings.hpp"
#include "frontend/cuda/fatbin/fat_binary.hpp"
#include "frontend/cuda/runtime/architectures.hpp"
#include "frontend/cuda/runtime/binaries.hpp"
#include "frontend/system/files.hpp"
#include "sim/base/error.hpp"

namespace warpscope::cuda {
namespace {

using Units = std::vector<std::string>;

/// A linked image is the PTX of its inputs, with this between them.
constexpr std::string_view kUnitSeparator = "\n//@warpscope next unit\n";

/// The logs that a program asks for among its options. The other options tune machine code, which is never made.
class Logs {
 public:
  Logs(unsigned count, const CUjit_option* options, void** values) {
    require(count == 0 || (options != nullptr && values != nullptr), "a list of options is null");
    for (unsigned i = 0; i < count; ++i) read(options[i], values[i]);
  }

  /// Runs `work`, and leaves the cause of its failure in the error log.
  void record(Body work) const {
    info_.write("");
    try {
      work();
    } catch (const InputError& error) {
      errors_.write(error.what());
      throw;
    } catch (const ApiError& error) {
      errors_.write(error.why.c_str());
      throw;
    }
    errors_.write("");
  }

 private:
  struct Log {
    char* text = nullptr;
    size_t capacity = 0;
    void** used = nullptr;

    void write(const char* message) const {
      if (text == nullptr || capacity == 0) return;
      std::snprintf(text, capacity, "%s", message);
      if (used) *used = pointerTo(std::strlen(text));
    }
  };

  void read(CUjit_option option, void*& value) {
    Log& log = option == CU_JIT_INFO_LOG_BUFFER || option == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ? info_ : errors_;
    switch (option) {
      case CU_JIT_INFO_LOG_BUFFER:
      case CU_JIT_ERROR_LOG_BUFFER: log.text = static_cast<char*>(value); return;
      case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
      case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
        log = {log.text, static_cast<unsigned>(addressOf(value)), &value};
        return;
      case CU_JIT_WALL_TIME: value = nullptr; return;
      case CU_JIT_GLOBAL_SYMBOL_NAMES: failUnsupported("CU_JIT_GLOBAL_SYMBOL_NAMES is not supported");
      default: return;
    }
  }

  Log info_, errors_;
};

}  // namespace

struct Code {
  Binary* binary = nullptr;
  std::map<std::string, CUfunction> functions;
};

struct Link {
  Logs logs;
  Units units;
  std::string image;
};

namespace {

Units unitsOf(std::string_view image) {
  const std::optional<std::string> ptx = extractPtx(image, currentDevice().profile->computeCapability());
  if (!ptx) {
    failUnsupported("the module holds machine code but no PTX, and PTX is what warpscope runs",
                    "build it with `nvcc -ptx`, `nvcc -fatbin -arch=compute_90` or `warpscope cc -fatbin`; from NVRTC, "
                    "ask for --gpu-architecture=compute_90 and take nvrtcGetPTX",
                    cudaErrorNoKernelImageForDevice);
  }
  if (ptx->find(".version") == std::string::npos)
    fail(cudaErrorInvalidKernelImage, "the image is neither PTX nor a fat binary");
  Units units;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + kUnitSeparator.size()) {
    end = ptx->find(kUnitSeparator, start);
    units.push_back(withSourceInPlace(ptx->substr(start, end - start)));
    requireRunnableModule(units.back(), *currentDevice().profile);
  }
  return units;
}

/// Takes the wrapper that compilers put around a fat binary too.
Units unitsAt(const void* image) {
  constexpr std::string_view kWrapperMagic = "\xb1\x43\x62\x46";
  require(image != nullptr, "the image is null");
  if (std::strncmp(static_cast<const char*>(image), kWrapperMagic.data(), kWrapperMagic.size()) == 0)
    image = static_cast<const void* const*>(image)[1];
  return unitsOf(imageAt(image));
}

Units unitsInFile(const char* path) {
  const std::optional<std::string> image = tryReadFile(&in(path));
  if (!image) fail(cudaErrorFileNotFound, "cannot read '{}'", path);
  return unitsOf(*image);
}

void* load(Units units) {
  return driver().codes.add(std::make_shared<Code>(Code{&loadSeparateBinary(std::move(units))}));
}

void unload(void* handle) {
  for (Device& device : runtime().devices) drain(device);
  for (const auto& [name, function] : driver().codes[handle].functions) {
    driver().codeOfFunction.erase(function);
    driver().pendingLaunches.erase(function);
  }
  removeBinary(*driver().codes[handle].binary);
  driver().codes.remove(handle);
  disown(handle);
}

CUmodule loadModule(Units units) {
  void* handle = load(std::move(units));
  own(handle, [handle] { unload(handle); });
  return static_cast<CUmodule>(handle);
}

Module& moduleOf(void* handle) { return loadBinary(*driver().codes[handle].binary); }

CUfunction functionIn(void* handle, const char* name) {
  require(in(name) != '\0', "the name is empty");
  if (moduleOf(handle).findKernel(name) == nullptr) {
    throw ApiError{cudaErrorSymbolNotFound, fmt::format("the module has no kernel `{}`", name),
                   "declare the kernel extern \"C\", or give its mangled name"};
  }
  Code& code = driver().codes[handle];
  CUfunction& function = code.functions[name];
  if (function == nullptr) {
    function = reinterpret_cast<CUfunction>(newHandleNumber());
    addSymbol(*code.binary, function, name);
    driver().codeOfFunction[function] = handle;
  }
  return function;
}

void findVariable(CUdeviceptr* address, size_t* size, void* handle, const char* name) {
  const Memory::Handle variable = moduleOf(handle).findVariable(&in(name));
  require(address != nullptr || size != nullptr, "both pointers for its results are null");
  require(variable || moduleOf(handle).findKernel(name) == nullptr, "the name is a kernel's, not a variable's");
  // Loaders look for variables that are optional. Only a name that is not reserved is worth a warning.
  if (!variable && std::string_view(name).starts_with("__")) throw ApiError{cudaErrorSymbolNotFound};
  if (!variable) fail(cudaErrorSymbolNotFound, "the module has no variable `{}`", name);
  if (address) *address = variable->base;
  if (size) *size = variable->size;
}

void addInput(CUlinkState handle, CUjitInputType type, const std::function<Units()>& read) {
  require(static_cast<unsigned>(type) < CU_JIT_NUM_INPUT_TYPES, "the type is not a CUjitInputType");
  if (type != CU_JIT_INPUT_PTX && type != CU_JIT_INPUT_FATBINARY && type != CU_JIT_INPUT_CUBIN)
    failUnsupported("only PTX and fat binaries can be linked", "compile the input with `nvcc -ptx -rdc=true`");
  Link& link = driver().links[handle];
  link.logs.record([&] {
    for (std::string& unit : read()) link.units.push_back(std::move(unit));
  });
}

}  // namespace

extern "C" {

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return inContext([&] { out(module) = loadModule(unitsInFile(path)); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return inContext([&] { out(module) = loadModule(unitsAt(image)); });
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) __attribute__((alias("cuModuleLoadData")));

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options, void** values) {
  return inContext([&] { Logs(count, options, values).record([&] { out(module) = loadModule(unitsAt(image)); }); });
}

CUresult cuModuleUnload(CUmodule module) {
  return afterInit([&] {
    moduleOf(module);
    if (ownerOf(module) == nullptr)
      fail(cudaErrorNotPermitted, "the module is a library's, and goes with cuLibraryUnload");
    unload(module);
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return afterInit([&] { out(mode) = CU_MODULE_EAGER_LOADING; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return afterInit([&] { out(function) = functionIn(module, name); });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return afterInit([&] { out(count) = moduleOf(module).kernelSymbols().size(); });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module) {
  return afterInit([&] {
    const std::vector<std::string> names = moduleOf(module).kernelSymbols();
    for (size_t i = 0; i < std::min<size_t>(count, names.size()); ++i)
      (&out(functions))[i] = functionIn(module, names[i].c_str());
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* size, CUmodule module, const char* name) {
  return afterInit([&] { findVariable(address, size, module, name); });
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* options, void** values, unsigned count,
                           CUlibraryOption* /*hints*/, void** /*hintValues*/, unsigned /*hintCount*/) {
  return afterInit([&] {
    Logs(count, options, values).record([&] { out(library) = static_cast<CUlibrary>(load(unitsAt(image))); });
  });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* options, void** values,
                               unsigned count, CUlibraryOption* /*hints*/, void** /*hintValues*/,
                               unsigned /*hintCount*/) {
  return afterInit([&] {
    Logs(count, options, values).record([&] { out(library) = static_cast<CUlibrary>(load(unitsInFile(path))); });
  });
}

CUresult cuLibraryUnload(CUlibrary library) {
  return afterInit([&] { unload(library); });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return afterInit([&] { out(kernel) = reinterpret_cast<CUkernel>(functionIn(library, name)); });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return inContext([&] {
    moduleOf(library);
    out(module) = reinterpret_cast<CUmodule>(library);
  });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* size, CUlibrary library, const char* name) {
  return inContext([&] { findVariable(address, size, library, name); });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return inContext([&] {
    functionFor(kernel);
    out(function) = reinterpret_cast<CUfunction>(kernel);
  });
}

CUresult cuLinkCreate(unsigned count, CUjit_option* options, void** values, CUlinkState* link) {
  return inContext([&] { out(link) = driver().links.add(std::make_shared<Link>(Link{Logs(count, options, values)})); });
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void* image, size_t size, const char* /*name*/,
                       unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/) {
  return afterInit(
      [&] { addInput(link, type, [&] { return unitsOf({&in(static_cast<const char*>(image)), size}); }); });
}

CUresult cuLinkAddFile(CUlinkState link, CUjitInputType type, const char* path, unsigned /*count*/,
                       CUjit_option* /*options*/, void** /*values*/) {
  return afterInit([&] { addInput(link, type, [&] { return unitsInFile(path); }); });
}

CUresult cuLinkComplete(CUlinkState handle, void** image, size_t* size) {
  return afterInit([&] {
    Link& link = driver().links[handle];
    require(!link.units.empty(), "the link has no input");
    link.logs.record([&] { unload(load(link.units)); });
    link.image.clear();
    for (const std::string& unit : link.units) link.image.append(link.image.empty() ? "" : kUnitSeparator).append(unit);
    out(image) = link.image.data();
    if (size) *size = link.image.size() + 1;
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return afterInit([&] { driver().links.remove(link); });
}

}  // extern "C"
}  // namespace warpscope::cuda

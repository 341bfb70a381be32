// nvcc links NVIDIA's runtime statically by default, and CuPy is built so. That runtime cannot use warpscope's driver,
// since it needs calls that NVIDIA has not published. But the symbol table still says where each of its functions is,
// so the start of each is overwritten, in memory alone, with a jump to warpscope's function of that name.

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>

#include "frontend/system/code_patch.hpp"
#include "frontend/system/elf_file.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"

namespace warpscope::cuda {
namespace {

bool isRuntimeCall(std::string_view name) {
  // The built-in answer to this one needs no driver, and is what the program was compiled to expect.
  if (name == "cudaRuntimeGetVersion") return false;
  return name.starts_with("cuda") || name.starts_with("__cuda");
}

/// `hasStarted` means that the object's constructors have run, and so registered its kernels with the wrong runtime.
void adopt(const std::string& path, uintptr_t base, bool hasStarted) {
  static void* const own = dlopen(installation::library().c_str(), RTLD_LAZY | RTLD_NOLOAD);
  const std::vector<ElfFunction> functions = ElfFile(path).functions();
  const auto has = [&](std::string_view name) { return std::ranges::count(functions, name, &ElfFunction::name) > 0; };
  if (!has("__cudaRegisterFatBinary")) return;
  const char* const version = has("cudaGetDeviceProperties_v2") ? "libcudart.so.12"
                              : has("cudaThreadSynchronize")    ? "libcudart.so.11.0"
                                                                : "libcudart.so.13";
  for (const auto& [name, address, size] : functions) {
    if (!isRuntimeCall(name)) continue;
    const void* const ofVersion = dlvsym(own, name.c_str(), version);
    if (const void* target = ofVersion != nullptr ? ofVersion : dlsym(own, name.c_str()))
      redirectFunction(base + address, size, target);
  }
  for (const ElfFunction& function : functions) {
    if (hasStarted && function.name.find("__sti____cudaRegisterAll") != std::string::npos)
      reinterpret_cast<void (*)()>(base + function.address)();
  }
}

/// `warpscope run` preloads the library for such a program, so this comes before the program's own constructors.
__attribute__((constructor)) void adoptPreloadingProgram() {
  constexpr std::string_view kEntry = "libwarpscope.so";
  const std::string preloaded = environmentVariable("LD_PRELOAD").value_or("");
  if (!preloaded.starts_with(kEntry)) return;
  // Else each program that this one starts would write a report too.
  setenv("LD_PRELOAD", preloaded.substr(std::min(kEntry.size() + 1, preloaded.size())).c_str(), 1);
  adopt("/proc/self/exe", _r_debug.r_map->l_addr, false);
}

}  // namespace

/// For python/sitecustomize.py, once it has loaded an extension.
extern "C" void warpscopeAdoptRuntimeOf(const char* path) {
  void* handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  link_map* object = nullptr;
  if (handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&object)) == 0)
    adopt(path, object->l_addr, true);
}

}  // namespace warpscope::cuda

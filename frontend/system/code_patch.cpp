#include "frontend/system/code_patch.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace warpscope {

// ThreadSanitizer takes code for constant, and crashes on a store to it.
__attribute__((no_sanitize("thread"))) bool redirectFunction(uintptr_t function, size_t room, const void* target) {
#ifdef __x86_64__
  // movabs $target, %r11; jmp *%r11
  unsigned char jump[] = {0x49, 0xBB, 0, 0, 0, 0, 0, 0, 0, 0, 0x41, 0xFF, 0xE3};
  std::memcpy(jump + 2, &target, sizeof target);
#else
  // ldr x16, 8; br x16; .quad target
  uint32_t jump[] = {0x58000050, 0xD61F0200, 0, 0};
  std::memcpy(jump + 2, &target, sizeof target);
#endif
  const uintptr_t page = function - function % getpagesize();
  const auto protect = [&](int access) {
    return mprotect(reinterpret_cast<void*>(page), function + sizeof jump - page, PROT_READ | access) == 0;
  };
  // Other threads may be running code in the same page.
  if (room < sizeof jump || !protect(PROT_WRITE | PROT_EXEC)) return false;
  auto* start = reinterpret_cast<char*>(function);
  std::memcpy(start, jump, sizeof jump);
  __builtin___clear_cache(start, start + sizeof jump);
  return protect(PROT_EXEC);
}

bool redirectLibcFunction(const char* name, const void* target) {
  void* const function = dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name);
  Dl_info object{};
  void* symbol = nullptr;
  if (dladdr1(function, &object, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr) return false;
  return redirectFunction(reinterpret_cast<uintptr_t>(function), static_cast<ElfW(Sym)*>(symbol)->st_size, target);
}

}  // namespace warpscope

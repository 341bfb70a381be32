#include "frontend/system/imports.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

namespace warpscope {
namespace {

std::string_view dynamicNamesOf(const link_map& object) {
  uintptr_t start = 0, size = 0;
  for (const ElfW(Dyn)* entry = object.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) start = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  // The loader relocates the address unless the table is read-only, as the vDSO's is.
  return {reinterpret_cast<const char*>(start < object.l_addr ? start + object.l_addr : start), size};
}

}  // namespace

bool programImports(std::initializer_list<std::string_view> parts) {
  Dl_info info{};
  void* found = nullptr;
  dladdr1(reinterpret_cast<const void*>(&programImports), &info, &found, RTLD_DL_LINKMAP);
  const auto* const own = static_cast<const link_map*>(found);
  const link_map* object = own;
  while (object->l_prev != nullptr) object = object->l_prev;
  for (; object != nullptr; object = object->l_next) {
    // The large libraries that we load ourselves are not worth searching.
    if (object == own || std::string_view(object->l_name).find("libLLVM") != std::string_view::npos) continue;
    const std::string_view names = dynamicNamesOf(*object);
    if (std::ranges::any_of(parts, [&](std::string_view part) { return names.find(part) != names.npos; })) return true;
  }
  return false;
}

}  // namespace warpscope

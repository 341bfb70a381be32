#include "frontend/toolchain/cuda/compile_options.hpp"

#include <fmt/core.h>

#include "sim/base/error.hpp"

namespace warpscope {

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

std::optional<Language> languageOf(std::string_view path) {
  constexpr std::pair<std::string_view, Language> kExtensions[] = {
      {".cu", Language::Cuda}, {".cpp", Language::Cpp},    {".cc", Language::Cpp},
      {".cxx", Language::Cpp}, {".c++", Language::Cpp},    {".C", Language::Cpp},
      {".c", Language::C},     {".s", Language::Assembly}, {".S", Language::Assembly}};
  for (const auto& [extension, language] : kExtensions) {
    if (path.ends_with(extension)) return language;
  }
  return std::nullopt;
}

bool isLinkInput(std::string_view path) {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  if (languageOf(file)) return false;
  return file.ends_with(".o") || file.ends_with(".obj") || file.ends_with(".cu_o") || file.ends_with(".a") ||
         file.ends_with(".so") || file.find(".so.") != std::string_view::npos;
}

CudaCompiler parseCudaCompiler(std::string_view name) {
  if (name == "clang") return CudaCompiler::Clang;
  if (name == "nvcc") return CudaCompiler::Nvcc;
  throw InputError(fmt::format("unknown compiler '{}'; the choices are clang and nvcc", name));
}

}  // namespace warpscope

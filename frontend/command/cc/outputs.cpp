#include "frontend/command/cc/outputs.hpp"

#include <algorithm>

#include "frontend/toolchain/cuda/dependency_rule.hpp"

namespace warpscope {
namespace {

bool isBinary(std::string_view start) {
  // ELF, archives, bitcode and a fat binary of nvcc's; and Mach-O and PE, since a folder may come from another system.
  constexpr std::string_view kMagic[] = {"\177ELF",          "!<arch>\n",        "!<thin>\n",        "BC\xC0\xDE",
                                         "\x50\xED\x55\xBA", "\xCF\xFA\xED\xFE", "\xCA\xFE\xBA\xBE", "MZ\x90"};
  return std::ranges::any_of(kMagic, [&](std::string_view magic) { return start.starts_with(magic); });
}

bool isPtx(std::string_view start) {
  while (start.starts_with("//") || start.starts_with('\n'))
    start.remove_prefix(std::min(start.find('\n'), start.size() - 1) + 1);
  return start.starts_with(".version");
}

bool isDependencyRule(std::string_view start) {
  if (start.starts_with("# dummy")) return true;  // Automake puts this there before the first build.
  const std::string_view target = start.substr(0, start.find(':'));
  const Words prerequisites = parseDependencyRule(start);
  // A Makefile has recipes, and a source may open with a comment that holds a colon.
  const bool isOneRule = target.find_first_of("\n;{") == std::string_view::npos && !target.starts_with("//") &&
                         !target.starts_with("/*") && !target.starts_with('#') &&
                         start.find("\n\t") == std::string_view::npos;
  const bool isOurs = start.substr(target.size()).starts_with(": \\\n  ");
  return isOneRule && !prerequisites.empty() && (isOurs || languageOf(prerequisites[0]));
}

}  // namespace

OutputKind binaryKind() { return {"a program, an object or a library", isBinary}; }

OutputKind ptxKind() {
  return {"compiled device code", [](std::string_view start) { return isPtx(start) || isBinary(start); }};
}

OutputKind preprocessedKind(const std::string& path) {
  return {"preprocessed source", [isNamedSo = path.ends_with(".i") || path.ends_with(".ii")](std::string_view start) {
            return isNamedSo || start.starts_with("# 0 \"") || start.starts_with("# 1 \"");
          }};
}

OutputKind dependencyRuleKind() { return {"a dependency rule", isDependencyRule}; }

}  // namespace warpscope

#include "frontend/toolchain/cuda/dependency_rule.hpp"

namespace warpscope {
namespace {

std::string escapedForMake(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

}  // namespace

Words parseDependencyRule(std::string_view rule) {
  Words paths(1);
  for (size_t i = std::min(rule.find(": "), rule.size()) + 1; i < rule.size() && rule[i] != '\n'; ++i) {
    const std::string_view pair = rule.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      paths.back() += rule[++i];
    } else if (rule[i] == ' ' || pair == "\\\n") {
      i += rule[i] == ' ' ? 0 : 1;
      paths.emplace_back();
    } else {
      paths.back() += rule[i];
    }
  }
  std::erase(paths, "");
  return paths;
}

std::string formatDependencyRule(const std::string& target, const Words& prerequisites, bool phonyHeaders) {
  std::string rule = escapedForMake(target) + " :";
  for (const std::string& path : prerequisites) rule += " \\\n  " + escapedForMake(path);
  rule += '\n';
  for (size_t i = 1; phonyHeaders && i < prerequisites.size(); ++i) rule += escapedForMake(prerequisites[i]) + ":\n";
  return rule;
}

}  // namespace warpscope

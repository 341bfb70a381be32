#include "frontend/cuda/runtime/source_names.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>

#include "frontend/system/files.hpp"
#include "report/source_tokens.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpscope::cuda {
namespace {

using SourceTokens = std::vector<std::string_view>;

/// A kernel's first instruction is at most this many lines from its name, and its parameters end within as many again.
constexpr size_t kHeadingLines = 40;

std::vector<std::string> linesOfSource(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) ? splitLines(tryReadFile(path).value_or(""))
                                                         : std::vector<std::string>();
}

/// The items of the list whose opening bracket is the first token.
std::vector<SourceTokens> itemsOfList(std::span<const std::string_view> tokens) {
  std::vector<SourceTokens> items(1);
  int depth = 0;
  for (const std::string_view token : tokens.subspan(1)) {
    depth += token == "(" || token == "[" || token == "<" || token == "{"   ? 1
             : token == ")" || token == "]" || token == ">" || token == "}" ? -1
                                                                            : 0;
    if (depth < 0) break;
    if (depth == 0 && token == ",") {
      items.emplace_back();
    } else {
      items.back().push_back(token);
    }
  }
  if (items.back().empty()) items.pop_back();
  return items;
}

/// A kernel's heading in its source.
struct Heading {
  size_t line = 0;
  std::vector<SourceTokens> parameters;
};

/// Takes the mention of the kernel's name that is nearest to its first instruction.
std::optional<Heading> findHeading(const KernelNaming& kernel, const std::vector<std::string>& lines) {
  std::string name = shortKernelName(kernel.signature);
  name = name.substr(0, name.find('<'));
  name = name.substr(name.rfind(':') + 1);
  // What follows a # is a comment in Python, and a directive in C++.
  const auto tokensAt = [&](size_t line) {
    return tokensOf(std::string_view(lines[line]).substr(0, lines[line].find('#')));
  };
  for (size_t step = 0; step < 2 * kHeadingLines; ++step) {
    const size_t line = kernel.start.line - 1 + (step % 2 == 0 ? -(step / 2) : step / 2 + 1);
    if (line >= lines.size()) continue;
    SourceTokens tokens = tokensAt(line);
    tokens.erase(tokens.begin(), std::ranges::find(tokens, name));
    if (tokens.empty()) continue;
    for (size_t next = line + 1; next < std::min(lines.size(), line + kHeadingLines); ++next)
      std::ranges::copy(tokensAt(next), std::back_inserter(tokens));
    const auto open = std::ranges::find(tokens, "(");
    if (open != tokens.end() && (open == tokens.begin() + 1 || tokens[1] == "<"))
      return Heading{line, itemsOfList({open, tokens.end()})};
  }
  return std::nullopt;
}

/// The "a" of `const float (*a)[N] = nullptr`. Empty for a parameter that is only a type.
std::string declaredName(SourceTokens declaration) {
  constexpr std::string_view kQualifiers[] = {"const",      "volatile", "__restrict__",
                                              "__restrict", "struct",   "__grid_constant__"};
  constexpr std::string_view kTypeWords[] = {"int", "char", "short", "long", "double"};
  std::erase_if(declaration, [&](std::string_view token) { return std::ranges::count(kQualifiers, token) != 0; });
  declaration.erase(std::ranges::find_if(declaration, [](auto token) { return token == "=" || token == "["; }),
                    declaration.end());
  if (!declaration.empty() && declaration.back() == ")") declaration.pop_back();
  if (declaration.size() < 2 || !isName(declaration.back()) || declaration[declaration.size() - 2] == ":") return {};
  return std::ranges::count(kTypeWords, declaration.back()) != 0 ? "" : std::string(declaration.back());
}

/// Numba passes an array as five values, of which the last is the data, and then as a size and a stride for each axis.
void nameNumbaParameters(KernelNaming& kernel, const Heading& heading) {
  constexpr size_t kDataField = 4;
  const SourceTokens signature = tokensOf(kernel.signature);
  const auto open = std::ranges::find(signature, "(");
  if (open == signature.end()) return;
  const std::vector<SourceTokens> types = itemsOfList({open, signature.end()});
  if (types.size() != heading.parameters.size()) return;
  std::vector<std::string> names;
  for (size_t i = 0; i < types.size() && !types[i].empty() && !heading.parameters[i].empty(); ++i) {
    const bool isArray = types[i].size() > 1 && types[i][0] == "Array";
    const std::vector<SourceTokens> arguments =
        isArray ? itemsOfList(std::span(types[i]).subspan(1)) : std::vector<SourceTokens>();
    const bool hasAxes = arguments.size() > 1 && !arguments[1].empty();
    if (hasAxes) names.resize(names.size() + kDataField);
    names.emplace_back(heading.parameters[i][0]);
    if (hasAxes)
      names.resize(names.size() +
                   2 * std::min<size_t>(std::strtoul(arguments[1][0].data(), nullptr, 10), kernel.parameters.size()));
  }
  if (names.size() == kernel.parameters.size()) kernel.parameters = std::move(names);
}

/// Numba numbers shared arrays in the order of their `tile = cuda.shared.array(...)` lines.
void nameNumbaSharedArrays(KernelNaming& kernel, std::span<const std::string> function) {
  const size_t indent = function.front().find_first_not_of(" \t");
  std::vector<std::string> names;
  for (const std::string& line : function.subspan(1)) {
    const SourceTokens tokens = tokensOf(std::string_view(line).substr(0, line.find('#')));
    if (!tokens.empty() && tokens[0] != ")" && line.find_first_not_of(" \t") <= indent) break;
    if (tokens.size() > 2 && tokens[1] == "=" && line.find("shared.array(") != std::string::npos)
      names.emplace_back(tokens[0]);
  }
  if (names.size() == kernel.sharedArrays.size()) kernel.sharedArrays = std::move(names);
}

}  // namespace

void findNamesInCpp(KernelNaming& kernel) {
  const std::vector<std::string> lines = linesOfSource(kernel.start.file);
  const std::optional<Heading> heading = findHeading(kernel, lines);
  if (heading && heading->parameters.size() == kernel.parameters.size())
    std::ranges::transform(heading->parameters, kernel.parameters.begin(), declaredName);
}

void findNamesInNumba(KernelNaming& kernel) {
  const std::vector<std::string> lines = linesOfSource(kernel.start.file);
  const std::optional<Heading> heading = findHeading(kernel, lines);
  if (!heading) return;
  nameNumbaParameters(kernel, *heading);
  nameNumbaSharedArrays(kernel, std::span(lines).subspan(heading->line));
}

}  // namespace warpscope::cuda

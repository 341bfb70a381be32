#include "frontend/system/embedded_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace warpscope {
namespace {

constexpr std::string_view kSourceHeading = "\n//@warpscope source ", kSourceLine = "\n//|";

struct FileDirective {
  size_t start, length;
  uint32_t number;
  std::string path;
};

std::optional<FileDirective> findFileDirective(const std::string& ptx, auto isWanted) {
  constexpr std::string_view kDirective = "\t.file";
  for (size_t at = 0; (at = ptx.find(kDirective, at)) != std::string::npos; ++at) {
    const std::string line = ptx.substr(at, ptx.find('\n', at) - at);
    const size_t open = line.find('"'), close = line.rfind('"');
    if (open == close) continue;
    FileDirective directive{at, line.size(), static_cast<uint32_t>(std::atoi(&line[kDirective.size()])),
                            line.substr(open + 1, close - open - 1)};
    // The folder may be a string of its own.
    if (const size_t gap = directive.path.find("\" \""); gap != std::string::npos) directive.path.replace(gap, 3, "/");
    if (isWanted(directive)) return directive;
  }
  return std::nullopt;
}

}  // namespace

std::string withSource(std::string ptx, std::string_view name, std::string_view text) {
  const std::string ending = '/' + std::string(name.substr(name.rfind('/') + 1));
  const auto file = findFileDirective(ptx, [&](const FileDirective& it) { return ('/' + it.path).ends_with(ending); });
  if (!file) return ptx;
  ptx += fmt::format("{}{}{}", kSourceHeading, file->number, kSourceLine);
  for (const char letter : text) letter == '\n' ? ptx += kSourceLine : ptx += letter;
  return ptx + '\n';
}

std::optional<EmbeddedSource> takeSource(std::string& ptx) {
  const size_t heading = ptx.find(kSourceHeading);
  if (heading == std::string::npos) return std::nullopt;
  EmbeddedSource source{.file = static_cast<uint32_t>(std::atoi(&ptx[heading + kSourceHeading.size()]))};
  size_t end = std::min(ptx.find('\n', heading + 1), ptx.size());
  while (ptx.compare(end, kSourceLine.size(), kSourceLine) == 0) {
    const size_t start = end + kSourceLine.size();
    end = std::min(ptx.find('\n', start), ptx.size());
    source.text.append(ptx, start, end - start).push_back('\n');
  }
  if (!source.text.empty()) source.text.pop_back();
  ptx.erase(heading, end - heading);
  const auto file = findFileDirective(ptx, [&](const FileDirective& it) { return it.number == source.file; });
  if (!file) return std::nullopt;
  ptx.erase(file->start, file->length);
  source.path = file->path;
  return source;
}

}  // namespace warpscope

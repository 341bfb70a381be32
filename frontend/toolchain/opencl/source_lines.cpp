#include "frontend/toolchain/opencl/source_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "frontend/system/files.hpp"
#include "frontend/toolchain/opencl/literal_lines.hpp"
#include "sim/base/text_file.hpp"

namespace warpscope::opencl {
namespace {

namespace fs = std::filesystem;

// Limits on the search, so that a huge folder does not hold up a build.
constexpr size_t kMostEntries = 2000, kMostFolders = 32;
/// A shorter file might be part of a source by chance.
constexpr size_t kShortestFile = 24;

bool mayHoldKernels(const fs::path& file) {
  const std::string extension = file.extension();
  return extension == ".cl" || extension == ".clc" || extension == ".ocl" || extension == ".opencl" ||
         extension == ".inc";
}

/// Looks for the longest file that is part of a text.
struct FileSearch {
  std::string_view text;
  std::string path;
  size_t start = 0, size = 0;

  void visit(const fs::path& place) {
    std::error_code ignored;
    if (!fs::is_regular_file(place, ignored)) return visitFolder(place, place == ".." ? 0 : 1);
    visitFile(place);
    if (place.has_parent_path()) visitFolder(place.parent_path(), 1);
  }

  void visitFolder(const fs::path& folder, int depth) {
    std::error_code error, ignored;
    std::vector<fs::path> below;
    fs::directory_iterator entry(folder, error);
    for (size_t seen = 0; !error && entry != fs::directory_iterator() && seen < kMostEntries; ++seen) {
      if (mayHoldKernels(entry->path()) && entry->is_regular_file(ignored)) {
        visitFile(entry->path());
      } else if (depth > 0 && entry->is_directory(ignored)) {
        below.push_back(entry->path());
      }
      entry.increment(error);
    }
    if (below.size() > kMostFolders) return;
    for (const fs::path& inner : below) visitFolder(inner, depth - 1);
  }

  void visitFile(const fs::path& file) {
    std::error_code ignored;
    if (fs::file_size(file, ignored) > 2 * text.size()) return;
    std::string content = tryReadFile(file).value_or("");
    content.erase(content.find_last_not_of(" \t\r\n") + 1);
    // Python drops carriage returns as it reads.
    if (text.find('\r') == std::string_view::npos) std::erase(content, '\r');
    const size_t found = text.find(content);
    if (content.size() < kShortestFile || content.size() <= size || found == std::string_view::npos) return;
    if (found != 0 && text[found - 1] != '\n') return;
    path = fs::absolute(file).lexically_normal();
    start = found;
    size = content.size();
  }
};

std::string lineDirective(size_t line, std::string_view name) {
  std::string escaped;
  for (const char letter : name) {
    const bool isPlain = letter != '"' && letter != '\\' && letter != '\n';
    escaped += isPlain ? std::string(1, letter) : fmt::format("\\{:03o}", letter);
  }
  return fmt::format("#line {} \"{}\"\n", line, escaped);
}

std::string numbered(std::string_view text, size_t firstLine, std::string_view name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return lineDirective(firstLine, name).append(text);
}

bool isHostSource(const fs::path& file) {
  constexpr std::string_view kExtensions[] = {".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp", ".py"};
  std::error_code ignored;
  return std::ranges::count(kExtensions, file.extension().string()) != 0 && fs::is_regular_file(file, ignored);
}

/// Gives each line the line and the columns that it has in a host's source. Empty if none of `places` spells it out.
std::string withLinesOfLiteral(std::string_view text, const std::vector<std::string>& places) {
  if (text.size() < kShortestFile || toUtf8(text) != text) return {};
  const std::vector<std::string> lines = splitLines(text);
  for (const std::string& place : places) {
    if (!isHostSource(place)) continue;
    const std::vector<LiteralPlace> found = findLiteral(lines, splitLines(tryReadFile(place).value_or("")));
    if (found.empty()) continue;
    const std::string path = fs::absolute(place).lexically_normal();
    std::string marked;
    for (size_t i = 0, next = SIZE_MAX; i < lines.size(); ++i) {
      // Nothing may come between the parts of a line that a backslash continues.
      if (i == 0 || !lines[i - 1].ends_with('\\')) {
        if (found[i].line != next) marked += lineDirective(found[i].line + 1, path);
        marked.append(found[i].column, ' ');
        next = found[i].line;
      }
      ++next;
      marked += lines[i] + '\n';
    }
    return marked;
  }
  return {};
}

}  // namespace

std::string withOwnLines(const SourceText& source) { return numbered(source.text, 1, source.name); }

std::string withLinesOfFile(const SourceText& source, const std::vector<std::string>& places) {
  const std::string_view text = source.text;
  FileSearch file{text};
  for (const std::string& place : places) file.visit(place);
  if (file.size == 0) {
    std::string marked = withLinesOfLiteral(text, places);
    return marked.empty() ? withOwnLines(source) : marked;
  }
  const size_t end = std::min(text.find('\n', file.start + file.size), text.size() - 1) + 1;
  return numbered(text.substr(0, file.start), 1, source.name) +
         numbered(text.substr(file.start, end - file.start), 1, file.path) + '\n' +
         numbered(text.substr(end), std::ranges::count(text.substr(0, end), '\n') + 1, source.name);
}

}  // namespace warpscope::opencl

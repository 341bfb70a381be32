#include "frontend/command/learn/file_names.hpp"

#include <algorithm>
#include <regex>

namespace warpscope::learn {
namespace {

bool endsWithAny(const std::filesystem::path& path, std::initializer_list<std::string_view> endings) {
  const std::string name = lowerCase(path.filename());
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

}  // namespace

std::string lowerCase(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

bool isClutter(const std::filesystem::path& path) {
  const std::string name = lowerCase(path.filename());
  return name.starts_with('.') || name == "__macosx" || name == "thumbs.db" || name == "desktop.ini" ||
         endsWithAny(path, {"~", "#", ".bak", ".orig", ".swp", ".cu.old", ".cu.save", ":zone.identifier"});
}

bool isCudaSource(const std::filesystem::path& path) { return endsWithAny(path, {".cu"}); }
bool isHeader(const std::filesystem::path& path) {
  return endsWithAny(path, {".cuh", ".h", ".hh", ".hpp", ".inc", ".inl"});
}
bool isZip(const std::filesystem::path& path) { return endsWithAny(path, {".zip"}); }

bool isArchive(const std::filesystem::path& path) {
  return isZip(path) || endsWithAny(path, {".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz"});
}

Original originalOf(const std::string& name, bool isFolder) {
  static const std::regex kExtension(R"((.+?)((?:\.tar)?\.\w+))"), kNumbered(R"((.+?) ?\((\d{1,6})\))"),
      kBackup(R"((.+?)(?:(?: -)? copy(?: \d+| \(\d+\))?| \(copy\)|[-_.](?:copy|old|bak|backup|orig))|copy of (.+))",
              std::regex::icase);
  Original original{name};
  std::smatch parts;
  if (!isFolder && std::regex_match(name, parts, kExtension)) original = {parts[1], parts[2]};
  const std::string stem = original.stem;
  if (std::regex_match(stem, parts, kBackup)) return {parts[parts[1].matched ? 1 : 2], original.extension, -1};
  if (std::regex_match(stem, parts, kNumbered)) return {parts[1], original.extension, std::stoll(parts[2])};
  return original;
}

}  // namespace warpscope::learn

#include "frontend/toolchain/cuda/includes.hpp"

#include <sys/stat.h>

#include <set>

#include "frontend/system/files.hpp"
#include "frontend/toolchain/cuda/source_tokens.hpp"

namespace warpscope {
namespace {

/// What follows each `#include` or `__has_include(`, with its opening quote or bracket and without the closing one.
Words includedNames(std::string_view text) {
  Words names;
  const std::vector<SourceToken> tokens = tokenizeSource(text);
  for (size_t i = 2; i < tokens.size(); ++i) {
    if (tokens[i].directive == 0 || (tokens[i - 1].text != "include" && tokens[i - 2].text != "__has_include"))
      continue;
    const std::string_view rest = text.substr(tokens[i].offset);
    if (rest[0] == '"' || rest[0] == '<') names.emplace_back(rest.substr(0, rest.find_first_of("\">\n", 1)));
  }
  return names;
}

class HeaderCollector {
 public:
  explicit HeaderCollector(const CompileOptions& options) : folders_(options.includeFolders) {
    append(folders_, options.systemIncludeFolders);
    std::erase(folders_, "/usr/include");
  }

  /// Whether there is such a file.
  bool add(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
    if (!seen_.emplace(status.st_dev, status.st_ino).second) return true;
    files.push_back({path, tryReadFile(path).value_or("")});
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    for (const std::string& name : includedNames(files.back().text)) {
      if (name[0] == '<' || !add(folder + name.substr(1))) search(name.substr(1));
    }
    return true;
  }

  void search(const std::string& name) {
    if (name.starts_with('/') && add(name)) return;
    for (const std::string& folder : folders_) {
      if (add(std::string(folder).append("/").append(name))) return;
    }
  }

  std::vector<SourceFile> files;

 private:
  Words folders_;
  std::set<std::pair<dev_t, ino_t>> seen_;
};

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

std::vector<SourceFile> readWithHeaders(const std::string& source, const CompileOptions& options) {
  HeaderCollector collector(options);
  collector.add(source);
  for (const std::string& header : options.forcedIncludes) {
    if (!collector.add(header)) collector.search(header);
  }
  return std::move(collector.files);
}

Words parseDependencyRule(std::string_view rule) {
  Words paths(1);
  for (size_t i = std::min(rule.find(": "), rule.size()) + 1; i < rule.size(); ++i) {
    const std::string_view pair = rule.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      paths.back() += rule[++i];
    } else if (rule[i] == ' ' || rule[i] == '\n' || pair == "\\\n") {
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

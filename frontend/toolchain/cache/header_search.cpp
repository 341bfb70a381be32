#include "frontend/toolchain/cache/header_search.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "frontend/system/files.hpp"
#include "frontend/system/process.hpp"

namespace warpscope {
namespace {

using Names = std::set<std::string>;

constexpr const char* kFolderVariables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
constexpr const char* kFlagVariables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};

/// With the flags that nvcc takes from the environment, and without the quotes around those that it passes on.
std::vector<std::string> allFlags(std::vector<std::string> words) {
  for (const char* variable : kFlagVariables) {
    std::istringstream flags(environmentVariable(variable).value_or(""));
    for (std::string flag; flags >> flag;) words.push_back(flag);
  }
  for (std::string& word : words) {
    if (word.starts_with('"') && word.ends_with('"')) word = word.substr(1, word.size() - 2);
  }
  std::erase(words, "-Xcompiler");
  return words;
}

Names valuesOf(const std::vector<std::string>& words, std::initializer_list<std::string_view> flags) {
  Names values;
  for (size_t i = 0; i < words.size(); ++i) {
    for (const std::string_view flag : flags) {
      if (!words[i].starts_with(flag)) continue;
      values.insert(words[i] == flag && i + 1 < words.size() ? words[i + 1] : words[i].substr(flag.size()));
    }
  }
  return values;
}

Names searchFolders(const std::vector<std::string>& words) {
  Names folders = valuesOf(words, {"-I", "-isystem", "-iquote", "-idirafter"});
  for (const char* variable : kFolderVariables) folders.merge(foldersInVariable(variable));
  if (!valuesOf(words, {"-include", "-imacros"}).empty()) folders.insert(".");
  return folders;
}

/// Its headers come and go together, in packages.
bool isSystemFile(std::string_view path) {
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") || path.starts_with("/usr/bin/");
}

bool isNameCharacter(unsigned char c) { return std::isalnum(c) != 0 || c >= 0x80 || c == '_'; }

/// Reads preprocessor directives, whether or not their `#if` holds.
class DirectiveReader {
 public:
  void read(std::string_view text) {
    for (const char* word : {"__TIME__", "__DATE__", "__TIMESTAMP__", ".incbin"})
      isUnrepeatable |= text.find(word) != std::string_view::npos;
    for (size_t at = 0; (at = text.find('#', at)) != std::string_view::npos;) {
      size_t end = at;
      do {
        end = std::min(text.find('\n', end + 1), text.size());
      } while (end < text.size() && (text[end - 1] == '\\' || text.substr(0, end).ends_with("\\\r")));
      readDirective(text.substr(at + 1, end - at - 1));
      at = end;
    }
  }

  Names included;   ///< Spelled out after `#include` or in `__has_include`.
  Names mentioned;  ///< Anything else that looks like a header's name, for a macro to pass on.
  bool asksByMacro = false, isUnrepeatable = false;

 private:
  void readDirective(std::string_view line) {
    bool wantsName = false;
    std::string_view previous;
    for (size_t at = 0; at < line.size();) {
      const size_t close = line[at] == '"' || line[at] == '<' ? line.find(line[at] == '<' ? '>' : '"', at + 1) : 0;
      if (close != 0 && close != std::string_view::npos) {
        const std::string_view name = line.substr(at + 1, close - at - 1);
        const bool isPlausible = !name.empty() && name.find_first_of("()\\%") == std::string_view::npos;
        if (wantsName || isPlausible) (wantsName ? included : mentioned).emplace(name);
        // Elsewhere a `<` may be a comparison, with a `__has_include` behind it.
        at = std::exchange(wantsName, false) || line[at] == '"' ? close + 1 : at + 1;
      } else if (isNameCharacter(line[at])) {
        size_t end = at;
        while (end < line.size() && (isNameCharacter(line[end]) || line[end] == '.' || line[end] == '/')) ++end;
        const std::string_view word = line.substr(at, end - at);
        if (word.find('.') != std::string_view::npos) mentioned.emplace(word);
        asksByMacro |= wantsName && previous.starts_with("__has_");
        const bool isCall = line.substr(end).starts_with('(') || line.substr(end).starts_with(" (");
        const bool isQuestion = (word.starts_with("__has_include") || word == "__has_embed") && previous != "define";
        wantsName = previous.empty() ? word.starts_with("include") || word == "import" : isQuestion && isCall;
        previous = word;
        at = end;
      } else {
        ++at;
      }
    }
  }
};

/// One missing folder stands for all that could be inside it.
std::string firstMissingPart(const std::string& folder, const std::string& name) {
  std::string path = name.starts_with('/') ? name : folder + '/' + name;
  for (size_t end = path.size() - name.size(); (end = path.find('/', end + 1)) != std::string::npos;) {
    if (!fileExists(path.substr(0, end))) return path.substr(0, end);
  }
  return path;
}

}  // namespace

Names foldersInVariable(const char* name) {
  const auto value = environmentVariable(name);
  Names folders;
  std::istringstream list(value ? *value + ':' : "");
  for (std::string folder; std::getline(list, folder, ':');) folders.insert(folder.empty() ? "." : folder);
  return folders;
}

std::string compilerKey(const std::vector<std::string>& command) {
  std::string key = toolStamp(command.at(0));
  const std::vector<std::string> words = allFlags(command);
  for (const std::string& word : words) key += word + '\0';
  for (const char* variable : kFolderVariables) key += environmentVariable(variable).value_or("") + '\0';
  for (const std::string& folder : searchFolders(words)) key += absolutePath(folder) + '\0';
  return key;
}

void traceHeaderSearch(BuildResult& result, const std::vector<std::string>& command, std::string_view input) {
  const std::vector<std::string> words = allFlags(command);
  Names folders = searchFolders(words), names = valuesOf(words, {"-include", "-imacros"});
  folders.insert(
      {"/usr/local/include", "/usr/include", "/usr/include/x86_64-linux-gnu", "/usr/include/aarch64-linux-gnu"});
  if (!input.empty()) folders.insert(".");

  DirectiveReader reader;
  reader.read(input);
  for (const std::string& macro : valuesOf(words, {"-D"})) reader.read("#define " + macro);
  for (const std::string& path : result.dependencies) {
    reader.read(tryReadFile(path).value_or(""));
    if (!isSystemFile(path))
      folders.insert(path.find('/') == std::string::npos ? "." : path.substr(0, path.rfind('/')));
  }
  // A header that `#include MACRO` found has a name that its path ends with.
  for (const std::string& path : result.dependencies) {
    const auto isSpelledOut = [&](const std::string& name) { return path.ends_with('/' + name); };
    if (isSystemFile(path) && std::ranges::any_of(reader.included, isSpelledOut)) continue;
    for (size_t slash = 0; (slash = path.find('/', slash)) != std::string::npos;) names.insert(path.substr(++slash));
    names.insert(path);
  }
  names.merge(reader.included);
  if (reader.asksByMacro) names.merge(reader.mentioned);

  Names places;
  for (const std::string& folder : folders) {
    for (const std::string& name : names) places.insert(firstMissingPart(folder, name));
  }
  result.searched.assign(places.begin(), places.end());
  result.servesOnce = reader.isUnrepeatable;
}

}  // namespace warpscope

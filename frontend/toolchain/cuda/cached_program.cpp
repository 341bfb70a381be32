#include "frontend/toolchain/cuda/cached_program.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <sstream>

#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/toolchain/cache/header_search.hpp"
#include "frontend/toolchain/cuda/compiler_flags.hpp"
#include "frontend/toolchain/cuda/dependency_rule.hpp"
#include "frontend/toolchain/cuda/toolchain.hpp"

namespace warpscope {
namespace {

/// The source's text is in the key, so that going back to an earlier version finds its object.
std::string objectKey(const Source& source, const Words& compiler) {
  requireReadable(source.path, kMaxSourceFileBytes);
  return compilerKey(compiler) + toolStamp(passPlugin()) + toolStamp(dialectPlugin()) +
         toolStamp(installation::program()) + source.path + '\0' + absolutePath(source.path) + '\0' +
         contentHash(readFile(source.path));
}

std::string programKey(const Words& linker) {
  std::string key = toolStamp(linker.at(0));
  for (const std::string& word : linker) key += word + '\0';
  for (const char* variable : {"LIBRARY_PATH", "LD_RUN_PATH"}) key += environmentVariable(variable).value_or("") + '\0';
  return key;
}

/// The folders that a linker searches before the system's own.
std::set<std::string> libraryFolders(const Words& linker) {
  std::set<std::string> folders = foldersInVariable("LIBRARY_PATH");
  folders.insert("/usr/local/lib");
  std::string previous;
  for (const std::string& word : linker) {
    std::istringstream parts(word);
    for (std::string part; std::getline(parts, part, word.starts_with("-Wl,") ? ',' : '\0');) {
      if (part == "-Wl") continue;
      if (previous == "-L" || previous == "--library-path") folders.insert(part);
      for (const std::string_view flag : {"-L", "--library-path="}) {
        if (part.starts_with(flag) && part != flag) folders.insert(part.substr(flag.size()));
      }
      previous = part;
    }
  }
  return folders;
}

/// Links, and adds the libraries that the linker read and the places where a new one would hide them.
BuildResult linkAndTrace(Words inputs, const std::string& output, const CompileOptions& options) {
  const std::set<std::string> folders = libraryFolders(linkCommand(inputs, "", options));
  const TemporaryFolder scratch;
  append(inputs, {"-Xlinker", "--dependency-file=" + scratch.file("rule")});
  BuildResult result = link(inputs, output, options);
  for (const std::filesystem::path path : parseDependencyRule(readFile(scratch.file("rule")))) {
    const auto isThis = [&](const std::string& file) { return isSameFile(file, path); };
    if (std::ranges::none_of(result.dependencies, isThis)) result.libraries.push_back(path);
    // In one folder a shared library is taken before an archive.
    const std::filesystem::path shared = path.filename().replace_extension("so");
    result.searched.push_back(path.parent_path() / shared);
    for (const std::string& folder : folders)
      append(result.searched, {folder / path.filename(), folder / shared, (folder / shared).replace_extension("a")});
  }
  return result;
}

std::string showWarnings(const BuildCache::Entry& entry) {
  std::fputs(entry.warnings.c_str(), stderr);
  return entry.path;
}

}  // namespace

std::string cachedObject(const Source& source, const CompileOptions& options) {
  const Words compiler = compilerWords(source, options);
  const auto build = [&](const std::string& output) {
    BuildResult result = compile(source, Product::Object, output, options);
    traceHeaderSearch(result, compiler);
    return result;
  };
  return showWarnings(BuildCache().get(objectKey(source, compiler), fileStem(source.path) + ".o", build));
}

std::string cachedProgram(const std::vector<Source>& sources, const Words& linkInputs, const CompileOptions& options) {
  Words inputs;
  inputs.reserve(sources.size() + linkInputs.size());
  for (const Source& source : sources) inputs.push_back(cachedObject(source, options));
  append(inputs, linkInputs);

  const std::string key = programKey(linkCommand(inputs, "", options));
  const auto build = [&](const std::string& output) { return linkAndTrace(inputs, output, options); };
  return showWarnings(BuildCache().get(key, sources.empty() ? "program" : fileStem(sources[0].path), build));
}

}  // namespace warpscope

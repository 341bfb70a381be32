#include "frontend/toolchain/cuda/cached_program.hpp"

#include <cstdio>

#include "frontend/system/files.hpp"
#include "frontend/toolchain/cuda/includes.hpp"
#include "frontend/toolchain/cuda/toolchain.hpp"

namespace warpscope {
namespace {

/// The headers are found anew each time, so that one that has come to hide another changes the key.
std::string objectKey(const Source& source, const CompileOptions& options) {
  std::string key = toolchainIdentity(source, options) + source.path + '\0';
  for (const SourceFile& file : readWithHeaders(source.path, options)) {
    key += absolutePath(file.path) + '\0' + contentHash(file.text);
  }
  return key;
}

std::string showWarnings(const BuildCache::Entry& entry) {
  std::fputs(entry.warnings.c_str(), stderr);
  return entry.path;
}

}  // namespace

std::string cachedObject(const Source& source, const CompileOptions& options) {
  const auto build = [&](const std::string& output) { return compile(source, Product::Object, output, options); };
  return showWarnings(BuildCache().get(objectKey(source, options), fileStem(source.path) + ".o", build));
}

std::string cachedProgram(const std::vector<Source>& sources, const Words& linkInputs, const CompileOptions& options) {
  Words inputs;
  inputs.reserve(sources.size() + linkInputs.size());
  for (const Source& source : sources) inputs.push_back(cachedObject(source, options));
  append(inputs, linkInputs);

  std::string key;
  for (const std::string& word : linkCommand(inputs, "", options)) key += word + '\0';
  const auto build = [&](const std::string& output) { return link(inputs, output, options); };
  return showWarnings(BuildCache().get(key, sources.empty() ? "program" : fileStem(sources[0].path), build));
}

}  // namespace warpscope

#include "frontend/toolchain/cuda/translated_sources.hpp"

#include <fmt/core.h>

#include "frontend/system/installation.hpp"
#include "frontend/toolchain/cuda/error_repairs.hpp"

namespace warpscope {

TranslatedSources::TranslatedSources(std::vector<SourceFile> files) : originals_(std::move(files)) {
  for (const SourceFile& file : originals_) copies_.push_back({file.path, translateNvccDialect(file.text)});
}

Words TranslatedSources::writeCopies(const TemporaryFolder& folder) const {
  Words flags;
  // Only the errors that clang prints get mended, and it would stop at 20.
  if (isRepaired_)
    flags = {"-ferror-limit=200", "-include", installation::cudaIncludeFolder() + "/warpscope/nvcc_dialect.h"};
  for (size_t i = 0; i < copies_.size(); ++i) {
    if (copies_[i].text == originals_[i].text) continue;
    const std::string copy = folder.file(contentHash(copies_[i].path));
    writeFileAtomically(copy, copies_[i].text);
    append(flags, {"-Xclang", "-remap-file", "-Xclang", fmt::format("{};{}", copies_[i].path, copy)});
  }
  return flags;
}

bool TranslatedSources::repair(std::string_view diagnostics) {
  const std::vector<CompileError> errors = parseCompileErrors(diagnostics);
  // These rewrite every place at once, and must not meet their own output.
  DialectRepairs wanted = DialectRepairs::suggestedBy(diagnostics);
  wanted.deviceLaunches &= !made_.deviceLaunches;
  wanted.sharedConstructors &= !made_.sharedConstructors;
  made_.deviceLaunches |= wanted.deviceLaunches;
  made_.sharedConstructors |= wanted.sharedConstructors;

  bool changed = false;
  for (SourceFile& copy : copies_) {
    std::string text = repairErrors(copy, errors);
    if (wanted.any()) text = translateNvccDialect(text, wanted);
    changed |= text != copy.text;
    copy.text = std::move(text);
  }
  isRepaired_ |= changed;
  return changed;
}

}  // namespace warpscope

#pragma once

#include "frontend/system/files.hpp"
#include "frontend/toolchain/cuda/includes.hpp"
#include "frontend/toolchain/cuda/nvcc_dialect.hpp"

namespace warpscope {

/// A CUDA source and its headers, as clang is to read them.
class TranslatedSources {
 public:
  explicit TranslatedSources(std::vector<SourceFile> files);

  /// Gives the flags that make clang read the copies under the names of the originals.
  Words writeCopies(const TemporaryFolder& folder) const;

  /// Mends what clang rejected in the last copies and nvcc would take. False if there is nothing of the kind.
  bool repair(std::string_view diagnostics);

 private:
  std::vector<SourceFile> originals_, copies_;
  DialectRepairs made_;
  bool isRepaired_ = false;
};

}  // namespace warpscope

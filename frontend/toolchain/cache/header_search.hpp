#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/toolchain/cache/build_cache.hpp"

/// A compiler reports the files that it read, but not the places where it found nothing. A new file in one of those
/// changes the product too.
namespace warpscope {

/// The folders in a variable such as CPATH. An empty entry is the working folder.
std::set<std::string> foldersInVariable(const char* name);

/// For a key: a C compiler's command line, with the compiler's stamp and the variables that lead it to headers.
std::string compilerKey(const std::vector<std::string>& command);

/// Adds every place where `command` may have looked for a header, and whether the product holds the time. `input` is
/// the source if that came on stdin. It errs towards too many places, which at worst costs a needless build.
void traceHeaderSearch(BuildResult& result, const std::vector<std::string>& command, std::string_view input = {});

}  // namespace warpscope

#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Where warpscope's own files are. Every path is absolute and found from the running program or library, so an
/// installation can be moved.
namespace warpscope::installation {

std::string_view version();

std::string root();
std::string program();            ///< bin/warpscope
std::string libraryFolder();      ///< lib/warpscope
std::string library();            ///< lib/warpscope/libwarpscope.so
std::string includeFolder();      ///< include
std::string cudaIncludeFolder();  ///< include/warpscope/cuda
std::string standInToolkit();     ///< lib/warpscope/toolkit, which has the shape of a CUDA toolkit
std::string dataFolder();         ///< share/warpscope

/// lib/warpscope/bundled, with clang and its libraries. Only the self-contained archive has it.
std::string bundleFolder();

/// A writable folder for results that can be made again, created if need be. It is the first that works of
/// $WARPSCOPE_CACHE, $XDG_CACHE_HOME/warpscope, ~/.cache/warpscope and a private folder among the temporary files.
std::string cacheFolder();

/// A program of NVIDIA's optional toolkit, such as "nvcc" or "ptxas", and never warpscope's stand-in for it.
/// $WARPSCOPE_TOOLKIT names the toolkit's folder, or is "none"; without it, PATH and then $CUDA_HOME are searched.
std::optional<std::string> toolkitProgram(std::string_view name);

/// The folder with that toolkit's `include` and libraries. nvcc is asked, since the one found may be a wrapper script.
std::optional<std::string> toolkitHome();

/// The clang that warpscope compiles with: $WARPSCOPE_CLANG, the bundled one, or version 19 from PATH. Throws
/// InputError if it is missing.
std::string clang();

}  // namespace warpscope::installation

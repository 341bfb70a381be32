#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

enum class Language { Cuda, Cpp, C, Assembly };
enum class CudaCompiler { Clang, Nvcc };

/// Goes by the extension. Empty for objects, libraries and anything else that is not compiled.
std::optional<Language> languageOf(std::string_view path);

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes);

/// An object, an archive or a shared library.
bool isLinkInput(std::string_view path);

/// Throws InputError unless `name` is "clang" or "nvcc".
CudaCompiler parseCudaCompiler(std::string_view name);

struct Source {
  std::string path;
  Language language = Language::Cuda;
};

/// PTX is always made for this architecture, whose instructions include those of all the earlier ones.
inline constexpr unsigned kNewestArchitecture = 90;
inline constexpr unsigned kOldestToolkitArchitecture = 75;

/// The version of CUDA that programs and build systems are told they have.
inline constexpr unsigned kCudaMajorVersion = 13, kCudaMinorVersion = 0, kCudaBuildNumber = 0;

struct CompileOptions {
  CudaCompiler compiler = CudaCompiler::Clang;
  Words includeFolders, systemIncludeFolders;
  Words forcedIncludes;
  Words macros;                                 ///< Whole -D and -U flags, in order.
  std::string standard;                         ///< "c++20"; empty for the default.
  std::string hostCompiler;                     ///< For C and C++ sources and for linking; empty for the default.
  Words hostFlags;                              ///< In GCC's spelling.
  unsigned architecture = kNewestArchitecture;  ///< Gives __CUDA_ARCH__.
  unsigned oldestArchitecture = 0;              ///< Of those named; 0 if none was. An older card cannot run the code.
  unsigned maxRegisters = 0;                    ///< 0 for no limit.
  bool hopperFeatures = false;                  ///< sm_90a was named, which adds `wgmma` and `setmaxnreg`.
  bool deviceDebug = false;
  bool fastMath = false, flushDenormals = false, preciseDivision = true, preciseSquareRoot = true,
       fuseMultiplyAdd = true;
  bool relocatable = false;
  bool perThreadDefaultStream = false;
  bool colorDiagnostics = false;
};

}  // namespace warpscope

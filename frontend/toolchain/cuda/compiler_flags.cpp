#include "frontend/toolchain/cuda/compiler_flags.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <sstream>

#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"
#include "frontend/toolchain/cuda/nvidia_libraries.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

std::string nvcc() {
  if (auto found = installation::toolkitProgram("nvcc")) return *found;
  throw InputError("--compiler nvcc needs NVIDIA's CUDA toolkit, and nvcc was not found on PATH or under CUDA_HOME");
}

bool holdsOwnHeaders(const std::string& folder) { return isSameFile(folder, installation::cudaIncludeFolder()); }

Words preprocessorFlags(const CompileOptions& options) {
  Words flags{"-D__WARPSCOPE__"};
  if (options.perThreadDefaultStream) flags.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  append(flags, options.macros);
  const auto addFolders = [&](const char* flag, const Words& folders) {
    for (const std::string& folder : folders) {
      // Each compiler can read only its own CUDA headers.
      const bool isForeign = options.compiler == CudaCompiler::Nvcc ? holdsOwnHeaders(folder) : isToolkitFolder(folder);
      if (!isForeign) append(flags, {flag, folder});
    }
  };
  addFolders("-I", options.includeFolders);
  addFolders("-isystem", options.systemIncludeFolders);
  for (const std::string& header : options.forcedIncludes) append(flags, {"-include", header});
  append(flags, {"-isystem", installation::includeFolder()});
  return flags;
}

/// Thrust, CUB and libcu++, if the set-up put them there. Otherwise the system's own are found.
std::string ccclFolder() { return installation::includeFolder() + "/warpscope/cccl"; }

/// CUDA's headers, for a file that is no CUDA source.
Words cudaHeaderFlags(const CompileOptions& options) {
  const auto home = options.compiler == CudaCompiler::Nvcc ? installation::toolkitHome() : std::nullopt;
  if (!home || !fileExists(*home + "/include/cuda_runtime_api.h"))
    return {"-isystem", installation::cudaIncludeFolder(), "-isystem", ccclFolder()};
  if (*home == "/usr") return {};  // Naming /usr/include would put it before the C++ library's own folders.
  return {"-isystem", *home + "/include", "-isystem", *home + "/include/cccl"};
}

/// An MPI wrapper does not compile the CUDA sources, but they need its headers.
Words mpiFlags(const CompileOptions& options) {
  if (options.hostCompiler.find("mpi") == std::string::npos || !findProgram(options.hostCompiler)) return {};
  Words flags;
  std::istringstream shown(runProcess({.arguments = {options.hostCompiler, "-show"}}).out);
  for (std::string word; shown >> word;) {
    if (word.starts_with("-I")) append(flags, {"-isystem", word.substr(2)});
  }
  return flags;
}

/// Arm's is unsigned by default, and most programs were written for x86-64.
constexpr const char* kSignedChar = "-fsigned-char";

Words nvccMacros() {
  return {"-D__NVCC__", fmt::format("-D__CUDACC_VER_MAJOR__={}", kCudaMajorVersion),
          fmt::format("-D__CUDACC_VER_MINOR__={}", kCudaMinorVersion),
          fmt::format("-D__CUDACC_VER_BUILD__={}", kCudaBuildNumber)};
}

/// Clang calls these errors or warns of them, where nvcc and GCC let them pass.
Words leniencyFlags() {
  return {"-Wno-register",
          "-Wno-c++11-narrowing",
          "-Wno-reserved-user-defined-literal",
          "-Wno-error=non-pod-varargs",
          "-Wno-error=address-of-temporary",
          "-Wno-error=dynamic-exception-spec",
          "-Wno-error=enum-constexpr-conversion",
          "-Wno-missing-template-arg-list-after-template-kw",
          "-Wno-invalid-constexpr",
          "-Wno-invalid-source-encoding",
          "-Wno-vla-cxx-extension",
          "-Wno-writable-strings",
          "-Wno-unknown-cuda-version",
          "-Wno-unknown-warning-option",
          "-Wno-ignored-optimization-argument",
          "-Wno-pass-failed",
          "-Qunused-arguments",
          "-fno-strict-return"};
}

std::string cudaStandard(const CompileOptions& options) {
  if (options.standard.empty()) return "-std=gnu++17";
  const std::string year = options.standard.substr(options.standard.rfind('+') + 1);
  // CUDA's headers need C++11, and nvcc keeps GCC's extensions on.
  return "-std=gnu++" + (year == "98" || year == "03" ? "11" : year);
}

/// That of any version of LLVM serves.
std::optional<std::string> openMpHeader() {
  std::optional<std::string> header;
  glob_t found{};
  if (glob("/usr/lib/llvm-*/lib/clang/*/include/omp.h", 0, nullptr, &found) == 0) header = found.gl_pathv[0];
  globfree(&found);
  return header;
}

Words clangCudaCommand(const CompileOptions& options) {
  Words command{installation::clang(), "--driver-mode=g++", "-x", "cuda", "-nocudainc", "-nocudalib",
                // A toolkit that happens to be installed must change nothing.
                "--cuda-path=" + installation::libraryFolder(), "-Xclang", "-target-sdk-version=12.0",
                fmt::format("--cuda-gpu-arch=sm_{}{}", kNewestArchitecture, options.hopperFeatures ? "a" : ""),
                "--cuda-feature=+ptx83", "-fpass-plugin=" + passPlugin(), cudaStandard(options), "-D__CUDACC__",
                "-D__CUDACC_EXTENDED_LAMBDA__", fmt::format("-D__CUDA_ARCH_LIST__={}0", options.architecture),
                "-isystem", installation::cudaIncludeFolder(), "-include",
                installation::cudaIncludeFolder() + "/cuda_runtime.h"};
  append(command, nvccMacros());
  append(command, leniencyFlags());
  command.emplace_back(kSignedChar);
  // Later versions spell the names of some templates in a way that GCC 12 neither makes nor can read.
  command.emplace_back("-fclang-abi-compat=17");
  // For CCCL, whose type traits declare variadic functions, and which wants more 8-bit types than cuda_fp8.h has here.
  // Its own ranges would stand in the report of a program that has named none.
  append(command,
         {"-Xclang", "-fcuda-allow-variadic-functions", "-DCCCL_DISABLE_NVFP8_SUPPORT", "-DCCCL_DISABLE_NVTX"});
  // As nvcc does. The optimiser may leave no trace of such a variable for the checks to find.
  append(command, {"-Wuninitialized", "-Wno-sometimes-uninitialized", "-Wno-uninitialized-const-reference",
                   "-Wno-static-self-init", "-Wno-error=uninitialized"});
  // GCC has this header with or without -fopenmp.
  if (const auto header = openMpHeader()) append(command, {"-idirafter", header->substr(0, header->rfind('/'))});
  append(command, preprocessorFlags(options));
  append(command, {"-isystem", ccclFolder()});
  append(command, mpiFlags(options));
  if (options.relocatable) command.emplace_back("-D__CUDACC_RDC__");
  if (options.fastMath) command.emplace_back("-D__USE_FAST_MATH__");
  if (options.flushDenormals) command.emplace_back("-D__CUDA_FTZ=1");
  if (!options.fuseMultiplyAdd) command.emplace_back("-D__WARPSCOPE_NO_FMAD");
  if (options.colorDiagnostics) command.emplace_back("-fcolor-diagnostics");
  return command;
}

/// The return address of a call to the runtime must lead to the user's line, and a copy's address to its variable.
Words hostLineFlags() { return {"-g", "-fno-optimize-sibling-calls"}; }

Words deviceArithmeticFlags(const CompileOptions& options) {
  Words flags{options.fuseMultiplyAdd ? "-ffp-contract=fast" : "-ffp-contract=off"};
  flags.emplace_back("-fcomplex-arithmetic=improved");    // The full kind calls a library that devices lack.
  flags.emplace_back("-fno-strict-float-cast-overflow");  // `int best = INFINITY` saturates on a card.
  if (options.flushDenormals) flags.emplace_back("-fgpu-flush-denormals-to-zero");
  if (!options.preciseDivision)
    append(flags, {"-mllvm", options.fastMath ? "-nvptx-prec-divf32=0" : "-nvptx-prec-divf32=1"});
  if (!options.preciseSquareRoot) append(flags, {"-mllvm", "-nvptx-prec-sqrtf32=0"});
  return flags;
}

/// Without the GCC flags that clang refuses.
Words clangHostFlags(const CompileOptions& options) {
  Words flags = options.hostFlags;
  std::erase_if(flags, [](const std::string& flag) {
    return startsWithAny(flag, {"-std=", "-fopt-info", "-fno-gnu-unique", "-fconcepts", "-ftree-", "-fext-numeric",
                                "-fcx-", "-fno-var-tracking", "-flto", "-fno-fat-lto"});
  });
  return flags;
}

}  // namespace

std::map<std::string, std::string> compilerEnvironment(const CompileOptions& options) {
  const auto path = environmentVariable("CPATH");
  if (options.compiler != CudaCompiler::Nvcc || !path) return {};
  std::string others;
  std::istringstream folders(*path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!holdsOwnHeaders(folder)) others += (others.empty() ? "" : ":") + folder;
  }
  return {{"CPATH", others}};
}

Words openMpLinkFlags(const CompileOptions& options) {
  if (std::ranges::find(options.hostFlags, "-fopenmp") == options.hostFlags.end()) return {};
  const auto header = openMpHeader();
  return header ? Words{"-L" + header->substr(0, header->find("/clang/"))} : Words{};
}

Words deviceOptimisationFlags() {
  Words flags{"-O3", "-fno-vectorize", "-fno-slp-vectorize"};
  // As with nvcc, the accesses on the two sides of a branch stay apart, and one that follows is not copied into both.
  append(flags, {"-mllvm", "-sink-common-insts=false", "-mllvm", "-simplifycfg-max-small-block-size=0"});
  // Loops unroll by four. The budget lets in those whose count takes some working out, as in steps of 32.
  for (const char* option : {"-unroll-threshold=1200", "-unroll-max-count=4", "-unroll-partial-threshold=200",
                             "-scev-cheap-expansion-budget=16"}) {
    append(flags, {"-mllvm", option});
  }
  return flags;
}

Words flagsThatKeepBugs() {
  return {"-fplugin=" + passPlugin(), "-fno-finite-loops", "-fno-delete-null-pointer-checks",
          "-fno-strict-aliasing",     "-Xclang",           "-no-enable-noundef-analysis"};
}

std::string passPlugin() { return installation::libraryFolder() + "/clang-passes.so"; }

std::string dialectPlugin() { return installation::libraryFolder() + "/clang-dialect.so"; }

Words dialectFlags(const std::string& editsFile) {
  return {"-fplugin=" + dialectPlugin(), "-fplugin-arg-warpscope-" + editsFile, "-include",
          installation::cudaIncludeFolder() + "/warpscope/nvcc_dialect.h"};
}

Words variableFlags() {
  // The plugin makes notes of the records, and leaves only the lines as debug information.
  return {"-Xclang", "-debug-info-kind=constructor", "-Xclang", "-fexperimental-assignment-tracking=disabled"};
}

Words clangDeviceCommand(const CompileOptions& options) {
  Words command = clangCudaCommand(options);
  append(command, variableFlags());
  for (const std::string& flag : clangHostFlags(options)) {
    const bool isForHostOnly = startsWithAny(flag, {"-O", "-g", "-pg", "--coverage", "-fsanitize", "-fprofile",
                                                    "-ftest-coverage", "-fstack-", "-ffast-math", "-fcf-protection"});
    if (!isForHostOnly) command.push_back(flag);
  }
  append(command, {"--cuda-device-only", "-gline-tables-only", "-fno-discard-value-names", "-U__CUDA_ARCH__",
                   fmt::format("-D__CUDA_ARCH__={}0", options.architecture)});
  if (options.hopperFeatures) append(command, {"-D__CUDA_ARCH_SPECIFIC__=900", "-D__CUDA_ARCH_FAMILY_SPECIFIC__=900"});
  append(command, flagsThatKeepBugs());
  append(command, options.deviceDebug ? Words{"-O0", "-D__CUDACC_DEBUG__"} : deviceOptimisationFlags());
  append(command, deviceArithmeticFlags(options));
  return command;
}

Words clangHostCommand(const CompileOptions& options) {
  Words command = clangCudaCommand(options);
  // Host code was tried with GCC, where a signed overflow mostly wraps.
  append(command, {"--cuda-host-only", "-ffp-contract=off", "-fwrapv"});
  if (options.relocatable) append(command, {"-fplugin=" + passPlugin(), "-mllvm", "-warpscope-relocatable"});
  append(command, hostLineFlags());
  append(command, clangHostFlags(options));
  return command;
}

Words nvccCommand(const CompileOptions& options) {
  const auto flag = [](const char* name, bool value) { return fmt::format("--{}={}", name, value); };
  Words command{nvcc(), "-x", "cu", "--extended-lambda", "--expt-relaxed-constexpr",
                options.deviceDebug ? "-G" : "-lineinfo",
                // With -arch=compute_90a, nvcc compiles for compute_90 as well, which refuses what only the former has.
                options.hopperFeatures
                    ? "-gencode=arch=compute_90a,code=compute_90a"
                    : fmt::format("-arch=compute_{}", std::max(options.architecture, kOldestToolkitArchitecture)),
                flag("ftz", options.flushDenormals), flag("prec-div", options.preciseDivision),
                flag("prec-sqrt", options.preciseSquareRoot), flag("fmad", options.fuseMultiplyAdd)};
  if (options.fastMath) command.emplace_back("--use_fast_math");
  if (options.relocatable) command.emplace_back("-rdc=true");
  if (!options.standard.empty()) command.push_back("-std=" + options.standard);
  if (!options.hostCompiler.empty()) append(command, {"-ccbin", options.hostCompiler});
  append(command, preprocessorFlags(options));
  for (const Words& flags : {Words{kSignedChar}, hostLineFlags(), options.hostFlags}) {
    for (const std::string& hostFlag : flags) append(command, {"-Xcompiler", '"' + hostFlag + '"'});
  }
  return command;
}

Words hostCommand(Language language, const CompileOptions& options) {
  const bool isCpp = language == Language::Cpp;
  // nvcc leaves these files to GCC, so that is what they were written for.
  const auto compiler = findProgram(options.hostCompiler.empty() ? "gcc" : options.hostCompiler);
  Words command{compiler ? *compiler : installation::clang(), "-x",
                isCpp                     ? "c++"
                : language == Language::C ? "c"
                                          : "assembler-with-cpp"};
  const bool isCppStandard = options.standard.find("++") != std::string::npos;
  if (!options.standard.empty() && isCpp == isCppStandard) command.push_back("-std=" + options.standard);
  append(command, nvccMacros());
  append(command, preprocessorFlags(options));
  append(command, cudaHeaderFlags(options));
  command.emplace_back(kSignedChar);
  append(command, hostLineFlags());
  append(command, options.hostFlags);
  return command;
}

}  // namespace warpscope

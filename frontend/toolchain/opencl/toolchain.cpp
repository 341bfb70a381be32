// The two runs of clang: from source to bitcode, and from linked bitcode to PTX. Both are cached.

#include <fmt/core.h>

#include <filesystem>
#include <ranges>

#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"
#include "frontend/toolchain/cache/header_search.hpp"
#include "frontend/toolchain/cuda/compiler_flags.hpp"
#include "frontend/toolchain/cuda/dependency_rule.hpp"
#include "frontend/toolchain/cuda/ptx_finishing.hpp"
#include "frontend/toolchain/opencl/lowering.hpp"
#include "frontend/toolchain/opencl/source_lines.hpp"

namespace warpscope::opencl {
namespace {

namespace fs = std::filesystem;

std::string nameOfString(std::string_view start, std::string_view text) {
  return fmt::format("{} {}>", start, contentHash(text).substr(0, 6));
}

Words clangFor(std::string_view language, std::string_view target) {
  return {installation::clang(), "-x", std::string(language), "-target", std::string(target), "-march=sm_90",
          "--cuda-feature=+ptx83",
          // A toolkit that happens to be installed must change nothing.
          "--cuda-path=" + installation::libraryFolder(), "-Qunused-arguments", "-fno-crash-diagnostics",
          "-fno-discard-value-names",
          // Later versions of DWARF put a label in the middle of each call.
          "-gdwarf-2", "-gline-directives-only", "-fdebug-compilation-dir=."};
}

Words frontEndCommand() {
  std::string extensions = "-cl-ext=-all";
  for (const std::string_view extension : kLanguageExtensions) extensions += fmt::format(",+{}", extension);
  Words command = clangFor("cl", "nvptx64--nvidiacl");
  append(command, {"-cl-std=CL1.2", "-cl-kernel-arg-info", "-Xclang", extensions, "-D__OPENCL_VERSION__=120",
                   "-D__IMAGE_SUPPORT__=1", "-D__WARPSCOPE__", "-Wno-unknown-warning-option",
                   "-Wno-invalid-source-encoding", "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
                   "-O3", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c"});
  append(command, flagsThatKeepBugs());
  append(command, variableFlags());
  return command;
}

void writeHeader(const TemporaryFolder& folder, const SourceText& header) {
  const fs::path path = fs::path(header.name).lexically_normal();
  if (path.is_absolute() || !path.has_filename() || *path.begin() == "..") {
    throw BuildFailure{
        fmt::format("error: the header name '{}' must be a path below the current folder\n", header.name)};
  }
  fs::create_directories((folder.path() / path).parent_path());
  writeFileAtomically(folder.path() / path, header.text);
}

BuildResult runFrontEnd(const Words& command, const std::string& text, const std::vector<SourceText>& headers,
                        const std::string& output) {
  const TemporaryFolder scratch, headerFolder;
  // Of two headers with one name, the first counts.
  for (const SourceText& header : std::views::reverse(headers)) writeHeader(headerFolder, header);
  Words words = command;
  words.insert(words.begin() + 1, "-I" + headerFolder.path());
  append(words, {"-MD", "-MT", "target", "-MF", scratch.file("rule"), "-o", output, "-"});
  const ProcessResult result = runProcess({.arguments = words, .input = text});
  if (!result.succeeded()) throw BuildFailure{result.err};
  Words included = parseDependencyRule(readFile(scratch.file("rule")));
  std::erase_if(included, [&](const std::string& path) { return path.starts_with(headerFolder.path()); });
  BuildResult built{result.err, included};
  std::string texts = text;
  for (const SourceText& header : headers) texts += '\n' + header.text;
  traceHeaderSearch(built, command, texts);
  return built;
}

std::string libclc() {
  const std::string bundled = installation::bundleFolder() + "/lib/clc";
  for (const char* folder : {bundled.c_str(), "/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc"}) {
    if (std::string path = fmt::format("{}/nvptx64--nvidiacl.bc", folder); fileExists(path)) return path;
  }
  throw BuildFailure{"error: OpenCL's built-in functions need libclc: install the package libclc-19\n"};
}

/// Clang puts the working folder in front of every name that is not a full path, a source string's too.
std::string withBareStringNames(std::string ptx) {
  for (size_t at = 0; (at = ptx.find("\n\t.file\t", at)) != std::string::npos; ++at) {
    const size_t name = ptx.find('"', at) + 1;
    if (ptx.compare(name, 3, "./<") == 0) ptx.erase(name, 2);
  }
  return ptx;
}

BuildResult runBackEnd(const Binary& binary, const std::string& output) {
  const Words libraries{installation::libraryFolder() + "/opencl-builtins.bc", libclc()};
  Words command = clangFor("ir", kPtxTarget);
  append(command, binary.optimize ? deviceOptimisationFlags() : Words{"-O0"});
  append(command, variableFlags());
  append(command, {"-fpass-plugin=" + passPlugin(), "-w", "-S", "-o", "-", "-"});
  const ProcessResult result = runProcess({.arguments = command, .input = lowerForPtx(binary.bitcode, libraries)});
  if (!result.succeeded()) throw BuildFailure{result.err};
  writeFileAtomically(output, withBareStringNames(finishPtx(result.out, {})));
  return {.libraries = {libraries[0], libraries[1], passPlugin(), installation::library()}};
}

}  // namespace

Binary compileSource(std::string_view text, const std::vector<std::string>& places,
                     const std::vector<SourceText>& headers, const BuildOptions& options, std::string& log) {
  Binary binary{.optimize = options.optimize, .sources = {{nameOfString("<OpenCL source", text), std::string(text)}}};
  log += options.warning;
  Words command = frontEndCommand();
  append(command, options.clangFlags);
  const std::string marked = withLinesOfFile(binary.sources.front(), places);
  std::string key = fmt::format("{}\n{}\n{}", fs::current_path().string(), compilerKey(command), marked);
  std::vector<SourceText> markedHeaders;
  for (const SourceText& header : headers) {
    binary.sources.push_back({nameOfString('<' + header.name, header.text), header.text});
    key += markedHeaders.emplace_back(SourceText{header.name, withOwnLines(binary.sources.back())}).text;
  }
  const BuildCache::Entry built = BuildCache().get(
      key, "opencl.bc", [&](const std::string& path) { return runFrontEnd(command, marked, markedHeaders, path); });
  log += built.warnings;
  binary.bitcode = readFile(built.path);
  return binary;
}

std::string compileToPtx(const Binary& binary) {
  const std::string key = fmt::format("{} {} {} {}", installation::library(), toolStamp(installation::clang()),
                                      binary.optimize, binary.bitcode);
  const auto build = [&](const std::string& path) { return runBackEnd(binary, path); };
  return readFile(BuildCache().get(key, "opencl.ptx", build).path);
}

}  // namespace warpscope::opencl

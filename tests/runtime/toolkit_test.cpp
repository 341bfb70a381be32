// Compares our headers and library with NVIDIA's, where those are installed.

#include <doctest/doctest.h>

#include <cstring>
#include <sstream>
#include <utility>

#include "frontend/system/installation.hpp"
#include "sim/base/text_file.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

constexpr const char* kIncludes = "#include <cuda.h>\n#include <cuda_runtime_api.h>\n";

std::string toolkitHeaders() { return installation::toolkitHome().value() + "/include"; }

std::string toolkitRuntime() {
  const std::string home = installation::toolkitHome().value();
  return home + (fileExists(home + "/lib64") ? "/lib64" : "/lib") + "/libcudart.so.13";
}

std::string compileC(const std::string& includeFolder, const Arguments& flags, const std::string& source) {
  Command command{.arguments = {installation::clang(), "-x", "c", "-w", "-I", includeFolder, "-"}, .input = source};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  const ProcessResult result = runTool(command);
  REQUIRE_MESSAGE(result.succeeded(), result.err);
  return result.out;
}

/// The offset of each "struct.field", and the size of each "struct".
std::map<std::string, std::string> layouts(const std::string& includeFolder) {
  std::map<std::string, std::string> found;
  std::string record;
  const auto isOurs = [&] { return record.starts_with(" cuda") || record.starts_with(" CU"); };
  for (const std::string& line :
       splitLines(compileC(includeFolder, {"-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete"}, kIncludes))) {
    const size_t bar = line.find("| ");
    if (bar == std::string::npos) continue;
    const std::string lastWord = line.substr(line.rfind(' '));
    if (line[bar + 2] == '[') {
      if (isOurs()) found[record] = line;
    } else if (line[bar + 2] != ' ') {
      record = lastWord;
    } else if (isOurs() && lastWord != " reserved") {
      found.emplace(record + lastWord, line.substr(0, bar));
    }
  }
  return found;
}

TEST_CASE("every constant has the toolkit's value, and every call its signature") {
  if (skipWithoutToolkit()) return;
  std::string checks = kIncludes;
  int constants = 0;
  for (std::string line : splitLines(compileC(installation::cudaIncludeFolder(), {"-E", "-P", "-dD"}, kIncludes))) {
    if (line.starts_with("#define cuda") && std::isdigit(line.back()) != 0)
      line = line.substr(8).replace(line.rfind(' ') - 8, 1, " = ");
    if (line.starts_with("#")) continue;
    std::istringstream words(line);
    for (std::string name, previous, word; words >> word; name = std::exchange(previous, word)) {
      if (previous != "=" || !(name.starts_with("cuda") || name.starts_with("CU")) ||
          name.ends_with("MultiDeviceLaunch"))
        continue;
      checks += "_Static_assert(" + name + " == " + word.substr(0, word.find_first_of(",}")) + ", \"\");\n";
      ++constants;
    }
  }
  CHECK(constants > 500);
  const std::string header = readFile(installation::cudaIncludeFolder() + "/cuda_runtime_api.h");
  const size_t first = header.find("/* Errors */");
  checks += "#define WARPSCOPE_DEFAULT(value)\n" + header.substr(first, header.find("/* Removed from CUDA") - first);
  const std::string driver = readFile(installation::cudaIncludeFolder() + "/cuda.h");
  const size_t calls = driver.find("WARPSCOPE_BEGIN_C\n") + std::strlen("WARPSCOPE_BEGIN_C\n");
  checks += driver.substr(calls, driver.find("WARPSCOPE_END_C") - calls);
  compileC(toolkitHeaders(), {"-fsyntax-only"}, checks);
}

TEST_CASE("every structure has the toolkit's layout") {
  if (skipWithoutToolkit()) return;
  const auto theirs = layouts(toolkitHeaders());
  int compared = 0;
  for (const auto& entry : layouts(installation::cudaIncludeFolder())) {
    if (!theirs.contains(entry.first)) continue;
    CHECK_MESSAGE(theirs.at(entry.first) == entry.second, entry.first);
    ++compared;
  }
  CHECK(compared > 250);
}

TEST_CASE("the library has every symbol of the toolkit's") {
  if (skipWithoutToolkit()) return;
  const auto symbolsOf = [](const std::string& library) {
    return runTool({{"nm", "-D", "-j", "--defined-only", library}}).out;
  };
  const std::string ours = '\n' + symbolsOf(installation::library());
  const std::vector<std::string> theirs = splitLines(symbolsOf(toolkitRuntime()));
  CHECK(theirs.size() > 300);
  for (const std::string& symbol : theirs) {
    // Most of ours have no version, and so serve any.
    const std::string name = symbol.substr(0, symbol.find("@@"));
    const auto has = [&](const std::string& line) { return ours.find('\n' + line + '\n') != std::string::npos; };
    if (name != symbol) CHECK_MESSAGE((has(name) || has(symbol)), symbol);
  }
}

TEST_CASE("the library has every call of the toolkit's driver header, under the name that the header gives it") {
  if (skipWithoutToolkit()) return;
  const std::string ours = '\n' + runTool({{"nm", "-D", "-j", "--defined-only", installation::library()}}).out;
  for (const char* streams : {"-DLEGACY_STREAM", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"}) {
    int calls = 0;
    std::istringstream words(compileC(toolkitHeaders(), {"-E", "-P", streams}, "#include <cuda.h>\n"));
    for (std::string previous, word; words >> word; previous = word) {
      const std::string name = word.substr(0, word.find('('));
      if (previous != "CUresult" || !name.starts_with("cu")) continue;
      CHECK_MESSAGE(ours.find('\n' + name + '\n') != std::string::npos, name);
      ++calls;
    }
    CHECK(calls > 400);
  }
}

TEST_CASE("nvcc's own binaries run, and one without PTX says how to rebuild") {
  if (skipWithoutToolkit()) return;
  const TemporaryFolder folder;
  const auto buildAndRun = [&](const std::string& program, Arguments command) {
    command.insert(command.begin(), installation::toolkitProgram("nvcc").value());
    command.insert(command.end(), {"-cudart", "shared", "-o", folder.file("program"),
                                   projectFile("tests/runtime/programs/" + program)});
    const ProcessResult built = runProcess({command});
    REQUIRE_MESSAGE(built.succeeded(), built.err);
    return runFile(folder.file("program"), {"--device", "h100,t4"});
  };
  const Outcome plain = buildAndRun("api.cu", {"-arch=sm_90", "--compress-mode=speed", "--default-stream=per-thread"});
  CHECK_MESSAGE(plain.out == "done\n", plain.err);
  const Outcome linked = buildAndRun("graphs.cu", {"-arch=sm_90", "-rdc=true"});
  CHECK_MESSAGE(linked.out == "done\n", linked.err);
  const Outcome machineCode = buildAndRun("graphs.cu", {"-gencode=arch=compute_90,code=sm_90", "-rdc=true"});
  CHECK(machineCode.status != 0);
  CHECK(machineCode.err.find("no PTX") != std::string::npos);
}

}  // namespace
}  // namespace warpscope::test

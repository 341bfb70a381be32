#include "tests/support/end_to_end.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <stdexcept>

#include "frontend/system/installation.hpp"
#include "report/json.hpp"

namespace warpscope::test {
namespace {

std::string buildFolder(const char* name) {
  std::string folder = fmt::format("{}/tests/{}", installation::root(), name);
  mkdir(folder.c_str(), 0777);
  return folder;
}

}  // namespace

std::vector<Finding> Outcome::errors() const {
  std::vector<Finding> found = report.findings;
  std::erase_if(found, [](const Finding& finding) { return finding.severity != Severity::Error; });
  return found;
}

const Finding* Outcome::find(FindingKind kind, uint32_t line) const {
  const auto isOnLine = [&](const FindingLocation& location) { return location.where.line == line; };
  for (const Finding& finding : report.findings) {
    if (finding.kind == kind && (line == 0 || std::ranges::any_of(finding.locations, isOnLine))) return &finding;
  }
  return nullptr;
}

const LaunchReport& Outcome::launchOf(std::string_view name) const {
  for (const LaunchReport& launch : report.launches) {
    const std::string head = ' ' + launch.kernel.substr(0, launch.kernel.find('('));
    if (head.ends_with(fmt::format(" {}", name))) return launch;
  }
  throw std::runtime_error(fmt::format("`{}` was not launched; stderr was:\n{}", name, err));
}

ProcessResult runTool(Command command) {
  command.environment.try_emplace("WARPSCOPE_CACHE", buildFolder("cache"));
  if (std::ranges::find(command.arguments, "nvcc") == command.arguments.end()) {
    command.environment.try_emplace("WARPSCOPE_TOOLKIT", "none");
  }
  if (!command.input) command.input = "";
  return runProcess(command);
}

ProcessResult runWarpscope(const Arguments& arguments, const std::string& folder) {
  Command command{.arguments = arguments, .folder = folder};
  command.arguments.insert(command.arguments.begin(), installation::program());
  return runTool(command);
}

Outcome runFile(const std::string& path, const Arguments& options, const Arguments& arguments) {
  const TemporaryFolder scratch;
  const std::string json = scratch.file("report.json");
  Arguments words{"run", "--json", json};
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), {path.starts_with('/') ? path : projectFile(path), "--"});
  words.insert(words.end(), arguments.begin(), arguments.end());
  Outcome outcome{runWarpscope(words)};
  if (fileExists(json)) outcome.report = loadReport(json);
  return outcome;
}

Outcome runSource(std::string_view text, const Arguments& options, const Arguments& arguments) {
  const std::string path = fmt::format("{}/{}.cu", buildFolder("sources"), contentHash(text).substr(0, 12));
  writeFileAtomically(path, text);
  return runFile(path, options, arguments);
}

std::string projectFile(std::string_view relativePath) {
  return fmt::format("{}/{}", WARPSCOPE_SOURCE_DIR, relativePath);
}

uint32_t lineOf(std::string_view text, std::string_view marker) {
  const size_t found = text.find(marker);
  if (found == std::string_view::npos) throw std::runtime_error(fmt::format("no line holds '{}'", marker));
  return 1 + std::ranges::count(text.substr(0, found), '\n');
}

bool skipWithoutToolkit() {
  if (installation::toolkitProgram("nvcc")) return false;
  fmt::print("SKIPPED: NVIDIA's CUDA toolkit is not installed\n");
  return true;
}

}  // namespace warpscope::test

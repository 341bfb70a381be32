#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/system/files.hpp"
#include "frontend/system/process.hpp"
#include "sim/report/report.hpp"

/// Runs bin/warpscope as a user would, with a cache in the build folder. NVIDIA's toolkit is hidden from it unless the
/// arguments name nvcc, so that results are the same on every machine.
namespace warpscope::test {

using Arguments = std::vector<std::string>;

struct Outcome : ProcessResult {
  Report report;  ///< Empty if none was written.

  std::vector<Finding> errors() const;
  /// The first finding of this kind, with a location on `line` unless that is 0. Null if there is none.
  const Finding* find(FindingKind kind, uint32_t line = 0) const;
  /// The first launch of the kernel whose name, without its parameters, is `name`. Throws if there is none.
  const LaunchReport& launchOf(std::string_view name) const;
};

/// `warpscope run OPTIONS PATH -- ARGUMENTS`. A relative path is from the project's root.
Outcome runFile(const std::string& path, const Arguments& options = {}, const Arguments& arguments = {});

/// The same for the text of a .cu file.
Outcome runSource(std::string_view text, const Arguments& options = {}, const Arguments& arguments = {});

/// Any other use of bin/warpscope.
ProcessResult runWarpscope(const Arguments& arguments, const std::string& folder = {});

/// Any program, in the tests' environment.
ProcessResult runTool(Command command);

std::string projectFile(std::string_view relativePath);

/// The number of the first line of `text` that holds `marker`. Throws if none does.
uint32_t lineOf(std::string_view text, std::string_view marker);

/// Prints "SKIPPED:" and returns true if NVIDIA's toolkit is not installed.
bool skipWithoutToolkit();

}  // namespace warpscope::test

#pragma once

#include "frontend/system/installation.hpp"
#include "report/json.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {

/// programs/sudden_ends.cu, built once.
inline const std::string& builtProgram() {
  static const TemporaryFolder folder;
  static const std::string path = [] {
    succeed(runWarpscope({"cc", projectFile("tests/command/programs/sudden_ends.cu"), "-o", folder.file("ends")}));
    return folder.file("ends");
  }();
  return path;
}

/// Runs a shell command in which $W is warpscope and $P is the built program.
inline ProcessResult shell(const Project& project, const std::string& script) {
  return runTool({.arguments = {"sh", "-c", script},
                  .environment = {{"W", installation::program()}, {"P", builtProgram()}},
                  .folder = project.folder()});
}

}  // namespace warpscope::test

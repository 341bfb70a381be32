#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "frontend/command/tools/tool_line.hpp"
#include "frontend/command/tools/tools.hpp"
#include "frontend/system/installation.hpp"
#include "sim/base/error.hpp"

namespace warpscope::tools {

int runCudaGdb(const Words& words) {
  const std::optional<std::string> gdb = findProgram("gdb");
  if (!gdb) throw InputError("warpscope's cuda-gdb is gdb, which is not installed: install the package gdb");
  fmt::print(stderr, "{} It is gdb, and `help cuda` tells the differences.\n",
             ToolLine("cuda-gdb", {}, "").introduction());
  Words command{*gdb, "-ix", installation::dataFolder() + "/gdb/cuda.gdb"};
  append(command, words);
  // In this process's place, so that it has the terminal and its signals to itself.
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execv(gdb->c_str(), arguments.data());
  throw InputError(fmt::format("cannot start '{}': {}", *gdb, std::strerror(errno)));
}

}  // namespace warpscope::tools

#include <fmt/core.h>

#include <filesystem>

#include "frontend/command/validate/commands.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

constexpr std::string_view kExportFlag = "--export-recorder";

void exportRecorder(const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::exists(folder, error) && !(fs::is_directory(folder, error) && fs::is_empty(folder, error))) {
    throw InputError(fmt::format("'{}' is in the way; name a new folder", folder));
  }
  fs::copy(installation::dataFolder() + "/recorder/", folder, fs::copy_options::recursive, error);
  if (error) throw InputError(fmt::format("cannot write '{}': {}", folder, error.message()));
  fmt::print("Copy {0} to the machine with the GPU. There:\n  make -C {0}\n  {0}/warpscope-record kernel.cu\n",
             shellQuoted(folder));
}

}  // namespace

std::string recorderProgram() { return installation::root() + "/bin/warpscope-record"; }

int runRecordCommand(const Words& words) {
  if (!words.empty() && words[0].substr(0, words[0].find('=')) == kExportFlag) {
    const bool isJoined = words[0] != kExportFlag;
    if (words.size() != (isJoined ? 1 : 2))
      throw InputError(fmt::format("{} takes a folder, and nothing else", kExportFlag));
    exportRecorder(isJoined ? words[0].substr(kExportFlag.size() + 1) : words[1]);
    return 0;
  }
  Command command{.arguments = {recorderProgram()}, .captureOutput = false};
  append(command.arguments, words);
  return runProcess(command).status;
}

}  // namespace warpscope

#include "recording_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "../format/format.hpp"

namespace warpscope::recorder {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failToSave(const std::string& path, int error) {
  throw std::runtime_error("cannot write '" + path + "': " + std::strerror(error));
}

void requireReplaceable(const std::string& path) {
  if (!fs::exists(path) || isStream(path) || fs::is_empty(path)) return;
  std::string start(64, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  if (start.find('"' + std::string(kFormatKey) + '"') != std::string::npos) return;
  throw std::runtime_error("this would overwrite '" + path +
                           "', which is not a recording; name another file, or delete that one");
}

}  // namespace

bool isStream(const std::string& path) {
  return fs::is_other(path) || path == "/dev/stdout" || path == "/dev/stderr" || path.rfind("/dev/fd/", 0) == 0;
}

void requirePlaceFor(const Options& options) {
  const std::string& path = options.output;
  if (fs::is_directory(path)) failToSave(path, EISDIR);
  if (isStream(path)) return;
  const auto isOutput = [&](const std::string& file) {
    std::error_code ignored;
    return fs::equivalent(file, path, ignored);
  };
  if (isOutput(options.inputFile) || std::any_of(options.files.begin(), options.files.end(), isOutput) ||
      std::any_of(options.arguments.begin(), options.arguments.end(), isOutput)) {
    throw std::runtime_error("this would overwrite '" + path + "', which is an input; name another file");
  }
  requireReplaceable(path);
  if (access(fs::absolute(path).parent_path().c_str(), W_OK | X_OK) != 0) failToSave(path, errno);
}

void saveRecording(const std::string& path, const std::string& content) {
  requireReplaceable(path);
  const bool direct = isStream(path);
  const std::string place = direct ? path : fs::weakly_canonical(path).string();
  const std::string draft = direct ? path : place + '.' + std::to_string(getpid()) + ".part";
  std::ofstream file(draft, direct ? std::ios::binary | std::ios::app : std::ios::binary);
  file << content;
  file.close();
  if (file && (direct || std::rename(draft.c_str(), place.c_str()) == 0)) return;
  const int error = errno;
  if (!direct) unlink(draft.c_str());
  failToSave(path, error);
}

}  // namespace warpscope::recorder

#include "frontend/system/files.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"
#include "sim/base/input_file.hpp"

namespace warpscope {
namespace {

namespace fs = std::filesystem;

bool isDeviceOrPipe(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

/// A pipe or a device cannot tell its size beforehand, and may never end.
uint64_t limitFor(const std::string& path) { return isDeviceOrPipe(path) ? kMaxSourceFileBytes : kMaxFileBytes; }

}  // namespace

std::string readFile(const std::string& path) { return InputFile(path, limitFor(path)).readRest(); }

std::optional<std::string> tryReadFile(const std::string& path) {
  try {
    return readFile(path);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void requireReadable(const std::string& path, uint64_t maxBytes) {
  if (isDeviceOrPipe(path) && path != "/dev/null") {
    throw InputError(fmt::format("cannot use '{}': it is a pipe or a device; save it as a file first", path));
  }
  const InputFile opened(path, maxBytes);
}

bool fileExists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool isSameFile(const std::string& first, const std::string& second) {
  std::error_code ignored;
  return fs::equivalent(first, second, ignored);
}

std::string absolutePath(const std::string& path) {
  // ".." stays, because dropping it is wrong after a link.
  fs::path result;
  for (const fs::path& part : fs::absolute(path.empty() ? "." : path)) {
    if (part != "." && !part.empty()) result /= part;
  }
  return result;
}

std::string fileStem(const std::string& path) { return fs::path(path).stem(); }

std::string contentHash(std::string_view content) {
  const XXH128_hash_t hash = XXH3_128bits(content.data(), content.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

TemporaryFolder::TemporaryFolder(const std::string& parent) {
  const auto makeIn = [this](const std::string& folder) {
    path_ = absolutePath(folder) + "/warpscope-XXXXXX";
    return mkdtemp(path_.data()) != nullptr;
  };
  const bool made =
      parent.empty() ? makeIn(environmentVariable("TMPDIR").value_or("/tmp")) || makeIn("/tmp") : makeIn(parent);
  if (!made) throw InputError(fmt::format("cannot create '{}': {}", path_, std::strerror(errno)));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace warpscope

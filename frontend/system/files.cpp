#include "frontend/system/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <set>

#include "frontend/system/descriptor.hpp"
#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const std::string& path, int error = errno) {
  throw InputError(fmt::format("cannot {} '{}': {}", action, path, std::strerror(error)));
}

fs::path followLinks(const std::string& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(path, error);
  return error ? fs::path(path) : target;
}

bool canCreateBeside(const fs::path& file) {
  return access(file.has_parent_path() ? (file.parent_path() / ".").c_str() : ".", W_OK | X_OK) == 0;
}

bool writeWith(int flags, const std::string& path, std::string_view content) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666));
  return file && file.writeAll(content);
}

}  // namespace

std::optional<std::string> tryReadFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? file.readAll() : std::nullopt;
}

std::string readFile(const std::string& path) {
  auto content = tryReadFile(path);
  if (!content) fail("read", path);
  return std::move(*content);
}

void writeFileAtomically(const std::string& path, std::string_view content) {
  const fs::path target = followLinks(path);
  if (const bool stream = isStream(path); stream || !canCreateBeside(target)) {
    if (!writeWith(stream ? O_APPEND : O_CREAT | O_TRUNC, path, content)) fail("write", path);
    return;
  }
  static std::atomic<unsigned> serial;
  const std::string draft = target.parent_path() / fmt::format(".warpscope-{}-{}.tmp", getpid(), serial++);
  if (!writeWith(O_CREAT | O_TRUNC | O_NOFOLLOW, draft, content) || rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    unlink(draft.c_str());
    fail("write", path, error);
  }
}

void requireWritable(const std::string& path) {
  std::error_code ignored;
  if (path.ends_with('/') || fs::is_directory(path, ignored)) fail("write", path, EISDIR);
  if (fileExists(path) ? access(path.c_str(), W_OK) != 0 : !canCreateBeside(followLinks(path))) fail("write", path);
}

void requireSeparateFiles(std::initializer_list<std::string> paths) {
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    if (!path.empty() && !isStream(path) && !seen.insert(followLinks(absolutePath(path))).second)
      throw InputError(fmt::format("two reports would be written to '{}'; give each a file of its own", path));
  }
}

bool isStream(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return false;
  return !S_ISREG(status.st_mode) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/");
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
  if (!made) fail("create", path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace warpscope

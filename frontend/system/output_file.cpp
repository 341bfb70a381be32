#include "frontend/system/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <set>

#include "frontend/system/descriptor.hpp"
#include "frontend/system/files.hpp"
#include "sim/base/error.hpp"
#include "sim/base/input_file.hpp"

namespace warpscope {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failToWrite(const std::string& path, int error = errno) {
  throw InputError(fmt::format("cannot write '{}': {}", path, std::strerror(error)));
}

bool namesDescriptor(const fs::path& place) {
  return place.native().starts_with("/proc/") && place.parent_path().filename() == "fd";
}

/// Follows links, even to a file that is not there yet. It stops at a descriptor, such as the one behind /dev/stdout.
fs::path placeOf(const std::string& path) {
  constexpr int kMostLinks = 40;
  fs::path place = absolutePath(path);
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code error;
    const fs::path folder = fs::canonical(place.parent_path(), error);
    if (error) return place;
    place = folder / place.filename();
    const fs::path target = fs::read_symlink(place, error);
    if (error || namesDescriptor(place)) return place;
    place = folder / target;
  }
  failToWrite(path, ELOOP);
}

/// The number of the descriptor, if `place` is one of this process's, and otherwise -1.
int ownDescriptor(const fs::path& place) {
  std::error_code ignored;
  const bool isOwn = namesDescriptor(place) && place.parent_path() == fs::canonical("/proc/self/fd", ignored);
  const std::string number = place.filename();
  return isOwn && number.size() < 10 && number.find_first_not_of("0123456789") == std::string::npos ? std::stoi(number)
                                                                                                    : -1;
}

bool canCreateBeside(const fs::path& place) { return access((place.parent_path() / ".").c_str(), W_OK | X_OK) == 0; }

void requireWritable(const std::string& path) {
  std::error_code ignored;
  if (path.ends_with('/') || fs::is_directory(path, ignored)) failToWrite(path, EISDIR);
  const fs::path place = placeOf(path);
  if (const int number = ownDescriptor(place); number >= 0) {
    const int flags = fcntl(number, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) failToWrite(path, EBADF);
  } else if (access(place.c_str(), W_OK) != 0 && (errno != ENOENT || !canCreateBeside(place))) {
    failToWrite(path);
  }
}

void writeInPlace(const std::string& path, std::string_view content) {
  // Opening a descriptor's file again would not move the position that others write at.
  const int own = ownDescriptor(placeOf(path));
  const int flags = O_WRONLY | O_CLOEXEC | (isStream(path) ? O_APPEND : O_TRUNC);
  const Descriptor file(own >= 0 ? fcntl(own, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), flags));
  if (!file || !file.writeAll(content)) failToWrite(path);
}

bool writeDraft(const std::string& draft, const fs::path& place, std::string_view content, bool executable) {
  const Descriptor file(
      open(draft.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_TRUNC | O_NOFOLLOW, executable ? 0777 : 0666));
  if (!file) return false;
  // A file that was private stays so.
  if (struct stat old{}; !executable && stat(place.c_str(), &old) == 0) fchmod(file.number(), old.st_mode & 0666);
  return file.writeAll(content);
}

std::string withoutSpaceAndDigits(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string rest(text);
  std::erase_if(rest, [](unsigned char c) { return std::isspace(c) != 0 || std::isdigit(c) != 0; });
  return rest;
}

}  // namespace

bool isStream(const std::string& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  return fs::exists(status) && (!fs::is_regular_file(status) || namesDescriptor(placeOf(path)));
}

void writeFileAtomically(const std::string& path, std::string_view content, bool executable) {
  const fs::path place = placeOf(path);
  if (isStream(path) || (fileExists(path) && !canCreateBeside(place))) return writeInPlace(path, content);
  static std::atomic<unsigned> serial;
  const std::string draft = place.parent_path() / fmt::format(".warpscope-{}-{}.tmp", getpid(), serial++);
  if (writeDraft(draft, place, content, executable) && rename(draft.c_str(), place.c_str()) == 0) return;
  const int error = errno;
  unlink(draft.c_str());
  if (error != EBUSY) failToWrite(path, error);
  writeInPlace(path, content);  // A file that is mounted by itself, as into a container, cannot be renamed over.
}

OutputKind kindOpeningWith(std::string name, std::string_view opening) {
  return {std::move(name), [wanted = withoutSpaceAndDigits(opening)](std::string_view start) {
            return withoutSpaceAndDigits(start).starts_with(wanted);
          }};
}

OutputFile::OutputFile(const std::string& path, OutputKind kind)
    : name_(path == "-" ? "/dev/stdout" : path), kind_(std::move(kind)) {
  if (path.empty()) return;
  path_ = absolutePath(name_);
  requireWritable(name_);
  holdsEarlierResult();
}

bool OutputFile::holdsEarlierResult() const {
  if (!fileExists(path_) || isStream(path_)) return false;
  InputFile file(path_, UINT64_MAX);
  if (file.peek().empty()) return false;
  if (kind_.recognizes(file.peek())) return true;
  throw InputError(fmt::format("this would overwrite '{}', which is not {}; name another file, or delete that one",
                               name_, kind_.name));
}

void OutputFile::requireNotAmong(const std::vector<std::string>& inputs) const {
  if (!*this || isStream(path_)) return;
  for (const std::string& input : inputs) {
    if (!isSameFile(path_, input)) continue;
    throw InputError(fmt::format("this would overwrite '{}', which is an input; name another file", name_));
  }
}

void OutputFile::discardEarlier() const {
  if (!*this || !holdsEarlierResult()) return;
  if (unlink(placeOf(path_).c_str()) != 0 && errno != ENOENT) writeInPlace(path_, "");
}

void OutputFile::write(std::string_view content, bool executable) const {
  if (!*this) return;
  holdsEarlierResult();
  writeFileAtomically(path_, content, executable);
}

void printWhole(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

void requireSeparateFiles(const std::vector<OutputFile>& outputs) {
  std::set<fs::path> seen;
  for (const OutputFile& output : outputs) {
    if (!output || isStream(output.path()) || seen.insert(placeOf(output.path())).second) continue;
    throw InputError(fmt::format("two reports would be written to '{}'; give each a file of its own", output.path()));
  }
}

}  // namespace warpscope

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpscope {

inline constexpr uint64_t kMaxSourceFileBytes = uint64_t{64} << 20, kMaxFileBytes = uint64_t{2} << 30;

/// Throws InputError, naming the file and the cause. A pipe or a device may give as much as a source may hold.
std::string readFile(const std::string& path);
std::optional<std::string> tryReadFile(const std::string& path);

/// For a file that a compiler will read more than once. Reads nothing, and throws InputError unless it is a plain file
/// of at most `maxBytes` that may be read.
void requireReadable(const std::string& path, uint64_t maxBytes = kMaxFileBytes);

/// Readers see the old content or the new, never a part. Links are followed, and a stream is written through. Throws
/// InputError, naming the file and the cause. It replaces anything: a path that the user gave needs an `OutputFile`.
void writeFileAtomically(const std::string& path, std::string_view content, bool executable = false);

/// Whether it is a device, a pipe or the file behind /dev/stdout, which a rename would replace instead of writing to.
bool isStream(const std::string& path);

bool fileExists(const std::string& path);
bool isSameFile(const std::string& first, const std::string& second);
std::string absolutePath(const std::string& path);
/// "kernel", for "src/kernel.cu".
std::string fileStem(const std::string& path);

/// 32 hexadecimal digits. It tells contents apart, and is not meant to resist an attacker.
std::string contentHash(std::string_view content);

/// A new private folder, removed with everything in it at the end of the scope.
class TemporaryFolder {
 public:
  /// Among the system's temporary files, unless `parent` is given.
  explicit TemporaryFolder(const std::string& parent = {});
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string file(std::string_view name) const { return path_ + '/' + std::string(name); }

 private:
  std::string path_;
};

}  // namespace warpscope

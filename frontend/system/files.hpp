#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace warpscope {

/// Throws InputError, naming the file and the cause.
std::string readFile(const std::string& path);
std::optional<std::string> tryReadFile(const std::string& path);

/// Readers see the old content or the new, never a part. Links are followed, and a device or a pipe is written in
/// place. Throws InputError, naming the file and the cause.
void writeFileAtomically(const std::string& path, std::string_view content);

/// Throws what writeFileAtomically would, so that a long run does not end with nowhere to put its result.
void requireWritable(const std::string& path);

/// Throws InputError if two of these outputs are one file, which would keep only the last. Empty ones do not count.
void requireSeparateFiles(std::initializer_list<std::string> paths);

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

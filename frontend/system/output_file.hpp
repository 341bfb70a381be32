#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

/// What a command writes, and how to know such a file when one is already there.
struct OutputKind {
  std::string name;  ///< With its article: "a JSON report".
  /// Is given the first 64 KiB of a file that is not empty.
  std::function<bool(std::string_view start)> recognizes;
};

/// The kind whose files begin like `opening`, apart from a byte order mark, white space and digits. So a file of
/// another version counts too, and so does one that was indented anew.
OutputKind kindOpeningWith(std::string name, std::string_view opening);

/// A place that the user named for a result. One rule holds for every command:
///
/// - the result is written whole and renamed into place;
/// - it replaces only an empty file, or a file of its own kind that is no input of the command;
/// - a stream, such as a pipe, /dev/null or "-" for stdout, is written through.
///
/// Every failure is an `InputError` that names the file and the cause.
class OutputFile {
 public:
  /// No file at all: writing to it does nothing.
  OutputFile() = default;
  /// Refuses what `write` would, so make it before the work. An empty path gives no file.
  OutputFile(const std::string& path, OutputKind kind);

  explicit operator bool() const { return !path_.empty(); }
  /// Absolute, so that it outlasts a change of the working folder.
  const std::string& path() const { return path_; }
  bool isStandardOutput() const { return path_ == "/dev/stdout"; }

  /// Refuses if it is one of these files. Words that name no file are passed over.
  void requireNotAmong(const std::vector<std::string>& inputs) const;
  /// Removes an earlier result, which would pass for the new one if the work failed.
  void discardEarlier() const;
  /// Looks at the file again first, since the work may have put something there.
  void write(std::string_view content, bool executable = false) const;

 private:
  /// Whether an earlier result is there. Throws if something else is.
  bool holdsEarlierResult() const;

  std::string name_, path_;
  OutputKind kind_;
};

/// Prints to stdout, and throws if that fails, as on a full disk.
void printWhole(std::string_view text);

/// Throws if two of these are one file, which would keep only the last.
void requireSeparateFiles(const std::vector<OutputFile>& outputs);

}  // namespace warpscope

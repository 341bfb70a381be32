#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

// What the names of students' files tell.

namespace warpscope::learn {

/// What editors, archivers and file managers leave beside a student's work.
bool isClutter(const std::filesystem::path& path);

bool isCudaSource(const std::filesystem::path& path);
bool isHeader(const std::filesystem::path& path);
bool isZip(const std::filesystem::path& path);
/// A zip or a tar archive.
bool isArchive(const std::filesystem::path& path);

std::string lowerCase(std::string text);

/// A file's name, without the marks of a copy.
struct Original {
  std::string stem, extension;
  int64_t copy = 0;  ///< 2 for "answer (2).cu", which is later than "answer.cu"; -1 for a backup.
};
Original originalOf(const std::string& name, bool isFolder = false);

}  // namespace warpscope::learn

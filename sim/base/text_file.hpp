#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

/// The text itself where it is UTF-8; any other byte is read as Latin-1.
std::string toUtf8(std::string_view text);

/// A file's lines in UTF-8, without a byte order mark or line endings.
std::vector<std::string> splitLines(std::string_view text);

/// Throws `InputError`, naming the file and the cause, if it cannot be read or is larger than `maxBytes`.
std::string readText(const std::string& path, size_t maxBytes);

}  // namespace warpscope

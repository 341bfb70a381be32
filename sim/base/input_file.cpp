#include "sim/base/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpscope {
namespace {

constexpr size_t kPieceBytes = 64 << 10;

}  // namespace

InputFile::InputFile(std::string path, uint64_t maxBytes)
    : path_(std::move(path)), piece_(kPieceBytes, '\0'), maxBytes_(maxBytes) {
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0) failWith(errno);
  if (S_ISDIR(status.st_mode)) failWith(EISDIR);
  if (S_ISREG(status.st_mode)) statedBytes_ = status.st_size;
  if (statedBytes_ > maxBytes_) failAsTooLarge();
  descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) failWith(errno);
}

InputFile::~InputFile() { close(descriptor_); }

std::string_view InputFile::peek() {
  sgetc();
  return {gptr(), egptr()};
}

std::string InputFile::readRest() {
  std::string content;
  content.reserve(statedBytes_);
  for (std::string_view piece; !(piece = peek()).empty(); gbump(static_cast<int>(piece.size()))) content += piece;
  return content;
}

InputFile::int_type InputFile::underflow() {
  size_t filled = 0;
  while (filled < piece_.size()) {
    const ssize_t count = read(descriptor_, &piece_[filled], piece_.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) failWith(errno);
    if (count > 0) filled += count;
  }
  fetched_ += filled;
  if (fetched_ > maxBytes_) failAsTooLarge();
  setg(piece_.data(), piece_.data(), piece_.data() + filled);
  return filled == 0 ? traits_type::eof() : traits_type::to_int_type(piece_[0]);
}

void InputFile::failWith(int error) const {
  throw InputError(fmt::format("cannot read '{}': {}", path_, std::strerror(error)));
}

void InputFile::failAsTooLarge() const {
  throw InputError(
      fmt::format("'{}' is larger than {}, which is the most that warpscope reads", path_, byteSize(maxBytes_)));
}

}  // namespace warpscope

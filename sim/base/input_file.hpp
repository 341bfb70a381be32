#pragma once

#include <cstdint>
#include <streambuf>
#include <string>
#include <string_view>

namespace warpscope {

/// Reads a file or a pipe piece by piece, so that a reader can refuse it before all of it is in memory.
/// Throws `InputError`, naming the file and the cause, if it cannot be read or is larger than `maxBytes`.
class InputFile : public std::streambuf {
 public:
  /// A plain file that is too large is refused here, and a pipe or a device once it has given too much.
  InputFile(std::string path, uint64_t maxBytes);
  ~InputFile() override;
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// The next 64 KiB or fewer, which stay unread. Empty at the end.
  std::string_view peek();
  std::string readRest();
  uint64_t bytesFetched() const { return fetched_; }

 protected:
  int_type underflow() override;

 private:
  [[noreturn]] void failWith(int error) const;
  [[noreturn]] void failAsTooLarge() const;

  std::string path_, piece_;
  uint64_t maxBytes_, statedBytes_ = 0, fetched_ = 0;
  int descriptor_ = -1;
};

}  // namespace warpscope

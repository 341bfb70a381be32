#pragma once

#include <elf.h>

#include <string>
#include <string_view>
#include <vector>

#include "frontend/system/descriptor.hpp"

namespace warpscope {

struct ElfFunction {
  std::string name;
  uint64_t address = 0, size = 0;
};

/// Reads parts of a file that may be cut short or no ELF file at all. What is not there reads as empty.
class ElfFile {
 public:
  explicit ElfFile(const std::string& path);

  const Elf64_Shdr* find(std::string_view name) const;

  template <class T>
  std::vector<T> section(std::string_view name) const {
    const Elf64_Shdr* found = find(name);
    return found != nullptr ? read<T>(found->sh_offset, found->sh_size) : std::vector<T>();
  }

  /// Those that the file defines, private ones too. None if it was stripped.
  std::vector<ElfFunction> functions() const;

 private:
  template <class T>
  std::vector<T> read(uint64_t offset, uint64_t bytes) const {
    if (!file_ || bytes > static_cast<uint64_t>(lseek(file_.number(), 0, SEEK_END))) return {};
    std::vector<T> items(bytes / sizeof(T));
    const auto wanted = static_cast<ssize_t>(items.size() * sizeof(T));
    return pread(file_.number(), items.data(), wanted, offset) == wanted ? items : std::vector<T>();
  }

  std::string strings(size_t index) const;

  Descriptor file_;
  std::vector<Elf64_Shdr> sections_;
  std::string names_;
};

}  // namespace warpscope

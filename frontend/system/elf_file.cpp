#include "frontend/system/elf_file.hpp"

#include <fcntl.h>

#include <cstring>

namespace warpscope {

ElfFile::ElfFile(const std::string& path) : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  const auto header = read<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr));
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return;
  sections_ = read<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  names_ = strings(header[0].e_shstrndx);
}

const Elf64_Shdr* ElfFile::find(std::string_view name) const {
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_name < names_.size() && names_.c_str() + section.sh_name == name) return &section;
  }
  return nullptr;
}

std::vector<ElfFunction> ElfFile::functions() const {
  const Elf64_Shdr* table = find(".symtab");
  const std::string names = table != nullptr ? strings(table->sh_link) : std::string();
  std::vector<ElfFunction> functions;
  for (const Elf64_Sym& symbol : section<Elf64_Sym>(".symtab")) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF && symbol.st_name < names.size())
      functions.push_back({names.c_str() + symbol.st_name, symbol.st_value, symbol.st_size});
  }
  return functions;
}

std::string ElfFile::strings(size_t index) const {
  if (index >= sections_.size()) return {};
  const auto bytes = read<char>(sections_[index].sh_offset, sections_[index].sh_size);
  return {bytes.begin(), bytes.end()};
}

}  // namespace warpscope

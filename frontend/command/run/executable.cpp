#include "frontend/command/run/executable.hpp"

#include "frontend/system/elf_file.hpp"

namespace warpscope {

ExecutableTraits inspectExecutable(const std::string& path) {
  const ElfFile elf(path);
  const auto bytes = elf.section<char>(".dynstr");
  const std::string_view imports(bytes.data(), bytes.size());
  const auto mentions = [&](std::string_view name) { return imports.find(name) != std::string_view::npos; };
  ExecutableTraits traits;
  traits.hasStaticRuntime =
      elf.find(".nvFatBinSegment") != nullptr && !mentions("libcudart.so") && !mentions("libwarpscope.so");
  traits.hasOffloadedLoops = mentions("GOACC_parallel") || mentions("GOMP_target");
  traits.isStripped = elf.find(".symtab") == nullptr;
  traits.isOurs = mentions("libwarpscope.so");
  traits.hasSanitizer = mentions("san.so");
  traits.usesMpi = mentions("MPI_Init");
  traits.usesAdaptiveCpp = mentions("libacpp-rt.so");
  return traits;
}

}  // namespace warpscope

#include "frontend/cuda/stand_ins/stand_in_library.hpp"

#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "sim/base/text.hpp"
#include "sim/ptx/program.hpp"

namespace warpscope::cuda {

void StandInLibrary::load() {
  Binary& binary =
      loadSeparateBinary({readFile(fmt::format("{}/{}.ptx", installation::libraryFolder(), name_))}, /*standIn=*/true);
  for (const std::string& symbol : loadBinary(binary).kernelSymbols()) {
    const std::string name = shortKernelName(ptx::demangle(symbol));
    addSymbol(binary, &(symbols_[name.substr(name.find("::") + 2)] = symbol), symbol);
  }
  session().addHostFinding(
      {.kind = FindingKind::StandIn,
       .severity = Severity::Note,
       .message = fmt::format("plain kernels of warpscope's own stand in for {}", product_),
       .notes = {fmt::format("the counters and times of `{}_stand_in` kernels are not those of NVIDIA's", name_)}},
      currentCall().site, "first used here");
}

const void* StandInLibrary::handleOf(const std::string& kernel) {
  if (symbols_.empty()) load();
  const auto found = symbols_.find(kernel);
  if (found == symbols_.end()) refuse("for these types");
  return &found->second;
}

void StandInLibrary::refuse(std::string_view what) const {
  failUnsupported(fmt::format("warpscope's stand-in for {} has no `{}`{}{}", product_, currentCall().name,
                              what.empty() ? "" : " ", what),
                  "docs/libraries.md lists what it has");
}

Workspace::Workspace(size_t bytes) {
  const Memory::Handle block = session().memory().allocate(bytes, MemoryKind::Variable);
  if (!block) throw std::bad_alloc();
  address_ = block->base;
}

Workspace::~Workspace() { session().memory().release(address_); }

}  // namespace warpscope::cuda

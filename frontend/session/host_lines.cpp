#include "frontend/session/host_lines.hpp"

#include <dlfcn.h>
#include <link.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Path.h>

#include <map>
#include <mutex>
#include <set>

#include "frontend/session/library_headers.hpp"

namespace warpscope {
namespace {

const link_map* objectHolding(const void* address) {
  Dl_info info{};
  void* object = nullptr;
  return dladdr1(address, &info, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<const link_map*>(object) : nullptr;
}

llvm::symbolize::LLVMSymbolizer::Options symbolizerOptions() {
  llvm::symbolize::LLVMSymbolizer::Options options;
  options.PrintFunctions = llvm::DINameKind::None;
  options.UseSymbolTable = false;
  return options;
}

SourceLocation readLineTables(HostSite site) {
  static llvm::symbolize::LLVMSymbolizer symbolizer(symbolizerOptions());
  const link_map* object = objectHolding(site);
  if (object == nullptr || object == objectHolding(&symbolizer)) return {};
  const std::string path = object->l_name[0] != '\0' ? object->l_name : "/proc/self/exe";
  if (llvm::sys::path::filename(path).starts_with("libc.so")) return {};

  // A return address already belongs to the instruction after the call.
  const uint64_t call = reinterpret_cast<uint64_t>(site) - object->l_addr - 1;
  auto frames = symbolizer.symbolizeInlinedCode(path, {call, llvm::object::SectionedAddress::UndefSection});
  if (!frames) {
    llvm::consumeError(frames.takeError());
    return {};
  }
  for (uint32_t i = 0; i < frames->getNumberOfFrames(); ++i) {
    const llvm::DILineInfo& frame = frames->getFrame(i);
    llvm::SmallString<256> file(frame.FileName);
    llvm::sys::path::remove_dots(file);
    if (frame.Line != 0 && !isLibraryHeader(file.str().str())) return {file.str().str(), frame.Line, frame.Column};
  }
  return {};
}

struct KnownSites {
  std::mutex mutex;
  std::map<HostSite, SourceLocation> lines;
};

KnownSites& knownSites() {
  static KnownSites sites;
  return sites;
}

}  // namespace

HostSite siteAt(const SourceLocation& where) {
  static std::set<SourceLocation> scriptLines;
  auto& [mutex, known] = knownSites();
  const std::lock_guard lock(mutex);
  return known.try_emplace(&*scriptLines.insert(where).first, where).first->first;
}

SourceLocation locateHostSite(HostSite site) {
  auto& [mutex, known] = knownSites();
  if (site == nullptr) return {};
  const std::lock_guard lock(mutex);
  const auto [entry, isNew] = known.try_emplace(site);
  if (isNew) entry->second = readLineTables(site);
  return entry->second;
}

}  // namespace warpscope

#include "frontend/session/host_lines.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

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

/// The line of a call, and then those that it is inlined at. None in warpscope, in the C library or without line
/// tables.
std::vector<SourceLocation> readLineTables(HostSite site) {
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
  std::vector<SourceLocation> lines;
  for (uint32_t i = 0; i < frames->getNumberOfFrames(); ++i) {
    const llvm::DILineInfo& frame = frames->getFrame(i);
    llvm::SmallString<256> file(frame.FileName);
    llvm::sys::path::remove_dots(file);
    if (frame.Line != 0) lines.push_back({file.str().str(), frame.Line, frame.Column});
  }
  return lines;
}

struct KnownSites {
  std::mutex mutex;
  std::map<HostSite, SourceLocation> lines;
  std::set<std::vector<HostSite>> stacks;  ///< Each stands for itself, by its address.
  std::set<HostSite> stackSites;

  std::vector<HostSite> callsOf(HostSite site) const {
    return stackSites.contains(site) ? *static_cast<const std::vector<HostSite>*>(site) : std::vector{site};
  }
};

KnownSites& knownSites() {
  static KnownSites sites;
  return sites;
}

}  // namespace

HostSite withCallers(HostSite site) {
  static constexpr int kDeepest = 64;
  std::vector<void*> frames(kDeepest);
  frames.resize(backtrace(frames.data(), kDeepest));
  // A launch's site is that of an earlier call, which has returned.
  auto outer = std::ranges::find(frames, site);
  // In a program that was built with a sanitizer, the innermost frame is that one's wrapper of `backtrace`.
  const auto isOwn = [](HostSite frame) { return objectHolding(frame) == objectHolding(&kDeepest); };
  if (outer == frames.end()) outer = std::find_if_not(std::ranges::find_if(frames, isOwn), frames.end(), isOwn);
  std::vector<HostSite> stack{site};
  stack.insert(stack.end(), outer, frames.end());

  KnownSites& known = knownSites();
  const std::lock_guard lock(known.mutex);
  if (const auto line = known.lines.find(site); line != known.lines.end() && line->second.line != 0) return site;
  return *known.stackSites.insert(&*known.stacks.insert(std::move(stack)).first).first;
}

HostSite siteAt(const SourceLocation& where) {
  static std::set<SourceLocation> scriptLines;
  KnownSites& known = knownSites();
  const std::lock_guard lock(known.mutex);
  return known.lines.try_emplace(&*scriptLines.insert(where).first, where).first->first;
}

SourceLocation locateHostSite(HostSite site) {
  KnownSites& known = knownSites();
  if (site == nullptr) return {};
  const std::lock_guard lock(known.mutex);
  const auto [entry, isNew] = known.lines.try_emplace(site);
  if (!isNew) return entry->second;
  for (const HostSite call : known.callsOf(site)) {
    const std::vector<SourceLocation> lines = readLineTables(call);
    if (lines.empty()) break;
    const auto own = std::ranges::find_if_not(lines, isLibraryHeader, &SourceLocation::file);
    if (own != lines.end()) return entry->second = *own;
  }
  return {};
}

bool passesThrough(HostSite site, std::string_view fileEnding) {
  KnownSites& known = knownSites();
  const std::lock_guard lock(known.mutex);
  return std::ranges::any_of(known.callsOf(site), [&](HostSite call) {
    return std::ranges::any_of(readLineTables(call),
                               [&](const SourceLocation& at) { return at.file.ends_with(fileEnding); });
  });
}

}  // namespace warpscope

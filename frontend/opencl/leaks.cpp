#include <set>

#include "frontend/opencl/objects.hpp"
#include "frontend/session/host_lines.hpp"
#include "sim/base/text.hpp"

namespace warpscope::opencl {
namespace {

/// The allocations of the memory objects that live.
std::set<Memory::Handle> unreleased;

void reportLeaks(bool programEnded) {
  const std::unique_lock lock(Session::instance().callMutex(), std::try_to_lock);
  if (!programEnded || !lock) return;
  std::map<SourceLocation, std::vector<Memory::Handle>> byLine;
  for (const Memory::Handle& allocation : unreleased) {
    // Without a line it is an interpreter's or a library's, which the user cannot mend.
    if (SourceLocation line = locateHostSite(allocation->allocatedAt); line.line != 0) {
      byLine[{line.file, line.line}].push_back(allocation);
    }
  }
  for (const auto& [line, leaked] : byLine) {
    uint64_t bytes = 0;
    for (const Memory::Handle& allocation : leaked) bytes += allocation->size;
    Session::instance().addHostFinding(
        {.kind = FindingKind::Leak,
         .severity = Severity::Warning,
         .message = fmt::format("{} in {} never released", byteSize(bytes), counted(leaked.size(), "memory object")),
         .fix = "call `clReleaseMemObject` once the memory is no longer needed",
         .count = leaked.size()},
        leaked.front()->allocatedAt, "created here");
  }
}

}  // namespace

void watchForLeak(const Memory::Handle& allocation) {
  static std::once_flag once;
  std::call_once(once, [] { Session::instance().onReport(reportLeaks); });
  unreleased.insert(allocation);
}

void stopWatching(const Memory::Handle& allocation) { unreleased.erase(allocation); }

}  // namespace warpscope::opencl

#include "frontend/session/crash.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "frontend/session/host_lines.hpp"
#include "frontend/system/host_limits.hpp"

namespace warpscope {
namespace {

/// The innermost frame in the user's own code: the fault itself may be inside memcpy or printf.
SourceLocation locate(const Crash& crash) {
  for (int i = 0; i < crash.depth; ++i) {
    const auto* frame = static_cast<const std::byte*>(crash.frames[i]);
    SourceLocation where = locateHostSite(frame == crash.instruction ? frame + 1 : frame);
    if (where.line != 0) return where;
  }
  return {};
}

void addLocation(Finding& finding, SourceLocation where, std::string label) {
  if (where.line != 0) finding.locations.push_back({std::move(where), std::move(label)});
}

Finding describeHostAccess(const Crash& crash, const Memory::Handle& allocation) {
  const char* verb = !crash.wrote ? "accesses" : *crash.wrote ? "writes" : "reads";
  Finding finding{.kind = FindingKind::HostAccess, .severity = Severity::Error};
  finding.message = fmt::format("host code {} device memory", verb);
  finding.fix = "move the data with cudaMemcpy, or allocate it with cudaMallocManaged so that both sides can use it";
  addLocation(finding, locate(crash), fmt::format("the host {} it here", verb));
  if (!allocation) return finding;

  const bool shared = allocation->kind == MemoryKind::Managed || allocation->kind == MemoryKind::Pinned;
  if (shared) {
    const char* kind = allocation->kind == MemoryKind::Managed ? "managed" : "pinned";
    finding.message = allocation->freed ? fmt::format("host code {} {} memory after it was freed", verb, kind)
                                        : fmt::format("host code {} outside an allocation of {} memory", verb, kind);
    finding.fix = allocation->freed ? "free the memory after its last use"
                                    : "check the index against the size, which is in bytes";
  }
  const std::string what =
      allocation->name.empty() ? "an allocation" : fmt::format("`{}`, a variable", allocation->name);
  finding.notes.push_back(fmt::format("the address is byte {} of {} of {} bytes",
                                      static_cast<int64_t>(crash.address - allocation->base), what, allocation->size));
  addLocation(finding, locateHostSite(allocation->allocatedAt), "allocated here");
  if (allocation->freed) addLocation(finding, locateHostSite(allocation->freedAt), "freed here");
  return finding;
}

}  // namespace

Finding describeCrash(const Crash& crash, const Memory& memory) {
  if ((crash.signal == SIGSEGV || crash.signal == SIGBUS) && memory.isReserved(crash.address)) {
    return describeHostAccess(crash, memory.nearest(crash.address));
  }
  Finding finding{.kind = FindingKind::ProgramEnded, .severity = Severity::Note};
  finding.message = fmt::format("the program was ended by SIG{} ({}), so this report covers only what ran until then",
                                sigabbrev_np(crash.signal), sigdescr_np(crash.signal));
  if (const std::string limits = memoryLimitsText(); crash.depth > 0 && !limits.empty()) {
    finding.notes.push_back("it may have run out of memory: " + limits);
  }
  addLocation(finding, locate(crash), "it ended here");
  return finding;
}

}  // namespace warpscope

#include "frontend/session/unwritten_bytes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/session/host_lines.hpp"
#include "frontend/session/session.hpp"
#include "sim/analysis/initialization/padding.hpp"
#include "sim/analysis/initialization/unwritten_read.hpp"
#include "sim/base/text.hpp"
#include "sim/memory/shadow.hpp"

namespace warpscope {
namespace {

void warnOfGap(const Allocation& allocation, size_t first, size_t end, bool isResult, HostSite site) {
  Session& session = Session::instance();
  // A launch that was refused or has failed explains the gap. A program that launches nothing only times its copies.
  if (const Report report = session.report().snapshot(); report.hasErrors() || report.kernels.empty()) return;
  Finding finding{
      .kind = FindingKind::UninitializedRead,
      .severity = Severity::Warning,
      .message = fmt::format("the host is given {} that nothing has written, from byte {} of {}",
                             counted(end - first, "byte"), grouped(first), grouped(allocation.size)),
      .notes = {isResult ? "a kernel has written other parts of this memory; the rest holds whatever was there before"
                         : "no kernel has written to this memory, which holds whatever was there before"},
      .fix = isResult
                 ? "if the host uses these bytes, make the launch cover them, as a size that is rounded down does not; "
                   "if not, fetch only what was written"
                 : "check that the kernel is given this buffer and reaches its store, and that the copy is from the "
                   "right one"};
  if (SourceLocation where = locateHostSite(allocation.allocatedAt); where.line != 0)
    finding.locations.push_back({std::move(where), "allocated here"});
  session.addHostFinding(std::move(finding), site, "fetched here");
}

}  // namespace

bool handOverBytes(const Allocation& allocation, DeviceAddress address, size_t size, HostSite site,
                   std::string_view what) {
  if (!allocation.shadow) return false;
  const auto reads = allocation.shadow->originsIn(address - allocation.base, size);
  for (const std::shared_ptr<UnwrittenRead>& read : reads) {
    if (read->hasArrived()) continue;
    const SourceLocation where = site == nullptr ? SourceLocation() : locateHostSite(site);
    read->arrive(FindingLocation{where, fmt::format("the value {}{}", what, where.line == 0 ? "" : " here")});
  }
  return !reads.empty();
}

void handBytesToHost(const Allocation& allocation, DeviceAddress address, size_t size, HostSite site) {
  if (!allocation.shadow || handOverBytes(allocation, address, size, site, "reaches the host")) return;
  Shadow& shadow = *allocation.shadow;
  const size_t end = address - allocation.base + size;
  const bool isResult = shadow.role() == Shadow::Role::Result;
  if (isHostVisible(allocation) || shadow.role() == Shadow::Role::ResultWithGap) return;
  if (!isResult && shadow.firstThatIs(true, 0, allocation.size) != allocation.size) return;
  for (size_t next = address - allocation.base; next < end;) {
    const size_t first = shadow.firstThatIs(false, next, end);
    next = shadow.firstThatIs(true, first, end);
    // Padding is shorter than the alignment of what follows it.
    if (first == next || (isResult && next - first < std::min<size_t>(next & -next, kPaddingReach))) continue;
    shadow.setRole(Shadow::Role::ResultWithGap);
    return warnOfGap(allocation, first, next, isResult, site);
  }
}

void handOverToTexture(const Allocation& allocation, HostSite site) {
  handOverBytes(allocation, allocation.base, allocation.size, site, "goes into a texture");
  if (allocation.shadow) allocation.shadow->noteUnseenReaders();
}

void handResultsToTest() {
  for (const Memory::Handle& allocation : Session::instance().memory().allocations())
    handOverBytes(*allocation, allocation->base, allocation->size, nullptr, "is in memory when the test looks");
}

}  // namespace warpscope

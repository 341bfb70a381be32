#include "frontend/cuda/clients/mpi/exchange.hpp"

#include <list>

#include "frontend/cuda/runtime/state.hpp"
#include "frontend/session/host_lines.hpp"
#include "frontend/session/unwritten_bytes.hpp"
#include "sim/base/text.hpp"
#include "sim/memory/shadow.hpp"

namespace warpscope::cuda::mpi {
namespace {

constexpr streams::Advice kAdvice{
    .betweenStreams =
        "MPI knows no streams, so wait first: call `cudaDeviceSynchronize`, or `cudaStreamSynchronize` on {earlier}.",
    .forHost = "Complete the request of {earlier} first, with `MPI_Wait` or the like.",
    .takesNoEvents = true};

struct Pending {
  std::mutex mutex;
  std::multimap<Handle, streams::CommandPtr> byRequest;
};

Pending& pending() {
  static Pending all;
  return all;
}

/// Stands for a buffer that is not there in full, so that the other ranks still get their messages.
std::byte* spareBytes(size_t size) {
  static std::list<std::vector<std::byte>> spares;
  const std::lock_guard lock(pending().mutex);
  return spares.emplace_back(size).data();
}

}  // namespace

void* Exchange::use(const void* buffer, const Runs& runs, Handle type, streams::Manner manner) {
  void* const unchanged = const_cast<void*>(buffer);
  const uint64_t address = addressOf(buffer);
  const Memory::Handle allocation =
      session().memory().isReserved(address) ? session().memory().nearest(address) : nullptr;
  if (runs.empty() || !allocation || isHostVisible(*allocation)) return unchanged;
  std::vector<Stretch> stretches = stretchesOf(runs, type, communicator_);
  if (stretches.empty()) return unchanged;

  uint64_t begin = UINT64_MAX, end = 0;
  for (const Stretch& stretch : stretches) {
    begin = std::min(begin, address + stretch.start);
    end = std::max(end, address + stretch.start + stretch.bytes);
  }
  if (allocation->freed || !allocation->holds(begin, end - begin)) {
    reportOverrun(*allocation, begin, end, manner);
    return spareBytes(end - begin) + static_cast<int64_t>(address - begin);
  }
  buffers_.push_back({allocation, address, std::move(stretches), manner});
  return allocation->bytesAt(begin) + static_cast<int64_t>(address - begin);
}

void Exchange::reportOverrun(const Allocation& allocation, uint64_t begin, uint64_t end, streams::Manner manner) const {
  const char* const verb = manner.writes ? "writes" : "reads";
  Finding finding{.kind = allocation.freed ? FindingKind::UseAfterFree : FindingKind::OutOfBounds};
  finding.message =
      allocation.freed ? fmt::format("`{}` {} device memory that was freed", call_.name, verb)
                       : fmt::format("`{}` {} bytes {} to {} of an allocation of {}", call_.name, verb,
                                     static_cast<int64_t>(begin - allocation.base),
                                     static_cast<int64_t>(end - 1 - allocation.base), counted(allocation.size, "byte"));
  if (!allocation.freed)
    finding.fix = "MPI counts elements of the given type, and not bytes. Check the count and the buffer's start.";
  if (SourceLocation made = locateHostSite(allocation.allocatedAt); made.line != 0)
    finding.locations.push_back({std::move(made), "allocated here"});
  session().addHostFinding(std::move(finding), call_.site, "called here");
}

streams::CommandPtr Exchange::issue() {
  if (buffers_.empty()) return nullptr;
  const auto work = [buffers = std::move(buffers_)](streams::Command& command) {
    for (const auto& [allocation, address, stretches, manner] : buffers) {
      if (!allocation->shadow) continue;
      for (const auto& [start, bytes] : stretches) {
        command.footprint.of(allocation, manner).add(address + start, address + start + bytes);
        manner.writes ? allocation->shadow->markWritten(address + start - allocation->base, bytes)
                      : handBytesToHost(*allocation, address + start, bytes, command.site);
      }
    }
    return command.followsUntil;
  };
  streams::CommandPtr command;
  serveDespiteFault(
      [&] {
        const auto place =
            std::make_shared<streams::Stream>(streams::Stream{fmt::format("`{}`", call_.name), &kAdvice});
        command =
            scheduler().add({.kind = streams::Command::Kind::Copy, .stream = place, .site = call_.site, .work = work});
        scheduler().run();
      },
      call_);
  return command;
}

void Exchange::keep(const void* request, const streams::CommandPtr& command) {
  const std::lock_guard lock(pending().mutex);
  for (const Handle handle : requestsAt(request, 1)) pending().byRequest.emplace(handle, command);
}

void Exchange::await(const streams::CommandPtr& command, Call call) {
  if (command) serveDespiteFault([&] { scheduler().noteSeen(*command); }, call);
}

int Exchange::complete(const void* requests, int count, const std::function<int()>& perform, Call call) {
  const std::vector<Handle> before = requestsAt(requests, count);
  const int result = perform();
  // The library puts its null request in the place of each that is complete.
  const std::vector<Handle> after = requestsAt(requests, count);
  const std::lock_guard lock(pending().mutex);
  for (size_t i = 0; i < before.size(); ++i) {
    if (before[i] == after[i]) continue;
    while (const auto node = pending().byRequest.extract(before[i])) await(node.mapped(), call);
  }
  return result;
}

}  // namespace warpscope::cuda::mpi

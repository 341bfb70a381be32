#include "sim/streams/missing_waits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpscope::streams {
namespace {

using Kind = Command::Kind;

std::string subjectOf(const Command& command) {
  switch (command.kind) {
    case Kind::Kernel: return fmt::format("the kernel `{}`", shortKernelName(command.kernel));
    case Kind::Copy: return "a copy";
    case Kind::Fill: return "a fill";
    case Kind::Map: return "a map command";
    case Kind::Unmap: return "an unmap command";
    case Kind::Allocate: return "an allocation";
    case Kind::Free: return "a free";
    default: return "a command";
  }
}

std::string placed(const Command& command) { return fmt::format("{} in {}", subjectOf(command), command.stream->name); }

struct Verb {
  std::string_view plain, done;
};

Verb verbOf(const Command& command, const Use& use) {
  if (command.kind == Kind::Allocate) return {"provide", "allocated"};
  if (command.kind == Kind::Free) return {"release", "freed"};
  return use.manner.writes ? Verb{"write", "written"} : Verb{"read", "read"};
}

Verb verbOf(const Record& record) { return verbOf(*record.command, record.use); }

std::string_view nounOf(const Use& use) {
  if (!use.allocation) return use.hostMayTouch ? "host memory" : "an array";
  switch (use.allocation->kind) {
    case MemoryKind::Managed: return "managed memory";
    case MemoryKind::Pinned: return "pinned memory";
    case MemoryKind::Registered: return "host memory";
    case MemoryKind::Constant: return "constant memory";
    default: return "device memory";
  }
}

std::string fixForHost(const Stream& stream) {
  return fmt::format(fmt::runtime(stream.advice->forHost), fmt::arg("earlier", stream.name));
}

std::string kernelOf(const Command& first, const Command& second) {
  return first.kind == Kind::Kernel ? first.kernel : second.kernel;
}

}  // namespace

void MissingWaits::addLocation(Finding& finding, HostSite site, std::string label, bool atFault) const {
  FindingLocation location{locate_(site), std::move(label), atFault};
  if (location.where.line != 0 && std::ranges::count(finding.locations, location) == 0)
    finding.locations.push_back(std::move(location));
}

void MissingWaits::addUse(Finding& finding, const Command& command, const Use& use) const {
  std::string label = fmt::format("{} here, in {}", verbOf(command, use).done, command.stream->name);
  if (use.line == nullptr) return addLocation(finding, command.site, std::move(label), true);
  const auto isSame = [&](const FindingLocation& at) { return at.where.line == use.line->line && at.label == label; };
  if (use.line->line != 0 && std::ranges::none_of(finding.locations, isSame))
    finding.locations.push_back({*use.line, std::move(label), true});
}

void MissingWaits::addIssue(Finding& finding, const Record& record) const {
  const Command& command = *record.command;
  if (record.use.line != nullptr)
    addLocation(finding, command.site, fmt::format("`{}` is launched here", shortKernelName(command.kernel)), true);
}

void MissingWaits::addBytes(Finding& finding, const Record& record, const ByteSet& bytes, std::string_view lead) const {
  const Use& use = record.use;
  const Terms& say = record.command->stream->advice->terms;
  const Allocation* allocation = use.allocation.get();
  const uint64_t base = allocation ? allocation->base : use.bytes.begin();
  const uint64_t first = bytes.begin() - base, last = bytes.end() - 1 - base, count = bytes.count();
  const std::string which = count == 1                  ? fmt::format("byte {}", grouped(first))
                            : count == last - first + 1 ? fmt::format("bytes {} to {}", grouped(first), grouped(last))
                                                        : fmt::format("{} of the bytes from {} to {}", grouped(count),
                                                                      grouped(first), grouped(last));
  const std::string whole =
      !allocation ? fmt::format("the {} of {} that it uses", counted(use.bytes.end() - base, "byte"), nounOf(use))
      : allocation->name.empty()
          ? say("{{an allocation}} of {}", counted(allocation->size, "byte"))
          : fmt::format("`{}`, which has {}", allocation->name, counted(allocation->size, "byte"));
  finding.notes.push_back(fmt::format("{} {} of {}", lead, which, whole));
  if (allocation && record.command->kind != Kind::Allocate)
    addLocation(finding, allocation->allocatedAt, say.of("{{allocated}} here"));
}

void MissingWaits::addStream(Finding& finding, const Stream& stream) const {
  const SourceLocation where = locate_(stream.createdAt);
  if (where.line == 0) return;
  std::string note =
      fmt::format("{} is created at {}:{}", stream.name, where.file.substr(where.file.rfind('/') + 1), where.line);
  if (std::ranges::count(finding.notes, note) == 0) finding.notes.push_back(std::move(note));
}

void MissingWaits::between(const CommandPtr& command, const Conflict& conflict) const {
  constexpr size_t kMostLines = 6;
  const Record &earlier = *conflict.front().earlier, later{command, *conflict.front().later};
  const Command &first = *earlier.command, &second = *later.command;
  Finding finding{.kind = FindingKind::MissingWait, .kernel = kernelOf(second, first)};
  finding.message = fmt::format("{} {}s {} that {} {}s, and neither waits for the other", placed(second),
                                verbOf(later).plain, nounOf(later.use), placed(first), verbOf(earlier).plain);
  for (const Clash& clash : conflict) {
    if (finding.locations.size() >= kMostLines) break;
    addUse(finding, second, *clash.later);
    addUse(finding, first, clash.earlier->use);
  }
  addIssue(finding, later);
  addIssue(finding, earlier);
  addBytes(finding, earlier, earlier.use.bytes & later.use.bytes, "both use");
  addStream(finding, *first.stream);
  addStream(finding, *second.stream);
  // The command that was issued second is the one that can be made to wait.
  const bool inOrder = first.issuedAt <= second.issuedAt;
  const Stream &awaited = *(inOrder ? first : second).stream, &waiting = *(inOrder ? second : first).stream;
  const std::string_view advice = &awaited == &waiting && !waiting.advice->withinStream.empty()
                                      ? waiting.advice->withinStream
                                      : waiting.advice->betweenStreams;
  finding.fix = awaited.advice->takesNoEvents ? fixForHost(awaited)
                                              : fmt::format(fmt::runtime(advice), fmt::arg("earlier", awaited.name),
                                                            fmt::arg("later", waiting.name));
  if (first.span && second.span) report_.addWait(*first.span, *second.span, true);
  report_.addFinding(std::move(finding));
}

void MissingWaits::byHost(const Record& unawaited, const HostAccess& access) const {
  const Command& command = *unawaited.command;
  const Use& use = unawaited.use;
  const std::string_view verb = access.writes ? "writes" : "reads";
  Finding finding{.kind = FindingKind::MissingWait, .fix = fixForHost(*command.stream), .kernel = command.kernel};
  finding.message = fmt::format("host code {} {} that {} {}s, without waiting for it", verb, nounOf(use),
                                placed(command), verbOf(unawaited).plain);
  for (const HostSite caller : access.callers) {
    if (finding.locations.empty()) addLocation(finding, caller, fmt::format("the host {} it here", verb));
  }
  addUse(finding, command, use);
  addIssue(finding, unawaited);
  addBytes(finding, unawaited, use.bytes & ByteSet(access.begin - use.hostOffset, access.end - use.hostOffset),
           "the first such access is at");
  addStream(finding, *command.stream);
  if (command.span) report_.addWait(*command.span, *command.span, true);
  report_.addFinding(std::move(finding));
}

void MissingWaits::forOutput(const Command& kernel, std::string_view text) const {
  constexpr size_t kLongestQuote = 80;
  Finding finding{.kind = FindingKind::MissingWait,
                  .severity = Severity::Warning,
                  .message = fmt::format("the program ends without waiting for {}, so what that prints can be lost",
                                         subjectOf(kernel)),
                  .fix = fixForHost(*kernel.stream),
                  .kernel = kernel.kernel};
  addLocation(finding, kernel.site, "launched here");
  const std::string_view line = text.substr(0, std::min(text.find('\n'), kLongestQuote));
  if (!line.empty())
    finding.notes.push_back(fmt::format("a card shows a kernel's output at the next wait; this begins \"{}\"", line));
  report_.addFinding(std::move(finding));
}

void MissingWaits::forTime(const Command& command, std::string_view call, HostSite site, std::string fix) const {
  Finding finding{.kind = FindingKind::MissingWait,
                  .severity = Severity::Warning,
                  .message = fmt::format("`{}` reads the time of an event that the host has not waited for", call),
                  .notes = {"on a card the call fails, and gives no time, unless the work happens to have finished"},
                  .fix = std::move(fix)};
  addLocation(finding, site, "the time is read here");
  addLocation(finding, command.site, fmt::format("the event goes into {} here", command.stream->name));
  report_.addFinding(std::move(finding));
}

void MissingWaits::useWhileFree(const Record& use, HostSite freedAt) const {
  Finding finding{
      .kind = FindingKind::UseAfterFree,
      .message =
          fmt::format("{} {}s a graph's memory while that is not allocated", placed(*use.command), verbOf(use).plain),
      .fix = "Use the memory only after the node that allocates it, and before the node or call that frees it.",
      .kernel = use.command->kernel};
  addUse(finding, *use.command, use.use);
  addIssue(finding, use);
  addLocation(finding, freedAt, "freed here");
  addBytes(finding, use, use.use.bytes, "it uses");
  report_.addFinding(std::move(finding));
}

void MissingWaits::closedGate(const Command& gate, HostSite site) const {
  Finding finding{.kind = FindingKind::Deadlock,
                  .message = "the host waits for an event that only the host can set, and nothing is left to set it",
                  .fix = fixForHost(*gate.stream)};
  addLocation(finding, site, "the host waits here");
  addLocation(finding, gate.site, "the event is created here");
  report_.addFinding(std::move(finding));
}

void MissingWaits::explainDeadlock(Finding& deadlock, const Command& kernel, HostSite site) const {
  constexpr size_t kMostLookedAt = 64;
  if (const SourceLocation where = locate_(site); where.line != 0) {
    deadlock.notes.push_back(fmt::format("the host cannot write it either: it waits for the card at {}:{}",
                                         where.file.substr(where.file.rfind('/') + 1), where.line));
  }
  std::vector<const Command*> behind{&kernel};
  for (size_t next = 0; next < behind.size() && next < kMostLookedAt; ++next) {
    for (const CommandPtr& follower : behind[next]->followers) {
      if (follower->kind == Kind::Marker) {
        behind.push_back(follower.get());
        continue;
      }
      addLocation(deadlock, follower->site,
                  fmt::format("{} cannot start until that kernel has finished", placed(*follower)));
      deadlock.fix +=
          " If work that is queued behind the kernel writes it, put that work into a stream that does not "
          "wait for the kernel's.";
      return;
    }
  }
}

}  // namespace warpscope::streams

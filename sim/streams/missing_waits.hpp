#pragma once

#include <span>

#include "sim/report/report_builder.hpp"
#include "sim/streams/ledger.hpp"

namespace warpscope::streams {

/// An access by host code to bytes that an unawaited command uses.
struct HostAccess {
  uint64_t begin = 0, end = 0;  ///< The host's addresses.
  bool writes = false;
  std::span<const HostSite> callers;  ///< The innermost first.
};

/// Puts into words what the scheduler finds, and adds it to the report. Any thread may call it.
class MissingWaits {
 public:
  MissingWaits(ReportBuilder& report, std::function<SourceLocation(HostSite)> locate)
      : report_(report), locate_(std::move(locate)) {}

  void between(const CommandPtr& command, const Conflict& conflict) const;
  void byHost(const Record& unawaited, const HostAccess& access) const;
  /// The program has ended without waiting for a kernel that printed `text`, unless that has been shown.
  void forOutput(const Command& kernel, std::string_view text) const;
  /// `call`, at `site`, reads the time of a command that the host has not waited for.
  void forTime(const Command& command, std::string_view call, HostSite site, std::string fix) const;
  /// A command uses memory that is not allocated at its place in the stream.
  void useWhileFree(const Record& use, HostSite freedAt) const;

  /// The host waits at `site` for a command that follows a gate, and nothing is left that could open that.
  void closedGate(const Command& gate, HostSite site) const;
  /// Says who else is caught in a kernel's deadlock: the host, if it waits at `site`, and the commands behind it.
  void explainDeadlock(Finding& deadlock, const Command& kernel, HostSite site) const;

 private:
  void addLocation(Finding& finding, HostSite site, std::string label, bool atFault = false) const;
  void addUse(Finding& finding, const Command& command, const Use& use) const;
  void addIssue(Finding& finding, const Record& record) const;
  void addBytes(Finding& finding, const Record& record, const ByteSet& bytes, std::string_view lead) const;
  void addStream(Finding& finding, const Stream& stream) const;

  ReportBuilder& report_;
  std::function<SourceLocation(HostSite)> locate_;
};

}  // namespace warpscope::streams

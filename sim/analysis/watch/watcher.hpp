#pragma once

#include <deque>
#include <list>
#include <mutex>
#include <set>

#include "sim/analysis/watch/watched_element.hpp"
#include "sim/report/report.hpp"

namespace warpscope {

/// Keeps the user's watches through a run, for all GPUs. `WatchedLaunch` sees to each launch. Any thread may call it.
///
/// A name means something only in a launch, by which time the host or another kernel may have written the element. So
/// it remembers the host's writes, and also watches what the expression would be with each other pointer's name.
class Watcher {
 public:
  struct Host {
    std::function<SourceLocation(HostSite)> locate;
    /// The call whose work is being done. Empty outside of any.
    std::function<std::optional<HostSite>()> runningCall;
  };

  Watcher(const std::vector<WatchExpression>& expressions, Memory& memory, Host host);

  std::vector<Watch> results() const;

 private:
  friend class WatchedLaunch;

  struct Subject {
    WatchExpression expression;
    std::list<WatchedElement> elements;
    std::string problem;  ///< The first that a launch had with it.
    std::set<std::string> notes;
    std::optional<NanOrigin> nan;
    bool hasKernelRun = false, namesThreadsVariable = false;
  };

  struct HostWrite {
    uint64_t order;
    WatchedWrite::Kind kind;
    HostSite site;
    DeviceAddress to;
    size_t size;
    std::vector<std::byte> pattern;
  };
  /// What happened to an allocation.
  struct Past {
    Memory::Handle allocation;
    std::deque<HostWrite> writes;  ///< The last few.
    uint64_t lastLaunch = 0;       ///< The order of the last one that was given it.
    /// Where its first NaN came from, and where in it that is.
    std::optional<NanOrigin> nan;
    DeviceAddress nanAddress = 0;
    ptx::Type nanType;
  };

  /// The elements that a launch may write, each with its subject.
  std::vector<std::pair<Subject*, WatchedElement*>> startLaunch(const LaunchNames& names);
  void lookUpIn(Subject& subject, const LaunchNames& names, std::set<const WatchedElement*>& shared);
  WatchedElement* elementAt(Subject& subject, const WatchTarget& target, const LaunchNames& names, bool isNamed);
  void recallPast(Subject& subject, WatchedElement& element);
  Past& pastOf(const Memory::Handle& allocation);
  void noteHostWrite(const Memory::Handle& target, DeviceAddress to, size_t size, DeviceAddress source,
                     std::span<const std::byte> pattern);
  WatchedWrite describe(const HostWrite& write) const;
  /// The name that the host program gives an allocation where it makes it. Empty if its line does not tell.
  const std::string& hostNameOf(const Allocation& allocation);
  std::string problemOf(const Subject& subject) const;

  mutable std::recursive_mutex mutex_;
  Memory& memory_;
  Host host_;
  std::list<Subject> subjects_;
  std::map<DeviceAddress, Past> pasts_;  ///< By their allocation's base.
  std::map<HostSite, std::string> hostNames_;
  std::set<std::string> namesSeen_;
  std::map<KernelKey, uint64_t> launchesOf_;
  uint64_t launches_ = 0, order_ = 0, nanSearches_ = 0;
};

}  // namespace warpscope

#pragma once

#include <chrono>
#include <exception>
#include <list>
#include <span>

#include "sim/exec/launch_hooks.hpp"
#include "sim/exec/shuffler.hpp"
#include "sim/streams/call_lock.hpp"
#include "sim/streams/host_guard.hpp"
#include "sim/streams/kernel_output.hpp"
#include "sim/streams/side_threads.hpp"
#include "sim/streams/timeline.hpp"

namespace warpscope::streams {

/// Runs the commands of every API, and finds the waits that the program leaves out.
///
/// Commands run one at a time, each as soon as those that it follows have finished, which is nearly always inside the
/// call that issues it. What the program can see of that follows the simulated clock. A kernel that waits for a value
/// is set aside, and goes on whenever the host waits or has been away for a moment.
///
/// All host threads share one vector clock, since we cannot see how they order their work: what one has waited for
/// counts as finished for all. The caller of each method holds the call lock, unless the method says otherwise.
class alignas(kOwnPages) Scheduler {
 public:
  struct Options {
    bool checks = true;  ///< Whether footprints are kept and compared.
    std::optional<uint64_t> seed;
    std::function<SourceLocation(HostSite)> locateHostSite;
    HostGuard::Setup guard;
    CallLock::Hooks aroundWork;
  };

  /// It must never be destroyed, since threads of its own may be using it.
  Scheduler(Options options, Timeline& timeline, ReportBuilder& report);

  CallLock& callMutex() { return callMutex_; }
  bool checks() const { return options_.checks; }
  const MissingWaits& findings() const { return findings_; }

  /// An API calls these around each call. Between calls, the memory that unawaited commands use is guarded.
  void enterCall();
  void leaveCall();

  /// The command does not run yet, so that the caller can first note it as its stream's last.
  CommandPtr add(Command command);
  /// Runs what has been added, unless a seed holds it back. Other threads may make calls while a host function runs.
  /// Throws what the work throws, or what the work of a command that ran late has thrown.
  void run();
  void open(const CommandPtr& gate);
  /// Runs the commands that a seed has held back.
  void runHeld();

  // These skip nulls. Other threads may make calls meanwhile.
  /// Returns when the commands have finished, and moves the clock on to their end. It ends a deadlock.
  void waitFor(std::span<const CommandPtr> commands, HostSite site);
  /// Whether the commands have ended by the simulated clock. If so, that counts as a wait.
  bool query(std::span<const CommandPtr> commands, Seconds delay = 0);
  /// The host has learnt in some other way that a command has finished.
  void noteSeen(const Command& command) { noteAwaited(command.clock); }
  bool isAwaited(const Command& command) const { return command.finished && host_.covers(command); }

  /// Shows what the kernels that have ended by now have printed.
  void flushOutput() { output_.flush(host_, timeline_.hostTime()); }
  /// Shows all that kernels have printed, as if the host had waited for them. It takes no call lock.
  void flushAllOutput() { output_.flushAll(); }

  /// For the launch that the work of the running command makes.
  LaunchHooks hooksFor(Command& command);

  /// Says that memory which stays reserved is allocated or not, from this point of its stream on.
  void setAllocated(const Memory::Handle& allocation, bool allocated, HostSite site = nullptr);
  /// Call this before the host's memory in a footprint goes away without a wait.
  void unguard(const void* bytes, size_t size);

  /// Called whenever a thread that is not about to return to the program has run commands. It may let go of the lock,
  /// and says whether it did anything.
  bool (*betweenCommands)() = nullptr;

  /// Adds what host code has done so far to the report. At the program's end, it first finishes what can be finished.
  /// The caller does not hold the call lock.
  void report(bool programEnded);

  /// The call that issued the command whose work is being done. Empty between commands.
  std::optional<HostSite> runningCall() const { return running_ ? std::optional(running_->site) : std::nullopt; }

 private:
  using WallClock = std::chrono::steady_clock;

  /// A kernel that runs on a side thread, so that it can be set aside. Only one side of the two runs at a time.
  struct alignas(kOwnPages) SideRun {
    CommandPtr command;
    Baton toScheduler, toKernel;
    std::optional<Stall> stall;  ///< Empty once the work has returned.
    bool goesOn = true;
    HostSite hostWaitsAt = nullptr;
  };

  // scheduler.cpp
  void runReady();
  void start(const CommandPtr& command);
  void doWork(Command& command);
  void callHost(const CommandPtr& command);
  void finish(const CommandPtr& command);
  void reportWaits(Command& command);
  void judge(const CommandPtr& command);
  void noteAwaited(const Clock& clock);
  void rethrowFailure();

  // waiting.cpp
  void runAside(const CommandPtr& command);
  /// Lets a kernel that was set aside run until it stalls again or ends. False if it got nowhere.
  bool resume(std::list<SideRun>::iterator run);
  bool awaitSideRun(std::list<SideRun>::iterator run);
  /// Gives everything that could move one chance. False if nothing did.
  bool step();
  void endDeadlock(std::span<const CommandPtr> awaited, HostSite site);
  void wakePump();
  void pump();
  void finishProgram();

  const Options options_;
  Timeline& timeline_;
  ReportBuilder& report_;
  const MissingWaits findings_;

  CallLock callMutex_;
  std::condition_variable_any changed_, pumpNeeded_;
  SideThreads sideThreads_;

  Clock host_;  ///< What the host has waited for.
  Ledger ledger_;
  KernelOutput output_;
  HostGuard& guard_;
  bool guardIsStale_ = false;
  std::map<Memory::Handle, HostSite> notAllocated_;

  std::deque<CommandPtr> ready_;
  std::list<SideRun> aside_;
  std::vector<CommandPtr> closedGates_;
  CommandPtr running_;
  SideRun* runningAside_ = nullptr;
  size_t unfinished_ = 0, hostFunctions_ = 0, waitingThreads_ = 0;
  uint64_t failedQueries_ = 0, earlyLaunches_ = 0;
  WallClock::time_point lastMoved_, lastHeld_;
  std::chrono::milliseconds hostFunctionPatience_{250};
  Shuffler shuffler_;
  std::exception_ptr failure_;
  bool mustRun_ = false, hasPump_ = false, programEnded_ = false;
};

}  // namespace warpscope::streams

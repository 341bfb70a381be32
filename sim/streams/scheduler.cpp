// How commands are issued, run and judged. waiting.cpp has how they and the host wait for each other.

#include "sim/streams/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "sim/analysis/repeatable.hpp"
#include "sim/streams/recorder.hpp"

namespace warpscope::streams {
namespace {

constexpr size_t kMostHeld = 64;
/// A program may make its second stream after its first launches. So those have footprints if they cost little.
constexpr uint64_t kEarlyLaunches = 64, kThreadsOfSmallLaunch = 4096;

class Deaf final : public Listener {
  unsigned interests() const override { return 0; }
};

/// Gives a command the footprint of its launch, and lets the scheduler add to the launch's findings.
class CommandAnalysis final : public RepeatableAnalysis {
 public:
  enum class Scope { Nothing, HostMemory, Everything };

  CommandAnalysis(const Launch& launch, Scope scope, Footprint& footprint, std::function<void(Finding&)> onDeadlock)
      : launch_(launch), scope_(scope), footprint_(footprint), onDeadlock_(std::move(onDeadlock)) {}

  Listener& addListener() override {
    if (scope_ == Scope::Nothing) return deaf_;
    return *recorders_.emplace_back(std::make_unique<Recorder>(launch_, scope_ == Scope::Everything));
  }

  void finish(LaunchResults& results) override {
    for (const auto& recorder : recorders_) {
      std::ranges::move(recorder->takeUses(), std::back_inserter(uses_));
    }
    for (const Use& use : uses_) footprint_.add(use);
    for (Finding& finding : results.findings) {
      if (finding.kind == FindingKind::Deadlock && onDeadlock_) onDeadlock_(finding);
    }
  }

  std::any memento() override { return Memento{scope_, std::move(uses_)}; }

  bool repeat(const std::any& memento) override {
    const auto* const earlier = std::any_cast<Memento>(&memento);
    if (earlier == nullptr || earlier->scope < scope_) return false;
    for (const Use& use : earlier->uses) {
      if (scope_ == Scope::Everything || use.hostMayTouch) footprint_.add(use);
    }
    return true;
  }

 private:
  struct Memento {
    Scope scope;
    std::vector<Use> uses;
  };

  const Launch& launch_;
  const Scope scope_;
  Footprint& footprint_;
  const std::function<void(Finding&)> onDeadlock_;
  std::vector<std::unique_ptr<Recorder>> recorders_;
  std::vector<Use> uses_;
  Deaf deaf_;
};

}  // namespace

Scheduler::Scheduler(Options options, const Memory& memory, Timeline& timeline, ReportBuilder& report)
    : options_(std::move(options)),
      timeline_(timeline),
      report_(report),
      findings_(report, options_.locateHostSite),
      callMutex_(options_.aroundWork),
      guard_(HostGuard::instance()),
      shuffler_(options_.seed, 0) {
  guard_.setUp(memory, options_.prepareSystemCalls);
}

void Scheduler::enterCall() {
  timeline_.enterCall();
  guard_.enterCall();
  if (!guard_.hasNews()) return;
  for (const CommandPtr& signaller : guard_.collect(findings_)) noteAwaited(signaller->clock);
}

void Scheduler::leaveCall() {
  if (std::exchange(guardIsStale_, false)) guard_.watch(ledger_.exposedToHost(host_));
  guard_.leaveCall(unfinished_ == 0);
  Timeline::leaveCall();
}

CommandPtr Scheduler::submit(Command issued) {
  auto command = std::make_shared<Command>(std::move(issued));
  std::erase(command->after, nullptr);
  command->issuedAt = timeline_.hostTime();
  command->clock = host_;
  for (const CommandPtr& earlier : command->after) {
    command->clock.join(earlier->clock);
    if (earlier->finished) continue;
    ++command->unfinishedBefore;
    earlier->followers.push_back(command);
  }
  command->clock.place(*command);
  ++unfinished_;
  if (command->kind == Command::Kind::Gate) {
    closedGates_.push_back(command);
    return command;
  }

  if (command->unfinishedBefore == 0) ready_.push_back(command);
  if (options_.seed && command->mayBeHeld && command->mayOverlap && unfinished_ < kMostHeld) {
    lastHeld_ = WallClock::now();
    wakePump();
  } else {
    runHeld();
  }
  return command;
}

void Scheduler::open(const CommandPtr& gate) {
  if (std::erase(closedGates_, gate) == 0) return;
  gate->end = timeline_.hostTime();
  finish(gate);
  runHeld();
}

void Scheduler::runHeld() {
  runReady();
  rethrowFailure();
}

void Scheduler::rethrowFailure() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Scheduler::runReady() {
  while (!ready_.empty()) {
    if (options_.seed) std::swap(ready_.front(), ready_[shuffler_.next() % ready_.size()]);
    const CommandPtr command = std::move(ready_.front());
    ready_.pop_front();
    start(command);
  }
}

void Scheduler::start(const CommandPtr& command) {
  for (const CommandPtr& earlier : command->after) {
    command->followsUntil = std::max(command->followsUntil, earlier->end);
    // A command that has read a flag follows more than it did when this one was issued.
    command->clock.join(earlier->clock);
  }
  command->end = command->followsUntil;
  if (!command->work) return finish(command);

  if (command->kind != Command::Kind::Marker) guard_.expectWork();
  running_ = command;
  timeline_.beginCommand(command->issuedAt, command->stream->name);
  if (command->mayStall) return runAside(command);
  doWork(*command);
  running_ = nullptr;
  command->span = timeline_.endCommand();
  command->hostFunction && !programEnded_ ? callHost(command) : finish(command);
}

void Scheduler::doWork(Command& command) {
  try {
    command.end = command.work(command);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
}

/// The function has a thread of its own, as on a card, since it may wait for something that its caller does next.
/// The caller waits a while for it all the same, which keeps the order of most programs' output fixed.
void Scheduler::callHost(const CommandPtr& command) {
  command->end = std::max(command->end, command->issuedAt);
  // It may tell any thread that the work before it is done.
  noteAwaited(command->clock);
  if (std::exchange(guardIsStale_, false)) guard_.watch(ledger_.exposedToHost(host_));
  guard_.close();
  ++hostFunctions_;
  sideThreads_.start([this, command] {
    HostGuard::runAsProgram(command->hostFunction);
    const std::lock_guard lock(callMutex_);
    --hostFunctions_;
    finish(command);
    wakePump();
  });
  if (!changed_.wait_for(callMutex_, hostFunctionPatience_, [&] { return command->finished; }))
    hostFunctionPatience_ = std::chrono::milliseconds(1);
}

void Scheduler::finish(const CommandPtr& command) {
  reportWaits(*command);
  if (options_.checks) judge(command);
  command->finished = true;
  command->after.clear();
  command->work = nullptr;
  command->hostFunction = nullptr;
  --unfinished_;
  // A kernel that waits may have been waiting for this command, or for a host that this one was waiting for.
  for (SideRun& run : aside_) run.command->clock.join(command->clock);
  for (CommandPtr& follower : std::exchange(command->followers, {})) {
    if (--follower->unfinishedBefore == 0) ready_.push_back(std::move(follower));
  }
  if (command->isSeenByHost) noteAwaited(command->clock);
  if (unfinished_ != 0) lastMoved_ = WallClock::now();
  if (waitingThreads_ != 0 || command->kind == Command::Kind::Marker) changed_.notify_all();
}

/// Tells the report's timeline which work of other streams a command has waited for.
void Scheduler::reportWaits(Command& command) {
  std::map<const Stream*, SpanId> awaited;
  const auto note = [&](const Stream* stream, SpanId span) { awaited[stream] = std::max(awaited[stream], span); };
  for (const CommandPtr& earlier : command.after) {
    if (earlier->span) note(earlier->stream.get(), *earlier->span);
    for (const auto& [stream, span] : earlier->spansBefore) note(stream, span);
  }
  if (!command.span) return command.spansBefore.swap(awaited);
  for (const auto& [stream, span] : awaited) {
    if (stream != command.stream.get()) report_.addWait(span, *command.span, false);
  }
}

void Scheduler::judge(const CommandPtr& command) {
  std::vector<Use> uses = command->footprint.takeUses();
  if (uses.empty()) return;
  const std::vector<Conflict> conflicts = ledger_.judge(command, uses);
  for (const Conflict& conflict : conflicts) findings_.between(command, conflict);
  for (const Use& use : uses) {
    const auto absent = notAllocated_.find(use.allocation);
    if (absent == notAllocated_.end() || !conflicts.empty() || command->kind == Command::Kind::Free) continue;
    findings_.useWhileFree({command, use}, absent->second);
    break;
  }
  // The host may have learnt of such a kernel's results through a flag, while no page was guarded.
  if (command->wasSetAside) return;
  guardIsStale_ |= std::ranges::any_of(uses, &Use::hostMayTouch);
  ledger_.add(command, std::move(uses));
}

void Scheduler::noteAwaited(const Clock& clock) {
  host_.join(clock);
  flushOutput();
  // A command that has yet to run may be unordered with what the host has waited for since it was issued.
  if (unfinished_ == 0) {
    ledger_.forget(host_);
    host_.retire();
  }
  // At once, since the call may go on to free the memory.
  if (guard_.isWatching()) guard_.watch(ledger_.exposedToHost(host_));
}

void Scheduler::setAllocated(const Memory::Handle& allocation, bool allocated, HostSite site) {
  std::erase_if(notAllocated_, [&](const auto& entry) { return entry.first == allocation || entry.first->freed; });
  if (!allocated) notAllocated_[allocation] = site;
}

void Scheduler::unguard(const void* bytes, size_t size) {
  const auto begin = reinterpret_cast<uint64_t>(bytes);
  if (ledger_.forgetHostBytes(begin, begin + size)) guard_.watch(ledger_.exposedToHost(host_));
}

LaunchHooks Scheduler::hooksFor(Command& command) {
  using Scope = CommandAnalysis::Scope;
  SideRun* const run = runningAside_;
  LaunchHooks hooks;
  hooks.print = [this, kernel = running_](std::string_view text) { output_.print(kernel, text); };
  hooks.observe = [this, &command, run](const Launch& launch) -> std::unique_ptr<Analysis> {
    const auto isEarlyAndSmall = [&] {
      return launch.grid.count() * launch.threadsPerBlock() <= kThreadsOfSmallLaunch &&
             earlyLaunches_++ < kEarlyLaunches;
    };
    const Scope scope = !options_.checks                                                    ? Scope::Nothing
                        : command.mayOverlap || !notAllocated_.empty() || isEarlyAndSmall() ? Scope::Everything
                        : mayReachHost(launch)                                              ? Scope::HostMemory
                                                                                            : Scope::Nothing;
    if (run == nullptr && scope == Scope::Nothing) return nullptr;
    return std::make_unique<CommandAnalysis>(launch, scope, command.footprint, [this, run](Finding& deadlock) {
      if (run != nullptr && !run->goesOn) findings_.explainDeadlock(deadlock, *run->command, run->hostWaitsAt);
    });
  };
  if (run == nullptr) return hooks;
  hooks.stalled = [run](Stall stall) {
    run->stall = stall;
    run->toScheduler.pass();
    run->toKernel.take();
    return run->goesOn;
  };
  return hooks;
}

void Scheduler::report(bool programEnded) {
  if (programEnded) finishProgram();
  guard_.collect(findings_);
}

}  // namespace warpscope::streams

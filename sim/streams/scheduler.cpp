// How commands are issued, run and judged. waiting.cpp has how they and the host wait for each other.

#include "sim/streams/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "sim/analysis/repeatable.hpp"
#include "sim/streams/dependent_launch.hpp"
#include "sim/streams/recorder.hpp"

namespace warpscope::streams {
namespace {

constexpr size_t kMostHeld = 64;
/// A program may make its second stream after its first launches. So those have footprints if they cost little.
constexpr uint64_t kEarlyLaunches = 64, kThreadsOfSmallLaunch = 4096;

/// Gives a command the footprint of its launch.
class FootprintAnalysis final : public RepeatableAnalysis {
 public:
  FootprintAnalysis(const Launch& launch, bool everywhere, Footprint& footprint)
      : launch_(launch), everywhere_(everywhere), footprint_(footprint) {}

  Listener& addListener() override { return recorders_.emplace_back(launch_, everywhere_); }

  void finish(LaunchResults& /*results*/) override {
    for (Recorder& recorder : recorders_) std::ranges::move(recorder.takeUses(), std::back_inserter(uses_));
    for (const Use& use : uses_) footprint_.add(use);
  }

  std::any memento() override { return Memento{everywhere_, std::move(uses_)}; }

  bool repeat(const std::any& memento) override {
    const auto* const earlier = std::any_cast<Memento>(&memento);
    if (earlier == nullptr || (everywhere_ && !earlier->everywhere)) return false;
    for (const Use& use : earlier->uses) {
      if (everywhere_ || use.hostMayTouch) footprint_.add(use);
    }
    return true;
  }

 private:
  struct Memento {
    bool everywhere;
    std::vector<Use> uses;
  };

  const Launch& launch_;
  const bool everywhere_;
  Footprint& footprint_;
  std::list<Recorder> recorders_;
  std::vector<Use> uses_;
};

}  // namespace

Scheduler::Scheduler(Options options, Timeline& timeline, ReportBuilder& report)
    : options_(std::move(options)),
      timeline_(timeline),
      report_(report),
      findings_(report, options_.locateHostSite),
      callMutex_(options_.aroundWork),
      guard_(HostGuard::instance()),
      shuffler_(options_.seed, 0) {
  guard_.setUp(options_.guard);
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

CommandPtr Scheduler::add(Command issued) {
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
  failedQueries_ = 0;
  if (command->kind == Command::Kind::Gate) {
    closedGates_.push_back(command);
    return command;
  }

  if (command->unfinishedBefore == 0) ready_.push_back(command);
  mustRun_ |= !command->mayBeHeld || !command->mayOverlap;
  return command;
}

void Scheduler::run() {
  if (std::exchange(mustRun_, false) || !options_.seed || unfinished_ >= kMostHeld) return runHeld();
  lastHeld_ = WallClock::now();
  wakePump();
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
  SideRun* const run = runningAside_;
  LaunchHooks hooks;
  hooks.print = [this, kernel = running_](std::string_view text) { output_.print(kernel, text); };
  hooks.observe = [this, &command](const Launch& launch) -> std::unique_ptr<Analysis> {
    if (!options_.checks) return nullptr;
    const bool isSmall = launch.grid.count() * launch.threadsPerBlock() <= kThreadsOfSmallLaunch;
    const bool everywhere = command.mayOverlap || command.readsAfterTrigger || !notAllocated_.empty() ||
                            (isSmall && earlyLaunches_++ < kEarlyLaunches);
    std::unique_ptr<Analysis> footprint;
    if (everywhere || mayReachHost(launch))
      footprint = std::make_unique<FootprintAnalysis>(launch, everywhere, command.footprint);
    if (command.startsEarly) return checkEarlyStart(launch, command, ledger_, std::move(footprint));
    return footprint;
  };
  if (run == nullptr) return hooks;
  hooks.explainDeadlock = [this, run](Finding& deadlock) {
    if (!run->goesOn) findings_.explainDeadlock(deadlock, *run->command, run->hostWaitsAt);
  };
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

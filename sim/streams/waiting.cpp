// How kernels and the host wait for each other, and how a deadlock among them is found.

#include <algorithm>
#include <thread>

#include "sim/exec/crew.hpp"
#include "sim/streams/scheduler.hpp"

namespace warpscope::streams {
namespace {

using namespace std::chrono_literals;

/// How often a kernel that was set aside looks again.
constexpr auto kPollInterval = 1ms;
/// Held commands run when the host has issued nothing for so long, since it may be waiting for them in its own way.
constexpr auto kLongestHold = 500ms;
/// How long another thread of the program has to help a kernel that is stuck, before that is a deadlock.
constexpr auto kGraceForOtherThreads = 10s;
/// How long a kernel that keeps polling may go on after the program has ended.
constexpr auto kGraceAtEnd = 1s;
/// A loop of so many failed queries is a wait.
constexpr uint64_t kQueriesOfWait = 1000;
/// What a query costs the host. A long loop of them takes longer steps, so that it ends soon in real time.
constexpr Seconds kQuerySeconds = 1e-6, kQueryGrowth = 1e-4;

bool haveFinished(std::span<const CommandPtr> commands) {
  return std::ranges::all_of(commands, [](const CommandPtr& command) { return !command || command->finished; });
}

Seconds endOf(std::span<const CommandPtr> commands) {
  Seconds end = 0;
  for (const CommandPtr& command : commands) {
    if (command) end = std::max(end, command->end);
  }
  return end;
}

Clock clockOf(std::span<const CommandPtr> commands) {
  Clock clock;
  for (const CommandPtr& command : commands) {
    if (command) clock.join(command->clock);
  }
  return clock;
}

}  // namespace

void Scheduler::runAside(const CommandPtr& command) {
  const auto run = aside_.emplace(aside_.end());
  run->command = command;
  runningAside_ = &*run;
  sideThreads_.start([this, &run = *run] {
    doWork(*run.command);
    run.stall.reset();
    run.toScheduler.pass();
  });
  awaitSideRun(run);
}

bool Scheduler::resume(std::list<SideRun>::iterator run) {
  running_ = run->command;
  runningAside_ = &*run;
  // It cannot end before what it has waited for.
  timeline_.beginCommand(timeline_.hostTime(), run->command->stream->name);
  run->toKernel.pass();
  return awaitSideRun(run);
}

bool Scheduler::awaitSideRun(std::list<SideRun>::iterator run) {
  run->toScheduler.take();
  const CommandPtr command = std::exchange(running_, nullptr);
  runningAside_ = nullptr;
  command->span = timeline_.endCommand();
  if (!run->stall) {
    aside_.erase(run);
    finish(command);
    return true;
  }
  // It may have told the host that it has started.
  if (!std::exchange(command->wasSetAside, true)) noteAwaited(clockOf(command->after));
  wakePump();
  if (*run->stall == Stall::StillStuck) return false;
  lastMoved_ = WallClock::now();
  return true;
}

bool Scheduler::step() {
  bool moved = !ready_.empty();
  runReady();
  for (auto next = aside_.begin(); next != aside_.end();) moved |= resume(next++);
  // At the program's end, its callbacks may need what has been destroyed.
  if (betweenCommands == nullptr || programEnded_) return moved;
  ++hostFunctions_;
  moved |= betweenCommands();
  --hostFunctions_;
  return moved;
}

void Scheduler::waitFor(std::span<const CommandPtr> commands, HostSite site) {
  runReady();
  if (!haveFinished(commands)) {
    ++waitingThreads_;
    lastMoved_ = WallClock::now();
    while (!haveFinished(commands)) {
      const bool moved = step() || !ready_.empty();
      if (haveFinished(commands)) break;
      const bool peersMayHelp = options_.guard.hasPeerProcesses && !aside_.empty();
      const bool isAlone = programThreadCount() <= waitingThreads_ && !peersMayHelp;
      const bool othersHadTime = !aside_.empty() && WallClock::now() - lastMoved_ > kGraceForOtherThreads;
      if (!moved && hostFunctions_ == 0 && (isAlone || othersHadTime)) {
        endDeadlock(commands, site);
      } else if (!moved || !isAlone || hostFunctions_ != 0) {
        changed_.wait_for(callMutex_, kPollInterval);
      }
    }
    --waitingThreads_;
    runReady();
  }
  timeline_.waitUntil(endOf(commands));
  noteAwaited(clockOf(commands));
  rethrowFailure();
}

bool Scheduler::query(std::span<const CommandPtr> commands, Seconds delay) {
  runReady();
  if (!haveFinished(commands) && !step() && hostFunctions_ == 0 && !aside_.empty() && failedQueries_ > kQueriesOfWait &&
      WallClock::now() - lastMoved_ > kGraceForOtherThreads) {
    endDeadlock(commands, nullptr);
  }
  rethrowFailure();
  const auto isKnown = [&](const CommandPtr& command) { return !command || isAwaited(*command); };
  if (haveFinished(commands) &&
      (endOf(commands) + delay <= timeline_.hostTime() || std::ranges::all_of(commands, isKnown))) {
    failedQueries_ = 0;
    timeline_.waitUntil(endOf(commands));
    noteAwaited(clockOf(commands));
    return true;
  }
  const Seconds cost = kQuerySeconds * (1 + kQueryGrowth * static_cast<double>(++failedQueries_));
  timeline_.waitUntil(timeline_.hostTime() + cost);
  return false;
}

void Scheduler::endDeadlock(std::span<const CommandPtr> awaited, HostSite site) {
  const Clock needed = clockOf(awaited);
  const auto run = std::ranges::find_if(aside_, [&](const SideRun& side) { return needed.covers(*side.command); });
  if (run != aside_.end()) {
    run->goesOn = false;
    run->hostWaitsAt = site;
    resume(run);
    return;
  }
  const auto gate = std::ranges::find_if(closedGates_, [&](const CommandPtr& one) { return needed.covers(*one); });
  if (gate == closedGates_.end()) return;
  const CommandPtr closed = std::move(*gate);
  closedGates_.erase(gate);
  findings_.closedGate(*closed, site);
  finish(closed);
}

void Scheduler::wakePump() {
  if (aside_.empty() && ready_.empty()) return;
  if (!std::exchange(hasPump_, true)) startBackgroundThread([this] { pump(); }).detach();
  pumpNeeded_.notify_one();
}

/// Keeps commands moving while the host makes no call, as when it polls a flag that a kernel is to set.
void Scheduler::pump() {
  const std::lock_guard lock(callMutex_);
  for (;;) {
    pumpNeeded_.wait(callMutex_, [&] { return !programEnded_ && (!aside_.empty() || !ready_.empty()); });
    callMutex_.unlock();
    std::this_thread::sleep_for(kPollInterval);
    callMutex_.lock();
    if (waitingThreads_ == 0 && !programEnded_ && WallClock::now() - lastHeld_ > kLongestHold) step();
  }
}

void Scheduler::finishProgram() {
  constexpr unsigned kAttempts = 1000;
  guard_.enterCall();
  // A thread of the program that is still inside a call may keep the lock.
  std::unique_lock lock(callMutex_, std::try_to_lock);
  for (unsigned attempt = 0; !lock && attempt < kAttempts && !lock.try_lock(); ++attempt)
    std::this_thread::sleep_for(kPollInterval);
  if (!lock) return;
  programEnded_ = true;
  for (const CommandPtr& signaller : guard_.collect(findings_)) noteAwaited(signaller->clock);
  guard_.watch({});

  const auto deadline = WallClock::now() + kGraceAtEnd;
  while (!ready_.empty() || !aside_.empty()) {
    if (step() && WallClock::now() < deadline) continue;
    if (aside_.empty()) continue;
    aside_.front().goesOn = false;
    resume(aside_.begin());
  }
  output_.reportLost(findings_);
}

}  // namespace warpscope::streams

#include "frontend/session/session.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>

#include "frontend/session/delivery.hpp"
#include "frontend/session/host_clock.hpp"
#include "frontend/session/host_lines.hpp"
#include "frontend/session/process_end.hpp"
#include "frontend/session/register_counts.hpp"
#include "frontend/session/system_calls.hpp"
#include "frontend/system/host_limits.hpp"
#include "frontend/toolchain/cache/build_cache.hpp"
#include "report/merge.hpp"
#include "sim/analysis/watch/watcher.hpp"
#include "viz/progress.hpp"

namespace warpscope {
namespace {

ProgressLine& progressLine() {
  static ProgressLine line(STDERR_FILENO);
  return line;
}

Finding noLaunchNote() {
  Finding note{.kind = FindingKind::NoLaunch,
               .severity = Severity::Note,
               .message = "the program launched no kernel, so nothing was checked"};
  if (dlopen("libgomp-plugin-nvptx.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
    note.notes = {"its OpenACC or OpenMP loops ran on the host"};
    note.fix = "build it with -foffload=nvptx-none, and check its `if` clauses";
  }
  return note;
}

}  // namespace

Session& Session::instance() {
  static Session& session = []() -> Session& {
    try {
      requireRoomToWork();
      return *new Session(runOptionsFromEnvironment());
    } catch (const std::exception& error) {
      printError(error);
      _exit(kUsageError);
    }
  }();
  noticeFork();
  return session;
}

Session::Session(RunOptions options)
    : options_(std::move(options)),
      memory_(options_.analysis == AnalysisLevel::All),
      timeline_(options_.devices, options_.keepsDetails() ? &report_ : nullptr),
      scheduler_({options_.analysis == AnalysisLevel::All,
                  options_.seed,
                  locateHostSite,
                  {&memory_, announceSystemCalls, options_.mpi.has_value()},
                  hostClockHooks(timeline_, options_.simulatesHostClock)},
                 timeline_, report_),
      gpus_(options_.devices.size()) {
  report_.describeRun(program_invocation_short_name, options_.devices.front().summary(), options_.analysis);
  for (const Suppression& suppression : options_.suppressions) report_.suppress(suppression);
  report_.onNewError(keepError);
  if (!options_.watches.empty())
    watcher_ = std::make_shared<Watcher>(options_.watches, memory_,
                                         Watcher::Host{locateHostSite, [this] { return scheduler_.runningCall(); }});
  if (const auto path = environmentVariable(kJournalVariable))
    journal_ = std::make_unique<JournalKeeper>(*path, memory_);
  watchForEnd(*this);
}

GpuOptions Session::gpuOptions(const DeviceProfile& device) {
  GpuOptions options;
  options.analysis = options_.analysis;
  options.executor = options_.executor;
  options.selector = &selector_;
  options.reusesLaunches = options_.reusesLaunches;
  options.jobs = options_.jobs;
  options.seed = options_.seed;
  options.timeout = std::chrono::duration<double>(options_.timeoutSeconds);
  options.codeCache = std::bind_front(&BuildCache::bytes, BuildCache());
  options.listsCode = options_.keepsDetails();
  options.traces = options_.traces;
  options.watcher = watcher_.get();
  options.locateHostSite = locateHostSite;
  options.countRegisters = [&device, timeout = options.timeout.count()](const std::string& ptx,
                                                                        const std::string& symbol) {
    return countRegisters(ptx, symbol, device.computeCapability(), timeout);
  };
  if (!options_.quiet) {
    options.onProgress = [](const std::string& kernel, uint64_t done, uint64_t total, double seconds) {
      progressLine().update(kernel, done, total, seconds);
    };
  }
  return options;
}

Gpu& Session::gpu(size_t device) {
  std::unique_ptr<Gpu>& gpu = gpus_.at(device);
  if (!gpu)
    gpu = std::make_unique<Gpu>(options_.devices[device], gpuOptions(options_.devices[device]), memory_, report_);
  return *gpu;
}

/// A launch that is set aside is not the running one, but a signal must still stop it.
std::function<bool(Stall)> Session::whileStalled(size_t device, std::function<bool(Stall)> stalled) {
  return [this, device, stalled = std::move(stalled)](Stall stall) {
    ++setAside_;
    Gpu* const gpu = running_.exchange(nullptr);
    runsAgain_ = false;
    const bool goesOn = stopping_ || stalled(stall);
    memory_.viewFrom(device);
    runsAgain_ = true;
    running_ = gpu;
    --setAside_;
    return goesOn;
  };
}

std::unique_ptr<Module> Session::loadModule(size_t device, const ModuleSource& source) {
  const auto work = journal_ ? journal_->startLoading(source) : nullptr;
  return gpu(device).loadModule(source);
}

LaunchOutcome Session::launch(size_t device, const Kernel& kernel, LaunchRequest request) {
  const auto work = journal_ ? journal_->startLaunch(kernel, request) : nullptr;
  if (request.hooks.stalled) request.hooks.stalled = whileStalled(device, std::move(request.hooks.stalled));
  Gpu& target = gpu(device);
  memory_.viewFrom(device);
  // A report names one device: the one that the program turns out to use.
  static std::once_flag once;
  std::call_once(once, [&] {
    report_.describeRun(program_invocation_short_name, options_.devices[device].summary(), options_.analysis);
  });
  launched_ = true;
  struct Running {
    std::atomic<Gpu*>& slot;
    Gpu* parent;
    ~Running() { slot = parent; }
  };
  LaunchOutcome outcome;
  bool nested = false;
  {
    const Running running{running_, running_.exchange(&target)};
    nested = running.parent != nullptr;
    if (!stopping_) outcome = target.launch(kernel, request);
  }
  if (!nested) runsAgain_ = false;
  if (stopping_ && !nested) {
    // The process is about to end, and must not go on with half a kernel's results. It gets a while after its report,
    // but not for ever: an exit handler may need the lock that this thread holds.
    while (stopping_) sleep(1);
    sleep(2);
  }
  return outcome;
}

void Session::stopLaunches() {
  constexpr int kPatienceMilliseconds = 3000;
  stopping_ = true;
  for (int waited = 0; waited < kPatienceMilliseconds; ++waited) {
    Gpu* const gpu = running_;
    if (gpu == nullptr && setAside_ == 0) break;
    if (gpu != nullptr) gpu->interrupt();
    usleep(1000);
  }
  scheduler_.flushAllOutput();
}

void Session::addHostFinding(Finding finding, HostSite site, std::string label) {
  SourceLocation where = locateHostSite(site);
  if (where.line != 0) finding.locations.insert(finding.locations.begin(), {std::move(where), std::move(label)});
  report_.addFinding(std::move(finding));
}

void Session::onReport(std::function<void(bool)> addFindings) {
  const std::lock_guard lock(sourcesMutex_);
  findingSources_.push_back(std::move(addFindings));
}

Report Session::completeReport(bool programEnded) {
  scheduler_.report(programEnded);
  const std::lock_guard lock(sourcesMutex_);
  for (const auto& addFindings : findingSources_) addFindings(programEnded);
  if (journal_) journal_->save();
  if (watcher_) report_.setWatches(watcher_->results());
  Report report = report_.snapshot();
  if (programEnded && !launched_ && !report.hasErrors()) {
    report_.addFinding(noLaunchNote());
    report = report_.snapshot();
  }
  std::vector<Finding> overruns = checkBudget(report, options_.budget, options_.suppressions);
  for (Finding& finding : overruns) report_.addFinding(std::move(finding));
  if (!overruns.empty()) report = report_.snapshot();
  if (options_.mpi) setRank(report, options_.mpi->rank, options_.mpi->worldSize);
  return report;
}

Report Session::takeReport() {
  scheduler_.report(false);
  const std::lock_guard lock(sourcesMutex_);
  for (const auto& addFindings : findingSources_) addFindings(false);
  Report report = report_.take();
  dropKeptErrors();
  return report;
}

Report Session::finishReport(bool programEnded) {
  Report report = completeReport(programEnded);
  report_.clear();
  progressLine().erase();
  return report;
}

}  // namespace warpscope

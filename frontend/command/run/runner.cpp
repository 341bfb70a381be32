#include "frontend/command/run/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "frontend/command/cc/nvcc_stand_in.hpp"
#include "frontend/command/run/environment.hpp"
#include "frontend/command/run/executable.hpp"
#include "frontend/session/options/run_ledger.hpp"
#include "frontend/session/options/run_options.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/host_limits.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"
#include "frontend/toolchain/cuda/cached_program.hpp"
#include "report/merge.hpp"
#include "sim/base/error.hpp"
#include "viz/text.hpp"

namespace warpscope {
namespace {

/// Checks the options that name outputs, or the others. It leaves them in the environment, where the library inside the
/// program will read them.
void exportOptions(const RunRequest& request, bool outputs) {
  for (const RunOption& option : runOptionTable()) {
    if (option.namesOutput() != outputs) continue;
    const std::string variable = option.variable();
    if (const auto given = request.options.find(option.flag); given != request.options.end()) {
      RunOptions checked;
      option.apply(checked, given->second, "--" + option.flag);
      setenv(variable.c_str(), given->second.c_str(), 1);
    }
    // A script may change its folder before it starts the program.
    const std::string path = outputs ? environmentVariable(variable.c_str()).value_or("-") : "-";
    if (path != "-") setenv(variable.c_str(), std::filesystem::absolute(path).c_str(), 1);
  }
}

bool isPythonScript(const std::string& name) { return name.ends_with(".py") && !findProgram(absolutePath(name)); }

std::string builtProgram(const std::string& name) {
  if (isPythonScript(name) && access(name.c_str(), R_OK) == 0) return name;
  const bool hasFolder = name.find('/') != std::string::npos;
  if (auto found = findProgram(hasFolder || !fileExists(name) ? name : "./" + name)) return *found;
  requireReadable(name);  // Says why, if it is missing or a folder.
  throw InputError(fmt::format("'{}' is neither a source (.cu, .cpp, .c, .py) nor a program that can be run", name));
}

std::string programOf(const NvccCommandLine& build, const Words& files) {
  const auto isForBuild = [&](const std::string& file) { return build.languageOfInput(file) || isLinkInput(file); };
  if (files.size() == 1 && !isForBuild(files[0])) return builtProgram(files[0]);
  for (const std::string& file : files) {
    if (!isForBuild(file)) {
      const std::string& stray = file == files[0] ? files[1] : file;
      throw InputError(fmt::format("did not expect '{}'; arguments for the program go after --", stray));
    }
    // A file that is missing or huge is named before any other is compiled.
    requireReadable(file, build.languageOfInput(file) ? kMaxSourceFileBytes : UINT64_MAX);
  }
  std::vector<Source> sources;
  Words linkInputs;
  for (const std::string& input : build.inputs) {
    if (const auto language = build.languageOfInput(input)) {
      sources.push_back({input, *language});
    } else {
      linkInputs.push_back(input);
    }
  }
  printNotes(build);
  return cachedProgram(sources, linkInputs, build.options);
}

/// Points the program at warpscope's library, whichever CUDA runtime it was linked with.
Command simulatedCommand(const std::string& program, const RunRequest& request) {
  Command command{.arguments = {program}, .environment = simulatorEnvironment(program), .captureOutput = false};
  if (isPythonScript(program)) command.arguments.insert(command.arguments.begin(), "python3");
  append(command.arguments, request.arguments);
  if (request.build.options.compiler == CudaCompiler::Nvcc) command.environment["WARPSCOPE_COMPILER"] = "nvcc";
  return command;
}

std::atomic<int> runningProgram = 0, earlySignal = 0;

void forwardSignal(int signal, siginfo_t* info, void* /*context*/) {
  if (runningProgram == 0) {
    earlySignal = signal;
  } else if (info->si_code != SI_KERNEL) {  // The terminal sends its signals to the program as well.
    kill(runningProgram, signal);
  }
}

ProcessResult runForwardingSignals(const Command& command) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup, which the program should inherit.
    action.sa_sigaction = forwardSignal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
  Process process(command);
  runningProgram = process.id();
  if (earlySignal != 0) kill(process.id(), earlySignal);
  ProcessResult result = process.wait();
  runningProgram = 0;
  return result;
}

/// Says why the program left no report.
Finding silenceNote(const std::string& program, const ProcessResult& result) {
  Finding note{.kind = FindingKind::NoLaunch,
               .severity = Severity::Note,
               .message = "the program left no report: it never used the GPU"};
  if (result.signal != 0) {
    note.kind = FindingKind::ProgramEnded;
    note.message = fmt::format("the program was ended by signal {} ({}) and left no report", result.signal,
                               strsignal(result.signal));
  } else if (inspectExecutable(program).hasOffloadedLoops) {
    note.message = "the program never used the GPU: its OpenACC or OpenMP loops ran on the host";
    note.fix = "build it with -foffload=nvptx-none, and install libgomp-plugin-nvptx1";
  }
  return note;
}

/// Shows the errors of processes that were killed before they could, and adds them to the report's files.
void reportAbandonedErrors(const RunLedger& ledger, const RunOptions& options) {
  std::vector<Report> errors = ledger.abandonedErrors();
  if (errors.empty()) return;
  Report report = mergeProcesses(std::move(errors));
  report.findings.push_back({.kind = FindingKind::ProgramEnded,
                             .severity = Severity::Note,
                             .message = "a process was killed before its report, so only its errors are known"});
  if (options.mpi) setRank(report, options.mpi->rank, options.mpi->worldSize);
  const TextOptions text = textOptionsFor(STDERR_FILENO);
  for (const Finding& finding : report.findings) fmt::print(stderr, "{}\n", renderFinding(finding, report, text));
  ledger.deliver(report, options.files);
}

void reportSilence(const std::string& program, const ProcessResult& result, const RunOptions& options) {
  const Finding note = silenceNote(program, result);
  fmt::print(stderr, "warpscope: note: {}{}{}\n", note.message, note.fix.empty() ? "" : "; ", note.fix);
  Report report{.program = program, .analysis = options.analysis, .findings = {note}};
  report.device = options.devices.at(0).summary();
  if (options.mpi) setRank(report, options.mpi->rank, options.mpi->worldSize);
  options.files.write(report);
}

Words filesOf(const RunRequest& request) {
  Words files = request.build.inputs;
  std::erase_if(files, [](const std::string& input) { return input.starts_with('-'); });
  if (files.empty()) throw InputError("name a source or a program to run; see `warpscope run --help`");
  return files;
}

}  // namespace

RunOutcome runProgram(const RunRequest& request) {
  // The outputs come first, so that no other failure leaves an earlier report looking new.
  exportOptions(request, true);
  Words inputs = request.build.inputs;
  append(inputs, request.arguments);
  reportFilesFromEnvironment().prepare(inputs);

  Command command = simulatorCommand(request);
  const RunOptions options = runOptionsFromEnvironment();
  const TemporaryFolder scratch;
  const RunLedger ledger(command.environment[RunLedger::kVariable] = scratch.file("ledger"));
  const ProcessResult result = runForwardingSignals(command);

  reportAbandonedErrors(ledger, options);
  const RunLedger::Verdict verdict = ledger.verdict();
  if (verdict == RunLedger::Verdict::NoReport) reportSilence(filesOf(request)[0], result, options);
  return {result.status, verdict == RunLedger::Verdict::Errors};
}

void requireUsableInputs(const RunRequest& request) {
  for (const std::string& file : filesOf(request)) {
    if (request.build.languageOfInput(file)) requireReadable(file, kMaxSourceFileBytes);
  }
}

Command simulatorCommand(const RunRequest& request) {
  requireRoomToWork();
  exportOptions(request, false);
  runOptionsFromEnvironment();  // A wrong variable is named before the build.
  return simulatedCommand(programOf(request.build, filesOf(request)), request);
}

int runRunCommand(const Words& words) {
  const auto request = parseRunRequest(words);
  if (!request) {
    fmt::print("{}", runHelp());
    return 0;
  }
  const RunOutcome outcome = runProgram(*request);
  return outcome.status == 0 && outcome.foundErrors ? 1 : outcome.status;
}

}  // namespace warpscope

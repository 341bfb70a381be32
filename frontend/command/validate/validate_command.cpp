#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "frontend/command/validate/commands.hpp"
#include "frontend/command/validate/validate_request.hpp"
#include "frontend/session/options/run_options.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/output_file.hpp"
#include "report/json.hpp"
#include "sim/base/error.hpp"
#include "validate/comparison.hpp"
#include "validate/text.hpp"

namespace warpscope {
namespace {

using namespace validation;

constexpr int kExitDiffers = 1, kExitInconclusive = 3;

/// Gives what the recorder printed. If it fails, its last message becomes the error.
std::string runRecorder(Words words, const Words& rest) {
  words.insert(words.begin(), recorderProgram());
  append(words, rest);
  const ProcessResult result = runProcess({.arguments = words});
  if (result.succeeded()) return result.out;
  constexpr std::string_view kPrefix = "warpscope: error: ";
  const size_t message = result.err.rfind(kPrefix);
  std::fputs(result.err.substr(0, message).c_str(), stderr);
  if (message == std::string::npos) throw InputError(fmt::format("the recorder ended with status {}", result.status));
  const std::string text = result.err.substr(message + kPrefix.size());
  throw InputError(text.substr(0, text.find_last_not_of('\n') + 1));
}

/// The recorded card if there is a profile of it, and otherwise one of its architecture.
std::optional<std::string> profileFor(const RecordedDevice& device) {
  std::optional<std::string> closest;
  for (const DeviceProfile& profile : loadDevices(installation::dataFolder() + "/devices")) {
    if (profile.productName == device.name) return profile.name;
    if (profile.summary().computeCapability == device.computeCapability) closest = profile.name;
  }
  return closest;
}

/// Runs the program on the simulator, under the interposer.
class WatchedSimulator {
 public:
  WatchedSimulator(const ValidateRequest& request, const Recording& recording)
      : command_(simulatorCommand(request.run)) {
    // LD_PRELOAD cannot hold a path with a space, but it finds a name in the library folder.
    auto& variables = command_.environment;
    const std::string preloaded =
        variables.contains("LD_PRELOAD") ? variables["LD_PRELOAD"] : environmentVariable("LD_PRELOAD").value_or("");
    variables["LD_PRELOAD"] = fmt::format("{}:{}", recorder::kInterposerFile, preloaded);
    variables[recorder::variable::kTrace] = scratch_.file("trace");
    variables[recorder::variable::kPlan] = scratch_.file("plan");
    variables[recorder::variable::kBufferBytes] = std::to_string(recording.detail.bufferBytes);
    variables[recorder::variable::kLaunchesPerKernel] = std::to_string(recording.detail.launchesPerKernel);
    variables["WARPSCOPE_JSON"] = scratch_.file("report");
    variables["WARPSCOPE_QUIET"] = "1";
    command_.input = request.inputFile.empty() ? "" : readFile(request.inputFile);
    command_.captureOutput = true;
    writeFileAtomically(scratch_.file("plan"), planFor(recording));
  }

  SimulatedRun operator()(std::optional<uint64_t> seed) const {
    Command command = command_;
    if (seed) command.environment["WARPSCOPE_SEED"] = std::to_string(*seed);
    if (seed && runOptionsFromEnvironment().analysis == AnalysisLevel::All) {
      command.environment["WARPSCOPE_ANALYSIS"] = "counters";
    }
    for (const char* file : {"trace", "report"}) unlink(scratch_.file(file).c_str());
    const ProcessResult result = runProcess(command);
    // Unless a kernel has been seen, the program's own words are the best hint at what went wrong.
    SimulatedRun run{parseTrace(tryReadFile(scratch_.file("trace")).value_or("")), {result.status, result.out}};
    if (run.trace.launches.empty() && !seed) std::fputs(result.err.c_str(), stderr);
    if (result.status == 1 && !run.trace.outputs.empty()) run.output.status = run.trace.outputs.front().status;
    if (fileExists(scratch_.file("report"))) run.report = loadReport(scratch_.file("report"));
    return run;
  }

 private:
  Command command_;
  TemporaryFolder scratch_;
};

Recording recordingFor(const ValidateRequest& request) {
  const TemporaryFolder scratch;
  std::string path = request.recordingFile;
  if (path.empty()) runRecorder({"--output", path = scratch.file("recording")}, request.recorderWords);
  Recording recording = loadRecording(path);
  if (recording.launches.empty() && recording.outputs.empty()) {
    throw InputError(fmt::format("'{}' has nothing to compare with: {}", path,
                                 recording.damage.empty() ? "it holds no run" : recording.damage));
  }
  return recording;
}

OutputFile preparedJsonFile(const ValidateRequest& request) {
  OutputFile file(request.jsonFile, kindOpeningWith("a validation's JSON", R"({"format": 1, "result":)"));
  Words inputs = request.run.build.inputs;
  append(inputs, {request.recordingFile, request.inputFile});
  append(inputs, request.run.arguments);
  file.requireNotAmong(inputs);
  file.discardEarlier();
  return file;
}

}  // namespace

int runValidateCommand(const Words& words) {
  std::optional<ValidateRequest> request = parseValidateRequest(words);
  if (!request) {
    fmt::print("{}", validateHelp());
    return 0;
  }
  const OutputFile json = preparedJsonFile(*request);
  requireUsableInputs(request->run);
  const ProgramIdentity program = parseRecording(runRecorder({"--describe"}, request->recorderWords), "").program;
  const Recording recording = recordingFor(*request);
  if (const auto profile = recording.device ? profileFor(*recording.device) : std::nullopt;
      profile && !environmentVariable("WARPSCOPE_DEVICE")) {
    request->run.options.try_emplace("device", *profile);
  }
  const WatchedSimulator simulator(*request, recording);
  const DeviceProfile card = runOptionsFromEnvironment().devices.at(0);
  Comparison comparison(recording, card, request->tolerance, std::cref(simulator));
  const Validation result = validate(comparison, program);

  TextOptions text = textOptionsFor(STDOUT_FILENO);
  text.showAll = request->showAll;
  json.write(toJson(result));
  if (!json.isStandardOutput()) fmt::print("{}", renderValidation(result, text));
  switch (result.result()) {
    case Validation::Result::Agrees: return 0;
    case Validation::Result::Differs: return kExitDiffers;
    case Validation::Result::Inconclusive: return kExitInconclusive;
  }
  return kExitDiffers;
}

}  // namespace warpscope

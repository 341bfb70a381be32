#include "validate/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "validate/identity.hpp"
#include "validate/output.hpp"

namespace warpscope::validation {
namespace {

/// Programs often print what they run on.
std::string withoutDeviceNames(const std::string& output, const std::optional<RecordedDevice>& device) {
  std::string text = toUtf8(output);
  if (!device) return text;
  for (const auto& [name, mask] : {std::pair(device->name, "DEVICE"), std::pair(device->platform, "PLATFORM")}) {
    const std::string_view replacement = mask;
    for (size_t at = 0; !name.empty() && (at = text.find(name, at)) != std::string::npos; at += replacement.size()) {
      text.replace(at, name.size(), replacement);
    }
  }
  return text;
}

void compareEndings(Comparison& comparison, Validation& validation) {
  const std::vector<RecordedOutput>& runs = comparison.recording.outputs;
  if (runs.empty()) {
    for (const Aspect aspect : {Aspect::Output, Aspect::ExitStatus}) {
      validation.checks.push_back({aspect, Verdict::NotCompared, "the recording does not have it"});
    }
    return;
  }
  const auto outputOf = [](const SimulatedRun& run) { return withoutDeviceNames(run.output.text, run.trace.device); };
  const auto otherOrders = [&] {
    std::vector<std::string> outputs;
    std::ranges::transform(comparison.otherOrders(), std::back_inserter(outputs), outputOf);
    return outputs;
  };
  const auto& device = comparison.recording.device;
  const OutputPair pair{outputOf(comparison.simulated), withoutDeviceNames(runs.front().text, device),
                        withoutDeviceNames(runs.back().text, device), otherOrders};
  std::ranges::move(compareOutput(pair, comparison.tolerance), std::back_inserter(validation.checks));

  const int simulated = comparison.simulated.output.status, real = runs.front().status;
  validation.checks.push_back(
      {.aspect = Aspect::ExitStatus,
       .verdict = simulated == real ? Verdict::Identical : Verdict::Differs,
       .detail = simulated == real ? "" : fmt::format("{} in the simulator and {} on the device", simulated, real),
       .simulated = simulated,
       .device = real});
}

void addGaps(const Recording& recording, Validation& validation) {
  for (const auto& [about, reason] : recording.gaps) {
    if (about == "counters" || std::ranges::count(validation.checks, reason, &Check::detail) > 0) continue;
    validation.checks.push_back(
        {about == "buffers" ? Aspect::Buffers : Aspect::Launches, Verdict::NotCompared, reason});
  }
}

void noteFindings(const Report& report, Validation& validation) {
  const auto error = std::ranges::find(report.findings, Severity::Error, &Finding::severity);
  if (error != report.findings.end()) {
    validation.notes.push_back(fmt::format("the simulator found {} in the program, which `warpscope run` shows: {}",
                                           counted(report.count(Severity::Error), "error"), error->message));
  }
  if (const uint64_t unchecked = report.uncheckedLaunches(); unchecked != 0) {
    validation.notes.push_back(fmt::format("the simulator only executed {}, with no counters and no check for races",
                                           counted(unchecked, "launch", "launches")));
  }
  if (report.analysis != AnalysisLevel::All && validation.count(Verdict::OrderDependent) > 0) {
    validation.notes.emplace_back("without `--analysis all`, what depends on order may be a data race");
  }
}

}  // namespace

Comparison::Comparison(const Recording& recording, const DeviceProfile& card, const Tolerance& tolerance,
                       Simulate simulate)
    : recording(recording),
      card(card),
      tolerance(tolerance),
      simulated(simulate(std::nullopt)),
      simulate_(std::move(simulate)) {}

const std::vector<SimulatedRun>& Comparison::otherOrders(size_t launch) {
  static const std::vector<SimulatedRun> kNone;
  const Report& report = simulated.report;
  const bool mayHaveAtomics =
      report.analysis == AnalysisLevel::Off || report.uncheckedLaunches() != 0 ||
      std::ranges::any_of(report.kernels, [](const KernelReport& kernel) { return kernel.counters.atomics > 0; });
  if (!mayHaveAtomics || errorUpTo(launch, FindingKind::DataRace) != nullptr) return kNone;
  while (otherOrders_.size() < kOtherOrders) otherOrders_.push_back(simulate_(otherOrders_.size() + 1));
  return otherOrders_;
}

const Finding* Comparison::errorUpTo(size_t launch, std::optional<FindingKind> kind) const {
  const std::vector<RecordedLaunch>& launches = simulated.trace.launches;
  for (const Finding& finding : simulated.report.findings) {
    if (finding.severity != Severity::Error || finding.kernel.empty() || finding.kind != kind.value_or(finding.kind)) {
      continue;
    }
    const std::string name = kernelKey(shortKernelName(finding.kernel));
    const auto first =
        std::ranges::find(launches, name, [](auto& one) { return kernelKey(shortKernelName(one.kernel)); });
    // A kernel that is not among the launches ran in a graph, at a time that is not known.
    if (first == launches.end() || static_cast<size_t>(first - launches.begin()) <= launch) return &finding;
  }
  return nullptr;
}

std::string kernelKey(std::string_view kernel) {
  std::string key(kernel.substr(kernel.starts_with("void ") ? std::string_view("void ").size() : 0));
  // Each compiler has its own name for a lambda's type.
  if (key.find("lambda") != std::string::npos || key.find("$_") != std::string::npos ||
      key.find("__nv_dl_") != std::string::npos || key.find("__nv_hdl_") != std::string::npos) {
    key = shortKernelName(key.substr(0, key.find('<')));
  }
  std::erase(key, ' ');
  return key;
}

Validation validate(Comparison& comparison, const ProgramIdentity& program) {
  const Recording& recording = comparison.recording;
  Validation validation{.program = program.name,
                        .simulatedCard = comparison.card.name,
                        .toolchain = recording.toolchain,
                        .device = recording.device.value_or(RecordedDevice()),
                        .tolerance = comparison.tolerance};
  if (!recording.damage.empty()) {
    validation.caveats.push_back(
        fmt::format("{}, after {}", recording.damage, counted(recording.launches.size(), "launch", "launches")));
  }
  compareIdentities(recording.program, program, validation);
  compareLaunches(comparison, validation);
  addGaps(recording, validation);
  addGaps(comparison.simulated.trace, validation);
  compareEndings(comparison, validation);
  compareMeasurements(comparison, validation);
  noteFindings(comparison.simulated.report, validation);
  return validation;
}

}  // namespace warpscope::validation

// What the card reports about each launch, against the simulator's report.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "sim/base/text.hpp"
#include "sim/device/occupancy.hpp"
#include "validate/comparison.hpp"

namespace warpscope::validation {
namespace {

/// The counters that Nsight Compute and warpscope define alike. Its others count machine instructions.
constexpr std::array<std::string_view, 7> kComparedCounters{
    "global_load_requests",   "global_load_sectors",     "global_store_requests", "global_store_sectors",
    "shared_load_wavefronts", "shared_store_wavefronts", "bank_conflicts"};

/// Pairs the device's nth launch of a kernel with the simulator's.
class LaunchFinder {
 public:
  explicit LaunchFinder(const Report& report) {
    for (size_t i = report.launches.size(); i-- > 0;) waiting_[kernelKey(report.launches[i].kernel)].push_back(i);
  }

  std::optional<size_t> next(const std::string& kernel) {
    std::vector<size_t>& launches = waiting_[kernelKey(kernel)];
    if (launches.empty()) return std::nullopt;
    const size_t index = launches.back();
    launches.pop_back();
    return index;
  }

 private:
  std::map<std::string, std::vector<size_t>> waiting_;
};

/// On a card these calls are device code, whose own loads and stores are counted.
bool callsDeviceLibrary(const LaunchReport& launch, const Report& report) {
  return std::ranges::any_of(launch.lines, [&](const LineReport& line) {
    const std::string_view text = report.sourceLine(line.file, line.line);
    const std::string_view code = text.substr(0, text.find("//"));
    return std::ranges::any_of(std::array{"printf", "malloc(", "free(", "new ", "delete ", "delete["}, [&](auto call) {
      const size_t at = code.find(call);
      return at != std::string_view::npos && (at == 0 || (!std::isalnum(code[at - 1] & 127) && code[at - 1] != '_'));
    });
  });
}

/// The device's count, or why there is none to compare with.
std::pair<std::optional<uint64_t>, const char*> deviceCount(const RecordedCounters& recorded, std::string_view name,
                                                            const Counters& simulated) {
  const auto get = [&](std::string_view metric) {
    const auto found = recorded.counts.find(metric);
    return found != recorded.counts.end() ? std::optional(found->second) : std::nullopt;
  };
  constexpr const char* kMissing = "Nsight Compute did not give it";
  if (name != "bank_conflicts") return {get(name), kMissing};
  const auto all = get("shared_wavefronts"), ideal = get("shared_wavefronts_ideal");
  const auto loads = get("shared_load_wavefronts"), stores = get("shared_store_wavefronts");
  if (!all || !ideal || !loads || !stores) return {std::nullopt, kMissing};
  const bool hasOthers =
      simulated.matrixLoadWavefronts + simulated.matrixStoreWavefronts + simulated.asyncCopyWavefronts > 0;
  if (hasOthers ? simulated.sharedAtomics > 0 : *all != *loads + *stores)
    return {std::nullopt, "the device's count includes shared atomics"};
  return {*all - std::min(*all, *ideal), kMissing};
}

/// Nsight Compute keeps the wavefronts of `ldmatrix`, `stmatrix` and `cp.async` out of those of loads and stores.
uint64_t countedApart(const Counters& c, std::string_view name) {
  if (name == "shared_load_wavefronts") return c.matrixLoadWavefronts;
  return name == "shared_store_wavefronts" ? c.matrixStoreWavefronts + c.asyncCopyWavefronts : 0;
}

class MeasurementComparer {
 public:
  MeasurementComparer(Comparison& comparison, Validation& validation)
      : comparison_(comparison), validation_(validation), report_(comparison.simulated.report) {}

  void compareAll() {
    const Recording& recording = comparison_.recording;
    LaunchFinder launches(report_), profiled(report_);
    for (const RecordedLaunch& launch : recording.launches) {
      if (!select(launches.next(launch.kernel))) continue;
      if (launch.registers && launch.sharedBytes && launch.blocksPerSm && isSameArchitecture())
        compareOccupancy(launch);
    }
    size_t launchesWithCounters = 0;
    for (const RecordedCounters& counters : recording.counters) {
      if (report_.analysis == AnalysisLevel::Off || !select(profiled.next(counters.kernel)) || simulated().unchecked)
        continue;
      ++launchesWithCounters;
      const bool callsLibrary = callsDeviceLibrary(simulated(), report_);
      for (const std::string_view name : kComparedCounters) compareCounter(counters, name, callsLibrary);
      if (counters.counts.contains("nanoseconds")) compareTime(counters.counts.at("nanoseconds"));
    }
    explainWhatIsMissing(launchesWithCounters);
  }

 private:
  bool isSameArchitecture() const { return validation_.device.computeCapability == report_.device.computeCapability; }
  bool isSameCard() const { return validation_.device.name == comparison_.card.productName; }
  const LaunchReport& simulated() const { return report_.launches[index_]; }

  bool select(std::optional<size_t> launch) {
    index_ = launch.value_or(0);
    return launch.has_value();
  }

  void add(Check check, double simulatedValue, double deviceValue) {
    check.launch = index_;
    check.kernel = simulated().kernel;
    check.simulated = simulatedValue;
    if (check.verdict != Verdict::NotCompared) check.device = deviceValue;
    if (check.verdict == Verdict::Differs || check.verdict == Verdict::OrderDependent) {
      check.detail = fmt::format("{} in the simulator and {} on the device{}", grouped(simulatedValue),
                                 grouped(deviceValue), check.detail);
    }
    validation_.checks.push_back(std::move(check));
  }

  void compareOccupancy(const RecordedLaunch& real) {
    const Occupancy& ours = simulated().occupancy;
    const bool sameRegisters = ours.resources.registersPerThread == *real.registers;
    add({Aspect::Registers, sameRegisters ? Verdict::Identical : Verdict::Estimate,
         ours.resources.registersEstimated ? "estimated without ptxas" : ""},
        ours.resources.registersPerThread, *real.registers);

    Check check{.aspect = Aspect::Occupancy, .verdict = Verdict::Identical, .subject = "blocks per SM"};
    if (ours.blocksPerSm != *real.blocksPerSm) {
      // Another compiler's code may well need other registers. Given the device's, the calculator must agree.
      BlockResources resources = ours.resources;
      resources.registersPerThread = std::min<uint64_t>(*real.registers, UINT16_MAX);
      const bool isExplained = computeOccupancy(comparison_.card, resources, 1).blocksPerSm == *real.blocksPerSm;
      check.verdict = isExplained ? Verdict::Estimate : Verdict::Differs;
      check.detail = isExplained ? "it is the device's with the device's registers"
                                 : fmt::format(", with {} and {} of shared memory", byteSize(resources.sharedBytes),
                                               byteSize(*real.sharedBytes));
    }
    add(check, ours.blocksPerSm, *real.blocksPerSm);
  }

  void compareTime(uint64_t nanoseconds) {
    if (!isSameCard() || !simulated().time || nanoseconds == 0) return;
    // Nsight Compute replays a launch.
    add({Aspect::Time, Verdict::Estimate}, simulated().time->repeatedSeconds, static_cast<double>(nanoseconds) * 1e-9);
  }

  void compareCounter(const RecordedCounters& recorded, std::string_view name, bool callsLibrary) {
    const auto member = std::ranges::find(kCounterFields, name, &CounterField::name)->member;
    const Counters& counters = simulated().counters;
    const uint64_t ours = counters.*member - countedApart(counters, name) +
                          (name == "shared_load_wavefronts" ? counters.sharedAtomicReloads : 0);
    const auto [theirs, whyNot] = deviceCount(recorded, name, counters);
    const double error = theirs ? std::abs(static_cast<double>(ours) - static_cast<double>(*theirs)) : 0;
    Check check{.aspect = Aspect::Counters, .verdict = Verdict::Differs, .subject = std::string(name)};
    if (!theirs || (error > 0 && callsLibrary && name.starts_with("global"))) {
      check.verdict = Verdict::NotCompared;
      check.detail = !theirs ? whyNot : "the device's count includes the accesses of printf or malloc";
    } else if (error <= comparison_.tolerance.counters * static_cast<double>(*theirs)) {
      check.verdict = error == 0 ? Verdict::Identical : Verdict::WithinTolerance;
    } else if (variesWithOrder(member)) {
      check.verdict = Verdict::OrderDependent;
    } else if (counters.pollingRequests != 0 ||
               (counters.sharedAtomicReloads != 0 && name == "shared_load_wavefronts")) {
      check.verdict = Verdict::NotCompared;
      check.detail = "the count depends on how often threads poll, or retry an atomic";
    }
    add(check, ours, theirs.value_or(0));
  }

  bool variesWithOrder(uint64_t Counters::* member) {
    return std::ranges::any_of(comparison_.otherOrders(index_), [&](const SimulatedRun& run) {
      const std::vector<LaunchReport>& launches = run.report.launches;
      return index_ < launches.size() && launches[index_].counters.*member != simulated().counters.*member;
    });
  }

  void explainWhatIsMissing(size_t launchesWithCounters) {
    const Recording& recording = comparison_.recording;
    const auto gap = std::ranges::find(recording.gaps, "counters", &RecordingGap::about);
    const std::string otherCard = fmt::format("the device is not the simulated {}", comparison_.card.name);
    const std::string lacking = "the recording has none for these kernels";
    const std::string noCounters = report_.analysis == AnalysisLevel::Off ? "`--analysis off` counts nothing"
                                   : gap != recording.gaps.end()          ? gap->reason
                                                                          : lacking;
    const std::string noOccupancy = validation_.device.api == "opencl"          ? "OpenCL does not tell"
                                    : recording.device && !isSameArchitecture() ? otherCard
                                                                                : lacking;
    const std::pair<Aspect, std::string> reasons[] = {
        {Aspect::Occupancy, noOccupancy},
        {Aspect::Registers, noOccupancy},
        {Aspect::Counters, noCounters},
        {Aspect::Time, recording.device && !isSameCard() ? otherCard : noCounters}};
    for (const auto& [aspect, reason] : reasons) {
      if (std::ranges::count(validation_.checks, aspect, &Check::aspect) > 0) continue;
      validation_.checks.push_back({aspect, Verdict::NotCompared, reason});
    }
    const size_t rest = report_.launches.size() + report_.launchesOmitted - launchesWithCounters;
    if (launchesWithCounters == 0 || rest == 0) return;
    validation_.checks.push_back({Aspect::Counters, Verdict::NotCompared,
                                  fmt::format("the recording has none for {}", counted(rest, "launch", "launches"))});
  }

  Comparison& comparison_;
  Validation& validation_;
  const Report& report_;
  size_t index_ = 0;
};

}  // namespace

void compareMeasurements(Comparison& comparison, Validation& validation) {
  MeasurementComparer(comparison, validation).compareAll();
}

}  // namespace warpscope::validation

#include "frontend/command/learn/measures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "sim/base/error.hpp"

namespace warpscope::learn {
namespace {

using RunMeasure = std::function<double(const Report&, const HarnessLog&)>;
using LaunchMeasure = double (*)(const Occupancy&);

template <typename OfKernel>
RunMeasure overKernels(OfKernel ofKernel) {
  return [ofKernel](const Report& report, const HarnessLog& /*log*/) {
    double total = 0;
    for (const KernelReport& kernel : report.kernels) total += ofKernel(kernel);
    return total;
  };
}

/// How many copies and launches are under way at once, on average. The timeline has no idle stretches.
double overlapOf(const Report& report, const HarnessLog& /*log*/) {
  uint64_t work = 0, end = 1;
  for (const TimelineSpan& span : report.timeline) {
    work += span.nanoseconds;
    end = std::max(end, span.startNanoseconds + span.nanoseconds);
  }
  return static_cast<double>(work) / static_cast<double>(end);
}

const std::map<std::string_view, RunMeasure>& runMeasures() {
  static const auto kMeasures = [] {
    std::map<std::string_view, RunMeasure> all;
    for (const CounterField& field : kCounterFields) {
      all[field.name] = overKernels([&field](const KernelReport& kernel) { return kernel.counters.*field.member; });
    }
    all["launches"] = overKernels([](const KernelReport& kernel) { return kernel.launches; });
    all["estimated_microseconds"] =
        overKernels([](const KernelReport& kernel) { return 1e6 * kernel.estimatedSeconds; });
    all["active_lanes"] = [lanes = all["thread_instructions"], warps = all["warp_instructions"]](auto&... run) {
      return lanes(run...) / std::max(1.0, warps(run...));
    };
    all["bytes_to_device"] = [](const Report& report, const HarnessLog& log) {
      return report.transfers.hostToDevice.bytes - log.bytesToDevice;
    };
    all["bytes_to_host"] = [](const Report& report, const HarnessLog& log) {
      return report.transfers.deviceToHost.bytes - log.bytesToHost;
    };
    all["copy_microseconds"] = [](const Report& report, const HarnessLog& /*log*/) {
      const Transfers& copies = report.transfers;
      return 1e6 * (copies.hostToDevice.estimatedSeconds + copies.deviceToHost.estimatedSeconds +
                    copies.deviceToDevice.estimatedSeconds);
    };
    all["overlap"] = overlapOf;
    return all;
  }();
  return kMeasures;
}

const std::map<std::string_view, LaunchMeasure>& launchMeasures() {
  static const std::map<std::string_view, LaunchMeasure> kMeasures{
      {"occupancy", [](const Occupancy& launch) { return 100 * launch.fraction(); }},
      {"blocks", [](const Occupancy& launch) -> double { return launch.gridBlocks; }},
      {"threads_per_block", [](const Occupancy& launch) -> double { return launch.resources.threads; }},
      {"registers_per_thread", [](const Occupancy& launch) -> double { return launch.resources.registersPerThread; }},
      {"shared_bytes_per_block", [](const Occupancy& launch) -> double { return launch.resources.sharedBytes; }}};
  return kMeasures;
}

double worstLaunch(const Goal& goal, LaunchMeasure ofLaunch, const Report& report) {
  std::vector<double> values;
  values.reserve(report.launches.size() + report.kernels.size());
  for (const LaunchReport& launch : report.launches) values.push_back(ofLaunch(launch.occupancy));
  // Only these speak for the launches that a long report leaves out.
  for (const KernelReport& kernel : report.kernels) values.push_back(ofLaunch(kernel.occupancy));
  return values.empty() ? 0 : std::ranges::max(values, {}, [&](double value) { return shortfall(goal, value); });
}

}  // namespace

std::string problemWithMeasures(const Goal& goal) {
  if (goal.measures.empty()) return "\"measures\" should list what to count";
  for (const std::string& name : goal.measures) {
    if (launchMeasures().contains(name) && (goal.measures.size() > 1 || !goal.per.empty())) {
      return fmt::format(R"("{}" holds for each launch, so it takes no other measure and no "per")", name);
    }
    if (launchMeasures().contains(name) || runMeasures().contains(name)) continue;
    std::vector<std::string_view> known;
    for (const auto& entry : runMeasures()) known.push_back(entry.first);
    for (const auto& entry : launchMeasures()) known.push_back(entry.first);
    return fmt::format("there is no measure \"{}\"; the measures are {}", name, fmt::join(known, ", "));
  }
  return {};
}

double measure(const Goal& goal, const Report& report, const HarnessLog& log) {
  if (const auto ofLaunch = launchMeasures().find(goal.measures.front()); ofLaunch != launchMeasures().end()) {
    return worstLaunch(goal, ofLaunch->second, report);
  }
  double total = 0;
  for (const std::string& name : goal.measures) total += runMeasures().at(name)(report, log);
  if (goal.per.empty()) return total;
  const auto amount = log.amounts.find(goal.per);
  if (amount == log.amounts.end() || !(amount->second > 0)) {
    throw InputError(fmt::format(R"(the goal "{}" is per "{}", which the harness did not count)", goal.name, goal.per));
  }
  return total / amount->second;
}

double shortfall(const Goal& goal, double value) {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  return std::max(goal.atLeast.value_or(-kNone) - value, value - goal.atMost.value_or(kNone));
}

}  // namespace warpscope::learn

#include <fmt/format.h>

#include <algorithm>

#include "frontend/command/tools/metrics.hpp"
#include "frontend/command/tools/tool_line.hpp"
#include "frontend/command/tools/tools.hpp"
#include "sim/base/stable_sort.hpp"
#include "sim/base/text.hpp"

namespace warpscope::tools {
namespace {

constexpr std::string_view kNvprofOptions =
    "--metrics|-m= --events|-e= --kernels= --print-gpu-trace --csv --log-file= --query-metrics --query-events";
constexpr std::string_view kIgnoredByNvprof =
    "--print-gpu-summary --print-summary|-s --force-overwrite|-f --profile-child-processes --unified-memory-profiling= "
    "--concurrent-kernels= --profile-api-trace= --demangling= --devices= --device-buffer-size= --trace=";

/// A CSV file has them all in microseconds.
std::string timeText(double seconds, bool isCsv) {
  if (isCsv) return fmt::format("{:.3f}", seconds * 1e6);
  return seconds >= 1      ? fmt::format("{:.4f}s", seconds)
         : seconds >= 1e-3 ? fmt::format("{:.4f}ms", seconds * 1e3)
                           : fmt::format("{:.4f}us", seconds * 1e6);
}

std::string activityName(const TimelineSpan& span, const Report& report) {
  constexpr std::string_view kNames[] = {"[CUDA memcpy HtoD]", "[CUDA memcpy DtoH]", "[CUDA memcpy DtoD]",
                                         "[CUDA memset]"};
  return span.kind == TimelineSpan::Kind::Launch ? report.launches.at(span.subject).kernel
                                                 : std::string(kNames[static_cast<size_t>(span.kind)]);
}

struct Spread {
  uint64_t count = 0;
  double sum = 0, least = 0, most = 0;

  void add(double value) {
    least = count++ == 0 ? value : std::min(least, value);
    most = std::max(most, value);
    sum += value;
  }
  double mean() const { return sum / static_cast<double>(count); }
};

Rows activitySummary(const Report& report, bool isCsv) {
  std::map<std::string, Spread> byName;
  double total = 0;
  for (const TimelineSpan& span : report.timeline) {
    byName[activityName(span, report)].add(1e-9 * span.nanoseconds);
    total += 1e-9 * span.nanoseconds;
  }
  std::vector<std::pair<std::string, Spread>> activities(byName.begin(), byName.end());
  stableSortBy(activities, [](const auto& activity) { return -activity.second.sum; });
  Rows rows{{"Type", "Time(%)", "Time", "Calls", "Avg", "Min", "Max", "Name"}};
  if (isCsv) rows.push_back({"", "%", "us", "", "us", "us", "us", ""});
  for (const auto& [name, times] : activities) {
    rows.push_back({isCsv              ? "GPU activities"
                    : rows.size() == 1 ? "GPU activities:"
                                       : "",
                    fmt::format("{:.2f}{}", total == 0 ? 0 : 100 * times.sum / total, isCsv ? "" : "%"),
                    timeText(times.sum, isCsv), std::to_string(times.count), timeText(times.mean(), isCsv),
                    timeText(times.least, isCsv), timeText(times.most, isCsv), name});
  }
  return rows;
}

Rows activityTrace(const Report& report, bool isCsv) {
  Rows rows{{"Start", "Duration", "Grid Size", "Block Size", "Regs", "SMem", "Size", "Name"}};
  if (isCsv) rows.push_back({"us", "us", "", "", "", "B", "B", ""});
  const auto triple = [](Dim3 shape) { return fmt::format("({} {} {})", shape.x, shape.y, shape.z); };
  for (const TimelineSpan& span : report.timeline) {
    Words& row = rows.emplace_back(
        Words{timeText(1e-9 * span.startNanoseconds, isCsv), timeText(1e-9 * span.nanoseconds, isCsv)});
    if (span.kind == TimelineSpan::Kind::Launch) {
      const LaunchReport& launch = report.launches.at(span.subject);
      const BlockResources& block = launch.occupancy.resources;
      append(row, {triple(launch.grid), triple(launch.block), std::to_string(block.registersPerThread),
                   std::to_string(block.sharedBytes), ""});
    } else {
      append(row, {"", "", "", "", isCsv ? std::to_string(span.subject) : byteSize(span.subject)});
    }
    row.push_back(activityName(span, report));
  }
  return rows;
}

std::string metricResults(const Report& report, const std::vector<const Metric*>& chosen, const std::string& filter,
                          bool isCsv) {
  const Words titles{"Invocations", "Metric Name", "Metric Description", "Min", "Max", "Avg"};
  Rows csv{{"Device", "Kernel"}};
  append(csv[0], titles);
  std::string text = fmt::format("Device \"{} (0)\"\n", report.device.productName);
  for (const KernelReport& kernel : report.kernels) {
    if (shortKernelName(kernel.kernel).find(filter) == std::string::npos) continue;
    Rows rows{titles};
    for (const Metric* metric : chosen) {
      Spread values;
      for (const LaunchReport& launch : report.launches) {
        if (!launch.unchecked && kernelKeyOf(launch) == kernelKeyOf(kernel))
          values.add(metric->of(launch, report.device));
      }
      if (values.count == 0) continue;
      const auto shown = [&](double value) {
        std::string number = metric->textOf(value);
        std::erase(number, ',');
        return number + (metric->unit == "%" ? "%" : metric->unit == "Gbyte/s" ? "GB/s" : "");
      };
      rows.push_back({std::to_string(values.count), std::string(metric->nvprofName), std::string(metric->title),
                      shown(values.least), shown(values.most), shown(values.mean())});
      append(csv.emplace_back(Words{report.device.productName + " (0)", kernel.kernel}), rows.back());
    }
    text += fmt::format("    Kernel: {}\n{}", kernel.kernel, tableOf(rows, "", ">>>>>>"));
  }
  return isCsv ? csvOf(csv) : text;
}

}  // namespace

int runNvprof(const Words& words) {
  const ToolLine line("nvprof", words, kNvprofOptions, kIgnoredByNvprof);
  if (line.answersQuestion()) return 0;
  if (line.has("--query-metrics") || line.has("--query-events")) {
    Rows rows;
    for (const Metric* metric : metricsNamed({"all"}, &Metric::nvprofName))
      rows.push_back({std::string(metric->nvprofName) + ':', std::string(metric->title)});
    printWhole(line.introduction() + '\n' + tableOf(rows, "", "><"));
    return 0;
  }
  Words names = line.list("--metrics");
  append(names, line.list("--events"));
  const std::vector<const Metric*> chosen = metricsNamed(names, &Metric::nvprofName);
  std::string text = fmt::format("==0== {} Times are estimates, and API calls are not timed.\n", line.introduction());
  const OutputFile log = logOf(line, "stderr", text);

  const ToolRun run = runForTool(line, {{"analysis", "counters"}});
  const Report& report = run.report;
  const bool isCsv = line.has("--csv");
  if (report.launchesOmitted + report.timelineOmitted != 0)
    text += "==0== Warning: the run is too long to list, so only its start is counted here.\n";
  text += "==0== Profiling result:\n";
  if (report.launches.empty()) text += "No kernels were profiled.\n";
  if (!chosen.empty()) {
    text += "==0== Metric result:\n" + metricResults(report, chosen, line.get("--kernels"), isCsv);
  } else {
    const Rows rows = line.has("--print-gpu-trace") ? activityTrace(report, isCsv) : activitySummary(report, isCsv);
    text += isCsv ? csvOf(rows) : tableOf(rows, " ", ">>>>>>><");
  }
  log.write(text);
  return run.status;
}

}  // namespace warpscope::tools

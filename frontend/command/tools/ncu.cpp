#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <set>

#include "frontend/command/tools/metrics.hpp"
#include "frontend/command/tools/tool_line.hpp"
#include "frontend/command/tools/tools.hpp"
#include "report/advice.hpp"
#include "report/json.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpscope::tools {
namespace {

constexpr std::string_view kNcuOptions =
    "--metrics= --set= --section= --kernel-name|-k= --launch-skip|-s= --launch-count|-c= --csv --page= --log-file= "
    "--launch-skip-before-match= --kernel-name-base= --export|-o= --import|-i= --query-metrics --list-metrics "
    "--list-sections --list-sets";
constexpr std::string_view kIgnoredByNcu =
    "--force-overwrite|-f --target-processes= --replay-mode= --cache-control= --clock-control= --import-source= "
    "--print-units= --print-fp --print-details= --app-replay-mode=";

struct Section {
  std::string_view name, title;
  bool isBasic = false;
};

constexpr Section kSections[] = {{"SpeedOfLight", "GPU Speed Of Light Throughput", true},
                                 {"MemoryWorkloadAnalysis", "Memory Workload Analysis"},
                                 {"WarpStateStats", "Warp State Statistics"},
                                 {"InstructionStats", "Instruction Statistics"},
                                 {"LaunchStats", "Launch Statistics", true},
                                 {"Occupancy", "Occupancy", true},
                                 {"SourceCounters", "Source Counters"}};

struct MetricGroup {
  std::string title;
  std::vector<const Metric*> members;
  bool showsTitles = true;

  std::string nameOf(const Metric& metric) const { return std::string(showsTitles ? metric.title : metric.ncuName); }
};

std::vector<MetricGroup> groupsAskedFor(const ToolLine& line) {
  const Words sections = line.list("--section");
  for (const std::string& name : sections) {
    if (std::ranges::count(kSections, name, &Section::name) == 0)
      throw InputError(
          fmt::format("warpscope does not have the section '{}'; --list-sections lists those that it has", name));
  }
  const std::string set = line.choice("--set", {"basic", "default", "detailed", "full"});
  const bool usesSet = line.has("--set") || (sections.empty() && !line.has("--metrics"));
  std::vector<MetricGroup> groups;
  if (line.has("--metrics"))
    groups.push_back({"Command line profiler metrics", metricsNamed(line.list("--metrics"), &Metric::ncuName), false});
  for (const Section& section : kSections) {
    const bool isInSet = usesSet && (section.isBasic || set == "detailed" || set == "full");
    if (!isInSet && std::ranges::count(sections, section.name) == 0) continue;
    MetricGroup& group = groups.emplace_back(MetricGroup{std::string(section.title)});
    for (const Metric& metric : metrics()) {
      if (metric.section == section.name) group.members.push_back(&metric);
    }
  }
  return groups;
}

/// A kernel's name, or with "regex:" before it an expression that a part of that name matches. The name is the bare
/// one, unless the whole signature is asked for.
class KernelFilter {
 public:
  KernelFilter(const std::string& text, bool isSignature)
      : name_(text), isPattern_(text.starts_with("regex:")), isSignature_(isSignature) {
    if (isPattern_ && regcomp(&pattern_, text.substr(text.find(':') + 1).c_str(), REG_EXTENDED | REG_NOSUB) != 0)
      throw InputError(fmt::format("--kernel-name: '{}' is not a regular expression", text));
  }
  ~KernelFilter() {
    if (isPattern_) regfree(&pattern_);
  }
  KernelFilter(const KernelFilter&) = delete;
  KernelFilter& operator=(const KernelFilter&) = delete;

  bool takes(const std::string& signature) const {
    const std::string whole = isSignature_ ? signature : shortKernelName(signature);
    if (isPattern_) return regexec(&pattern_, whole.c_str(), 0, nullptr, 0) == 0;
    if (name_.empty() || name_ == whole) return true;
    const std::string scoped = whole.substr(0, whole.find('<'));
    return !isSignature_ && (name_ == scoped || scoped.ends_with("::" + name_));
  }

 private:
  std::string name_;
  bool isPattern_, isSignature_;
  regex_t pattern_{};
};

std::string tripleText(Dim3 shape) { return fmt::format("({}, {}, {})", shape.x, shape.y, shape.z); }

struct Profile {
  const Report& report;
  std::vector<const LaunchReport*> launches;
  std::vector<MetricGroup> groups;

  std::string valueOf(const Metric& metric, const LaunchReport& launch) const {
    return metric.textOf(metric.of(launch, report.device));
  }

  std::string adviceOn(const LaunchReport& launch) const {
    std::string text;
    const KernelReport* kernel = report.findKernel(kernelKeyOf(launch));
    for (const Advice& advice : kernel != nullptr ? adviseOn(*kernel, report) : std::vector<Advice>())
      text += fmt::format("    OPT   {}: {}: {}\n          {}\n\n", lineText(advice.where), advice.message, advice.cost,
                          advice.fix);
    return text;
  }

  std::string asText(bool advises) const {
    std::string text = fmt::format("[0] {}\n", report.program);
    std::set<KernelKey> advised;
    for (const LaunchReport* launch : launches) {
      text += fmt::format("  {} {}x{}, Context 1, Stream 7, Device 0, CC {}\n", launch->kernel,
                          tripleText(launch->grid), tripleText(launch->block), report.device.computeCapability);
      for (const MetricGroup& group : groups) {
        Rows rows{{}, {"Metric Name", "Metric Unit", "Metric Value"}, {}};
        for (const Metric* metric : group.members)
          rows.push_back({group.nameOf(*metric), std::string(metric->unit), valueOf(*metric, *launch)});
        rows.emplace_back();
        text += fmt::format("    Section: {}\n{}\n", group.title, tableOf(rows, "    ", "<>>"));
      }
      if (advises && advised.insert(kernelKeyOf(*launch)).second) text += adviceOn(*launch);
    }
    return text;
  }

  /// The raw page has a row for each launch, and the other one for each metric.
  std::string asCsv(bool isRaw) const {
    Rows rows{{"ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Context", "Stream", "Block Size",
               "Grid Size", "Device", "CC"}};
    if (isRaw) {
      rows.emplace_back(rows.front().size());
      for (const Metric* metric : groups.front().members) {
        rows[0].emplace_back(metric->ncuName);
        rows[1].emplace_back(metric->unit);
      }
    } else {
      append(rows[0], {"Section Name", "Metric Name", "Metric Unit", "Metric Value"});
    }
    for (size_t id = 0; const LaunchReport* launch : launches) {
      const Words start{std::to_string(id++),
                        "0",
                        report.program,
                        "warpscope",
                        launch->kernel,
                        "1",
                        "7",
                        tripleText(launch->block),
                        tripleText(launch->grid),
                        "0",
                        report.device.computeCapability};
      if (isRaw) rows.push_back(start);
      for (const MetricGroup& group : groups) {
        for (const Metric* metric : group.members) {
          if (!isRaw) append(rows.emplace_back(start), {group.title, group.nameOf(*metric), std::string(metric->unit)});
          rows.back().push_back(valueOf(*metric, *launch));
        }
      }
    }
    return csvOf(rows);
  }
};

bool answersList(const ToolLine& line) {
  Rows rows;
  if (line.has("--query-metrics") || line.has("--list-metrics")) {
    for (const Metric* metric : metricsNamed({"all"}, &Metric::ncuName))
      rows.push_back({std::string(metric->ncuName), std::string(metric->unit), std::string(metric->title)});
  } else if (line.has("--list-sections") || line.has("--list-sets")) {
    for (const Section& section : kSections)
      rows.push_back({std::string(section.name), std::string(section.title),
                      section.isBasic ? "basic, detailed, full" : "detailed, full"});
  }
  if (!rows.empty()) printWhole(line.introduction() + '\n' + tableOf(rows, "", "<<<"));
  return !rows.empty();
}

ToolRun profile(const ToolLine& line, std::string& log) {
  if (line.has("--import")) return {loadReport(line.get("--import"))};
  std::map<std::string, std::string> options{{"analysis", "counters"}};
  if (std::string stem = line.get("--export"); !stem.empty()) {
    if (stem.ends_with(".ncu-rep")) stem.resize(stem.rfind('.'));
    options.insert({{"json", stem + ".ncu-rep"}, {"html", stem + ".html"}});
    log += fmt::format(
        "==PROF== Report: open {0}.html in a browser. {0}.ncu-rep is warpscope's JSON, for `ncu --import`.\n", stem);
  }
  return runForTool(line, options);
}

}  // namespace

int runNcu(const Words& words) {
  const ToolLine line("ncu", words, kNcuOptions, kIgnoredByNcu);
  if (line.answersQuestion() || answersList(line)) return 0;
  std::vector<MetricGroup> groups = groupsAskedFor(line);
  const bool isRaw = line.choice("--page", {"details", "raw"}) == "raw";
  if (isRaw) {
    MetricGroup all{.title = "Raw metrics", .showsTitles = false};
    for (const MetricGroup& group : groups)
      all.members.insert(all.members.end(), group.members.begin(), group.members.end());
    groups = {all};
  }
  const KernelFilter filter(line.get("--kernel-name"),
                            line.choice("--kernel-name-base", {"function", "demangled"}) == "demangled");
  const uint64_t skip = line.number("--launch-skip", 0), most = line.number("--launch-count", UINT64_MAX);
  const uint64_t skipBeforeMatch = line.number("--launch-skip-before-match", 0);
  std::string text = fmt::format("==PROF== {} Times and throughputs are estimates.\n", line.introduction());
  const OutputFile log = logOf(line, "stdout", text);

  const ToolRun run = profile(line, text);
  Profile chosen{run.report, {}, std::move(groups)};
  for (uint64_t seen = 0, matches = 0; const LaunchReport& launch : run.report.launches) {
    if (++seen <= skipBeforeMatch) continue;
    if (!launch.unchecked && filter.takes(launch.kernel) && ++matches > skip && chosen.launches.size() < most)
      chosen.launches.push_back(&launch);
  }
  if (run.report.launchesOmitted != 0 && chosen.launches.size() < most)
    text += fmt::format("==WARNING== Only the first {} launches can be listed.\n", grouped(run.report.launches.size()));
  if (run.status != 0) text += fmt::format("==ERROR== The application returned an error code ({}).\n", run.status);
  if (chosen.launches.empty()) {
    text += "==WARNING== No kernels were profiled.\n";
  } else if (!line.has("--export") || line.has("--page")) {
    text += line.has("--csv") ? chosen.asCsv(isRaw) : chosen.asText(!isRaw && !line.has("--metrics"));
  }
  log.write(text);
  return run.status;
}

}  // namespace warpscope::tools

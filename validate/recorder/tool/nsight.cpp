#include "nsight.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "../format/json_object.hpp"
#include "../format/kernel_names.hpp"

namespace warpscope::recorder {
namespace {

struct Metric {
  const char *name, *nsightName;
};

// The hardware's own count of shared wavefronts includes cycles lost to other traffic. These are by instruction.
constexpr Metric kMetrics[] = {
    {"global_load_requests", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
    {"global_load_sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
    {"global_store_requests", "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
    {"global_store_sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"},
    {"shared_load_wavefronts", "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"},
    {"shared_store_wavefronts", "smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st.sum"},
    {"shared_wavefronts", "memory_l1_wavefronts_shared"},
    {"shared_wavefronts_ideal", "memory_l1_wavefronts_shared_ideal"},
    {"nanoseconds", "gpu__time_duration.sum"},
};

Words nsightCommand(const std::string& ncu, const std::string& log, size_t launchesPerKernel) {
  std::string metrics, invocations;
  for (const Metric& metric : kMetrics) metrics.append(metrics.empty() ? "" : ",").append(metric.nsightName);
  for (size_t i = 1; i <= launchesPerKernel; ++i) invocations.append(i == 1 ? "" : "|").append(std::to_string(i));
  // The card's clocks and caches are left as the program would find them.
  return {ncu,
          "--clock-control",
          "none",
          "--cache-control",
          "none",
          "--csv",
          "--page",
          "raw",
          "--print-units",
          "base",
          "--kernel-name-base",
          "mangled",
          "--print-kernel-base",
          "mangled",
          "--kernel-id",
          ":::^(" + invocations + ")$",
          "--metrics",
          metrics,
          "--log-file",
          log};
}

/// Nsight Compute quotes every field.
Words fieldsOf(const std::string& line) {
  Words fields;
  for (size_t open = line.find('"'), close = 0; open != std::string::npos; open = line.find('"', close + 1)) {
    close = std::min(line.find('"', open + 1), line.size() - 1);
    fields.push_back(line.substr(open + 1, close - open - 1));
  }
  return fields;
}

/// A row as a record. A metric that is missing or "n/a" is left out.
JsonObject counterRecord(const Words& heading, const Words& row) {
  const auto field = [&](const char* name) {
    const size_t column = std::find(heading.begin(), heading.end(), name) - heading.begin();
    return column < row.size() ? row[column] : "";
  };
  JsonObject counts;
  for (const Metric& metric : kMetrics) {
    std::string digits = field(metric.nsightName);
    digits.erase(std::remove(digits.begin(), digits.end(), ','), digits.end());
    char* end = nullptr;
    const uint64_t value = std::strtoull(digits.c_str(), &end, 10);
    if (end != digits.c_str()) counts.number(metric.name, value);
  }
  return record("counters").text("kernel", demangled(field("Kernel Name"))).object("counts", counts);
}

std::string whyNoCounters(const std::string& messages) {
  if (messages.find("ERR_NVGPUCTRPERM") != std::string::npos) {
    return "this user may not read the GPU's performance counters (ERR_NVGPUCTRPERM)";
  }
  const size_t error = messages.find("==ERROR== ");
  if (error == std::string::npos) return "Nsight Compute profiled no kernel";
  const size_t start = messages.find(' ', error) + 1;
  return "Nsight Compute failed: " + messages.substr(start, messages.find('\n', start) - start);
}

}  // namespace

std::string counterRecords(const Job& program, size_t launchesPerKernel) {
  const auto ncu = findToolkitProgram("ncu");
  if (!ncu) return gapRecord("counters", "Nsight Compute (ncu) was not found").line();
  const ScratchFolder scratch;
  // Nsight Compute groups digits by the locale, and LC_ALL would override the one category.
  Job job{nsightCommand(*ncu, scratch.file("log"), launchesPerKernel),
          {{"LC_ALL", ""}, {"LC_NUMERIC", "C"}},
          program.inputFile};
  job.arguments.insert(job.arguments.end(), program.arguments.begin(), program.arguments.end());
  const JobResult result = runJob(job);
  const std::string log = isRegularFile(scratch.file("log")) ? readWhole(scratch.file("log")) : "";

  std::istringstream lines(log);
  std::string records;
  Words heading;
  for (std::string line; std::getline(lines, line);) {
    if (line.rfind("\"ID\",", 0) == 0) {
      heading = fieldsOf(line);
    } else if (!heading.empty() && line.size() > 1 && line[0] == '"' && line[1] != '"') {
      records += counterRecord(heading, fieldsOf(line)).line();
    }
  }
  return records.empty() ? gapRecord("counters", whyNoCounters(log + result.out + result.err)).line() : records;
}

}  // namespace warpscope::recorder

#include <fmt/format.h>

#include <algorithm>

#include "frontend/command/tools/tool_line.hpp"
#include "frontend/command/tools/tools.hpp"
#include "frontend/session/options/run_options.hpp"
#include "frontend/toolchain/cuda/compile_options.hpp"
#include "sim/base/error.hpp"

namespace warpscope::tools {
namespace {

/// The first driver that runs programs of the toolkit that warpscope stands in for.
constexpr std::string_view kDriverVersion = "580.65.06";

struct GpuField {
  std::string_view name, otherName, unit;
  std::string value;
};

/// The runtime's identifier is this text.
std::string uuidOf(size_t index) {
  std::string text = "GPU";
  for (size_t at = 0; const char letter : fmt::format("warpscope gpu {:02}", index)) {
    text +=
        fmt::format("{}{:02x}", at == 0 || (at >= 4 && at <= 10 && at % 2 == 0) ? "-" : "", static_cast<int>(letter));
    ++at;
  }
  return text;
}

/// Each process has GPUs of its own, so from outside they are always idle.
std::vector<GpuField> fieldsOf(const std::vector<DeviceProfile>& devices, size_t index) {
  const DeviceProfile& device = devices[index];
  const std::string memory = std::to_string(device.globalMemoryBytes >> 20);
  const auto megahertz = [](double hertz) { return fmt::format("{:.0f}", hertz / 1e6); };
  return {{"index", "", "", std::to_string(index)},
          {"count", "", "", std::to_string(devices.size())},
          {"name", "gpu_name", "", device.productName},
          {"uuid", "gpu_uuid", "", uuidOf(index)},
          {"driver_version", "", "", std::string(kDriverVersion)},
          {"compute_cap", "", "", fmt::format("{}.{}", device.computeMajor, device.computeMinor)},
          {"compute_mode", "", "", "Default"},
          {"memory.total", "", "MiB", memory},
          {"memory.used", "", "MiB", "0"},
          {"memory.free", "", "MiB", memory},
          {"utilization.gpu", "", "%", "0"},
          {"utilization.memory", "", "%", "0"},
          {"clocks.max.sm", "clocks.max.graphics", "MHz", megahertz(device.clockHz)},
          {"clocks.max.memory", "clocks.max.mem", "MHz", megahertz(device.memoryClockHz)}};
}

std::string withUnit(const GpuField& field) {
  return field.unit.empty() ? field.value : fmt::format("{} {}", field.value, field.unit);
}

std::string queryAnswer(const ToolLine& line, const std::vector<DeviceProfile>& devices,
                        const std::vector<size_t>& chosen) {
  const Words format = line.list("--format");
  if (std::ranges::count(format, "csv") == 0)
    throw InputError("--query-gpu needs --format=csv, which may go on with ,noheader and ,nounits");
  std::string text;
  for (const size_t index : chosen) {
    const std::vector<GpuField> fields = fieldsOf(devices, index);
    Words titles, values;
    for (const std::string& name : line.list("--query-gpu")) {
      const auto field = std::ranges::find_if(
          fields, [&](const GpuField& each) { return each.name == name || each.otherName == name; });
      if (field == fields.end())
        throw InputError(fmt::format("a simulated GPU has no '{}'; `nvidia-smi -q` lists what it has", name));
      titles.push_back(field->unit.empty() ? std::string(field->name)
                                           : fmt::format("{} [{}]", field->name, field->unit));
      values.push_back(std::ranges::count(format, "nounits") != 0 ? field->value : withUnit(*field));
    }
    if (text.empty() && std::ranges::count(format, "noheader") == 0)
      text = fmt::format("{}\n", fmt::join(titles, ", "));
    text += fmt::format("{}\n", fmt::join(values, ", "));
  }
  return text;
}

}  // namespace

int runNvidiaSmi(const Words& words) {
  const ToolLine line("nvidia-smi", words, "--list-gpus|-L --query|-q|-a --query-gpu= --format= --id|-i=");
  if (line.answersQuestion()) return 0;
  if (!line.program.empty())
    throw InputError(fmt::format("warpscope's nvidia-smi has no command '{}'", line.program.front()));
  const std::vector<DeviceProfile> devices = runOptionsFromEnvironment().devices;
  const Words ids = line.list("--id");
  std::vector<size_t> chosen;
  for (size_t index = 0; index < devices.size(); ++index) {
    if (ids.empty() || std::ranges::count(ids, std::to_string(index)) != 0) chosen.push_back(index);
  }
  if (chosen.size() < std::max<size_t>(ids.size(), 1))
    throw InputError(fmt::format("--id: the simulated GPUs are numbered from 0 to {}", devices.size() - 1));

  std::string text;
  if (line.has("--query-gpu")) {
    // Scripts read this, so the tool's own word goes elsewhere.
    text = queryAnswer(line, devices, chosen);
    fmt::print(stderr, "{}\n", line.introduction());
  } else if (line.has("--list-gpus")) {
    for (const size_t index : chosen)
      text += fmt::format("GPU {}: {} (UUID: {})\n", index, devices[index].productName, uuidOf(index));
    fmt::print(stderr, "{}\n", line.introduction());
  } else {
    Rows rows{{}, {"GPU", "Name", "Compute Cap.", "SMs", "Memory-Usage", "GPU-Util"}, {}};
    if (line.has("--query")) rows.clear();
    for (const size_t index : chosen) {
      const DeviceProfile& device = devices[index];
      if (!line.has("--query")) {
        rows.push_back({std::to_string(index), device.productName,
                        fmt::format("{}.{}", device.computeMajor, device.computeMinor), std::to_string(device.smCount),
                        fmt::format("0MiB / {}MiB", device.globalMemoryBytes >> 20), "0%"});
        continue;
      }
      for (const GpuField& field : fieldsOf(devices, index))
        rows.push_back({std::string(field.name), ": " + withUnit(field)});
    }
    text = fmt::format(
        "{0} WARPSCOPE_DEVICE chooses another.\nNVIDIA-SMI {1}    Driver Version: {1}    CUDA Version: {2}.{3}\n{4}",
        line.introduction(), kDriverVersion, kCudaMajorVersion, kCudaMinorVersion,
        tableOf(rows, "", line.has("--query") ? "<<" : "><>>>>"));
  }
  printWhole(text);
  return 0;
}

}  // namespace warpscope::tools

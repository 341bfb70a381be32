#include "frontend/command/validate/validate_request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "frontend/session/options/run_options.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

double parseTolerance(const std::string& flag, const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !std::isfinite(value) || value < 0) {
    throw InputError(fmt::format("{} takes a number that is not negative, such as 1e-5, not '{}'", flag, text));
  }
  return value;
}

using Flags = std::set<std::string_view>;
const Flags kOwnFlags{"--against", "--json", "--tolerance", "--absolute-tolerance", "--counter-tolerance"};
const Flags kRecorderFlags{"--input", "--platform", "--buffer-bytes", "--launches-per-kernel"};
const Flags kSimulatorFlags{"--device", "--analysis", "--jobs", "--timeout", "--suppress", "--compiler"};

void applyOwnFlag(ValidateRequest& request, const std::string& flag, const std::string& value) {
  if (flag == "--against") request.recordingFile = value;
  if (flag == "--json") request.jsonFile = value;
  if (flag == "--input") request.inputFile = value;
  if (flag == "--tolerance") request.tolerance.relative = parseTolerance(flag, value);
  if (flag == "--absolute-tolerance") request.tolerance.absolute = parseTolerance(flag, value);
  if (flag == "--counter-tolerance") request.tolerance.counters = parseTolerance(flag, value);
}

bool isRunOption(const std::string& flag) {
  return std::ranges::any_of(runOptionTable(), [&](const RunOption& option) { return "--" + option.flag == flag; });
}

}  // namespace

std::optional<ValidateRequest> parseValidateRequest(const Words& words) {
  ValidateRequest request;
  Words simulatorWords;
  std::string liveFlag;
  const auto end = std::ranges::find(words, "--");
  for (auto word = words.begin(); word != end; ++word) {
    const std::string flag = word->substr(0, word->find('='));
    if (flag == "--help" || flag == "-h") return std::nullopt;
    if (flag == "--no-counters" || (kRecorderFlags.contains(flag) && flag != "--input")) liveFlag = flag;
    if (kOwnFlags.contains(flag) || kRecorderFlags.contains(flag) || kSimulatorFlags.contains(flag)) {
      const std::string value = flag != *word ? word->substr(flag.size() + 1) : word + 1 != end ? *++word : "";
      if (value.empty()) throw InputError(fmt::format("{} needs a value", flag));
      applyOwnFlag(request, flag, value);
      if (kRecorderFlags.contains(flag)) append(request.recorderWords, {flag, value});
      if (kSimulatorFlags.contains(flag)) append(simulatorWords, {flag, value});
    } else if (flag == "--all") {
      request.showAll = true;
    } else if (isRunOption(flag) || flag == "-o") {
      throw InputError(fmt::format("{} is not an option of `warpscope validate`; see --help", flag));
    } else {
      request.recorderWords.push_back(*word);
      if (flag != "--no-counters") simulatorWords.push_back(*word);
    }
  }
  if (!liveFlag.empty() && !request.recordingFile.empty()) {
    throw InputError(fmt::format("{} is for making a recording, and --against reads one", liveFlag));
  }
  append(request.recorderWords, {end, words.end()});
  append(simulatorWords, {end, words.end()});
  const auto run = parseRunRequest(simulatorWords);
  if (!run) return std::nullopt;
  if (run->build.inputs.empty()) throw InputError("name a source or a program; see `warpscope validate --help`");
  request.run = *run;
  return request;
}

std::string_view validateHelp() {
  return R"(Usage: warpscope validate [OPTIONS] SOURCE... | PROGRAM [-- ARGUMENTS]

Runs a CUDA or OpenCL program on the simulator and on a real device, and compares the two launch by launch.
Exits with 0 if nothing that was compared differs, 1 if something does, 2 if nothing could be compared, and 3 if
nothing differs but the recording is cut short, or is of another source, input or arguments.

  --against RECORDING          Compare with what `warpscope record` wrote, and use no device
  --tolerance X                The relative error that a float may have (default: 1e-4; double 1e-10; half 1e-2)
  --absolute-tolerance X       The error that any float may have (default: the relative one of the buffer's median)
  --counter-tolerance X        The relative error that a counter may have (default: 0)
  --input FILE                 The program's stdin (default: none)
  --json FILE                  Also write every check as JSON; - writes only that, to stdout
  --all                        List every difference, not only the first few

For the device, as in `warpscope record`: --platform, --buffer-bytes, --launches-per-kernel, --no-counters
For the simulator, as in `warpscope run`: --device (default: the real one), --analysis, --jobs, --timeout,
  --suppress, --compiler
For both compilers: -D NAME, -I DIR, -l NAME, -O2, ...
)";
}

}  // namespace warpscope

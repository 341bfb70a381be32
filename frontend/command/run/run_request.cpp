#include <fmt/core.h>

#include <algorithm>

#include "frontend/command/run/runner.hpp"
#include "frontend/session/options/run_options.hpp"
#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

using Position = Words::const_iterator;

const RunOption* findOption(const std::string& word) {
  const auto& table = runOptionTable();
  const auto found =
      std::ranges::find(table, word.substr(0, word.find('=')), [](auto& option) { return "--" + option.flag; });
  return found != table.end() ? &*found : nullptr;
}

/// Moves `word` past a value that stands apart.
std::string takeValue(const RunOption& option, Position& word, Position end) {
  const size_t equals = word->find('=');
  std::string value;
  if (equals != std::string::npos) {
    value = word->substr(equals + 1);
  } else if (option.form == RunOption::Form::Switch) {
    value = "1";
  } else if (word + 1 != end) {
    value = *++word;
  }
  if (value.empty()) throw InputError(fmt::format("--{} needs a value: {}", option.flag, option.valueName));
  return value;
}

NvccCommandLine parseBuild(const Words& words) {
  try {
    return parseNvccCommandLine(words);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}\nSee `warpscope run --help`; arguments for the program go after --.", error.what()));
  }
}

}  // namespace

std::optional<RunRequest> parseRunRequest(const Words& words) {
  RunRequest request;
  const auto end = std::ranges::find(words, "--");
  if (end != words.end()) request.arguments.assign(end + 1, words.end());
  Words buildWords;
  for (auto word = words.begin(); word != end; ++word) {
    if (const RunOption* option = findOption(*word)) {
      const std::string value = takeValue(*option, word, end);
      std::string& stored = request.options[option->flag];
      const bool repeats = option->form == RunOption::Form::List && !stored.empty();
      stored = repeats ? fmt::format("{}{}{}", stored, RunOption::kListSeparator, value) : value;
    } else {
      buildWords.push_back(*word);
    }
  }
  request.build = parseBuild(buildWords);
  request.build.options.colorDiagnostics = wantsColor();
  if (request.build.goal == NvccCommandLine::Goal::Help) return std::nullopt;
  if (request.build.goal != NvccCommandLine::Goal::Program || !request.build.output.empty()) {
    throw InputError("`warpscope run` leaves no files behind; to make an object or a program, use `warpscope cc`");
  }
  return request;
}

std::string runHelp() {
  std::string help =
      "Usage: warpscope run [OPTIONS] SOURCE... | PROGRAM [-- ARGUMENTS]\n\n"
      "Builds .cu, .cpp and .c sources if they have changed, runs the program on the simulated GPU, and reports on\n"
      "stderr. Exits with the program's status; with 1 if that is 0 and an error was found; with 2 if nothing ran.\n\n"
      "Options, each of which is also a variable (--jobs is WARPSCOPE_JOBS):\n";
  const auto describe = [&](const std::string& flag, std::string_view text) {
    help += fmt::format("  {:<29} {}\n", flag, text);
  };
  for (const RunOption& option : runOptionTable())
    describe(fmt::format("--{} {}", option.flag, option.valueName), option.help);
  describe("--compiler clang|nvcc", "nvcc uses the installed toolkit (default: clang)");
  return help + "\nThe flags of `warpscope cc` work too: -D NAME, -I DIR, -l NAME, -L DIR, -std=c++20, -O2, -G, ...\n";
}

}  // namespace warpscope

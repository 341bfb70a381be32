#include "frontend/command/tools/tool_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "frontend/session/options/own_status.hpp"
#include "frontend/system/files.hpp"
#include "frontend/toolchain/cuda/compile_options.hpp"
#include "report/json.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "viz/csv.hpp"

namespace warpscope::tools {
namespace {

Words splitAt(char separator, const std::string& text) {
  Words parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

}  // namespace

ToolLine::ToolLine(std::string_view tool, const Words& words, std::string_view known, std::string_view ignored)
    : tool_(tool), known_(known) {
  const Words options = splitAt(' ', fmt::format("{} {} --help|-h --version|-V|-v", known, ignored));
  auto word = words.begin();
  for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
    const size_t equals = word->find('=');
    const std::string given = word->substr(0, equals);
    const auto spellingsOf = [](const std::string& option) { return splitAt('|', option.substr(0, option.find('='))); };
    const auto option = std::ranges::find_if(
        options, [&](const std::string& each) { return std::ranges::count(spellingsOf(each), given) != 0; });
    if (option == options.end())
      throw InputError(fmt::format("warpscope's {0} has no option {1}; see `{0} --help`", tool, given));
    std::string value = equals == std::string::npos ? "" : word->substr(equals + 1);
    if (option->ends_with('=') && equals == std::string::npos) {
      if (++word == words.end()) throw InputError(fmt::format("{} needs a value", given));
      value = *word;
    }
    values_.emplace(spellingsOf(*option).front(), value);
  }
  program.assign(word + (word != words.end() && *word == "--" ? 1 : 0), words.end());
}

std::string ToolLine::get(const std::string& option, const std::string& otherwise) const {
  return has(option) ? std::prev(values_.upper_bound(option))->second : otherwise;
}

Words ToolLine::list(const std::string& option) const {
  Words items;
  for (auto [entry, end] = values_.equal_range(option); entry != end; ++entry)
    append(items, splitAt(',', entry->second));
  for (std::string& item : items) std::erase(item, ' ');
  return items;
}

uint64_t ToolLine::number(const std::string& option, uint64_t otherwise) const {
  const std::string text = get(option, std::to_string(otherwise));
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    throw InputError(fmt::format("{}: '{}' is not a whole number", option, text));
  return value;
}

std::string ToolLine::choice(const std::string& option, const Words& choices) const {
  std::string value = get(option, choices.front());
  if (std::ranges::count(choices, value) == 0)
    throw InputError(fmt::format("{}: '{}' is not one of {}", option, value, fmt::join(choices, ", ")));
  return value;
}

std::string ToolLine::introduction() const { return fmt::format("This is warpscope's {}, on a simulated GPU.", tool_); }

bool ToolLine::answersQuestion() const {
  if (!has("--help") && !has("--version")) return false;
  std::string text =
      fmt::format("{} It stands in for that of CUDA {}.{}.\n", introduction(), kCudaMajorVersion, kCudaMinorVersion);
  for (std::string option : splitAt(' ', has("--help") ? known_ : "")) {
    if (option.ends_with('=')) option.replace(option.size() - 1, 1, " VALUE");
    text += fmt::format("  {}\n", fmt::join(splitAt('|', option), ", "));
  }
  printWhole(text);
  return true;
}

ToolRun runForTool(const ToolLine& line, std::map<std::string, std::string> options) {
  if (line.program.empty()) throw InputError("name a program to run, after the options");
  const TemporaryFolder scratch;
  const std::string json = options.try_emplace("json", scratch.file("report.json")).first->second;
  options["quiet"] = "1";
  setenv(kOwnStatusVariable, "1", 1);
  RunRequest request{.arguments = {line.program.begin() + 1, line.program.end()}, .options = std::move(options)};
  request.build.inputs = {line.program.front()};
  const int status = runProgram(request).status;
  return {loadReport(json), status};
}

std::string lineText(const SourceLocation& where) {
  return fmt::format("{}:{}", relativeTo(std::filesystem::current_path().string(), where.file), where.line);
}

OutputFile logOf(const ToolLine& line, const std::string& stream, std::string_view opening) {
  std::string path = line.get("--log-file", stream);
  if (path == "stdout" || path == "stderr") path = "/dev/" + path;
  OutputFile log(path, kindOpeningWith("a log of this tool", opening));
  log.requireNotAmong(line.program);
  return log;
}

std::string tableOf(const Rows& rows, std::string_view indent, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  for (const Words& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths.at(column) = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const Words& row : rows) {
    std::string line(indent);
    for (size_t column = 0; column < widths.size(); ++column) {
      // An empty row is a rule.
      const std::string cell = row.empty() ? std::string(widths[column], '-') : row.at(column);
      line += alignment[column] == '>' ? fmt::format("{:>{}} ", cell, widths[column])
                                       : fmt::format("{:<{}} ", cell, widths[column]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string csvOf(const Rows& rows) {
  std::string text;
  for (const Words& row : rows) {
    for (const std::string& cell : row) text += csvCell(cell, Quotes::Always) + (&cell == &row.back() ? '\n' : ',');
  }
  return text;
}

}  // namespace warpscope::tools

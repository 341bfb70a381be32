#pragma once

#include <map>
#include <optional>
#include <span>

#include "frontend/command/run/runner.hpp"
#include "frontend/system/output_file.hpp"
#include "sim/report/report.hpp"

namespace warpscope::tools {

/// A tool's command line: its options, and then the program with its arguments.
class ToolLine {
 public:
  /// `known` lists the options with spaces between them, such as "--csv --kernel-name|-k=". A bar leads to another
  /// spelling, and `=` means that it takes a value. Those in `ignored` change nothing on a simulator.
  ToolLine(std::string_view tool, const Words& words, std::string_view known, std::string_view ignored = {});

  Words program;

  // These take an option's first spelling.
  bool has(const std::string& option) const { return values_.contains(option); }
  std::string get(const std::string& option, const std::string& otherwise = {}) const;
  /// The items of all its occurrences, which commas part.
  Words list(const std::string& option) const;
  uint64_t number(const std::string& option, uint64_t otherwise) const;
  /// One of `choices`, of which the first is the default.
  std::string choice(const std::string& option, const Words& choices) const;

  /// Sees to `--help` and `--version`. True if either was asked for.
  bool answersQuestion() const;
  /// The sentence by which a tool says what it is.
  std::string introduction() const;

 private:
  std::string tool_, known_;
  std::multimap<std::string, std::string> values_;
};

struct ToolRun {
  Report report;
  int status = 0;  ///< The program's own.
};

/// Runs the line's program with these options of `warpscope run`. Only errors are printed.
ToolRun runForTool(const ToolLine& line, std::map<std::string, std::string> options);

/// As "main.cu:6", from the current folder if the file is in it.
std::string lineText(const SourceLocation& where);

/// The file of `--log-file`, or else `stream`. A log begins with `opening`.
OutputFile logOf(const ToolLine& line, const std::string& stream, std::string_view opening);

using Rows = std::vector<Words>;
/// In columns, of which those that `alignment` marks with `>` are aligned to the right.
std::string tableOf(const Rows& rows, std::string_view indent, std::string_view alignment);
std::string csvOf(const Rows& rows);

}  // namespace warpscope::tools

#pragma once

#include <cstdint>
#include <optional>
#include <string>

/// The subcommands of `warpscope learn`. They throw InputError; those that judge return whether all was well.
namespace warpscope::learn {

struct Options {
  std::string course;  ///< A folder of lessons; empty for warpscope's own.
  std::string lesson;  ///< A name, a number or a folder; empty for the one whose answer is in the current folder.
  std::string path;    ///< Where to copy to, the answer to check, or the submissions to grade.
  std::string csv;     ///< Empty or "-" for stdout.
  std::optional<unsigned> hints;
  std::optional<uint32_t> seed;
  std::optional<double> timeLimitSeconds;

  // Only for grading.
  std::string feedback, gradescope;  ///< A folder and a file to write; empty for none.
  double points = 100;
  std::optional<unsigned> jobs;
  unsigned memoryMebibytes = 4096;
  bool noIsolation = false;
  std::string user;
};

void list(const Options& options);
void show(const Options& options);
void copy(const Options& options);
void hint(const Options& options);
bool check(const Options& options);

void grade(const Options& options);
bool verify(const Options& options);

}  // namespace warpscope::learn

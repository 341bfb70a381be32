#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/command/learn/attempt.hpp"

namespace warpscope::learn {

enum class Grade { Pass, Fail, BuildError, Crash, Timeout, Missing };

/// "pass", "build-error", ...
std::string_view nameOf(Grade grade);

struct Check {
  std::string name, text;
  bool passed = false;
  std::string detail;           ///< Why it failed, or what was measured.
  std::optional<double> value;  ///< Of a goal.
};

struct Assessment {
  Grade grade = Grade::Missing;
  std::vector<Check> checks;  ///< Those that could be made: a program that stops early has no results to judge.

  size_t passed() const;
  /// The most telling failure; empty for a pass.
  std::string reason() const;
};

/// How many checks an answer must pass.
size_t checkCount(const Lesson& lesson);

Assessment assess(const Lesson& lesson, const Attempt& attempt);

/// From 0 to 1. A wrong answer earns nothing. A right one earns the share that is done of the checks which it or the
/// starter fails, so that the unchanged starter earns nothing either.
double shareOfPoints(const Lesson& lesson, const Assessment& assessment);

/// To four significant digits, and never in exponent form.
std::string figure(double value);

}  // namespace warpscope::learn

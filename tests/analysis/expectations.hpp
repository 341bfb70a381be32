#pragma once

#include <string>

#include "tests/support/end_to_end.hpp"

namespace warpscope::test {

/// Checks that each line of `source` marked "expect: KIND" is named by a finding of that kind, and that each finding
/// names such a line.
void checkExpectations(const std::string& source, const Outcome& outcome);

/// The path of a file under tests/analysis/programs.
std::string pathOf(const std::string& name);

/// Runs such a file on each executor, and checks its marks.
void checkOnBothExecutors(const std::string& name);

/// Runs each program under tests/analysis/programs, and checks its marks.
void checkMarkedPrograms(const Arguments& options);

}  // namespace warpscope::test

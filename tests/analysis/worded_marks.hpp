#pragma once

#include <string>

#include "tests/support/end_to_end.hpp"

namespace warpscope::test {

/// Checks that each line marked "error: WORDS" or "warning: WORDS" is the first place of a finding of that severity
/// whose text matches the words, and that there is no other finding.
void checkWordedMarks(const std::string& source, const Outcome& outcome);

}  // namespace warpscope::test

#pragma once

#include <string>

#include "frontend/command/learn/gradebook.hpp"

namespace warpscope::learn {

OutputKind gradescopeResultsKind();

/// The results.json of a Gradescope autograder.
std::string gradescopeResults(const Mark& mark);

}  // namespace warpscope::learn

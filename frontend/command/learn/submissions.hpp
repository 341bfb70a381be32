#pragma once

#include <string>
#include <vector>

#include "frontend/command/learn/lesson.hpp"

namespace warpscope::learn {

struct Submission {
  std::string name;     ///< Of the student's file or folder.
  std::string file;     ///< Empty if there is no answer to grade.
  std::string problem;  ///< Why not.
};

/// One for each .cu file and each subfolder of `folder`, in order of name. Throws InputError if there is none.
std::vector<Submission> findSubmissions(const Lesson& lesson, const std::string& folder);

}  // namespace warpscope::learn

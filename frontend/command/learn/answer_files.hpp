#pragma once

#include <string>

#include "frontend/command/learn/lesson.hpp"
#include "frontend/command/learn/sandbox.hpp"
#include "frontend/command/learn/submissions.hpp"

namespace warpscope::learn {

struct StagedAnswer {
  Upload upload;        ///< The one that holds the answer, or else the latest.
  std::string file;     ///< Empty if there is no answer to grade.
  std::string problem;  ///< Why not.
};

/// Finds the answer among a student's uploads, and copies it with their other sources into `folder`.
StagedAnswer stageAnswer(const Lesson& lesson, const Submission& submission,
                         const std::vector<std::string>& sharedHeaders, const std::string& folder,
                         const Sandbox& sandbox);

}  // namespace warpscope::learn

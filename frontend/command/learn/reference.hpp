#pragma once

#include <mutex>

#include "frontend/command/learn/attempt.hpp"

namespace warpscope::learn {

/// What the harness expects, from a run in which no student's code takes part.
///
/// The harness shares its process with the answer, so an answer can make it say "right". The grader therefore takes
/// only the results from that process, and compares them here.
class Reference {
 public:
  /// Runs the lesson's solution, or else its starter. Throws InputError if the sandbox keeps that from building.
  Reference(const Lesson& lesson, uint32_t seed, const Sandbox& sandbox);

  /// Whether that run came to the harness's end. If not, the later cases are judged by the harness alone.
  bool isWhole() const { return expected_.finished; }

  /// Adds a wrong case to a log that claims more than its results show. Any thread may call it.
  void confirm(HarnessLog& log) const;

 private:
  std::string disagreementWith(const HarnessLog& log) const;
  /// Some harnesses work out what they expect with the answer's own functions.
  bool dependsOnAnswer() const;

  Examiner examiner_;
  bool hasSolution_;
  HarnessLog expected_;
  mutable std::once_flag starterRun_;
  mutable bool dependsOnAnswer_ = false;
};

}  // namespace warpscope::learn

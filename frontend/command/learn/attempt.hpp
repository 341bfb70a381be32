#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontend/command/learn/contained_run.hpp"
#include "frontend/command/learn/harness_log.hpp"
#include "frontend/command/learn/lesson.hpp"
#include "frontend/command/learn/sandbox.hpp"
#include "sim/report/report.hpp"

namespace warpscope::learn {

inline constexpr uintmax_t kMaxAnswerBytes = 1 << 20;

/// What happened when an answer was built and run.
struct Attempt {
  std::string buildProblem;          ///< Empty if it built.
  ContainedResult lastStep;          ///< The run, or the step of the build that failed.
  std::vector<std::string> imports;  ///< The symbols that the answer takes from elsewhere.
  HarnessLog log;
  std::optional<Report> report;
  std::string journal;  ///< Packed, and only in grading.
};

/// Builds answers with the lesson's own harness, and runs them in the same conditions on every machine.
class Examiner {
 public:
  /// A reference run only gathers what the harness expects.
  enum class Purpose { Check, Grade, Reference };

  /// Throws InputError if the lesson itself is at fault. With a secret, the same cases get other data.
  Examiner(const Lesson& lesson, uint32_t seed, Purpose purpose = Purpose::Check, const Sandbox* sandbox = nullptr,
           uint32_t secret = 0);

  /// With a sandbox, the answer must lie in `scratch`.
  Attempt examine(const std::string& answerFile, const TemporaryFolder& scratch = TemporaryFolder()) const;
  /// The same for a file of the lesson's.
  Attempt examineOwn(const std::string& file) const;
  /// Runs the program `replay` on these packed journals.
  Attempt replay(const std::vector<std::string>& journals) const;

 private:
  ContainedResult warpscope(std::vector<std::string> arguments, double seconds, const TemporaryFolder& scratch,
                            const std::string& folder = {}) const;
  void run(const std::string& program, const std::vector<std::string>& arguments, const TemporaryFolder& scratch,
           Attempt& attempt) const;

  const Lesson& lesson_;
  uint32_t seed_, secret_;
  Purpose purpose_;
  const Sandbox* sandbox_;
  std::string harnessObject_;  ///< Its bytes, since the cache may drop the file during a long grading.
  std::map<std::string, std::string> environment_;
};

}  // namespace warpscope::learn

#pragma once

#include "frontend/command/learn/assessment.hpp"

namespace warpscope::learn {

/// Forms the verdict on an answer where none of its host code runs.
///
/// An answer shares its process with the simulator and the harness, so it could falsify all that they say, or find the
/// expected results there. So only its journal is taken from that process. Another one repeats the journal's launches
/// on inputs that the answer has never seen, and gives the results, the counters and the findings.
class SecondRun {
 public:
  SecondRun(const Lesson& lesson, uint32_t seed, const Sandbox& sandbox);

  /// Why this lesson's answers cannot be run again. Empty if they can.
  const std::string& obstacle() const { return obstacle_; }

  /// Gives `first`, or the assessment of the second run if that earns less. Any thread may call it.
  Assessment confirm(const Attempt& attempt, Assessment first) const;

 private:
  /// An `expect` of the harness's whose results are one whole download.
  struct Comparison {
    size_t download;
    std::vector<double> (*valuesOf)(const std::string& bytes);
    ShownValues expected;
  };

  std::string findObstacle(uint32_t seed, const Sandbox& sandbox);
  Attempt replay(const Attempt& attempt) const;
  std::string problemWith(const Attempt& replayed) const;

  const Lesson& lesson_;
  Examiner examiner_;
  std::string usualJournal_, secretJournal_;  ///< Of the teacher's own code.
  std::vector<Comparison> comparisons_;
  size_t downloads_ = 0;
  std::string obstacle_;
};

}  // namespace warpscope::learn

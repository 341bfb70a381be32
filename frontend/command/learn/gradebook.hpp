#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/command/learn/assessment.hpp"
#include "frontend/command/learn/submissions.hpp"
#include "frontend/system/output_file.hpp"

namespace warpscope::learn {

/// What became of one submission.
struct Mark {
  Upload upload;
  Assessment assessment;
  double points = 0;
  std::string feedback;
};

/// A table with a row for each student, in CSV that a spreadsheet can open without running any of it.
class Gradebook {
 public:
  static OutputKind kind();

  Gradebook(const Lesson& lesson, uint32_t seed, double mostPoints);

  void add(const Student& student, const Mark& mark);
  std::string csv() const;

 private:
  void addRow(const std::vector<std::string>& cells);

  const Lesson& lesson_;
  uint32_t seed_;
  double mostPoints_;
  std::string rows_;
};

}  // namespace warpscope::learn

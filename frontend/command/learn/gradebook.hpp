#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/command/learn/assessment.hpp"
#include "frontend/system/output_file.hpp"

namespace warpscope::learn {

/// A table with a row for each submission, in CSV that a spreadsheet can open without running any of it.
class Gradebook {
 public:
  static OutputKind kind();

  Gradebook(const Lesson& lesson, uint32_t seed);

  void add(const std::string& submission, const Assessment& assessment);
  std::string csv() const;

 private:
  void addRow(const std::vector<std::string>& cells);

  const Lesson& lesson_;
  uint32_t seed_;
  std::string rows_;
};

}  // namespace warpscope::learn

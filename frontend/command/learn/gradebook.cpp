#include "frontend/command/learn/gradebook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "viz/csv.hpp"

namespace warpscope::learn {

OutputKind Gradebook::kind() { return kindOpeningWith("a table of grades", "submission,lesson,result,checks_passed,"); }

Gradebook::Gradebook(const Lesson& lesson, uint32_t seed, double mostPoints)
    : lesson_(lesson), seed_(seed), mostPoints_(mostPoints) {
  std::vector<std::string> header{"submission", "lesson", "result", "checks_passed", "checks", "reason", "seed"};
  for (const Goal& goal : lesson.goals) header.push_back(goal.per.empty() ? goal.name : goal.name + " per " + goal.per);
  header.insert(header.end(), {"student", "id", "late", "points", "max_points"});
  addRow(header);
}

void Gradebook::add(const Student& student, const Mark& mark) {
  const Assessment& assessment = mark.assessment;
  std::vector<std::string> row{std::filesystem::path(mark.upload.path).filename(),
                               lesson_.name,
                               std::string(nameOf(assessment.grade)),
                               std::to_string(assessment.passed()),
                               std::to_string(checkCount(lesson_)),
                               assessment.reason(),
                               std::to_string(seed_)};
  for (const Goal& goal : lesson_.goals) {
    const auto check = std::ranges::find(assessment.checks, goal.name, &Check::name);
    row.push_back(check != assessment.checks.end() && check->value ? figure(*check->value) : "");
  }
  row.insert(row.end(),
             {student.name, student.id, mark.upload.isLate ? "yes" : "", figure(mark.points), figure(mostPoints_)});
  addRow(row);
}

void Gradebook::addRow(const std::vector<std::string>& cells) {
  for (size_t i = 0; i < cells.size(); ++i) rows_ += csvCell(cells[i]) + (i + 1 < cells.size() ? "," : "\r\n");
}

std::string Gradebook::csv() const {
  // Excel takes a file for UTF-8 only if it starts with this mark.
  const bool isAscii = std::ranges::all_of(rows_, [](unsigned char c) { return c < 0x80; });
  return isAscii ? rows_ : "\xEF\xBB\xBF" + rows_;
}

}  // namespace warpscope::learn

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/system/files.hpp"

// Sorts a teacher's folder, or an export of Canvas, Moodle or Gradescope, by student.

namespace warpscope::learn {

struct Student {
  std::string name, id;
};

/// A file, an archive or a folder that a student handed in.
struct Upload {
  std::string path;
  std::string name;   ///< As the student called it.
  int64_t order = 0;  ///< A later one of the same student is larger.
  bool isLate = false;
};

struct Submission {
  std::vector<Student> students;  ///< Several for a group.
  std::vector<Upload> uploads;    ///< The latest is last.
};

struct Submissions {
  std::vector<Submission> all;  ///< In order of name.
  std::vector<std::string> sharedHeaders;
  std::vector<std::string> passedOver;  ///< The files of an export that are no student's.
};

/// `place` is a folder or an archive, which is unpacked into `scratch`. Throws InputError if it has no submission.
Submissions findSubmissions(const std::string& place, const TemporaryFolder& scratch);

}  // namespace warpscope::learn

#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "frontend/system/installation.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {

inline std::string lessonFile(const std::string& path) { return readFile(projectFile("kernels/lessons/" + path)); }

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  const size_t at = text.find(from);
  REQUIRE_MESSAGE(at != std::string::npos, from);
  return text.replace(at, from.size(), to);
}

inline constexpr std::string_view kTwiceManifest = R"({
  "format": 1,
  "title": "Doubling",
  "goals": [{"name": "stores", "text": "One store", "measures": ["global_store_requests"], "per": "warp", "at_most": 1}],
  "starter_fails": ["results"],
  "hints": ["First", "Second"]
})";

inline constexpr std::string_view kTwiceSolution = R"(
__global__ void twiceKernel(int* data) { data[threadIdx.x] *= 2; }
void twice(int* data) { twiceKernel<<<1, 32>>>(data); }
)";

inline std::string withHostCode(std::string_view code) {
  return "#include <fcntl.h>\n#include <signal.h>\n#include <sys/file.h>\n#include <unistd.h>\n" +
         replaced(std::string(kTwiceSolution), "twiceKernel<<<", std::string(code) + " twiceKernel<<<");
}

/// A teacher's folder with one small lesson of their own, course/1-twice.
class Classroom : public Project {
 public:
  Classroom() {
    write("course/notes.txt", "Not a lesson.");
    write("course/1-twice/lesson.json", kTwiceManifest);
    write("course/1-twice/README.md", "# Doubling\n");
    write("course/1-twice/solution.cu", kTwiceSolution);
    write("course/1-twice/starter.cu", replaced(std::string(kTwiceSolution), "*= 2", "*= 3"));
    write("course/1-twice/harness.cu", R"(
      #include <warpscope/harness.hpp>
      void twice(int* data);
      void harness::runCases() {
        std::vector<int> values = numbers<int>(32, 1, 1000000);
        const Array<int> data(values);
        twice(data);
        for (int& value : values) value *= 2;
        expect("one warp", data.read(), values);
        count("warp", 1);
      })");
  }

  ProcessResult learn(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"learn", "--lessons", "course"});
    return warpscope(arguments);
  }
};

/// The line of a table that starts with this cell.
inline std::string rowOf(const std::string& csv, const std::string& firstCell) {
  for (const std::string& line : splitLines(csv)) {
    if (line.starts_with(firstCell + ',')) return line;
  }
  FAIL("no row for ", firstCell, " in\n", csv);
  return {};
}

struct WrongAnswer {
  std::string name, source, reason;
};

inline void checkAllFail(const std::string& lesson, const std::vector<WrongAnswer>& answers) {
  const Project project;
  for (const WrongAnswer& answer : answers) project.write("in/" + answer.name + ".cu", answer.source);
  const std::string csv = succeed(project.warpscope({"learn", "grade", lesson, "in", "--seed", "7", "--no-isolation"}));
  for (const WrongAnswer& answer : answers) {
    const std::string row = rowOf(csv, answer.name + ".cu");
    CAPTURE(row);
    CHECK(!contains(row, ",pass,"));
    CHECK(contains(row, answer.reason));
  }
}

}  // namespace warpscope::test

#include "tests/learn/classroom.hpp"

namespace warpscope::test {
namespace {

/// It fails at once, and its row's reason shows which file was taken.
std::string marked(const std::string& mark) { return fmt::format("#include \"{}\"\n", mark); }

/// Checks that the rows are these, in this order. Each is given by a part of its reason, and by its end.
void checkRows(const std::string& csv, const std::vector<std::pair<std::string, std::string>>& rows) {
  CAPTURE(csv);
  std::vector<std::string> lines = splitLines(csv);
  std::erase(lines, "");
  REQUIRE(lines.size() == rows.size() + 1);
  for (size_t i = 0; i < rows.size(); ++i) {
    CHECK(contains(lines[i + 1], rows[i].first));
    CHECK(lines[i + 1].ends_with(rows[i].second));
  }
}

std::string gradeOf(const Classroom& room, const std::string& place) {
  return succeed(room.learn({"grade", "twice", place, "--points", "10", "--feedback", "feedback", "--no-isolation"}));
}

}  // namespace

TEST_CASE("Canvas's zip gives one row for each student, from their latest upload") {
  const Classroom room;
  room.write("in/adams_11_900_twice.cu", marked("first"));
  room.write("in/adams_LATE_11_1000_twice-1.cu", "#include \"mine.h\"\n");
  room.write("in/adams_11_901_mine-2.h", kTwiceSolution);
  room.write("in/adams_11_902_report.pdf", "");
  room.write("in/adams_12_903_twice.cu", marked("namesake"));
  room.write("in/adams_12_903_twice.cu~", "");
  room.write("work/twice.cu", marked("zipped"));
  room.write("work/twice - Copy.cu", marked("backup"));
  succeed(room.run({"zip", "-qr", "in/baker_13_904_work.zip", "work"}));
  room.write("in/clark_LATE_14_text.html", "");
  room.write("in/notes.txt", "");
  succeed(room.run({"zip", "-qjr", "submissions.zip", "in"}));
  checkRows(gradeOf(room, "submissions.zip"), {{"adams_LATE_11_1000_twice-1.cu,twice,pass,", "adams,11,yes,10,10"},
                                               {"'namesake'", "adams,12,,0,10"},
                                               {"'zipped'", "baker,13,,0,10"},
                                               {"there is no .cu file", "clark,14,yes,0,10"}});
  CHECK(contains(readFile(room.path("feedback/adams_11.txt")), "pass: 10 of 10 points"));
  CHECK(contains(readFile(room.path("feedback/baker_13.txt")), "  work/twice.cu:1:"));
}

TEST_CASE("Moodle's folders and files, and copies in a plain folder, are sorted by student") {
  const Classroom room;
  room.write("in/fay.cu", marked("plain"));
  room.write("in/Zo\xC3\xAB Day_21_assignsubmission_file_/twice.cu", marked("first"));
  room.write("in/Zo\xC3\xAB Day_21_assignsubmission_file_/twice (1).cu", marked("again"));
  room.write("in/Zo\xC3\xAB Day_21_assignsubmission_onlinetext_/onlinetext.html", "");
  room.write("in/Al Eve_22_assignsubmission_file_my_answer.cu", marked("flat"));
  room.write("in/fay copy.cu", marked("backup"));
  room.write("in/fay.cu.bak", "");
  room.write("in/gus_bak.cu", marked("surname"));
  succeed(room.run({"zip", "-qr", "moodle.zip", "in"}));
  checkRows(gradeOf(room, "moodle.zip"), {{"'flat'", "Al Eve,22,,0,10"},
                                          {"'again'", "Zo\xC3\xAB Day,21,,0,10"},
                                          {"'plain'", "fay,,,0,10"},
                                          {"'surname'", "gus_bak,,,0,10"}});
}

TEST_CASE("Gradescope's export gives each member of a group a row, and its autograder gets results") {
  const Classroom room;
  room.write("export/submission_metadata.yml", R"(---
submission_31:
  :submitters:
  - :name: 'Gil O''Hara'
    :sid: '007'
    :email: gil@example.org
  - :name: Hal Ito
    :sid:
    :email: hal@example.org
  :created_at: 2026-01-05 10:00:00.000000000 Z
  :history:
  - :submitters:
    - :name: Someone Earlier
)");
  // It is right, but stores twice.
  room.write("export/submission_31/twice.cu",
             replaced(std::string(kTwiceSolution), "data[threadIdx.x] *= 2;",
                      "volatile int* own = data + threadIdx.x; int value = *own; *own = 0; *own = 2 * value;"));
  checkRows(gradeOf(room, "export"), {{",fail,", "Gil O'Hara,007,,5,10"}, {",fail,", "Hal Ito,hal@example.org,,5,10"}});

  succeed(room.learn({"grade", "twice", "export/submission_31", "--gradescope", "results.json", "--no-isolation"}));
  const std::string results = readFile(room.path("results.json"));
  CHECK(contains(results, R"("score": 50.0)"));
  CHECK(contains(results, "\"name\": \"One store\",\n      \"status\": \"failed\""));
}

TEST_CASE("dates in a plain folder's names are not taken for Canvas's numbers") {
  const Classroom room;
  for (const std::string name : {"2024_05_ada", "2024_05_bob", "cy", "di"})
    room.write("in/" + name + ".cu", marked(name));
  checkRows(gradeOf(room, "in"), {{"'2024_05_ada'", "2024_05_ada,,,0,10"},
                                  {"'2024_05_bob'", "2024_05_bob,,,0,10"},
                                  {"'cy'", "cy,,,0,10"},
                                  {"'di'", "di,,,0,10"}});
}

}  // namespace warpscope::test

#include <fcntl.h>
#include <sys/file.h>

#include "sim/base/text_file.hpp"
#include "tests/learn/classroom.hpp"

namespace warpscope::test {

TEST_CASE("a submission that hangs, crashes or does not build costs only its own row") {
  const Classroom room;
  room.write("lock", "");
  room.write("in/a-hangs.cu",
             withHostCode(fmt::format("flock(open(\"{}\", O_RDONLY), LOCK_EX); signal(SIGTERM, SIG_IGN);"
                                      "fork(); for (;;) pause();",
                                      room.path("lock"))));
  room.write("in/b-crashes.cu", withHostCode("*data = 1;"));
  room.write("in/c-floods.cu", withHostCode("for (;;) lseek(1, 1 << 24, SEEK_CUR), write(1, \"!\", 1);"));
  room.write("in/d-typo.cu", withHostCode("oops();"));
  room.write("in/e-main.cu", std::string(kTwiceSolution) + "int main() {}");
  room.write("in/f-renamed.cu", replaced(std::string(kTwiceSolution), "twice(", "thrice("));
  room.write("in/g-empty/notes.txt", "");
  room.write("in/h-two/first.cu", "");
  room.write("in/h-two/second.cu", "");
  room.write("in/i-archive.zip", "");
  mkfifo(room.path("in/j-pipe.cu").c_str(), 0600);
  room.write("in/z-right/harness.cu", "");
  room.write("in/z-right/work/old.cu", "");
  room.write("in/z-right/work/Twice.CU", "\xEF\xBB\xBF// Saved on Windows\r\n" + std::string(kTwiceSolution));

  const ProcessResult result =
      room.learn({"grade", "twice", "in", "--csv", "grades.csv", "--timeout", "8", "--seed", "3", "--no-isolation"});
  CHECK(succeed(result).empty());
  CHECK(contains(result.err, "1 of 11 submissions passed"));
  const std::string csv = readFile(room.path("grades.csv"));
  CHECK(
      csv.starts_with("submission,lesson,result,checks_passed,checks,reason,seed,stores per "
                      "warp,student,id,late,points,max_points\r\n"));
  CHECK(rowOf(csv, "z-right") == "z-right,twice,pass,6,6,,3,1,z-right,,,100,100");
  const std::pair<const char*, const char*> kRows[] = {{"a-hangs.cu", "timeout,1,6,it was stopped after 8 seconds"},
                                                       {"b-crashes.cu", "host-access on line"},
                                                       {"c-floods.cu", "crash,1,6,it wrote too much output"},
                                                       {"d-typo.cu", "build-error,0,6,d-typo.cu:7:"},
                                                       {"e-main.cu", "it has a main function"},
                                                       {"f-renamed.cu", "it does not link"},
                                                       {"g-empty", "missing,0,6,there is no .cu file"},
                                                       {"h-two", "there are first.cu, second.cu"},
                                                       {"i-archive.zip", "missing"},
                                                       {"j-pipe.cu", "it cannot be read"}};
  for (const auto& [name, part] : kRows) {
    const std::string row = rowOf(csv, name);
    CAPTURE(row);
    CHECK(contains(row, part));
  }
  // The child of the one that hung held this lock for as long as it lived.
  CHECK(flock(Descriptor(open(room.path("lock").c_str(), O_RDONLY)).number(), LOCK_EX | LOCK_NB) == 0);
}

TEST_CASE("a kernel that hangs is shown at its line") {
  const Classroom room;
  room.write("twice.cu",
             replaced(std::string(kTwiceSolution), "data[threadIdx.x] *= 2;", "while (atomicAdd(data, 0) != 0) {}"));
  const ProcessResult result = room.learn({"check"});
  CHECK(result.status == 1);
  CHECK(contains(result.out, "--> twice.cu:2"));
  CHECK(contains(result.out, "a kernel did not finish"));
}

TEST_CASE("no name becomes a formula in a spreadsheet") {
  const Classroom room;
  const std::pair<const char*, const char*> kCells[] = {{"=1+1", "'=1+1"},
                                                        {"+1", "'+1"},
                                                        {"-2", "'-2"},
                                                        {"@SUM(A1)", "'@SUM(A1)"},
                                                        {"\t=3", "' =3"},
                                                        {"a\n=4", "a =4"},
                                                        {"b;=5", "\"b;'=5\""},
                                                        {R"(c",=6)", R"("c"",=6")"},
                                                        {"Zo\xC3\xAB-Ann", "Zo\xC3\xAB-Ann"}};
  room.write("in/.hidden", "");
  for (const auto& [name, cell] : kCells) room.write(fmt::format("in/{}/notes.txt", name), "");
  const std::string csv = succeed(room.learn({"grade", "twice", "in", "--no-isolation"}));
  CHECK(csv.starts_with("\xEF\xBB\xBFsubmission,"));
  CHECK(splitLines(csv).size() == 1 + std::size(kCells));
  for (const auto& [name, cell] : kCells) CHECK(contains(rowOf(csv, cell), ",missing,"));
}

TEST_CASE("grading refuses bad paths before it runs anything") {
  const Classroom room;
  room.write("in/a.cu", kTwiceSolution);
  checkRefused(room.learn({"grade", "twice", "nowhere"}), "cannot read 'nowhere'");
  checkRefused(room.learn({"grade", "twice", "in", "--csv", "no/such.csv"}), "cannot write 'no/such.csv'");
  checkRefused(room.learn({"grade", "twice", "in", "--csv", "in/a.cu"}), "would overwrite");
  checkRefused(room.learn({"grade", "twice", "in", "--timeout", "0"}), "--timeout takes");
}

}  // namespace warpscope::test

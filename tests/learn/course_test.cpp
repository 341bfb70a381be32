#include "tests/learn/classroom.hpp"

namespace warpscope::test {

TEST_CASE("a student copies a teacher's lesson, takes hints, fails, and passes") {
  const Classroom room;
  CHECK(contains(succeed(room.learn({})), "1  twice  Doubling"));
  CHECK(succeed(room.learn({"show", "1"})) == "# Doubling\n");
  checkRefused(room.learn({"check", "twice"}), "there is no twice.cu here");
  checkRefused(room.learn({"check"}), "this folder holds no answer");
  checkRefused(room.learn({"copy", "thrice"}), "The lessons are twice");

  succeed(room.learn({"copy", "twice"}));
  CHECK(fileExists(room.path("twice/README.md")));
  CHECK(!fileExists(room.path("twice/solution.cu")));
  CHECK(!contains(succeed(room.learn({"hint", "twice"})), "Second"));
  const std::string next = succeed(runWarpscope({"learn", "hint", "--lessons", "../course"}, room.path("twice")));
  CHECK(next.starts_with("Hint 2 of 2: Second"));
  CHECK(succeed(room.learn({"hint", "twice"})).starts_with("There are no more hints"));
  CHECK(contains(succeed(room.learn({"hint", "twice", "9"})), "Hint 2 of 2: Second"));
  CHECK(
      contains(succeed(runWarpscope({"learn", "hint", "--lessons", "../course", "2"}, room.path("twice"))), "Second"));
  const ProcessResult starter = room.learn({"check", "twice/"});
  CHECK(starter.status == 1);
  CHECK(contains(starter.out, "Not yet: 5 of 6 checks pass"));

  room.write("twice/second-try.cu", kTwiceSolution);
  succeed(runWarpscope({"learn", "check", "--lessons", "../course", "second-try.cu"}, room.path("twice")));

  room.write("twice/twice.cu", kTwiceSolution);
  CHECK(contains(succeed(room.warpscope({"learn", "check", "course/1-twice", "twice/twice.cu"})), "Passed."));
  CHECK(succeed(room.warpscope({"run", "twice/twice.cu", "twice/harness.cu"})) == "right one warp\n");
  checkRefused(room.learn({"copy", "twice"}), "is there already and differs");
  CHECK(readFile(room.path("twice/twice.cu")) == kTwiceSolution);
}

TEST_CASE("clangd finds no error in a lesson's copy") {
  const Project project;
  succeed(project.warpscope({"learn", "copy", "reduction"}));
  project.write("reduction/reduction.cu", lessonFile("09-reduction/solution.cu"));
  // With a range of lines, it does not go on to try every refactoring at every token.
  succeed(project.run({"clangd-19", "--check=reduction/reduction.cu", "--check-lines=1"}));
}

TEST_CASE("verify notices a starter that fails for another reason") {
  const Classroom room;
  room.write("course/1-twice/lesson.json", replaced(std::string(kTwiceManifest), R"(["results"])", R"(["stores"])"));
  const ProcessResult result = room.learn({"verify"});
  CHECK(result.status == 1);
  CHECK(contains(result.out, "twice/starter.cu should fail stores: IT DOES NOT"));
  CHECK(contains(result.out, "twice/solution.cu should pass: it does"));
}

TEST_CASE("a faulty lesson is refused with the cause") {
  const Classroom room;
  const std::string manifest(kTwiceManifest);
  const std::tuple<const char*, const char*, const char*> kFaults[] = {
      {R"("format": 1)", R"("format": 2, "new": 0)", "it is in format 2, and this warpscope reads format 1"},
      {R"("format": 1,)", "", R"("format" should be 1)"},
      {R"("title": "Doubling")", R"("title": 3)", R"("title" should be a string)"},
      {"at_most", "at_mots", R"(goal 1: there is no field "at_mots")"},
      {R"(, "at_most": 1)", "", R"(it needs "at_least" or "at_most")"},
      {R"("at_most": 1)", R"("at_most": 1, "at_least": 2)", "is above"},
      {"global_store_requests", "stores", R"(there is no measure "stores")"},
      {"global_store_requests", "occupancy", "holds for each launch"},
      {R"("name": "stores")", R"("name": "run")", "two checks are named"},
      {R"(["results"])", R"(["result"])", R"("starter_fails" names "result")"},
      {R"("First")", "1", "a list of strings"},
      {R"("Second"])", R"("Second"],)", "lesson.json: parse error at line 7"}};
  for (const auto& [from, to, words] : kFaults) {
    room.write("course/1-twice/lesson.json", replaced(manifest, from, to));
    checkRefused(room.learn({"list"}), words);
  }

  room.write("twice.cu", kTwiceSolution);
  room.write("course/1-twice/lesson.json", replaced(manifest, R"("format": 1)", R"("format": 1, "device": "h1000")"));
  checkRefused(room.learn({"check"}), "h1000");
  room.write("course/1-twice/lesson.json", "\xEF\xBB\xBF" + replaced(manifest, R"("per": "warp")", R"("per": "wrap")"));
  checkRefused(room.learn({"check"}), R"(is per "wrap", which the harness did not count)");
  unlink(room.path("course/1-twice/harness.cu").c_str());
  checkRefused(room.learn({"list"}), "has no harness.cu");
}

}  // namespace warpscope::test

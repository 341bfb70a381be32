// `validate --against`, with recordings of programs/ from an H100: as they are, and tampered with.

#include <cstring>
#include <sstream>

#include "tests/validate/validated.hpp"
#include "validate/recorder/format/base64.hpp"

namespace warpscope::test {
namespace {

std::string programNamed(const std::string& name) { return projectFile("tests/validate/programs/" + name + ".cu"); }

class RecordingCopy {
 public:
  explicit RecordingCopy(const std::string& name)
      : text(readFile(projectFile("tests/validate/recordings/" + name + ".recording"))), source(programNamed(name)) {}

  /// Changes the first record of this kind whose kernel's name has `kernel`.
  void edit(const std::string& kind, std::string_view kernel, const std::function<void(nlohmann::json&)>& change) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      nlohmann::json record = nlohmann::json::parse(line);
      if (record.value("record", "") != kind || !contains(record.value("kernel", ""), kernel)) continue;
      change(record);
      text = replaced(text, line, record.dump());
      return;
    }
    FAIL("there is no such record");
  }

  template <class T>
  void plant(std::string_view kernel, size_t element, T value, size_t buffer = 0) {
    edit("launch", kernel, [&](nlohmann::json& launch) {
      nlohmann::json& data = launch["buffers"][buffer]["after"]["data"];
      std::string bytes = recorder::fromBase64(data.get<std::string>()).value();
      std::memcpy(&bytes.at(element * sizeof value), &value, sizeof value);
      data = recorder::toBase64(bytes);
    });
  }

  Validated validate(Arguments more = {}) const {
    project.write("h100.recording", text);
    more.insert(more.begin(), {source, "--against", "h100.recording"});
    return {project, more};
  }

  Project project;
  std::string text, source;
};

TEST_CASE("buffers are compared however a kernel is launched and however it reaches them") {
  const Validated run = RecordingCopy("reach").validate();
  INFO(run.out);
  CHECK(run.status == 0);
  CHECK(run.with("identical", "launches").size() == 12);
  CHECK(run.with("identical", "buffers").size() == 12);
  CHECK(run.with("within-tolerance", "buffers").size() == 1);
  CHECK(run.with("identical", "counters").size() == 12 * 7);
  CHECK(run.with("identical", "exit-status").at(0)["device"] == 3);
  CHECK(run.with("not-compared").empty());
  CHECK(contains(run.out, "The simulator agrees with the device."));
}

TEST_CASE("accesses that ptxas joins or drops are counted as the card counts them") {
  const Validated run = RecordingCopy("merges").validate();
  INFO(run.out);
  CHECK(run.status == 0);
  CHECK(run.with("identical", "counters").size() == 8 * 7);
}

TEST_CASE("a planted wrong result and a planted wrong counter are both reported, and nothing else is") {
  RecordingCopy recording("reach");
  recording.plant("add<2>", 5, 1000);
  recording.edit("counters", "storePointers", [](auto& record) { record["counts"]["global_store_sectors"] = 17; });
  const Validated run = recording.validate();
  INFO(run.out);
  CHECK(run.status == 1);
  const auto differences = run.with("differs");
  REQUIRE(differences.size() == 2);
  CHECK(differences[0]["launch"] == 7);
  CHECK(differences[0]["first_differing"] == 5);
  CHECK(differences[0]["elements_differing"] == 1);
  CHECK(differences[0]["largest_error"] == 993);
  CHECK(differences[1]["simulated"] == 16);
  CHECK(contains(run.out, "differs: buffer `values` in launch 7 (add<2>): 1 of 64 elements differs; the first is [5]"));
  CHECK(contains(run.out, "differs: global_store_sectors in launch 2 (storePointers): 16 in the simulator and 17"));
  CHECK(recording.validate({"--counter-tolerance", "0.1"}).with("differs").size() == 1);
}

TEST_CASE("a store that the device never made, its output, its exit status and its occupancy are compared too") {
  RecordingCopy recording("reach");
  recording.edit("launch", "unmangled", [](auto& launch) { launch["buffers"].clear(), launch["blocks_per_sm"] = 9; });
  recording.text = replaced(replaced(recording.text, "\"status\":3", "\"status\":4"), "64 2 3", "64 2 4");
  recording.text = replaced(recording.text, "64 2 3", "64 2 4");
  const Validated run = recording.validate();
  for (const char* aspect : {"buffers", "output", "exit-status", "occupancy"}) {
    CHECK_MESSAGE(run.with("differs", aspect).size() == 1, run.out);
  }
}

TEST_CASE("what depends on the order of atomics is told apart from what is wrong") {
  RecordingCopy recording("order");
  const Validated honest = recording.validate();
  CHECK_MESSAGE(honest.status == 0, honest.out);
  CHECK(honest.with("order-dependent", "buffers").size() == 3);
  CHECK(honest.with("order-dependent", "output").size() == 1);

  recording.plant("sum", 0, 3.0F);
  recording.plant("compact", 9, 1);
  recording.plant("compact", 0, 341, 1);
  const Validated planted = recording.validate();
  CHECK_MESSAGE(planted.with("differs", "buffers").size() == 3, planted.out);
}

TEST_CASE("a recording that is cut short is compared as far as it goes, and never agrees") {
  RecordingCopy recording("reach");
  recording.text.resize(recording.text.rfind("toStructs") + 200);
  const Validated run = recording.validate();
  INFO(run.out);
  CHECK(run.status == 3);
  CHECK(run.with("identical", "launches").size() == 4);
  CHECK(contains(run.out, "cut short, after 4 launches"));
  CHECK(contains(run.out, "8 launches past the recording's end"));
}

TEST_CASE("a changed source, other arguments and another program are noticed, and a comment is not") {
  RecordingCopy recording("reach");
  const std::string code = readFile(recording.source);
  CHECK(contains(recording.validate({"--", "7"}).out, "made with other arguments"));

  recording.source = programNamed("order");
  const Validated foreign = recording.validate();
  CHECK(contains(foreign.out, "the recording is of another program, `reach.cu`"));
  CHECK(foreign.with("identical", "buffers").empty());

  recording.source = "reach.cu";
  recording.project.write("reach.cu", code + "int unused;\n");
  const Validated changed = recording.validate();
  CHECK(changed.status == 3);
  CHECK(contains(changed.out, "the source has changed since the recording: `reach.cu`"));

  recording.project.write("reach.cu", "// Mine.\r\n" + code);
  recording.text = "\xEF\xBB\xBF" + replaced(recording.text, "}\n", "}\r\n");
  CHECK(recording.validate().status == 0);
}

TEST_CASE("without counters, or on another card, the rest is compared and the report says what was not") {
  RecordingCopy recording("reach");
  const size_t first = recording.text.find("{\"record\":\"counters\""),
               end = recording.text.find("{\"record\":\"device\"");
  recording.text.replace(first, end - first,
                         R"({"record":"gap","about":"counters","reason":"no permission"})"
                         "\n");
  const Validated run = recording.validate({"--device", "t4"});
  INFO(run.out);
  CHECK(run.status == 0);
  CHECK(run.with("identical", "buffers").size() == 12);
  CHECK(run.with("not-compared").size() == 4);
  CHECK(contains(run.out, "not compared: counters: no permission"));
  CHECK(contains(run.out, "not compared: occupancy: the device is not the simulated t4"));
  CHECK(!contains(run.out, "agrees"));
}

TEST_CASE("a file that cannot be compared with is refused, with the cause") {
  const RecordingCopy recording("reach");
  const std::pair<std::string, const char*> cases[] = {
      {"", "is not a recording"},
      {R"({"format": 1, "launches": []})", "is not a recording"},
      {std::string(100'000, '['), "is not a recording"},
      {recording.text.substr(0, 80), "cut short or damaged in its first line"},
      {recording.text.substr(0, recording.text.find('\n') + 9), "nothing to compare with"},
      {R"({"warpscope_recording":2})", "use a newer warpscope"}};
  for (const auto& [text, words] : cases) {
    recording.project.write("bad", text);
    checkRefused(recording.project.warpscope({"validate", recording.source, "--against", "bad"}), words);
  }
  checkRefused(recording.project.warpscope({"validate", recording.source, "--against", "bad", "--json", "bad"}),
               "would overwrite");
  checkRefused(recording.project.warpscope({"validate", recording.source, "--tolerance", "-1"}), "--tolerance takes");
}

}  // namespace
}  // namespace warpscope::test

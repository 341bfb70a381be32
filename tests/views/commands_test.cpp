#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "frontend/system/files.hpp"
#include "frontend/system/process.hpp"
#include "report/advice.hpp"
#include "report/json.hpp"
#include "sim/base/text_file.hpp"
#include "tests/views/samples.hpp"
#include "viz/sarif.hpp"

using namespace warpscope;
using namespace samples;

namespace {

ProcessResult warpscopeWith(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), WARPSCOPE_PROGRAM);
  return runProcess({.arguments = arguments, .folder = pathOf("golden")});
}

std::vector<std::string> wordsOf(std::string text) {
  std::ranges::replace(text, ' ', '\n');
  return splitLines(text);
}

}  // namespace

// Each golden file is a command on its first line, and then what it prints. scripts/update-golden rewrites them.
TEST_CASE("commands print what their golden files hold") {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(pathOf("golden"))) {
    if (entry.path().extension() != ".txt") continue;
    const std::string golden = readFile(entry.path()), command = golden.substr(0, golden.find('\n'));
    CAPTURE(command);
    CHECK(command + '\n' + warpscopeWith(wordsOf(command.substr(std::string_view("$ warpscope ").size()))).out ==
          golden);
    ++files;
  }
  CHECK(files >= 4);
}

TEST_CASE("exit statuses") {
  const std::pair<const char*, int> cases[] = {
      {"--version", 0},
      {"frobnicate", 2},
      {"occupancy", 2},
      {"occupancy --threads -1", 2},
      {"occupancy --threads 2048", 0},
      {"occupancy --threads 32 --device h1000", 2},
      {"report gone.json", 2},
      {"report findings.json", 0},
      {"report findings.json --fail-on-error", 1},
      {"report transpose.json --fail-on-error", 0},
      {"report transpose.json --max-bank-conflicts 0", 1},
      {"diff transpose.json findings.json", 0},
      {"diff transpose.json findings.json --fail-on-regression", 1},
      {"diff transpose.json transpose.json --fail-on-regression", 0},
      {"diff transpose.json transpose.json --tolerance 5%", 0},
      {"explain ../devices/h100", 2},
  };
  for (const auto& [command, status] : cases) {
    INFO(std::string(command));
    const ProcessResult result = warpscopeWith(wordsOf(command));
    CHECK(result.status == status);
    CHECK(result.err.empty() == (status != 2));
  }
}

TEST_CASE("a word that is no command is named, and a file in its place gets a hint") {
  CHECK(has(warpscopeWith({"reprot"}).err, "there is no command 'reprot'"));
  CHECK(has(warpscopeWith({"findings.json"}).err, "put `run` before it"));
}

TEST_CASE("every kind has a lesson with a faulty and a fixed example, and a place in the schema") {
  const std::string schema = readFile(WARPSCOPE_SOURCE_DIR "/docs/report.schema.json");
  for (const AdviceKind& kind : allKinds()) {
    const std::string name(kind.name), lesson = warpscopeWith({"explain", name}).out;
    CAPTURE(name);
    CHECK((has(lesson, "Faulty:") && has(lesson, "Fixed:")));
    CHECK(has(schema, '"' + name + '"'));
  }
  for (const CounterField& counter : kCounterFields) CHECK(has(schema, counter.name));
}

TEST_CASE("SARIF has findings and advice, with paths as URIs") {
  Report report = reportOf(launchOf(stridedShared(32)));
  report.findings = {raceAt(3, 5)};
  report.findings[0].locations[1].where.file = "/my files/caf\xC3\xA9.cu";
  const std::string sarif = toSarif(report, "/src");
  for (const char* part :
       {R"("ruleId":"data-race","level":"error")", R"("ruleId":"bank-conflict","level":"note")",
        R"({"uri":"k.cu"},"region":{"startLine":3,"startColumn":3,)", "file:///my%20files/caf%C3%A9.cu"}) {
    CHECK(has(sarif, part));
  }
}

TEST_CASE("SARIF keeps to what the standard and GitHub demand") {
  Report report = reportOf(launchOf({}), "void k(float* \xC3\xA9) { v = 1; }");
  report.findings = {{.message = "in {lambda}", .locations = {{{"k.cu", 1, 21}}, {{"/src/build/../lib/k.h", 2}}}},
                     {.message = "in a kernel without lines", .locations = {{}}, .kernel = "k(float*)"},
                     {.message = "of the whole run"}};
  const auto runOf = [](const Report& shown) { return nlohmann::json::parse(toSarif(shown, "/src"))["runs"][0]; };
  const auto placeOf = [](const nlohmann::json& locations) {
    const auto& at = locations.at(0).at("physicalLocation");
    return at.at("artifactLocation").at("uri").get<std::string>() + ':' + at.at("region").at("startLine").dump() + ':' +
           at.at("region").at("startColumn").dump() + '-' + at.at("region").at("endColumn").dump();
  };
  auto run = runOf(report);
  CHECK(run["columnKind"] == "unicodeCodePoints");
  CHECK(run["tool"]["driver"]["rules"][0].contains("fullDescription"));
  CHECK(run["results"][0]["message"]["text"] == "in {{lambda}}");
  CHECK(placeOf(run["results"][0]["locations"]) == "k.cu:1:20-28");
  CHECK(placeOf(run["results"][0]["relatedLocations"]) == "lib/k.h:2:1-1");
  CHECK(placeOf(run["results"][1]["locations"]) == "k.cu:1:6-28");
  CHECK(placeOf(run["results"][2]["locations"]) == "k.cu:1:1-1");
  CHECK(placeOf(runOf({.program = "a.out", .findings = {{}}})["results"][0]["locations"]) == "a.out:1:1-1");
}

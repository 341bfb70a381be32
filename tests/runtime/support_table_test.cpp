// Makes the tables of docs/cuda-support.md from the code. With WARPSCOPE_UPDATE_DOCS=1 it rewrites them.

#include <doctest/doctest.h>

#include "frontend/system/installation.hpp"
#include "sim/base/text_file.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

struct Group {
  std::string topic;
  std::vector<std::string> calls;
};

std::string between(const std::string& line, const std::string& open, const std::string& close) {
  const size_t start = line.find(open) + open.size();
  return line.substr(start, line.find(close, start) - start);
}

void addCall(std::vector<Group>& groups, const std::string& topic, const std::string& call) {
  if (groups.empty() || groups.back().topic != topic) groups.push_back({topic});
  groups.back().calls.push_back(call);
}

std::vector<Group> declaredIn(const std::string& header, std::string topic) {
  const bool topicFromComments = topic.empty();
  std::vector<Group> groups;
  for (const std::string& line : splitLines(readFile(projectFile("frontend/cuda/include/" + header)))) {
    if (line.starts_with("/* ") && topicFromComments) topic = between(line, "/* ", " */");
    const size_t open = line.find('('), name = line.rfind(" cu", open);
    if (open == std::string::npos || name == std::string::npos ||
        std::string_view(" #/W").find(line[0]) != std::string::npos)
      continue;
    addCall(groups, topic, line.substr(name + 1, open - name - 1));
  }
  return groups;
}

std::vector<Group> served() {
  std::vector<Group> groups = declaredIn("cuda_runtime_api.h", {});
  groups.push_back(declaredIn("cuda_profiler_api.h", "Profiler").at(0));
  return groups;
}

std::vector<Group> refused(const std::string& folder) {
  std::vector<Group> groups;
  for (const std::string& line : splitLines(readFile(projectFile("frontend/cuda/" + folder + "/unsupported.inc")))) {
    if (line.starts_with("UNSUPPORTED(cu")) addCall(groups, between(line, "\"", "\""), between(line, "(", ","));
  }
  return groups;
}

std::string table(const std::string& heading, const std::vector<Group>& groups) {
  std::string text = "\n## " + heading + "\n\n| topic | calls |\n| --- | --- |\n";
  for (const Group& group : groups) {
    text += "| " + group.topic + " |";
    for (const std::string& call : group.calls) text += " `" + call + "`";
    text += " |\n";
  }
  return text;
}

void checkPageEndsWith(const std::string& name, const std::string& tables) {
  const std::string path = projectFile("docs/" + name), page = readFile(path);
  const std::string made = page.substr(0, page.find("\n## Supported calls")) + tables;
  if (environmentVariable("WARPSCOPE_UPDATE_DOCS")) writeFileAtomically(path, made);
  CHECK(readFile(path) == made);
}

TEST_CASE("the manual's tables are those of the code") {
  checkPageEndsWith("cuda-support.md",
                    table("Supported calls", served()) +
                        table("Calls in kernels", declaredIn("cuda_device_runtime_api.h", "Dynamic parallelism")) +
                        table("Unsupported calls", refused("runtime/api")));
  checkPageEndsWith("driver-api.md",
                    table("Supported calls", declaredIn("cuda.h", {})) + table("Unsupported calls", refused("driver")));
}

TEST_CASE("the library exports every call in the tables") {
  const std::string symbols =
      runTool({{"nm", "-D", "--defined-only", "--without-symbol-versions", installation::library()}}).out;
  for (const std::vector<Group>& groups :
       {served(), refused("runtime/api"), declaredIn("cuda.h", {}), refused("driver")}) {
    for (const Group& group : groups) {
      for (const std::string& call : group.calls)
        CHECK_MESSAGE(symbols.find(" " + call + '\n') != std::string::npos, call);
    }
  }
}

TEST_CASE("the headers serve C and old C++") {
  for (const auto& [language, standard] : {std::pair("c", "-std=c99"), {"c++", "-std=c++98"}, {"c++", "-std=c++20"}}) {
    const ProcessResult result = runTool(
        {.arguments = {"cc", "-x", language, standard, "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-I",
                       installation::cudaIncludeFolder(), "-"},
         .input =
             "#include <cuda.h>\n#include <cuda_runtime.h>\n#include <cuda_profiler_api.h>\n#include <nvToolsExt.h>\n"
             "int main(void) { struct cudaDeviceProp p; return cudaGetDeviceProperties(&p, 0); }\n"});
    CHECK_MESSAGE(result.succeeded(), result.err);
  }
}

}  // namespace
}  // namespace warpscope::test

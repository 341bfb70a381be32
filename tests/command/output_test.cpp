#include <filesystem>

#include "frontend/system/output_file.hpp"
#include "sim/base/error.hpp"
#include "tests/command/built_program.hpp"

namespace warpscope::test {
namespace {

namespace fs = std::filesystem;

OutputFile listAt(const std::string& path) { return {path, kindOpeningWith("a list", "list 1:")}; }

TEST_CASE("an output replaces only an empty file or one of its kind, and looks again before it does") {
  const Project project;
  const std::string path = project.path("out");
  for (const char* earlier : {"", "list 1: old", "\xEF\xBB\xBF list\r\n 2 : old"}) {
    project.write("out", earlier);
    listAt(path).write("list 1: new");
    CHECK(readFile(path) == "list 1: new");
  }
  const OutputFile output = listAt(path);
  CHECK_THROWS_AS(output.requireNotAmong({"-x", project.path("./out")}), InputError);
  project.write("out", "mine");
  CHECK_THROWS_AS(listAt(path), InputError);
  CHECK_THROWS_AS(output.write("list 1:"), InputError);
  CHECK_THROWS_AS(output.discardEarlier(), InputError);
  CHECK(readFile(path) == "mine");
  CHECK_THROWS_AS(listAt(project.folder()), InputError);
  CHECK_THROWS_AS(listAt(project.path("out/below")), InputError);
}

TEST_CASE("a link stays a link, and a private file stays private") {
  const Project project;
  project.write("target", "list 1: old");
  fs::permissions(project.path("target"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("target", project.path("link"));
  const OutputFile output = listAt(project.path("link"));
  output.write("list 1: new");
  CHECK((fs::status(project.path("target")).permissions() & fs::perms::others_read) == fs::perms::none);
  output.discardEarlier();
  CHECK(!fileExists(project.path("target")));
  output.write("list 1: newer");
  CHECK(readFile(project.path("target")) == "list 1: newer");
}

TEST_CASE("every command replaces its own kind of file, and no other") {
  const Project project;
  project.write("kernel.cl", "kernel void k() {}");
  project.write("class/ann.txt", "");
  succeed(shell(project, R"("$W" devices a100 > profile && "$W" run --json saved "$P" -- return clean)"));
  const std::pair<const char*, const char*> writers[] = {
      {"json", R"("$W" run --json $F "$P" -- return clean)"},
      {"html", R"("$W" run --html $F "$P" -- return clean)"},
      {"sarif", R"("$W" run --sarif $F "$P" -- return clean)"},
      {"json", R"(WARPSCOPE_JSON=$F "$P" return clean)"},
      {"json", R"("$W" report saved --json $F)"},
      {"sarif", R"("$W" report saved --sarif $F)"},
      {"html", R"("$W" diff saved saved --html $F)"},
      {"occupancy", R"("$W" occupancy --threads 32 --json $F)"},
  };
  for (const auto& [kind, command] : writers) succeed(shell(project, std::string("F=") + kind + ';' + command));
  for (const auto& [kind, command] : writers) {
    for (const std::string file : {"kernel.cl", "profile", "json", "html", "sarif", "occupancy"}) {
      INFO(std::string(command), " over ", file);
      const std::string before = readFile(project.path(file));
      const ProcessResult result = shell(project, "F=" + file + ';' + command);
      if (file == kind) {
        succeed(result);
        continue;
      }
      checkRefused(result, "would overwrite");
      CHECK((readFile(project.path(file)) == before));
    }
  }
  checkRefused(shell(project, R"("$W" learn grade 1 class --csv kernel.cl)"), "not a table of grades");
  checkRefused(shell(project, R"("$W" validate "$P" --json json)"), "would overwrite");
  checkRefused(shell(project, R"("$W" run --json saved "$P" -- saved)"), "which is an input");
  succeed(shell(project, R"("$W" report saved --json saved && cat saved | "$W" report - --json saved)"));
}

TEST_CASE("a rank's own file is under the same rule") {
  const Project project;
  project.write("r.rank1.json", "mine");
  checkRefused(shell(project, R"(PMI_RANK=1 PMI_SIZE=2 "$W" run --json r.json "$P" -- return)"), "r.rank1.json");
}

TEST_CASE("a stream is written through, at its own position") {
  const Project project;
  succeed(shell(project, R"(mkfifo pipe; cat pipe > piped & "$W" run --json pipe "$P" -- return clean; wait
      { echo first; "$W" occupancy --threads 32 --json /dev/stdout; echo last; } > log)"));
  CHECK(loadReport(project.path("piped")).launches.size() == 1);
  const std::string log = readFile(project.path("log"));
  CHECK(log.starts_with("first\n{"));
  CHECK(log.ends_with("}\nlast\n"));
  checkRefused(shell(project, R"("$W" occupancy --threads 32 --json /dev/stdin < log)"), "cannot write");
}

TEST_CASE("a run that fails leaves no earlier report") {
  const Project project;
  project.write("broken.c", "}");
  for (const std::string failing : {R"("$W" run --json r broken.c)", R"("$W" run --jobs many --json r "$P")",
                                    R"(WARPSCOPE_JSON=r "$P" signal9)", R"("$W" report gone --json r)"}) {
    CAPTURE(failing);
    succeed(shell(project, R"("$W" run --json r "$P" -- return clean)"));
    CHECK(shell(project, failing).status != 0);
    CHECK(!fileExists(project.path("r")));
  }
}

}  // namespace
}  // namespace warpscope::test

#include <doctest/doctest.h>
#include <unistd.h>

#include "sim/base/error.hpp"
#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

TEST_CASE("a program gets its arguments, variables, folder and input as they are") {
  const Project project;
  project.write("marker", "here");
  const ProcessResult result =
      runProcess({.arguments = {"sh", "-c", R"(printf '%s|%s|' "$0" "$V"; cat marker -; exit 3)", "a $b;'"},
                  .environment = {{"V", "x y"}},
                  .folder = project.folder(),
                  .input = "|in"});
  CHECK(result.out == "a $b;'|x y|here|in");
  CHECK(result.status == 3);
  CHECK_THROWS_WITH(runProcess({.arguments = {"/no/such"}}), "cannot run '/no/such': No such file or directory");
}

TEST_CASE("input for a program that does not read it is dropped") {
  Process process({.arguments = {"true"}, .awaitsInput = true});
  process.send(std::string(1 << 20, 'x'));
  CHECK(process.wait().succeeded());
}

TEST_CASE("a shell reads a quoted word back unchanged") {
  for (const std::string word : {"", "plain", "it's $HOME", "a\nb `c` \\"}) {
    CHECK(runProcess({.arguments = {"sh", "-c", "printf %s " + shellQuoted(word)}}).out == word);
  }
}

TEST_CASE("a write goes through a link, and a failed one names its file") {
  const Project project;
  project.write("target", "old");
  REQUIRE(symlink("target", project.path("link").c_str()) == 0);
  writeFileAtomically(project.path("link"), "new");
  CHECK(readFile(project.path("target")) == "new");
  CHECK_THROWS_WITH(writeFileAtomically("/dev/full", "x"), "cannot write '/dev/full': No space left on device");
}

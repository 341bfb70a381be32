#include "tests/learn/classroom.hpp"

namespace warpscope::test {

TEST_CASE("a notebook runs a cell of CUDA, shows its page, and goes through a lesson") {
  const Project project;
  succeed(runTool({.arguments = {"/usr/bin/python3", projectFile("tests/learn/programs/notebook.py"),
                                 installation::dataFolder() + "/python"},
                   .environment = {{"PYTHONDONTWRITEBYTECODE", "1"}, {"IPYTHONDIR", project.path("ipython")}},
                   .folder = project.folder()}));
}

}  // namespace warpscope::test

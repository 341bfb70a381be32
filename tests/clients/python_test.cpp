#include <sstream>

#include "tests/clients/checks.hpp"

namespace warpscope::test {
namespace {

/// Runs a script with the Python of each conda environment in a list, first as it is and then with its overruns.
void checkScript(const char* variable, const std::string& name, std::initializer_list<const char*> markers,
                 const char* element = "") {
  std::istringstream environments(optionalClient(variable).value_or(""));
  for (std::string prefix; std::getline(environments, prefix, ':');) {
    const std::string script = clientFile("optional/" + name);
    Arguments command{"CONDA_PREFIX=" + prefix, prefix + "/bin/python", script};
    CHECK(checkClean(runFile("/usr/bin/env", {}, command)) == "right\n");
    command.emplace_back("overrun");
    const Outcome faulty = runFile("/usr/bin/env", {}, command);
    for (const char* marker : markers) checkOverrun(faulty, script, marker);
    CHECK(faulty.err.find(element) != std::string::npos);
  }
}

TEST_CASE("PyCUDA") { checkScript("WARPSCOPE_TEST_PYCUDA", "with_pycuda.py", {"y[i] =", "# allocates"}); }

TEST_CASE("Numba") { checkScript("WARPSCOPE_TEST_NUMBA", "with_numba.py", {"y[i] =", "# allocates"}, "`y[256]`"); }

TEST_CASE("CuPy") { checkScript("WARPSCOPE_TEST_CUPY", "with_cupy.py", {"y[i] =", "x[i + shift]", "# allocates"}); }

}  // namespace
}  // namespace warpscope::test

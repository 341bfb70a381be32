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

/// Runs a file of pytest's tests, which must all pass.
Outcome passTests(const std::string& python, const std::string& file) {
  const std::string path = python.substr(0, python.rfind('/')) + ':' + environmentVariable("PATH").value_or("");
  Outcome outcome = runFile("/usr/bin/env", {},
                            {"PATH=" + path, "PYTHONDONTWRITEBYTECODE=1", python, "-m", "pytest", "-p",
                             "no:cacheprovider", clientFile(file)});
  CHECK_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
  return outcome;
}

void passTestsWithPytorch(const std::string& file) {
  if (const auto prefix = optionalClient("WARPSCOPE_TEST_PYTORCH"))
    passTests(*prefix + "/bin/python", "optional/" + file);
}

TEST_CASE("the Python package") {
  const Outcome outcome = passTests("/usr/bin/python3", "programs/test_package.py");
  CHECK(outcome.launchOf("fill<BLOCK=32>").occupancy.resources.registersPerThread == 77);
}

TEST_CASE("an error that a test did not observe fails that test and the run") {
  const Outcome outcome =
      runFile("/usr/bin/env", {},
              {"UNOBSERVED=1", "PYTHONDONTWRITEBYTECODE=1", "/usr/bin/python3", "-m", "pytest", "-p",
               "no:cacheprovider", "-k", "unobserved", clientFile("programs/test_package.py")});
  CHECK(contains(outcome.out, "found errors outside `launch` and `observe`"));
  checkOverrun(outcome, clientFile("programs/test_package.py"), "# the store");
}

TEST_CASE("PyTorch") { passTestsWithPytorch("test_pytorch.py"); }

TEST_CASE("Triton") { passTestsWithPytorch("test_triton.py"); }

TEST_CASE("PyTorch's extensions") { passTestsWithPytorch("test_extensions.py"); }

TEST_CASE("PyCUDA") { checkScript("WARPSCOPE_TEST_PYCUDA", "with_pycuda.py", {"y[i] =", "# allocates"}); }

TEST_CASE("Numba") { checkScript("WARPSCOPE_TEST_NUMBA", "with_numba.py", {"y[i] =", "# allocates"}, "`y[256]`"); }

TEST_CASE("CuPy") { checkScript("WARPSCOPE_TEST_CUPY", "with_cupy.py", {"y[i] =", "x[i + shift]", "# allocates"}); }

}  // namespace
}  // namespace warpscope::test

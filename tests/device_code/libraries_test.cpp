#include <doctest/doctest.h>

#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

void checkPrints(const std::string& name, std::string_view output) {
  const Outcome outcome = runFile("tests/device_code/programs/" + name + ".cu");
  INFO(outcome.err);
  CHECK(outcome.out == output);
  CHECK(outcome.errors().empty());
}

TEST_CASE("WMMA multiplies in each shape, type and layout") { checkPrints("matrices", "passed\n"); }
TEST_CASE("8-bit floats convert to the bits that NVIDIA's header gives") {
  checkPrints("small_floats", "3e45c0b2 3e45c0b2\n");
}
TEST_CASE("the __nv_atomic functions update and order memory") { checkPrints("ordered_atomics", "passed\n"); }
TEST_CASE("Thrust, CUB and libcu++ need no toolkit") { checkPrints("cccl", "passed\n"); }

TEST_CASE("libcu++ builds under NDEBUG, and its own assertions then still work in a kernel") {
  const Outcome outcome = runSource(R"(
    #include <cuda/std/type_traits>
    #ifndef _CCCL_VERIFY
    #define _CCCL_VERIFY(holds, message) (holds) ? void() : __assert_fail(message, __FILE__, __LINE__, __func__)
    #endif
    __global__ void verifies(int n) { _CCCL_VERIFY(n > 0, "n is positive"); }
    int main() { verifies<<<1, 1>>>(0); })",
                                    {"-DNDEBUG"});
  INFO(outcome.err);
  CHECK(outcome.find(FindingKind::Assertion) != nullptr);
  CHECK(outcome.err.find("clang alone") == std::string::npos);
}

}  // namespace
}  // namespace warpscope::test

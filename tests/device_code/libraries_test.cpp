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

}  // namespace
}  // namespace warpscope::test

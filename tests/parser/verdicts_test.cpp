// verdicts.txt holds what ptxas 13.0 said of mutated instructions. scripts/record-ptxas makes it.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <sstream>

#include "frontend/system/files.hpp"
#include "sim/ptx/parser/malformed_ptx.hpp"
#include "sim/ptx/parser/parser.hpp"
#include "sim/ptx/parser/size_limits.hpp"

namespace warpscope::test {
namespace {

const char* const kUnsupported = "unsupported";

/// Why the parser refuses an instruction; empty if it does not.
std::string refusalOf(const std::string& instruction, const std::string& version = "8.8",
                      const std::string& target = "sm_90") {
  static const std::string kKernel = readFile(WARPSCOPE_SOURCE_DIR "/tests/parser/verdicts.ptx");
  std::string text = kKernel;
  for (const auto& [name, value] : {std::pair("VERSION", version), {"TARGET", target}, {"INSTRUCTION", instruction}})
    text.replace(text.find(name), std::string_view(name).size(), value);
  try {
    ptx::Program program;
    ptx::parseUnit(program, text);
    return program.functions[0].body[0].opcode == ptx::Opcode::Unsupported ? kUnsupported : "";
  } catch (const ptx::MalformedPtx& error) {
    return error.why;
  }
}

std::string oversizeOf(std::string_view declarations, std::string_view version = "8.3") {
  ptx::Program program;
  const ptx::Target target =
      ptx::parseUnit(program, fmt::format(".version {}\n.target sm_90\n.address_size 64\n{}", version, declarations));
  return ptx::findOversize(program, target).value_or(ptx::Oversize()).why;
}

TEST_CASE("the parser takes all that ptxas takes, and refuses 98 in 100 of the rest") {
  std::istringstream lines(readFile(WARPSCOPE_SOURCE_DIR "/tests/parser/verdicts.txt"));
  size_t refused = 0, missed = 0;
  for (std::string verdict, version, target, text; lines >> verdict >> version >> target && getline(lines, text);) {
    const std::string why = refusalOf(text, version, target);
    if (verdict == "accepted") {
      CHECK_MESSAGE((why.empty() || why == kUnsupported), text, ": ", why);
    } else {
      ++refused;
      missed += why.empty() ? 1 : 0;
    }
  }
  CHECK(refused > 1000);
  CHECK(missed * 50 <= refused);
}

TEST_CASE("a refusal says what is wrong") {
  CHECK(refusalOf("add.s64 %b32, %b32, %b32") == "operand 1 of 'add.s64' must be an integer of 64 bits");
  CHECK(refusalOf("div.f32 %f32, %f32, %f32") == "'div.f32' needs one of .rn, .rz, .rm, .rp, .approx, .full");
  CHECK(refusalOf("add.ftz.f64 %f64, %f64, %f64") == "'add.ftz.f64' cannot have .ftz in this form");
  CHECK(refusalOf("bar.sync 16") == "a block has barriers 0 to 15, and no barrier 16");
  CHECK(refusalOf("bar.sync 1, 33") == "a barrier counts whole warps, and 33 threads are no multiple of 32");
  CHECK(refusalOf("redux.sync.add.u32 %b32, %b32, -1", "8.0", "sm_75") ==
        "'redux.sync.add.u32' needs sm_80, and the target is sm_75");
  CHECK(refusalOf("wgmma.fence.sync.aligned") == "'wgmma.fence.sync.aligned' needs sm_90a, and the target is sm_90");
  CHECK(refusalOf("wgmma.fence.sync.aligned", "8.0", "sm_90a").find("needs") == std::string::npos);
  CHECK(refusalOf("mov.u32 %b32, %clusterid.x", "8.0", "sm_80") ==
        "'%clusterid.x' needs sm_90, and the target is sm_80");
  CHECK(refusalOf("elect.sync %b32|%p, -1", "7.8") == "'elect.sync' needs PTX 8.0, and the version is 7.8");
  CHECK(refusalOf("ret", "7.0") == "'sm_90' needs PTX 7.8, and the version is 7.0");
}

TEST_CASE("constants, shared variables and parameters fit up to ptxas's limits") {
  const auto constants = [](int bytes) { return oversizeOf(fmt::format(".const .b8 a[1000], b[{}];", bytes - 1000)); };
  CHECK(constants(65536) == "");
  CHECK(constants(65537) == "the constants take 65,537 bytes, and a card has 65,536");

  const auto shared = [](int bytes) {
    return oversizeOf(fmt::format(R"(.func f() {{ .shared .b8 a[1000]; st.shared.u8 [a], 0; }}
        .entry k() {{ .shared .b8 b[{}], unused[9]; st.shared.u8 [b], 0; call f; }})",
                                  bytes - 1000));
  };
  CHECK(shared(49152) == "");
  CHECK(shared(49153).starts_with("`k` declares 49,153 bytes of shared memory"));

  const auto parameters = [](int bytes, std::string_view version) {
    return oversizeOf(fmt::format(".entry k(.param .b8 a[{}]) {{ ret; }}", bytes), version);
  };
  CHECK(parameters(32764, "8.1") == "");
  CHECK(parameters(32765, "8.1").starts_with("the parameters of `k` take 32,765 bytes"));
  CHECK(parameters(4352, "8.0") == "");
  CHECK(parameters(4353, "8.0") != "");
}

}  // namespace
}  // namespace warpscope::test

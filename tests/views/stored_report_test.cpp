#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "frontend/system/files.hpp"
#include "report/json.hpp"

namespace warpscope::test {
namespace {

// The file is a real run of kernels/transpose.cu with traces. Never regenerate it: it stands for what users have saved.
TEST_CASE("a report saved in format 1 opens whole") {
  const std::string path = WARPSCOPE_SOURCE_DIR "/tests/views/data/format_1.json";
  nlohmann::json stored = nlohmann::json::parse(readFile(path));
  // Advice is worked out afresh from the rest.
  stored.erase("advice");
  const nlohmann::json saved = stored.flatten(), kept = nlohmann::json::parse(toJson(loadReport(path))).flatten();
  REQUIRE(saved.size() > 1000);
  for (const auto& field : saved.items()) {
    const std::string& pointer = field.key();
    CHECK_MESSAGE((kept.contains(pointer) && kept[pointer] == field.value()), pointer);
  }
}

TEST_CASE("a report of the first release still shows its language, its stand-ins and its libraries") {
  const auto withLaunch = [](const std::string& kernel, const std::string& file) {
    const nlohmann::json none = nlohmann::json::object(), line = {{"file", file}, {"line", 1}};
    const nlohmann::json launch = {{"kernel", kernel}, {"counters", none}, {"lines", {line}}};
    const nlohmann::json report = {
        {"format", 1}, {"findings", nlohmann::json::array()}, {"launches", {launch}}, {"sources", {{file, {"x"}}}}};
    return parseReport(toJson(parseReport(report.dump(), "old")), "saved again");
  };
  CHECK(withLaunch("k", "<OpenCL source 1f>").kernels.at(0).language == KernelLanguage::OpenCl);
  CHECK(withLaunch("k", "k.cu").language == KernelLanguage::Cuda);
  CHECK(withLaunch("cublas_stand_in::gemm()", "k.cu").kernels.at(0).standIn);
  CHECK(withLaunch("k", "src/libgomp/team.c").isLibraryFile("src/libgomp/team.c"));
}

}  // namespace
}  // namespace warpscope::test

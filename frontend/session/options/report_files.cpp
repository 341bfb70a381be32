#include "frontend/session/options/report_files.hpp"

#include <unistd.h>

#include "report/json.hpp"
#include "sim/base/error.hpp"
#include "viz/html/html.hpp"
#include "viz/sarif.hpp"
#include "viz/text.hpp"

namespace warpscope {

OutputFile jsonReportAt(const std::string& path) {
  return {path, kindOpeningWith("a JSON report", R"({"format": 1, "program":)")};
}

OutputFile sarifReportAt(const std::string& path) {
  return {path, kindOpeningWith("warpscope's SARIF", R"({"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
      "version": "2.1.0", "runs": [{"tool": {"driver": {"name": "warpscope")")};
}

OutputFile htmlReportAt(const std::string& path) {
  const auto isPage = [](std::string_view start) {
    return start.starts_with("<!doctype html>") && start.find("<title>warpscope report</title>") != start.npos;
  };
  return {path, {"a page of warpscope's", isPage}};
}

void ReportFiles::prepare(const std::vector<std::string>& inputs) const {
  requireSeparateFiles(all());
  for (const OutputFile& file : all()) file.requireNotAmong(inputs);
  for (const OutputFile& file : all()) file.discardEarlier();
}

void ReportFiles::write(const Report& report, const std::string& rendered) const {
  std::string failures;
  const auto attempt = [&](const OutputFile& file, const auto& render) {
    try {
      if (file) file.write(render());
    } catch (const InputError& error) {
      failures.append(failures.empty() ? "" : "\n").append(error.what());
    }
  };
  attempt(json, [&] { return rendered.empty() ? toJson(report) : rendered; });
  attempt(sarif, [&] { return toSarif(report, textOptionsFor(STDERR_FILENO).directory); });
  attempt(html, [&] { return renderHtml(report); });
  if (!failures.empty()) throw InputError(failures);
}

}  // namespace warpscope

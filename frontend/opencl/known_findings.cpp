#include "frontend/opencl/known_findings.hpp"

#include "frontend/session/session.hpp"
#include "sim/base/text_file.hpp"

namespace warpscope::opencl {
namespace {

struct KnownFinding {
  FindingKind kind;
  std::string_view code;  ///< On the finding's line.
};

constexpr KnownFinding kKnownFindings[] = {
    // In pyopencl's scans, work-items past the end read unwritten local memory, and their results are dropped.
    {FindingKind::UninitializedRead, "psc_sum = psc_ldata[0][psc_LID_0]"},
    {FindingKind::UninitializedRead, "if (psc_l_segment_start_flags[0][psc_LID_0])"}};

}  // namespace

void suppressKnownFindings(const SourceText& source) {
  for (uint32_t number = 1; const std::string& line : splitLines(source.text)) {
    for (const auto& [kind, code] : kKnownFindings) {
      if (line.find(code) != std::string::npos) Session::instance().report().suppress({kind, source.name, number});
    }
    ++number;
  }
}

}  // namespace warpscope::opencl

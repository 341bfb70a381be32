#include "viz/html/html.hpp"

#include "viz/html/page_data.hpp"
#include "viz/html/page_text.hpp"

namespace warpscope {
namespace {

/// For the few fields that no allowance bounds.
constexpr size_t kSpareBytes = 100'000;

size_t dataBytes() { return kMaxPageBytes - kPageBeforeData.size() - kPageAfterData.size() - kSpareBytes; }

std::string pageWith(const auto& writeFields) {
  json::Writer out;
  out.object([&] {
    writeVocabulary(out);
    writeFields(out);
  });
  return std::string(kPageBeforeData).append(inertJson(std::move(out))).append(kPageAfterData);
}

void writeRuns(json::Writer& out, std::initializer_list<const Report*> runs, size_t bytes) {
  out.objects("runs", runs, [&](const Report* run) { writeRun(out, *run, bytes / runs.size()); });
}

}  // namespace

std::string renderHtml(const Report& report) {
  return pageWith([&](json::Writer& out) { writeRuns(out, {&report}, dataBytes()); });
}

std::string renderDiffHtml(const ReportDiff& diff, const Report& before, const Report& after) {
  constexpr size_t kDiffBytes = 300'000;
  return pageWith([&](json::Writer& out) {
    writeRuns(out, {&before, &after}, dataBytes() - kDiffBytes);
    out.object("diff", [&] { writeDiff(out, diff, before, after, kDiffBytes); });
  });
}

}  // namespace warpscope

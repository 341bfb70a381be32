#include "report/json_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/advice.hpp"
#include "report/json.hpp"
#include "report/nsight_estimates.hpp"
#include "report/performance.hpp"
#include "sim/base/text_file.hpp"

namespace warpscope {
namespace json {

void Writer::lineCounters(std::string_view name, const Counters& counters) {
  static constexpr std::array kAlways{
      &Counters::warpInstructions,     &Counters::threadInstructions,  &Counters::branches,
      &Counters::divergentBranches,    &Counters::globalLoadRequests,  &Counters::globalLoadSectors,
      &Counters::globalStoreRequests,  &Counters::globalStoreSectors,  &Counters::sharedLoadRequests,
      &Counters::sharedLoadWavefronts, &Counters::sharedStoreRequests, &Counters::sharedStoreWavefronts,
      &Counters::bankConflicts};
  object(name, [&] {
    for (const CounterField& counter : kCounterFields) {
      const uint64_t count = counters.*counter.member;
      if (count != 0 || std::ranges::find(kAlways, counter.member) != kAlways.end()) field(counter.name, count);
    }
  });
}

void Writer::open(char bracket) {
  text_ += bracket;
  ++depth_;
}

void Writer::close(char bracket) {
  if (--depth_ == 0) newLine();
  text_ += bracket;
}

void Writer::separate() {
  if (text_.back() != '{' && text_.back() != '[') text_ += ',';
}

void Writer::newLine() { text_.append(1, '\n').append(depth_, ' '); }

void Writer::key(std::string_view name) {
  separate();
  if (depth_ == 1) newLine();
  text_.append(1, '"').append(name).append(depth_ == 1 ? "\": " : "\":");
}

void Writer::string(std::string_view text) {
  text_ += '"';
  for (const char letter : toUtf8(text)) {
    if (letter == '"' || letter == '\\') text_ += '\\';
    if (static_cast<unsigned char>(letter) < ' ') {
      text_ += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      text_ += letter;
    }
  }
  text_ += '"';
}

void Writer::real(double number) { text_ += fmt::format("{}", std::isfinite(number) ? number : 0); }

}  // namespace json

namespace {

void writeRunTime(json::Writer& out, const Report& report) {
  std::vector<std::pair<const KernelReport*, Roofline>> rooflines;
  for (const KernelReport& kernel : report.kernels) {
    if (const auto roofline = rooflineOf(kernel, report.device)) rooflines.emplace_back(&kernel, *roofline);
  }
  out.objects("rooflines", rooflines, [&](const auto& entry) {
    const Roofline& roofline = entry.second;
    out.field("kernel", entry.first->kernel);
    out.sparse("kernel_file", entry.first->kernelFile);
    out.field("precision", roofline.pipeName());
    out.field("roof", std::string_view(roofline.isUnderMemoryRoof() ? "memory" : "compute"));
    out.field("flops_per_byte", roofline.flopsPerByte);
    out.field("ridge_flops_per_byte", roofline.ridgeFlopsPerByte);
    out.field("estimated_flops_per_second", roofline.flopsPerSecond);
    out.field("roof_flops_per_second", roofline.roofFlopsPerSecond);
  });
  out.objects("nsight_estimates", report.kernels, [&](const KernelReport& kernel) {
    out.field("kernel", kernel.kernel);
    out.sparse("kernel_file", kernel.kernelFile);
    for (const NsightEstimate& estimate : nsightEstimatesOf(kernel.time.value_or(TimeEstimate())))
      out.field(estimate.metric, estimate.value);
  });
  out.field("copies_outweigh_kernels", runTimeOf(report).copiesOutweighKernels);
}

}  // namespace

std::string toJson(const Report& report) {
  json::Writer out;
  out.object([&] {
    out.field("format", kReportFormat);
    json::fields(out, report);
    out.objects("advice", adviseOn(report), [&](const Advice& advice) {
      out.field("kind", advice.kind.name);
      out.field("kernel", advice.kernel);
      out.sparse("kernel_file", advice.kernelFile);
      json::fields(out, advice.where);
      out.sparse("callers", advice.callers);
      out.field("message", advice.message);
      out.field("array", advice.array);
      out.field("cost", advice.cost);
      out.field("cause", advice.cause);
      out.field("fix", advice.fix);
      out.field("share", std::round(advice.share * 1000) / 1000);
      out.field("estimated_seconds_saved", advice.secondsSaved);
    });
    writeRunTime(out, report);
  });
  return std::move(out).finish();
}

std::string toJson(const DeviceSummary& device, const Occupancy& occupancy, std::string_view reason) {
  json::Writer out;
  out.object([&] {
    out.field("format", kReportFormat);
    out.field("device", device);
    json::fields(out, occupancy);
    if (!reason.empty()) out.field("reason", reason);
  });
  return std::move(out).finish();
}

}  // namespace warpscope

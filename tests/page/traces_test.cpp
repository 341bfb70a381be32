#include <algorithm>

#include "report/json.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

using Why = TraceReason::Kind;

constexpr const char* kTour = "tests/page/programs/tour.cu";
constexpr LaneMask kEvenLanes = 0x55555555;

const Outcome& tracedTour() {
  static const Outcome outcome = runFile(kTour, {"--jobs", "1", "--trace", "auto"});
  return outcome;
}

uint32_t tourLine(std::string_view marker) { return lineOf(readFile(projectFile(kTour)), marker); }

const Listing& listingOf(const Outcome& outcome, const std::string& kernel) {
  const std::vector<Listing>& listings = outcome.report.listings;
  const auto found =
      std::ranges::find_if(listings, [&](const Listing& l) { return l.kernel.starts_with(kernel + '('); });
  REQUIRE_MESSAGE(found != listings.end(), outcome.err);
  return *found;
}

std::vector<const WarpTrace*> tracesKeptAs(const Listing& listing, Why why) {
  std::vector<const WarpTrace*> traces;
  for (const WarpTrace& trace : listing.traces) {
    if (std::ranges::count(trace.reasons, why, &TraceReason::kind) > 0) traces.push_back(&trace);
  }
  return traces;
}

/// The last step with an instruction of that line.
const TraceStep& stepOn(const Listing& listing, std::string_view marker) {
  const std::vector<TraceStep>& steps = listing.traces.at(0).steps;
  const auto found = std::find_if(steps.rbegin(), steps.rend(), [&, line = tourLine(marker)](const TraceStep& step) {
    return std::ranges::count(std::span(listing.instructions).subspan(step.first, step.count), line,
                              &ListedInstruction::line) > 0;
  });
  REQUIRE(found != steps.rend());
  return *found;
}

TEST_CASE("the first warp is kept, and the worst from whichever launch it was in") {
  const Listing& listing = listingOf(tracedTour(), "strided");
  REQUIRE(listing.traces.size() == 2);
  const WarpTrace& first = *tracesKeptAs(listing, Why::First).at(0);
  CHECK(std::tuple(first.launch, first.block, first.warp) == std::tuple(1U, 0U, 0U));
  CHECK(first.accesses.at(0).cost == 4);

  const WarpTrace& worst = *tracesKeptAs(listing, Why::Sectors).at(0);
  CHECK(std::tuple(worst.launch, worst.block, worst.warp) == std::tuple(2U, 5U, 1U));
  CHECK(worst.reasons.at(0).line == tourLine("one warp strides"));
  CHECK(worst.reasons.at(0).waste == 28);
  CHECK(worst.accesses.at(0).offsets.at(1) == 32);
  CHECK(worst.sites.at(0).array == "data");
}

TEST_CASE("a trace has each side's lanes, and the stack that joins them") {
  const Listing& listing = listingOf(tracedTour(), "sides");
  const WarpTrace& trace = listing.traces.at(0);
  const TraceStep &even = stepOn(listing, "even side"), &odd = stepOn(listing, "odd side");
  CHECK(even.lanes == kEvenLanes);
  CHECK(odd.lanes == ~kEvenLanes);
  CHECK((trace.steps.at(0).taken == even.lanes || trace.steps.at(0).taken == odd.lanes));

  const TraceStep &earlier = *std::min(&even, &odd), &later = *std::max(&even, &odd);
  const TraceStep& together = stepOn(listing, "together again");
  const std::vector<StackFrame>&before = trace.stacks.at(earlier.stack), &after = trace.stacks.at(later.stack);
  REQUIRE(before.size() == 2);
  CHECK(before[0] == StackFrame{StackFrame::Kind::Join, together.first, kAllLanes, 0});
  CHECK(before[1].kind == StackFrame::Kind::Path);
  CHECK(before[1].lanes == later.lanes);
  CHECK(after == std::vector{StackFrame{StackFrame::Kind::Join, together.first, kAllLanes, earlier.lanes}});
  CHECK(together.lanes == kAllLanes);
  CHECK(trace.stacks.at(together.stack).empty());
}

TEST_CASE("a long trace is bounded, accounts for what it leaves out, and still has its end") {
  const Listing& listing = listingOf(tracedTour(), "longLoop");
  const WarpTrace& trace = listing.traces.at(0);
  const Counters& counters = tracedTour().launchOf("longLoop").counters;
  CHECK(trace.steps.size() < 600);
  uint64_t accounted = 0;
  for (const TraceStep& step : trace.steps) accounted += step.count + step.skipped;
  CHECK(accounted == counters.warpInstructions);
  CHECK(trace.instructions == counters.warpInstructions);
  CHECK(trace.accesses.size() + trace.accessesOmitted == counters.globalLoadRequests + counters.globalStoreRequests);
  CHECK(stepOn(listing, "after the loop").skipped > 0);
  CHECK(trace.sites.at(trace.accesses.back().site).operation == AccessSample::Operation::Store);
}

TEST_CASE("the instructions' accesses add up to their kernel's counters") {
  const Report& report = tracedTour().report;
  REQUIRE(report.listings.size() == report.kernels.size());
  for (size_t i = 0; i < report.kernels.size(); ++i) {
    const Counters& c = report.kernels[i].counters;
    uint64_t cost = 0;
    for (const auto& [instruction, sample] : report.listings[i].accesses) {
      if (sample.operation == AccessSample::Operation::Atomic) continue;
      cost += sample.totalCost;
      const std::string& text = report.listings[i].instructions.at(instruction).text;
      CHECK(contains(text, sample.operation == AccessSample::Operation::Load ? "ld." : "st."));
    }
    CHECK(cost == c.globalLoadSectors + c.globalStoreSectors + c.sharedLoadWavefronts + c.sharedStoreWavefronts);
  }
}

TEST_CASE("traces and the timeline are the same for any number of jobs, and change no counter") {
  const Report& one = tracedTour().report;
  const Report several = runFile(kTour, {"--jobs", "4", "--trace", "auto"}).report;
  CHECK(several.listings == one.listings);
  CHECK(several.timeline == one.timeline);
  CHECK(parseReport(toJson(one), "report") == one);

  const Outcome untraced = runFile(kTour, {"--jobs", "1"});
  CHECK(untraced.report.kernels == one.kernels);
  CHECK(listingOf(untraced, "sides").traces.empty());
  CHECK(listingOf(untraced, "sides").instructions == listingOf(tracedTour(), "sides").instructions);
}

TEST_CASE("the timeline has each copy and launch, in order") {
  const Report& report = tracedTour().report;
  REQUIRE(report.timeline.size() == report.launches.size() + 2);
  CHECK(report.timeline.front().kind == TimelineSpan::Kind::HostToDevice);
  CHECK(report.timeline.back().kind == TimelineSpan::Kind::DeviceToHost);
  CHECK(report.timeline.back().subject == report.transfers.deviceToHost.bytes);
  for (size_t i = 0; i < report.launches.size(); ++i) {
    const TimelineSpan &before = report.timeline[i], &span = report.timeline[i + 1];
    CHECK(span.subject == i);
    CHECK(std::abs(span.nanoseconds - report.launches[i].estimatedSeconds * 1e9) <= 1);
    CHECK(std::abs(static_cast<int64_t>(before.startNanoseconds + before.nanoseconds - span.startNanoseconds)) <= 1);
  }
}

TEST_CASE("--trace picks warps, and says when it finds none") {
  const Outcome outcome =
      runFile(kTour, {"--jobs", "1", "--trace", "strided#3@6.0/1", "--trace", "uneven@39,nobody@0"});
  const auto picked = tracesKeptAs(listingOf(outcome, "strided"), Why::Picked);
  REQUIRE(picked.size() == 1);
  CHECK(std::tuple(picked[0]->launch, picked[0]->block, picked[0]->warp) == std::tuple(3U, 6U, 1U));
  CHECK(tracesKeptAs(listingOf(outcome, "uneven"), Why::Picked).size() == 2);
  CHECK(contains(outcome.err, "--trace nobody@0 traced nothing: no such warp ran"));
  CHECK(!contains(outcome.err, "uneven@39 traced nothing"));

  for (const char* pick : {"strided", "strided@", "strided#0@1", "1/x", "1.2.3.4", "-1", "99999999999999999999"}) {
    checkRefused(runWarpscope({"run", "--trace", pick, projectFile(kTour)}), "is not [KERNEL[#LAUNCH]@]BLOCK[/WARP]");
  }
}

TEST_CASE("a saved report gives the page that the run would have, and is not overwritten or trusted") {
  const Project project;
  project.warpscope({"run", "--jobs", "1", "--json", "run.json", "--html", "run.html", projectFile(kTour)});
  CHECK(succeed(project.warpscope({"report", "run.json", "--html", "-"})) == readFile(project.path("run.html")));
  checkRefused(project.warpscope({"report", "run.json", "--html", "run.json"}), "would overwrite");
  checkRefused(project.warpscope({"report", "run.json", "--sarif", "run.json"}), "would overwrite");
  checkRefused(project.warpscope({"diff", "run.json", "run.json", "--html", "./run.json"}), "would overwrite");

  Report damaged = tracedTour().report;
  damaged.listings.at(0).traces.at(0).steps.at(0).count = UINT32_MAX;
  project.write("damaged.json", toJson(damaged));
  checkRefused(project.warpscope({"report", "damaged.json", "--html", "page.html"}), "listings[0] points outside");
}

}  // namespace
}  // namespace warpscope::test

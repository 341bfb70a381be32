#include <map>

#include "report/kernel_names.hpp"
#include "viz/html/page_data.hpp"

#include "sim/base/stable_sort.hpp"

namespace warpscope {
namespace {

struct TraceInPage {
  size_t listing = 0;
  const WarpTrace* trace = nullptr;
  size_t rank = 0;  ///< Among its listing's.
};

void writeListedCode(json::Writer& out, const Listing* listing, const KernelNames& names) {
  out.field("kernel", names.fullName(kernelKeyOf(*listing)));
  out.field("files", listing->files);
  out.field("instructions", listing->instructions);
  out.field("accesses", listing->accesses);
}

void writeTrace(json::Writer& out, const TraceInPage& entry) {
  out.field("listing", entry.listing);
  json::fields(out, *entry.trace);
}

/// What the user picked or watched comes first, with what had a bug, then the first warp, then those that waste the
/// most.
uint64_t importanceOf(const WarpTrace* trace) {
  uint64_t importance = 0;
  for (const TraceReason& reason : trace->reasons) {
    const bool isWanted = reason.kind != TraceReason::Kind::First;
    importance = std::max(importance, reason.isWorst() ? reason.waste : isWanted ? UINT64_MAX : UINT64_MAX - 1);
  }
  return importance;
}

/// Every kernel gets its best trace before any gets its second.
std::vector<TraceInPage> tracesByRank(const std::vector<const Listing*>& listings) {
  std::vector<TraceInPage> entries;
  for (size_t index = 0; index < listings.size(); ++index) {
    std::vector<const WarpTrace*> traces;
    traces.reserve(listings[index]->traces.size());
    for (const WarpTrace& trace : listings[index]->traces) traces.push_back(&trace);
    stableSortBy(traces, importanceOf, std::greater());
    for (size_t rank = 0; rank < traces.size(); ++rank) {
      entries.push_back({index, traces[rank], importanceOf(traces[rank]) == UINT64_MAX ? 0 : rank});
    }
  }
  stableSortBy(entries, &TraceInPage::rank);
  return entries;
}

}  // namespace

void writeListings(json::Writer& out, const Report& report, const PageKernels& kernels, Allowance& allowance) {
  const KernelNames names(report);
  const auto writeCode = [&](json::Writer& to, const Listing* listing) { writeListedCode(to, listing, names); };
  std::map<KernelKey, double> secondsOf;
  for (const KernelReport* kernel : kernels) secondsOf[kernelKeyOf(*kernel)] = kernel->estimatedSeconds;
  std::vector<const Listing*> listings;
  for (const Listing& listing : report.listings) {
    if (secondsOf.contains(kernelKeyOf(listing))) listings.push_back(&listing);
  }
  stableSortBy(listings, [&](const Listing* listing) { return secondsOf[kernelKeyOf(*listing)]; }, std::greater());

  allowance.raiseTo(0.8);
  listings = allowance.choose(std::move(listings), "kernel's PTX and traces", "kernels' PTX and traces", writeCode);
  out.objects("listings", listings, [&](const Listing* listing) { writeCode(out, listing); });
  allowance.raiseTo(1);
  out.objects("traces", allowance.choose(tracesByRank(listings), "warp's trace", "warps' traces", writeTrace),
              [&](const TraceInPage& entry) { writeTrace(out, entry); });
}

}  // namespace warpscope

#pragma once

// The data in a page. page/types.d.ts declares its shape for the page's code.

#include "report/diff.hpp"
#include "report/kernel_names.hpp"
#include "viz/html/allowance.hpp"

namespace warpscope {

/// The names of the counters and of the time limits.
void writeVocabulary(json::Writer& out);

// Each takes at most about `bytes`.
void writeRun(json::Writer& out, const Report& report, size_t bytes);
void writeDiff(json::Writer& out, const ReportDiff& diff, const Report& before, const Report& after, size_t bytes);

// The larger parts of a run. `kernels` are those that are in the page.
using PageKernels = std::vector<const KernelReport*>;
void writeTimeline(json::Writer& out, const Report& report, const PageKernels& kernels, Allowance& allowance);
void writeWatches(json::Writer& out, const Report& report, const KernelNames& names, Allowance& allowance);
void writeSources(json::Writer& out, const Report& report, const PageKernels& kernels, Allowance& allowance);
void writeListings(json::Writer& out, const Report& report, const PageKernels& kernels, Allowance& allowance);

}  // namespace warpscope

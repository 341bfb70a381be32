#include "report/kernel_names.hpp"
#include "viz/html/page_data.hpp"
#include "viz/watch_text.hpp"

namespace warpscope {

void writeWatches(json::Writer& out, const Report& report, const KernelNames& names, Allowance& allowance) {
  const auto writeOne = [&](json::Writer& to, const WatchedWrite* write) {
    WatchedWrite named = *write;
    if (!named.kernel.empty()) named.kernel = names.fullName(kernelKeyOf(named));
    json::fields(to, named);
    to.field("deed", deedOf(*write));
    to.field("writer", writerOf(*write, report));
  };
  out.objects("watches", report.watches, [&](const Watch& watch) {
    out.field("headline", headlineOf(watch));
    out.field("is_watched", watch.problem.empty());
    out.field("notes", watch.notes);
    if (watch.nan) {
      out.object("nan", [&] {
        NanOrigin named = *watch.nan;
        named.kernel = names.fullName(kernelKeyOf(named));
        json::fields(out, named);
        out.field("maker", makerOf(*watch.nan, report));
      });
    }
    writeThoseThatFit(out, "writes", pointersTo(watch.writes), "watched write", allowance, writeOne);
  });
}

}  // namespace warpscope

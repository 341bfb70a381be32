#include "report/advisers/advisers.hpp"
#include "sim/base/text.hpp"

namespace warpscope::advisers {

std::optional<Advice> onAsyncCopies(const LineReport& line, const Subject& subject) {
  const Counters& c = line.counters;
  const double share = subject.shareOf(kSectorWeight * c.asyncCopyRefetches);
  if (share < kLeastAccessShare || c.asyncCopyRefetches >= c.globalLoadSectors) return std::nullopt;
  return Advice{
      .kind = advice_kinds::kUncoalesced,
      .message = "`cp.async.cg` fetches sectors more than once",
      .cost = fmt::format("{} sectors, of which {} are repeats", grouped(c.globalLoadSectors),
                          grouped(c.asyncCopyRefetches)),
      .cause =
          "two lanes share a 32-byte sector only if they copy its halves into the same 32 bytes of shared memory, "
          "and these do not. Padding each row by 16 bytes splits every second row",
      .fix =
          "start each row at a multiple of 32 bytes on both sides, and avoid bank conflicts with a swizzle in place "
          "of padding: keep the 16-byte chunk `c` of row `r` at chunk `c ^ (r % 8)` if a row has eight",
      .where = {line.file, line.line},
      .share = share,
      .secondsSaved = savedByCoalescing(c.asyncCopyRefetches, subject.kernel)};
}

}  // namespace warpscope::advisers

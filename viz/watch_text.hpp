#pragma once

// What `--watch` found, with each write's value at the left:
//
//   watch: `out[96]` (float) was written 2 times, and ends as nan
//     0    filled at mean.cu:21
//     nan  stored at mean.cu:9 by block 0, thread 96 of launch 1 (`mean`)
//          | out[i] = sum / count[i];
//          loaded count[96] = 0
//          with i = 96, sum = 0
//     the first NaN was made at mean.cu:9 by block 0, thread 96 of launch 1 (`mean`): 0 / 0

#include "viz/page.hpp"

namespace warpscope {

void addWatches(Page& page, const Report& report);

// The sentences that the page shares.
/// "`out[96]` (float) was written 2 times, and ends as nan"
std::string headlineOf(const Watch& watch);
/// "stored", "updated atomically (add 3)"
std::string deedOf(const WatchedWrite& write);
/// "block 0, thread 96 of launch 1 (`mean`)". Empty for the host's.
std::string writerOf(const WatchedWrite& write, const Report& report);
std::string makerOf(const NanOrigin& origin, const Report& report);

}  // namespace warpscope

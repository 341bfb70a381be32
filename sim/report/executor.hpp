#pragma once

namespace warpscope {

/// How kernels are run. For a program without races, both give the same results, counters, findings and times.
enum class Executor {
  Warps,    ///< A warp at a time, in the host's vector registers. A kernel that this cannot take runs on threads.
  Threads,  ///< Each thread on a fiber of its own.
};

}  // namespace warpscope

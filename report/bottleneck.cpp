#include "report/bottleneck.hpp"

#include <algorithm>

#include "sim/device/access_cost.hpp"

namespace warpscope {
namespace {

std::string_view cureFor(TimeLimit limit) {
  using enum TimeLimit;
  switch (limit) {
    case Launch: return "make fewer launches, by merging kernels or giving each more to do";
    case BlockStarts:
      return "launch fewer {{blocks}}, by making them larger or giving each {{thread}} several elements";
    case Latency:
      return "give an SM more to do while it waits: more {{threads}}, or several independent loads or sums in each";
    case Issue: return "run fewer instructions, by moving work out of loops or loading four elements at once";
    case Fp32: return "do less arithmetic, by computing common parts once or using half precision where it is enough";
    case Fp64: return "use floats wherever their precision is enough";
    case Integer: return "simplify the integer arithmetic, above all `/` and `%` by a variable";
    case SpecialFunctions:
      return "do fewer divisions, roots, transcendental functions and conversions, such as by keeping a reciprocal";
    case Tensor: return "use narrower types for the matrices";
    case SharedAndL1: return "make fewer loads, by keeping values that are used again in registers";
    case L2: return "load data that a {{block}} uses several times into {{shared}} memory once";
    case Dram: return "move fewer bytes, with smaller types or by merging kernels that pass over the same data";
    case Atomics: return "combine values within a {{block}} before the atomic";
  }
  return {};
}

/// Triton's compiler decides what each thread does, and what goes into shared memory.
std::string_view tritonCureFor(TimeLimit limit) {
  using enum TimeLimit;
  switch (limit) {
    case BlockStarts: return "launch fewer programs, with larger tiles";
    case Latency: return "give an SM more to do while it waits: more programs, or a higher `num_warps` or `num_stages`";
    case Issue: return "run fewer instructions, by moving work out of loops or masking off less of each tile";
    case SharedAndL1: return "make fewer loads, reductions and transpositions, or use larger tiles in `tl.dot`";
    case L2: return "use larger tiles, so that fewer programs load the same data";
    case Atomics: return "combine values within a program before the atomic";
    default: return cureFor(limit);
  }
}

uint64_t demandOn(TimeLimit limit, const Counters& c) {
  using enum TimeLimit;
  const uint64_t sectors = c.globalLoadSectors + c.globalStoreSectors;
  switch (limit) {
    case Launch:
    case BlockStarts: return 0;
    case Latency: return c.warpInstructions + 50 * c.globalLoadRequests;  // A load takes as long as 50 instructions.
    case Fp32: return c.flops32 + c.flops16;
    case Fp64: return c.flops64;
    case Tensor: return c.tensorFlops();
    case SharedAndL1:
      return c.sharedLoadWavefronts + c.sharedStoreWavefronts + c.localRequests + c.constantAddresses -
             c.constantRequests + c.sharedAtomics / 8 + sectors / 4;
    case L2:
    case Dram: return sectors + (c.tensorCopyLoadBytes + c.tensorCopyStoreBytes) / kSectorBytes;
    case Atomics: return c.atomics - c.sharedAtomics;
    default: return c.warpInstructions;
  }
}

}  // namespace

std::optional<BottleneckCure> cureForBottleneck(const KernelReport& kernel, const Report& report) {
  constexpr uint64_t kManyLaunches = 10;
  if (!kernel.time || kernel.standIn || report.isLibraryFile(kernel.kernelFile)) return std::nullopt;
  const TimeLimit limit = kernel.time->bottleneck();
  if (limit == TimeLimit::Launch && kernel.launches < kManyLaunches) return std::nullopt;
  const bool isTriton = kernel.language == KernelLanguage::Triton;
  BottleneckCure found{.cure = Terms{kernel.language}.of(isTriton ? tritonCureFor(limit) : cureFor(limit))};
  uint64_t most = 0;
  for (const LineReport& line : kernel.lines) {
    const uint64_t demand = demandOn(limit, line.counters);
    if (demand <= most || report.isLibraryFile(line.file)) continue;
    most = demand;
    found.where = {line.file, line.line};
  }
  return found;
}

}  // namespace warpscope

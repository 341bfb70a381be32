#include "sim/analysis/races/word_runs.hpp"

#include "sim/base/host_vectors.hpp"

namespace warpscope::races {
namespace {

/// `Threads` is a constant, so that these loops become a few vector instructions.
template <unsigned Words, unsigned Threads>
struct Strip {
  WARPSCOPE_INLINE static uint64_t refusals(const Cell* cells, Cell first, Cell step, const Shortcut& shortcut) {
    uint64_t found = 0;
    for (size_t i = 0; i < Threads * Words; ++i) found |= shortcut.replaces(first + i / Words * step, cells[i]) ? 0 : 1;
    return found;
  }

  WARPSCOPE_INLINE static void replace(Cell* cells, Cell first, Cell step) {
    for (size_t i = 0; i < Threads * Words; ++i) cells[i] = first + i / Words * step;
  }

  WARPSCOPE_INLINE static void keepValues(uint32_t* __restrict kept, const uint32_t* __restrict values) {
    for (size_t i = 0; i < Threads * Words; ++i) kept[i] = values[i / Words];
  }
};

template <unsigned Words>
WARPSCOPE_INLINE bool replaceAllOf(HistoryLine& line, unsigned word, const WordRun& run, const Shortcut& shortcut) {
  constexpr unsigned kWide = 8;
  const auto [first, step, values, threads, ignored] = run;
  const unsigned whole = threads / kWide * kWide;
  const uint64_t words = Shadow::lowBits(threads * Words) << word;
  Cell* const cells = &line.cells[word];

  if ((line.used & words) != 0) {
    bringIntoUse(line, words);
    uint64_t refusals = 0;
    for (unsigned i = 0; i < whole; i += kWide)
      refusals |= Strip<Words, kWide>::refusals(cells + i * Words, first + i * step, step, shortcut);
    for (unsigned i = whole; i < threads; ++i)
      refusals |= Strip<Words, 1>::refusals(cells + i * Words, first + i * step, step, shortcut);
    if (refusals != 0) return false;
  }
  line.used |= words;
  uint32_t* const kept = &line.values[word];
  for (unsigned i = 0; i < whole; i += kWide) {
    Strip<Words, kWide>::replace(cells + i * Words, first + i * step, step);
    if (values != nullptr) Strip<Words, kWide>::keepValues(kept + i * Words, values + i);
  }
#pragma GCC unroll 1
  for (unsigned i = whole; i < threads; ++i) {
    Strip<Words, 1>::replace(cells + i * Words, first + i * step, step);
    if (values != nullptr) Strip<Words, 1>::keepValues(kept + i * Words, values + i);
  }
  return true;
}

WARPSCOPE_INLINE bool replaceAll(HistoryLine& line, unsigned word, const WordRun& run, const Shortcut& shortcut) {
  switch (run.wordsPerThread) {
    case 1: return replaceAllOf<1>(line, word, run, shortcut);
    case 2: return replaceAllOf<2>(line, word, run, shortcut);
    case 4: return replaceAllOf<4>(line, word, run, shortcut);
    default: return false;
  }
}

}  // namespace

bool (*const kReplaceAll)(HistoryLine&, unsigned, const WordRun&, const Shortcut&) = forHostVectors<replaceAll>();

}  // namespace warpscope::races

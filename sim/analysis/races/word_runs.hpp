#pragma once

#include "sim/analysis/races/history.hpp"

// The fast path of the race check. Most accesses meet no history, or only their own thread's, and most warps access
// runs of consecutive words. Such a run is checked and remembered with a few vector instructions.

namespace warpscope::races {

/// Tells when an access can take the place of a word's history with no more ado.
struct Shortcut {
  Cell mustMatch;  ///< The bits that name the thread, and the form.
  uint64_t subsumed;

  /// `replaceable` are the kinds of a thread's own earlier access that the new one may stand in for.
  Shortcut(const CellLayout& layout, Kinds replaceable)
      : mustMatch(layout.identityBits() | kFormBits), subsumed(replaceable) {}

  bool replaces(Cell access, Cell latest) const {
    const Cell objections = ((latest ^ access) & mustMatch) | (~subsumed >> (latest >> kKindShift & 3) & 1);
    return latest == 0 || objections == 0;
  }
};

/// The accesses of consecutive threads to consecutive words.
struct WordRun {
  Cell first, step;
  const uint32_t* values;  ///< By thread. Null unless they are plain stores.
  unsigned threads, wordsPerThread;
};

/// Puts the run into the line, from `word` on, if the shortcut holds for all of it. Otherwise it gives false.
extern bool (*const kReplaceAll)(HistoryLine& line, unsigned word, const WordRun& run, const Shortcut& shortcut);

}  // namespace warpscope::races

#pragma once

// The terminal report. The findings come first. Then each kernel gets a summary with every cost beside its ideal, and
// the advice follows in the order of the time that it saves, in the manner of a compiler:
//
//   advice[bank-conflict]: 32-way bank conflict on `tile`
//     --> transpose.cu:24:28
//      |
//   24 |   out[y * n + x] = tile[threadIdx.x][threadIdx.y];
//      |                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ 32 wavefronts per load, ideal 1
//      = cause: neighbouring lanes are 128 bytes apart, one row of `tile`, so all 32 lanes use bank 0
//      = fix: declare `tile` as [32][33]

#include <string>
#include <vector>

#include "sim/report/report.hpp"

namespace warpscope {

struct TextOptions {
  bool color = false;
  unsigned width = 100;   ///< Prose wraps at this column.
  bool showAll = false;   ///< Every kernel, finding and piece of advice, not only the first few.
  std::string directory;  ///< Files under this folder are shown relative to it.
};

/// What suits a file descriptor: colour only on a terminal and without NO_COLOR, its width, the current folder.
TextOptions textOptionsFor(int descriptor);

std::string renderText(const Report& report, const TextOptions& options = {});

/// What a reader should know about the run as a whole.
std::vector<std::string> notesOn(const Report& report);

/// The command that teaches `kind` in the report's language.
std::string explainCommand(const Report& report, std::string_view kind);

/// One finding, with its source lines taken from `report`.
std::string renderFinding(const Finding& finding, const Report& report, const TextOptions& options = {});

}  // namespace warpscope

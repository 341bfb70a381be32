#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/base/dim3.hpp"

namespace warpscope {

/// A program in whose environment this names a file leaves its journal there.
inline constexpr const char* kJournalVariable = "WARPSCOPE_JOURNAL";

/// One thing that a program had the GPU do.
struct JournalEntry {
  enum class Kind { Allocate, AllocateWritten, Release, Upload, Download, Copy, Fill, LoadModule, Launch };

  Kind kind = Kind::Allocate;
  uint64_t address = 0, source = 0;  ///< A launch's address is its kernel's.
  uint64_t size = 0;                 ///< A launch's is that of its dynamic shared memory.
  std::string bytes;                 ///< What is copied, a fill's pattern, or a launch's parameters.
  std::vector<std::string> texts;    ///< A module's units of PTX, or a kernel's symbol.
  std::vector<Dim3> shape;           ///< A launch's grid, its block, and its cluster if it has one.
  bool cooperative = false;
};

/// All that a program had the GPU do, in order. Grading does it again in a process that the program has no part in.
/// The file is only handed from one process to the next, so it has no versions.
using Journal = std::vector<JournalEntry>;

std::string packJournal(const Journal& journal);
/// Throws InputError if the bytes are no journal.
Journal unpackJournal(const std::string& packed);

/// The bytes of each entry of one kind.
std::vector<std::string> bytesOf(const Journal& journal, JournalEntry::Kind kind);

}  // namespace warpscope

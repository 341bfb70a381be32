#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sim/ptx/program.hpp"
#include "sim/report/finding.hpp"

namespace warpscope {

/// Counts the repeats of findings, and keeps the text of the one in the lowest block. Not for several threads at once.
class FindingTally {
 public:
  struct Key {
    FindingKind kind;
    const ptx::Instruction* instruction;
    const ptx::Instruction* other = nullptr;
    bool afterFault = false;  ///< A fault had ended some thread by then, which may be all that is wrong here.
    auto operator<=>(const Key&) const = default;
  };

  /// `describe` gives the `Finding`, and is called only if its text is needed.
  template <typename Describe>
  void add(const Key& key, uint64_t block, uint64_t count, Describe describe) {
    Entry& entry = entries_[key];
    if (entry.count == 0 || block < entry.block) entry = {describe(), block, entry.count};
    entry.count += count;
  }

  void merge(const FindingTally& other) {
    for (const auto& [key, entry] : other.entries_) add(key, entry.block, entry.count, [&] { return entry.finding; });
  }

  /// By kind, and then in the order of the code.
  std::vector<Finding> findings(bool afterFault = false) const {
    std::vector<Finding> result;
    for (const auto& [key, entry] : entries_) {
      if (key.afterFault == afterFault) result.emplace_back(entry.finding).count = entry.count;
    }
    return result;
  }

 private:
  struct Entry {
    Finding finding;
    uint64_t block = 0, count = 0;
  };
  std::map<Key, Entry> entries_;
};

}  // namespace warpscope

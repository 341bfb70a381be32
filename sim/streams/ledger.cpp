#include "sim/streams/ledger.hpp"

#include <algorithm>

namespace warpscope::streams {
namespace {

constexpr size_t kRecordsPerAllocation = 512;

bool areAlike(const Record& a, const Command& command, const Use& use) {
  return a.use.line == use.line && a.use.manner == use.manner && a.command->site == command.site &&
         a.command->kind == command.kind;
}

/// One missing wait is one conflict, with the last command that should have been awaited, however many lines it
/// affects.
void addClash(std::vector<Conflict>& conflicts, Clash clash) {
  constexpr size_t kMostConflicts = 4, kMostClashes = 16;
  const Command& earlier = *clash.earlier->command;
  for (Conflict& known : conflicts) {
    const Command& theirs = *known.front().earlier->command;
    if (&theirs == &earlier && known.size() < kMostClashes) known.push_back(clash);
    if (theirs.clock.covers(earlier)) return;
  }
  std::erase_if(conflicts,
                [&](const Conflict& known) { return earlier.clock.covers(*known.front().earlier->command); });
  if (conflicts.size() < kMostConflicts) conflicts.push_back({clash});
}

bool isFreed(const Record& record) { return record.use.allocation && record.use.allocation->freed; }

}  // namespace

bool conflict(Manner a, Manner b) {
  return (a.writes || b.writes) && !(a.ordered && b.ordered) && !a.polls && !b.polls;
}

template <typename Visit>
void Ledger::forEachUnordered(const Command& command, const Use& use, Visit visit) const {
  const auto& allocations = use.hostMayTouch ? exposed_ : hidden_;
  const auto records = allocations.find(use.allocation.get());
  if (records == allocations.end()) return;
  const uint64_t begin = use.bytes.begin(), end = use.bytes.end();
  for (const Entry& entry : records->second) {
    if (entry.end <= begin || end <= entry.begin || !(use.manner.writes || entry->use.manner.writes)) continue;
    const bool isOwnGrid = command.grid != 0 && command.grid == entry->command->grid;
    if (!isOwnGrid && !command.clock.covers(*entry->command) && entry->use.bytes.intersects(use.bytes))
      visit(*entry.record);
  }
}

std::vector<Conflict> Ledger::judge(const CommandPtr& command, const std::vector<Use>& uses) const {
  for (const Use& use : uses) {
    if (!use.manner.acquires) continue;
    forEachUnordered(*command, use, [&](const Record& earlier) {
      const Manner theirs = earlier.use.manner;
      if (theirs.writes && (theirs.ordered || use.manner.polls)) command->clock.join(earlier.command->clock);
    });
  }
  std::vector<Conflict> found;
  for (const Use& use : uses) {
    forEachUnordered(*command, use, [&](const Record& earlier) {
      const bool wasNeverUsed =
          earlier.command->kind == Command::Kind::Allocate && command->kind == Command::Kind::Free;
      if (conflict(earlier.use.manner, use.manner) && !wasNeverUsed) addClash(found, {&earlier, &use});
    });
  }
  return found;
}

void Ledger::add(const CommandPtr& command, std::vector<Use> uses) {
  for (Use& use : uses) {
    auto& allocations = use.hostMayTouch ? exposed_ : hidden_;
    if (use.allocation && use.allocation->freed) {
      allocations.erase(use.allocation.get());
      continue;
    }
    Records& records = allocations[use.allocation.get()];
    // Whatever is unordered with the earlier use is unordered with this one too.
    const uint64_t begin = use.bytes.begin(), end = use.bytes.end();
    std::erase_if(records, [&](const Entry& earlier) {
      return begin <= earlier.begin && earlier.end <= end && areAlike(*earlier.record, *command, use) &&
             use.bytes.contains(earlier->use.bytes) && command->clock.covers(*earlier->command);
    });
    records.emplace_back(std::make_shared<Record>(Record{command, std::move(use)}));
    if (records.size() > kRecordsPerAllocation) shrink(records);
  }
}

/// The oldest record takes the bytes of the next like it. It keeps its own command, which counts as ordered sooner.
void Ledger::shrink(Records& records) {
  const Record& oldest = *records.front().record;
  const auto next = std::find_if(records.begin() + 1, records.end(), [&](const Entry& later) {
    return later->command->sequence == oldest.command->sequence && areAlike(oldest, *later->command, later->use);
  });
  if (next == records.end()) {
    records.erase(records.begin());
    return;
  }
  auto merged = std::make_shared<Record>(oldest);
  merged->use.bytes = oldest.use.bytes | (*next)->use.bytes;
  // It takes the later place, so that the next turn is another line's.
  *next = Entry(std::move(merged));
  records.erase(records.begin());
}

void Ledger::forget(const Clock& clock) {
  for (auto* allocations : {&exposed_, &hidden_}) {
    for (auto& [allocation, records] : *allocations) {
      std::erase_if(records,
                    [&](const Entry& entry) { return isFreed(*entry.record) || clock.covers(*entry->command); });
    }
    std::erase_if(*allocations, [](const auto& pair) { return pair.second.empty(); });
  }
}

bool Ledger::forgetHostBytes(uint64_t begin, uint64_t end) {
  size_t forgotten = 0;
  for (auto& [allocation, records] : exposed_) {
    forgotten += std::erase_if(records, [&](const Entry& entry) {
      return entry->use.bytes.intersects(begin - entry->use.hostOffset, end - entry->use.hostOffset);
    });
  }
  return forgotten != 0;
}

std::vector<RecordPtr> Ledger::usesOf(const Command& command) const {
  std::vector<RecordPtr> found;
  for (const auto* allocations : {&exposed_, &hidden_}) {
    for (const auto& [allocation, records] : *allocations) {
      for (const Entry& entry : records) {
        if (entry->command.get() == &command) found.push_back(entry.record);
      }
    }
  }
  return found;
}

std::vector<RecordPtr> Ledger::exposedToHost(const Clock& clock) const {
  std::vector<RecordPtr> found;
  for (const auto& [allocation, records] : exposed_) {
    for (const Entry& entry : records) {
      if (!isFreed(*entry.record) && !clock.covers(*entry->command)) found.push_back(entry.record);
    }
  }
  return found;
}

}  // namespace warpscope::streams

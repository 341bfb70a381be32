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
  for (const RecordPtr& record : records->second) {
    const bool mayMatter = (use.manner.writes || record->use.manner.writes) &&
                           (command.grid == 0 || command.grid != record->command->grid);
    if (mayMatter && !command.clock.covers(*record->command) && record->use.bytes.intersects(use.bytes)) visit(*record);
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
    std::erase_if(records, [&](const RecordPtr& earlier) {
      return areAlike(*earlier, *command, use) && use.bytes.contains(earlier->use.bytes) &&
             command->clock.covers(*earlier->command);
    });
    records.push_back(std::make_shared<Record>(Record{command, std::move(use)}));
    if (records.size() > kRecordsPerAllocation) shrink(records);
  }
}

/// The oldest record takes the bytes of the next like it. It keeps its own command, which counts as ordered sooner.
void Ledger::shrink(Records& records) {
  const Record& oldest = *records.front();
  const auto next = std::find_if(records.begin() + 1, records.end(), [&](const RecordPtr& later) {
    return later->command->sequence == oldest.command->sequence && areAlike(oldest, *later->command, later->use);
  });
  if (next == records.end()) {
    records.erase(records.begin());
    return;
  }
  auto merged = std::make_shared<Record>(oldest);
  merged->use.bytes = oldest.use.bytes | (*next)->use.bytes;
  // It takes the later place, so that the next turn is another line's.
  *next = std::move(merged);
  records.erase(records.begin());
}

void Ledger::forget(const Clock& clock) {
  for (auto* allocations : {&exposed_, &hidden_}) {
    for (auto& [allocation, records] : *allocations) {
      std::erase_if(records,
                    [&](const RecordPtr& record) { return isFreed(*record) || clock.covers(*record->command); });
    }
    std::erase_if(*allocations, [](const auto& entry) { return entry.second.empty(); });
  }
}

bool Ledger::forgetHostBytes(uint64_t begin, uint64_t end) {
  size_t forgotten = 0;
  for (auto& [allocation, records] : exposed_) {
    forgotten += std::erase_if(records, [&](const RecordPtr& record) {
      return record->use.bytes.intersects(begin - record->use.hostOffset, end - record->use.hostOffset);
    });
  }
  return forgotten != 0;
}

std::vector<RecordPtr> Ledger::exposedToHost(const Clock& clock) const {
  Records found;
  for (const auto& [allocation, records] : exposed_) {
    for (const RecordPtr& record : records) {
      if (!isFreed(*record) && !clock.covers(*record->command)) found.push_back(record);
    }
  }
  return found;
}

}  // namespace warpscope::streams

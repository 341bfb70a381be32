#pragma once

#include <map>

#include "sim/streams/command.hpp"

namespace warpscope::streams {

/// One use of memory by a command that has finished.
struct Record {
  CommandPtr command;
  Use use;
};
using RecordPtr = std::shared_ptr<const Record>;

/// Two uses that needed an order and had none.
struct Clash {
  const Record* earlier;
  const Use* later;
};
/// The clashes between two commands.
using Conflict = std::vector<Clash>;

/// Whether two uses of the same bytes need an order.
bool conflict(Manner a, Manner b);

/// The footprints of the commands that a later one may be unordered with.
///
/// Its size is bounded. A use replaces an earlier one that it follows and repeats, and past a limit the oldest uses of
/// an allocation are merged or forgotten, which can hide a conflict and never makes one up.
class Ledger {
 public:
  /// The earlier commands that these uses conflict with. The result lasts until the ledger changes. A command that has
  /// read a flag which another wrote follows that other one from now on.
  std::vector<Conflict> judge(const CommandPtr& command, const std::vector<Use>& uses) const;
  void add(const CommandPtr& command, std::vector<Use> uses);

  /// Forgets what `clock` covers, and what has been freed.
  void forget(const Clock& clock);
  /// Forgets the uses of a range of the host's addresses. False if there were none.
  bool forgetHostBytes(uint64_t begin, uint64_t end);

  std::vector<RecordPtr> usesOf(const Command& command) const;

  /// The uses that the host could race with, if it has waited for no more than `clock`.
  std::vector<RecordPtr> exposedToHost(const Clock& clock) const;

 private:
  /// A record with its bounds at hand, since most are ruled out by those alone.
  struct Entry {
    explicit Entry(RecordPtr held)
        : begin(held->use.bytes.begin()), end(held->use.bytes.end()), record(std::move(held)) {}
    const Record* operator->() const { return record.get(); }

    uint64_t begin, end;
    RecordPtr record;
  };
  using Records = std::vector<Entry>;

  template <typename Visit>
  void forEachUnordered(const Command& command, const Use& use, Visit visit) const;
  static void shrink(Records& records);

  /// By allocation, oldest first. The host can touch only those in the first.
  std::map<const Allocation*, Records> exposed_, hidden_;
};

}  // namespace warpscope::streams

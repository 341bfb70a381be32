#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/report/terms.hpp"
#include "sim/streams/footprint.hpp"

namespace warpscope::streams {

using Seconds = double;

/// The calls that give order in one API, as the fix of a finding.
struct Advice {
  // These may name `{earlier}`, the stream of the work to wait for.
  std::string_view betweenStreams;  ///< It may name `{later}` too.
  std::string_view forHost;
  std::string_view withinStream;  ///< For a stream that branches.
  Terms terms;
  bool takesNoEvents = false;  ///< Only the host can wait for its work.
};

/// What findings say about the place of a command: a stream, a queue or a graph. It gives no order by itself.
struct Stream {
  std::string name;  ///< It completes "in ...".
  const Advice* advice = nullptr;
  HostSite createdAt = nullptr;
};

/// Commands of which each follows the one before, numbered from 1. A stream that branches has several.
struct Sequence {
  uint64_t id = 0;
  std::shared_ptr<const Stream> stream;
  uint64_t issued = 0;
  uint64_t retired = 0;  ///< Every command that is yet to run follows these, so no clock needs to say so.
};

struct Command;
using CommandPtr = std::shared_ptr<Command>;

/// A vector clock: for each sequence, how many of its commands have happened before.
class Clock {
 public:
  bool covers(const Command& command) const;
  void join(const Clock& other);

  /// Gives a command, whose clock this is and covers all that it follows, its own place in a sequence.
  void place(Command& command);

  /// Marks all that it covers as retired, and forgets it.
  void retire();

 private:
  struct Entry {
    std::shared_ptr<Sequence> sequence;
    uint64_t number;
  };
  void raise(const Entry& entry);

  std::vector<Entry> entries_;  ///< Sorted by the sequence's id.
};

/// A piece of work in a stream, of any API.
struct Command {
  enum class Kind {
    Marker,  ///< It uses no memory: an event, a barrier, a host function.
    Gate,    ///< It has no work, and finishes when the host says so.
    Kernel,
    Copy,
    Fill,
    Map,
    Unmap,
    Allocate,
    Free,
  };

  // The front end says these.
  Kind kind = Kind::Marker;
  std::shared_ptr<const Stream> stream;
  HostSite site = nullptr;
  std::vector<CommandPtr> after;  ///< What it follows, beside all that the host has waited for. Nulls are skipped.
  /// Does the work, and gives the time at which it ends.
  std::function<Seconds(Command&)> work;
  std::string kernel;
  bool mayOverlap = true;  ///< False if no other command can be unordered with it, so only the host can race with it.
  bool mayStall = false;   ///< It may wait for other commands or for the host.
  bool mayBeHeld = false;  ///< The host cannot tell when it runs, so a seed may let later commands go first.

  /// It is a programmatic dependent launch: it follows a kernel before it only from `griddepcontrol.wait` on.
  bool startsEarly = false;
  /// For a kernel that lets such a launch start before its own end, the lines of the reads that may come after that.
  std::optional<std::vector<const SourceLocation*>> readsAfterTrigger;

  // The work may set these.
  Footprint footprint;
  std::function<void()> hostFunction;  ///< The program's own code, which the command ends by calling.
  bool isSeenByHost = false;           ///< A callback tells the host of its end, which counts as a wait.

  // The scheduler keeps these.
  std::shared_ptr<Sequence> sequence;
  uint64_t number = 0;
  Clock clock;
  Seconds issuedAt = 0, followsUntil = 0, end = 0;  ///< `followsUntil` is when the last of `after` ends.
  std::optional<size_t> span;                       ///< In the report's timeline.
  std::map<const Stream*, size_t>
      spansBefore;    ///< For a command without a span, the last that it follows in each stream.
  uint64_t grid = 0;  ///< Not 0 for a part of a grid. Races among its parts are for the race check to find.
  bool finished = false;
  bool wasSetAside = false;
  size_t unfinishedBefore = 0;
  std::vector<CommandPtr> followers;
};

}  // namespace warpscope::streams

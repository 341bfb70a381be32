#include "sim/streams/command.hpp"

#include <algorithm>
#include <atomic>

namespace warpscope::streams {
namespace {

constexpr auto kIdOf = [](const auto& entry) { return entry.sequence->id; };

}  // namespace

bool Clock::covers(const Command& command) const {
  if (command.number <= command.sequence->retired) return true;
  const auto entry = std::ranges::lower_bound(entries_, command.sequence->id, {}, kIdOf);
  return entry != entries_.end() && entry->sequence == command.sequence && entry->number >= command.number;
}

void Clock::raise(const Entry& entry) {
  const auto place = std::ranges::lower_bound(entries_, entry.sequence->id, {}, kIdOf);
  if (place != entries_.end() && place->sequence == entry.sequence) {
    place->number = std::max(place->number, entry.number);
  } else {
    entries_.insert(place, entry);
  }
}

void Clock::join(const Clock& other) {
  if (&other == this) return;
  for (const Entry& entry : other.entries_) {
    if (entry.number > entry.sequence->retired) raise(entry);
  }
}

/// Clocks stay short, because a command continues any sequence of its stream whose last command it follows.
void Clock::place(Command& command) {
  static std::atomic<uint64_t> sequences = 0;
  const auto continued = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.sequence->stream == command.stream && entry.number == entry.sequence->issued;
  });
  command.sequence = continued != entries_.end() ? continued->sequence
                                                 : std::make_shared<Sequence>(Sequence{++sequences, command.stream});
  command.number = ++command.sequence->issued;
  raise({command.sequence, command.number});
}

void Clock::retire() {
  for (const Entry& entry : entries_) entry.sequence->retired = std::max(entry.sequence->retired, entry.number);
  entries_.clear();
}

}  // namespace warpscope::streams

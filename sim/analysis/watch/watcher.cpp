#include "sim/analysis/watch/watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/ptx/plan_facts.hpp"
#include "sim/report/trace_pick.hpp"

namespace warpscope {
namespace {

constexpr size_t kMostElementsOfWatch = 64, kMostHostWritesKept = 64, kMostNamesListed = 16,
                 kLargestHostSource = 4 << 20;

bool isAlive(const WatchedElement& element) { return !element.isShared() && !element.target.allocation->freed; }

bool overlaps(const WatchedElement& element, DeviceAddress to, size_t size) {
  return element.target.address < to + size && to < element.target.address + element.bytes();
}

/// The `d_out` of `cudaMalloc(&d_out, n)` or of `d_out = clCreateBuffer(...)`.
std::string nameGivenIn(std::string_view line) {
  const auto isOfName = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
  };
  const size_t call = line.find('('), assignment = line.find('='), address = line.find('&');
  const bool isAssigned = assignment < call && (address == std::string_view::npos || line.find(',', call) < address);
  if (isAssigned) {
    line = line.substr(0, line.find_last_not_of(" \t", assignment - 1) + 1);
    return {std::find_if_not(line.rbegin(), line.rend(), isOfName).base(), line.end()};
  }
  if (address == std::string_view::npos) return {};
  line.remove_prefix(std::min(line.find_first_not_of(" \t(", address + 1), line.size()));
  const std::string name(line.begin(), std::ranges::find_if_not(line, isOfName));
  const bool isWhole =
      line.substr(name.size()).find_first_of(",)") == line.substr(name.size()).find_first_not_of(" \t");
  return isWhole ? name : std::string();
}

}  // namespace

Watcher::Watcher(const std::vector<WatchExpression>& expressions, Memory& memory, Host host)
    : memory_(memory), host_(std::move(host)) {
  for (const WatchExpression& expression : expressions) subjects_.push_back({expression});
  memory.onWrite(std::bind_front(&Watcher::noteHostWrite, this));
}

Watcher::Past& Watcher::pastOf(const Memory::Handle& allocation) {
  // Sweeping now and then keeps a program that allocates without end in bounded memory.
  constexpr size_t kSweepEvery = 1024;
  if (!pasts_.contains(allocation->base) && (pasts_.size() + 1) % kSweepEvery == 0)
    std::erase_if(pasts_, [](const auto& entry) { return entry.second.allocation->freed; });
  Past& past = pasts_[allocation->base];
  if (past.allocation != allocation) past = {allocation};
  return past;
}

WatchedWrite Watcher::describe(const HostWrite& write) const {
  return {.kind = write.kind,
          .where = write.site != nullptr && host_.locate ? host_.locate(write.site) : SourceLocation()};
}

void Watcher::noteHostWrite(const Memory::Handle& target, DeviceAddress to, size_t size, DeviceAddress source,
                            std::span<const std::byte> pattern) {
  const std::scoped_lock lock(mutex_);
  const std::optional<HostSite> call = host_.runningCall();
  const WatchedWrite::Kind kind = !pattern.empty() ? WatchedWrite::Kind::Fill
                                  : call           ? WatchedWrite::Kind::Copy
                                                   : WatchedWrite::Kind::Initial;
  HostWrite write{++order_, kind, call.value_or(target->allocatedAt), to, size, {pattern.begin(), pattern.end()}};
  for (Subject& subject : subjects_) {
    for (WatchedElement& element : subject.elements) {
      if (element.target.allocation != target || !overlaps(element, to, size)) continue;
      element.value = element.inMemory();
      element.add(describe(write), write.order);
    }
  }

  if (const Memory::Handle from = source != 0 ? memory_.find(source) : nullptr) {
    if (const Past origin = pastOf(from); origin.nan && origin.nanAddress - source < size) {
      Past& past = pastOf(target);
      std::tie(past.nan, past.nanAddress, past.nanType) =
          std::tuple(origin.nan, origin.nanAddress - source + to, origin.nanType);
    }
  }
  std::deque<HostWrite>& writes = pastOf(target).writes;
  // Rather than push all others out, the later rows of a pitched copy count as one write.
  if (!writes.empty() && writes.back().order + 1 == write.order && writes.back().site == write.site &&
      writes.back().kind == kind && writes.back().pattern == write.pattern &&
      to >= writes.back().to + writes.back().size && writes.size() == kMostHostWritesKept) {
    writes.back().size = to + size - writes.back().to;
    writes.back().order = write.order;
    return;
  }
  if (writes.size() == kMostHostWritesKept) writes.pop_front();
  writes.push_back(std::move(write));
}

void Watcher::recallPast(Subject& subject, WatchedElement& element) {
  const Memory::Handle& allocation = element.target.allocation;
  const Past& past = pastOf(allocation);
  std::vector<const HostWrite*> writes;
  for (const HostWrite& write : past.writes) {
    if (overlaps(element, write.to, write.size)) writes.push_back(&write);
  }
  for (const HostWrite* write : writes) {
    element.value = write == writes.back() && write->order > past.lastLaunch ? element.inMemory() : KnownBytes();
    for (size_t at = 0; !write->pattern.empty() && at < element.bytes(); ++at) {
      const uint64_t offset = element.target.address + at - write->to;
      if (offset < write->size) element.value.set(at, &write->pattern[offset % write->pattern.size()], 1);
    }
    element.add(describe(*write), write->order);
  }
  const bool isOfModule = allocation->kind == MemoryKind::Variable || allocation->kind == MemoryKind::Constant;
  if (past.lastLaunch != 0 && !isOfModule) {
    if (element.isNamed)
      subject.notes.insert(
          fmt::format("kernels that were given the array before launch {} may have written it too", launches_));
    element.value = element.inMemory();
  } else if (writes.empty() && (isOfModule || isHostVisible(*allocation))) {
    element.value = element.inMemory();
    element.add({.kind = isOfModule ? WatchedWrite::Kind::Initial : WatchedWrite::Kind::Host}, ++order_);
  }
}

WatchedElement* Watcher::elementAt(Subject& subject, const WatchTarget& target, const LaunchNames& names,
                                   bool isNamed) {
  const auto isIt = [&](const WatchedElement& element) {
    const bool isSameKernel = !element.isShared() || element.types == names.launch.plan.facts;
    return element.target.address == target.address && element.target.allocation == target.allocation &&
           element.bytes() == target.type->bytes && isSameKernel;
  };
  auto found = std::ranges::find_if(subject.elements, isIt);
  const bool isNew = found == subject.elements.end();
  if (isNew) {
    subject.elements.remove_if([](const WatchedElement& element) { return !element.isNamed && !isAlive(element); });
    if (std::ranges::count(subject.elements, isNamed, &WatchedElement::isNamed) == kMostElementsOfWatch) {
      if (isNamed)
        subject.notes.insert(fmt::format("`{}` stood for more than {} arrays, and the later ones were not watched",
                                         subject.expression.name, kMostElementsOfWatch));
      return nullptr;
    }
    found = subject.elements.emplace(subject.elements.end());
  }
  WatchedElement& element = *found;
  if (isNew || (isNamed && !element.isNamed)) {
    element.target = target;
    element.types = names.launch.plan.facts;
    element.block = subject.expression.block.value_or(0);
    element.isNamed = isNamed;
  }
  if (isNew && !element.isShared()) recallPast(subject, element);
  return &element;
}

const std::string& Watcher::hostNameOf(const Allocation& allocation) {
  const auto [entry, isNew] = hostNames_.try_emplace(allocation.allocatedAt);
  if (!isNew || allocation.allocatedAt == nullptr || !host_.locate) return entry->second;
  const SourceLocation where = host_.locate(allocation.allocatedAt);
  try {
    const std::vector<std::string> lines =
        where.line == 0 ? std::vector<std::string>() : splitLines(readText(where.file, kLargestHostSource));
    if (where.line - 1 < lines.size()) {
      // A line may have several calls.
      const std::string_view line = lines[where.line - 1];
      entry->second = nameGivenIn(line.substr(where.column < 2 ? 0 : line.rfind(';', where.column - 2) + 1));
    }
  } catch (const InputError&) {
    entry->second.clear();
  }
  return entry->second;
}

void Watcher::lookUpIn(Subject& subject, const LaunchNames& names, std::set<const WatchedElement*>& shared) {
  const WatchExpression& expression = subject.expression;
  const Launch& launch = names.launch;
  const auto take = [&](const WatchLookup& lookup) {
    const auto* target = std::get_if<WatchTarget>(&lookup);
    const bool lacksBlock =
        target != nullptr && !target->allocation && expression.block.value_or(0) >= launch.grid.count();
    if (target == nullptr || lacksBlock) {
      if (subject.problem.empty())
        subject.problem = lacksBlock
                              ? launch.say("the launch has only {}", launch.say.count(launch.grid.count(), "{{block}}"))
                              : std::get<std::string>(lookup);
      return;
    }
    if (target->isGuessed)
      subject.notes.insert(fmt::format(
          "its compiler does not tell the type of `{}`, so that is judged by the accesses to it", expression.name));
    if (!target->allocation && !expression.block && launch.grid.count() > 1) {
      subject.notes.insert(
          launch.say("each {{block}} has its own `{}`, and this is that of {{block}} 0; `{}@1` watches the next",
                     expression.name, expression.text));
    }
    if (target->allocation && expression.block)
      subject.notes.insert(launch.say("it is not in {{shared}} memory, so the writes of all {{blocks}} are listed"));
    shared.insert(elementAt(subject, *target, names, true));
  };

  const bool isItsKernel = TracePick{.kernel = expression.kernel}.coversLaunch(launch.kernelName, 1);
  subject.hasKernelRun |= isItsKernel;
  const std::optional<WatchLookup> lookup = isItsKernel ? lookUp(expression, names) : std::nullopt;
  if (lookup) take(*lookup);
  subject.namesThreadsVariable |=
      isItsKernel && std::ranges::count(names.variables.variables, expression.name, &ptx::SourceVariable::name) != 0;
  for (const NamedMemory& pointer : names.memories) {
    const Memory::Handle allocation = pointer.isPointer ? memory_.find(pointer.start) : nullptr;
    if (!allocation) continue;
    if (!lookup && isItsKernel && hostNameOf(*allocation) == expression.name) {
      take(lookUpFrom(expression, allocation->base, *pointer.type, names));
    } else if (const WatchLookup other = lookUpFrom(expression, pointer.address, *pointer.type, names);
               other.index() == 0) {
      elementAt(subject, std::get<WatchTarget>(other), names, false);
    }
  }
}

std::vector<std::pair<Watcher::Subject*, WatchedElement*>> Watcher::startLaunch(const LaunchNames& names) {
  ++launches_;
  std::vector<std::pair<Subject*, WatchedElement*>> active;
  for (Subject& subject : subjects_) {
    std::set<const WatchedElement*> named;
    lookUpIn(subject, names, named);
    for (WatchedElement& element : subject.elements) {
      if (element.isShared() ? !named.contains(&element) : !isAlive(element)) continue;
      active.emplace_back(&subject, &element);
      const KnownBytes now = element.isShared() ? KnownBytes() : element.inMemory();
      const bool hasChanged = !element.isShared() && element.value.knows(0, element.bytes()) && element.value != now;
      element.value = now;
      if (hasChanged) element.add({.kind = WatchedWrite::Kind::Host}, ++order_);
    }
  }
  for (const NamedMemory& memory : names.memories) {
    if (const Memory::Handle allocation = memory.isPointer ? memory_.find(memory.start) : nullptr)
      pastOf(allocation).lastLaunch = ++order_;
  }
  for (std::string& name : watchableNames(names)) namesSeen_.insert(std::move(name));
  return active;
}

std::string Watcher::problemOf(const Subject& subject) const {
  const WatchExpression& expression = subject.expression;
  if (!subject.problem.empty()) return subject.problem;
  if (launches_ == 0) return "no kernel ran";
  if (!subject.hasKernelRun) return fmt::format("no kernel named `{}` ran", expression.kernel);
  if (subject.namesThreadsVariable)
    return fmt::format(
        "`{}` is each thread's own variable, which the page's stepper shows: watch the element that it is stored in",
        expression.name);
  std::vector<std::string_view> names(namesSeen_.begin(), namesSeen_.end());
  const size_t omitted = names.size() - std::min(names.size(), kMostNamesListed);
  names.resize(names.size() - omitted);
  std::string problem = fmt::format(
      "{} has an argument or an array named `{}`",
      expression.kernel.empty() ? "no kernel that ran" : fmt::format("no launch of `{}`", expression.kernel),
      expression.name);
  if (names.empty()) return problem;
  return fmt::format("{}; the run has `{}`{}", problem, fmt::join(names, "`, `"),
                     omitted == 0 ? "" : fmt::format(" and {} more", omitted));
}

std::vector<Watch> Watcher::results() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Watch> watches;
  for (const Subject& subject : subjects_) {
    Watch& watch = watches.emplace_back(Watch{.expression = subject.expression.text,
                                              .notes = {subject.notes.begin(), subject.notes.end()},
                                              .nan = subject.nan});
    const auto arrays = static_cast<uint32_t>(std::ranges::count(subject.elements, true, &WatchedElement::isNamed));
    std::multimap<uint64_t, WatchedWrite> inOrder;
    uint64_t lastOrder = 0, firstNan = UINT64_MAX;
    for (uint32_t array = 0; const WatchedElement& element : subject.elements) {
      if (!element.isNamed) continue;
      ++array;
      watch.type = element.target.type->spelling();
      watch.writeCount += element.count;
      for (uint64_t previous = 0; const auto& [order, number, write, isFirstNan] : element.entries) {
        if (isFirstNan) firstNan = std::min(firstNan, order);
        WatchedWrite& listed = inOrder.emplace(order, write)->second;
        listed.omittedBefore = number - std::exchange(previous, number) - 1;
        listed.array = arrays > 1 ? array : 0;
        if (order >= lastOrder) std::tie(lastOrder, watch.lastValue) = std::pair(order, element.text());
      }
    }
    uint64_t dropped = 0;
    for (size_t left = inOrder.size(); auto& [order, write] : inOrder) {
      --left;
      const bool isKept = watch.writes.size() < Watch::kMostWrites || left == 0 || order == firstNan;
      write.omittedBefore += std::exchange(dropped, isKept ? 0 : dropped + write.omittedBefore + 1);
      if (isKept) watch.writes.push_back(std::move(write));
    }
    if (arrays == 0) watch.problem = problemOf(subject);
    if (arrays > 1)
      watch.notes.push_back(fmt::format("`{}` stood for {} different arrays, and each was watched throughout",
                                        subject.expression.name, arrays));
  }
  return watches;
}

}  // namespace warpscope

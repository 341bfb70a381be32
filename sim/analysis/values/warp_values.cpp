#include "sim/analysis/values/warp_values.hpp"

#include <algorithm>

namespace warpscope {
namespace {

void foldIfEqual(std::vector<std::string>& texts) {
  if (std::ranges::adjacent_find(texts, std::not_equal_to()) == texts.end()) texts.resize(1);
}

}  // namespace

WarpValues::WarpValues(const LaunchNames& names, LaneMask lanes)
    : names_(names), tracked_(names.variables.variables.size()) {
  const ptx::FunctionPlan& kernel = names.launch.plan.functions.front();
  for (const ptx::Home& home : names.variables.homes) {
    if (const std::span<const std::byte> argument = names.argumentAt(home); !argument.empty()) {
      for (const unsigned lane : LanesOf(lanes))
        change(home.variable, lane, [&](KnownBytes& value) { value.set(0, argument.data(), argument.size()); });
    } else if (const auto offset = kernel.frameOffsets.find(home.storage); offset != kernel.frameOffsets.end()) {
      inMemory_.emplace_back(home.variable, baseOf(Window::Local) + kFirstAddress + offset->second + home.offset);
    }
  }
}

void WarpValues::change(uint32_t variable, unsigned lane, const std::function<void(KnownBytes&)>& edit) {
  if (!tracked_[variable]) tracked_[variable] = std::make_unique<Tracked>();
  Tracked& tracked = *tracked_[variable];
  const KnownBytes before = tracked.values[lane];
  edit(tracked.values[lane]);
  if (hasLane(tracked.assigned, lane) && tracked.values[lane] == before) return;
  if (tracked.unshown == 0) behind_.push_back(variable);
  tracked.assigned |= laneBit(lane);
  tracked.unshown |= laneBit(lane);
}

void WarpValues::assign(const ptx::Assignment& assignment, unsigned lane, const uint64_t* bits) {
  change(assignment.variable, lane, [&](KnownBytes& value) {
    bits != nullptr ? value.set(assignment.offset, bits, assignment.bytes)
                    : value.forget(assignment.offset, assignment.bytes);
  });
}

void WarpValues::noteStore(unsigned lane, const LaneAccess& store) {
  for (const auto& [variable, address] : inMemory_) {
    const uint64_t offset = store.address - address;
    if (!store.isValid || offset >= names_.variables.variables[variable].type->bytes) continue;
    change(variable, lane,
           [&](KnownBytes& value) { value.overlay(static_cast<int64_t>(offset), store.data, store.site->bytes); });
  }
}

std::vector<NamedValue> WarpValues::visibleAt(const ptx::Instruction& instruction, unsigned lane) const {
  std::vector<NamedValue> visible;
  for (const uint32_t index : names_.variables.visibleAt(*names_.launch.plan.program, instruction)) {
    const ptx::SourceVariable& variable = names_.variables.variables[index];
    if (!tracked_[index] || !hasLane(tracked_[index]->assigned, lane)) continue;
    std::string text = names_.textOf(*variable.type, tracked_[index]->values[lane]);
    if (text != "?" && !text.starts_with('&' + variable.name + "[0]"))
      visible.push_back({variable.name, std::move(text)});
  }
  return visible;
}

bool WarpValues::hasRoomAt(const Position& position) const {
  return position.isForced || rows_.size() < (position.isNews ? kMostRows : kWholeRows);
}

uint32_t WarpValues::numberOf(const std::string& array, uint32_t variable) {
  return numbers_.try_emplace({array, variable}, numbers_.size()).first->second;
}

void WarpValues::showChanges(const Position& position) {
  std::erase_if(behind_, [&](uint32_t variable) {
    Tracked& tracked = *tracked_[variable];
    const bool hasRoom = hasRoomAt(position);
    TracedValues row{position.step, position.instruction, TracedValues::Kind::Variable, 0,
                     hasRoom ? tracked.unshown : tracked.unshown & ~tracked.hidden};
    if (row.lanes == 0) return false;
    row.name = numberOf({}, variable);
    const KnownBytes* previous = nullptr;
    for (const unsigned lane : LanesOf(hasRoom ? row.lanes : 0)) {
      const KnownBytes& value = tracked.values[lane];
      const bool repeats = previous != nullptr && *previous == value;
      row.values.push_back(repeats ? row.values.back()
                                   : names_.textOf(*names_.variables.variables[variable].type, value));
      previous = &value;
    }
    if (hasRoom) foldIfEqual(row.values);
    tracked.hidden = hasRoom ? 0 : tracked.unshown;
    if (hasRoom) tracked.unshown = 0;
    rows_.push_back(std::move(row));
    return hasRoom;
  });
}

void WarpValues::show(const Position& position, LaneMask lanes, const jit::Row<LaneAccess>& accesses) {
  const ptx::Site& site = *accesses[firstLane(lanes)].site;
  const TracedValues::Kind kind = site.role == ptx::Role::Load    ? TracedValues::Kind::Load
                                  : site.role == ptx::Role::Store ? TracedValues::Kind::Store
                                                                  : TracedValues::Kind::Atomic;
  std::map<uint32_t, TracedValues> byArray;
  for (const unsigned lane : LanesOf(lanes)) {
    const LaneAccess& access = accesses[lane];
    LaunchNames::Element element = names_.elementAt(access.address, site.bytes, &site);
    const uint32_t name = numberOf(element.array, ptx::kNone);
    TracedValues& row =
        byArray.try_emplace(name, TracedValues{position.step, position.instruction, kind, name}).first->second;
    row.lanes |= laneBit(lane);
    row.values.push_back(names_.textOf(access, element));
    row.elements.push_back(std::move(element.subscripts));
  }
  for (auto& [name, row] : byArray) {
    foldIfEqual(row.values);
    foldIfEqual(row.elements);
    rows_.push_back(std::move(row));
  }
}

void WarpValues::writeTo(WarpTrace& trace, std::span<const std::string> files) const {
  trace.values = rows_;
  trace.names.resize(numbers_.size());
  for (const auto& [key, number] : numbers_) {
    TracedName& name = trace.names[number] = {key.first};
    if (key.second == ptx::kNone) continue;
    const ptx::SourceVariable& variable = names_.variables.variables[key.second];
    const auto isIts = [&](const std::string& path) {
      return path == variable.file || path.ends_with('/' + variable.file);
    };
    const auto file = static_cast<uint32_t>((std::ranges::find_if(files, isIts) - files.begin()) % files.size());
    name = {variable.name, variable.type->spelling(), variable.function, file, variable.firstLine, variable.lastLine};
  }
}

}  // namespace warpscope

#pragma once

// The JSON form of witnesses, watches and a trace's values. json_fields.hpp says how to read this.

#include <concepts>
#include <tuple>
#include <type_traits>

#include "sim/report/traced_values.hpp"
#include "sim/report/watch.hpp"

namespace warpscope::json {

template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

void fields(auto& io, Is<ThreadAccess> auto& access) {
  io.required("kind", access.kind);
  io.field("where", access.where);
  io.field("element", access.element);
  io.field("value", access.value);
}

void fields(auto& io, Is<Stretch> auto& stretch) {
  io.field("opening", stretch.opening);
  io.field("closing", stretch.closing);
  io.field("accesses", stretch.accesses);
  io.field("racing", stretch.racing);
  io.field("omitted_before", stretch.omittedBefore);
  io.field("omitted_after", stretch.omittedAfter);
  io.sparse("open_ended", stretch.isOpenEnded);
}

void fields(auto& io, Is<Witness> auto& witness) {
  io.field("launch", witness.launch);
  io.field("block", witness.block);
  io.field("thread", witness.thread);
  io.field("block_index", witness.blockIndex);
  io.field("thread_index", witness.threadIndex);
  io.field("where", witness.where);
  io.sparse("step", witness.step);
  io.sparse("instruction", witness.instruction);
  io.sparse("stretch", witness.stretch);
}

void fields(auto& io, Is<NamedValue> auto& variable) {
  io.required("name", variable.name);
  io.required("value", variable.value);
}

void fields(auto& io, Is<WatchedWrite> auto& write) {
  io.required("kind", write.kind);
  io.field("where", write.where);
  io.field("value", write.value);
  io.sparse("operation", write.operation);
  io.sparse("omitted_before", write.omittedBefore);
  io.sparse("array", write.array);
  io.sparse("kernel", write.kernel);
  io.sparse("kernel_file", write.kernelFile);
  io.sparse("run_launch", write.runLaunch);
  io.sparse("by", write.by);
  io.sparse("loads", write.loads);
  io.sparse("earlier_loads", write.earlierLoads);
  io.sparse("variables", write.variables);
}

void fields(auto& io, Is<NanOrigin> auto& origin) {
  io.field("kernel", origin.kernel);
  io.sparse("kernel_file", origin.kernelFile);
  io.field("run_launch", origin.runLaunch);
  io.required("by", origin.by);
  io.sparse("callers", origin.callers);
  io.field("made", origin.wasMade);
  io.field("how", origin.how);
  io.sparse("variables", origin.variables);
}

void fields(auto& io, Is<Watch> auto& watch) {
  io.required("expression", watch.expression);
  io.field("type", watch.type);
  io.sparse("problem", watch.problem);
  io.field("notes", watch.notes);
  io.field("write_count", watch.writeCount);
  io.field("last_value", watch.lastValue);
  io.sparse("nan", watch.nan);
  io.field("writes", watch.writes);
}

auto columns(Is<TracedName> auto& name) {
  return std::tie(name.name, name.type, name.function, name.file, name.firstLine, name.lastLine);
}

auto columns(Is<TracedValues> auto& row) {
  return std::tie(row.step, row.instruction, row.kind, row.name, row.lanes, row.values, row.elements);
}

}  // namespace warpscope::json

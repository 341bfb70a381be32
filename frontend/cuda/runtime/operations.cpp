#include "frontend/cuda/runtime/operations.hpp"

#include <algorithm>

#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/cuda/runtime/graph.hpp"
#include "frontend/cuda/runtime/graph_memory.hpp"
#include "frontend/cuda/runtime/portability_layers.hpp"
#include "frontend/cuda/runtime/ranges.hpp"
#include "sim/streams/dependent_launch.hpp"
#include "sim/streams/recorder.hpp"

namespace warpscope::cuda {
namespace {

using Kind = Command::Kind;

/// To the scheduler, allocating and freeing are writes of every byte.
void useWhole(Command& command, const Memory::Handle& allocation) {
  if (scheduler().checks()) command.footprint.of(allocation, streams::kWrites).add(allocation->base, allocation->end());
}

/// Does what an operation needs at the time of its issue, and describes the rest as a command.
struct Describer {
  Command& command;
  Device& device;

  /// After a fault a card runs nothing more.
  template <typename Work>
  void onCard(Kind kind, Work work) const {
    command.kind = kind;
    command.work = [&device = device, work = std::move(work)](Command& running) {
      return device.fault == cudaSuccess ? work(running, device) : running.followsUntil;
    };
  }

  void operator()(std::monostate /*nothing*/) const {}
  void operator()(const RunGraph& run) const { command.after = issueGraph(*run.graph, device, command); }
  void operator()(const WaitForEvent& wait) const { command.after.push_back(wait.event->recorded); }

  void operator()(Launch& launch) const {
    launch.function.kernel = labelled(launch.function.kernel, *launch.function.module);
    const Kernel& kernel = *launch.function.kernel;
    launch.ranges = openRanges();
    command.kernel = kernel.name;
    command.mayStall = streams::mayWaitForOthers(kernel);
    command.startsEarly = launch.shape.startsEarly;
    command.readsAfterTrigger = streams::readsAfterTrigger(kernel);
    command.mayBeHeld = session().options().seed && !pointsToHostMemory(launch);
    onCard(Kind::Kernel,
           [launch = std::move(launch)](Command& running, Device&) { return executeLaunch(launch, running); });
  }

  void operator()(Conditional& conditional) const {
    conditional.ranges = openRanges();
    command.kernel = "a conditional node";
    command.mayBeHeld = false;
    onCard(Kind::Kernel, [conditional = std::move(conditional)](Command& running, Device& card) {
      return executeConditional(conditional, card, running);
    });
  }

  void operator()(Copy& copy) const {
    command.mayBeHeld = copy.isWithinDevice;
    onCard(Kind::Copy,
           [copy = std::move(copy)](Command& running, Device& card) { return executeCopy(copy, card, running); });
  }

  void operator()(const Fill& fill) const {
    command.mayBeHeld = !fill.isOnHost;
    onCard(Kind::Fill, [fill](Command& running, Device& card) { return executeFill(fill, card, running); });
  }

  void operator()(const RecordEvent& /*record*/) const {
    command.work = [index = device.index](Command& running) {
      return session().timeline().recordEvent(index, running.followsUntil);
    };
  }

  void operator()(HostCall& call) const {
    command.mayBeHeld = false;
    command.work = [call = std::move(call), &device = device](Command& running) {
      // A callback is told of a fault, and a host function is left out.
      if (const cudaError_t status = device.fault; call.callback || status == cudaSuccess) {
        running.hostFunction = [call, status] {
          runCallback([&] { call.callback ? call.callback(status) : call.parameters.fn(call.parameters.userData); });
        };
      }
      return running.followsUntil;
    };
  }

  void operator()(const Allocate& allocate) const {
    if (allocate.memory) {
      allocate.memory->live = true;
      holdGraphMemory(device, allocate.memory);
    }
    command.kind = Kind::Allocate;
    command.work = [allocate](Command& running) {
      if (allocate.memory) scheduler().setAllocated(allocate.memory->allocation, true);
      useWhole(running, allocate.memory ? allocate.memory->allocation : allocate.pooled);
      return running.followsUntil;
    };
  }

  void operator()(const Release& release) const {
    require(!release.memory || std::exchange(release.memory->live, false), "the graph's memory is not allocated");
    command.kind = Kind::Free;
    command.mayBeHeld = false;
    command.work = [release](Command& running) {
      useWhole(running, release.memory ? release.memory->allocation : release.pooled);
      if (release.memory) {
        scheduler().setAllocated(release.memory->allocation, false, running.site);
      } else if (const auto block = runtime().blocks.find(release.pooled->base); block != runtime().blocks.end()) {
        releaseBlock(*block->second);
      }
      return running.followsUntil;
    };
  }
};

}  // namespace

CommandPtr issue(Operation operation, Device& device, Command command) {
  command.mayBeHeld = true;
  std::visit(Describer{command, device}, operation);
  CommandPtr issued = scheduler().add(std::move(command));
  if (const auto* record = std::get_if<RecordEvent>(&operation)) {
    record->event->point = {};
    record->event->recorded = issued;
  }
  if (const auto* run = std::get_if<RunGraph>(&operation)) run->graph->lastLaunch = issued;
  return issued;
}

Release makeRelease(void* pointer) {
  Release release{blockStartingAt(pointer).graphMemory.lock()};
  require(release.memory != nullptr, "a graph can free only memory that a graph allocated");
  return release;
}

}  // namespace warpscope::cuda

#include "frontend/opencl/commands.hpp"

#include <algorithm>
#include <list>
#include <utility>

namespace warpscope::opencl {
namespace {

struct Command {
  std::shared_ptr<Event> event;
  Events waitList;
  Enqueue::Work work;

  Queue& queue() const { return *event->queue; }
  bool isInOrder() const { return (queue().properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
  bool holdsBackLater() const { return isInOrder() || event->type == CL_COMMAND_BARRIER; }
  /// A marker or a barrier with no list waits for all that came before it.
  bool awaitsEarlier() const { return isInOrder() || (!work && waitList.empty()); }
};

/// The commands of all queues that cannot run yet, oldest first.
std::list<Command> waiting;

cl_int perform(const Command& command) {
  Event& event = *command.event;
  if (std::ranges::any_of(command.waitList, [](const auto& awaited) { return awaited->status < 0; })) {
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  try {
    if (command.work) event.endedAt = command.work(event.startedAt);
    // Its engine may have been busy with another queue's work.
    event.startedAt = std::clamp(timeline().lastStart(), event.startedAt, event.endedAt);
    return CL_COMPLETE;
  } catch (const Enqueue::Fault&) {
    command.queue().hasFault = true;
    if (const auto& notify = event.context->notify) {
      afterCall([notify] { notify("CL_OUT_OF_RESOURCES: a kernel faulted; warpscope's report has the cause"); });
    }
    return CL_OUT_OF_RESOURCES;
  }
}

void run(const Command& command) {
  Event& event = *command.event;
  Queue& queue = command.queue();
  double start = std::max(timeline().hostTime(), command.awaitsEarlier() ? queue.busyUntil : queue.closedUntil);
  for (const auto& awaited : command.waitList) start = std::max(start, awaited->endedAt);
  event.startedAt = event.endedAt = start;
  endEvent(event, perform(command));
  queue.busyUntil = std::max(queue.busyUntil, event.endedAt);
  if (command.holdsBackLater()) queue.closedUntil = event.endedAt;
}

bool isReady(std::list<Command>::const_iterator command) {
  return std::ranges::all_of(command->waitList, &Event::hasEnded) &&
         std::none_of(waiting.cbegin(), command, [&](const Command& earlier) {
           return &earlier.queue() == &command->queue() && (earlier.holdsBackLater() || command->awaitsEarlier());
         });
}

/// A command only waits for older ones, so one pass is enough.
void runReadyCommands(std::list<Command>::iterator next) {
  while (next != waiting.end()) {
    if (isReady(next)) {
      const Command command = std::move(*next);
      next = waiting.erase(next);
      run(command);
    } else {
      ++next;
    }
  }
}

/// NVIDIA's driver tells of a kernel's fault in the same way. The report has the cause.
void requireNoFault(Queue& queue) {
  if (std::exchange(queue.hasFault, false)) throw ApiError{CL_OUT_OF_RESOURCES};
}

}  // namespace

void runUnblockedCommands() { runReadyCommands(waiting.begin()); }

Enqueue::Enqueue(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* event)
    : queue_(Queue::from(queue)),
      waitList_(eventsFrom(waitCount, waitList, CL_INVALID_EVENT_WAIT_LIST, CL_INVALID_EVENT_WAIT_LIST)),
      event_(event) {
  for (const auto& awaited : waitList_) queue_->context->requireOwns(*awaited);
}

void Enqueue::submit(cl_command_type type, Work work, bool blocking) {
  const auto event = std::make_shared<Event>();
  event->context = queue_->context;
  event->queue = queue_;
  event->type = type;
  event->queuedAt = timeline().hostTime();
  runReadyCommands(waiting.insert(waiting.end(), {event, std::move(waitList_), std::move(work)}));
  if (blocking) {
    waitFor({event});
    requireNoFault(*queue_);
  }
  if (event_ != nullptr) *event_ = event->publish();
}

}  // namespace warpscope::opencl

#include "frontend/opencl/commands.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "frontend/opencl/mappings.hpp"

namespace warpscope::opencl {
namespace {

constexpr streams::Advice kAdvice{
    .betweenStreams =
        "Put the event of the command in {earlier} into the wait list of the one in {later}, or call `clFinish` on "
        "{earlier} between the two.",
    .forHost = "Wait first: call `clFinish` on {earlier}, or `clWaitForEvents` on the command's event.",
    .withinStream =
        "The queue is out of order. Put the first command's event into the second's wait list, or call "
        "`clEnqueueBarrierWithWaitList` between the two.",
    .terms = {KernelLanguage::OpenCl}};

size_t queuesMade = 0;

bool isInOrder(const Queue& queue) { return (queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }

cl_int perform(Event& event, const Events& waitList, const Enqueue::Work& work, Command& command) {
  if (std::ranges::any_of(waitList, [](const auto& awaited) { return awaited->status != CL_COMPLETE; })) {
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  try {
    if (work) event.endedAt = work(event.startedAt, command);
    reportUseOfMappings(command);
    // Its engine may have been busy with another queue's work.
    event.startedAt = std::clamp(timeline().lastStart(), event.startedAt, event.endedAt);
    return CL_COMPLETE;
  } catch (const Enqueue::Fault&) {
    event.queue->hasFault = true;
    if (const auto& notify = event.context->notify) {
      afterCall([notify] { notify("CL_OUT_OF_RESOURCES: a kernel faulted; warpscope's report has the cause"); });
    }
    return CL_OUT_OF_RESOURCES;
  }
}

/// NVIDIA's driver tells of a kernel's fault in the same way. The report has the cause.
void requireNoFault(Queue& queue) {
  if (std::exchange(queue.hasFault, false)) throw ApiError{CL_OUT_OF_RESOURCES};
}

Command::Kind kindOf(cl_command_type type) {
  switch (type) {
    case CL_COMMAND_NDRANGE_KERNEL:
    case CL_COMMAND_TASK: return Command::Kind::Kernel;
    case CL_COMMAND_FILL_BUFFER:
    case CL_COMMAND_FILL_IMAGE: return Command::Kind::Fill;
    case CL_COMMAND_MAP_BUFFER:
    case CL_COMMAND_MAP_IMAGE: return Command::Kind::Map;
    case CL_COMMAND_UNMAP_MEM_OBJECT: return Command::Kind::Unmap;
    case CL_COMMAND_MARKER:
    case CL_COMMAND_BARRIER:
    case CL_COMMAND_MIGRATE_MEM_OBJECTS: return Command::Kind::Marker;
    default: return Command::Kind::Copy;
  }
}

}  // namespace

std::shared_ptr<const streams::Stream> labelNewQueue() {
  return std::make_shared<streams::Stream>(
      streams::Stream{fmt::format("queue {}", ++queuesMade), &kAdvice, callSite()});
}

Enqueue::Enqueue(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* event)
    : queue_(Queue::from(queue)),
      waitList_(eventsFrom(waitCount, waitList, CL_INVALID_EVENT_WAIT_LIST, CL_INVALID_EVENT_WAIT_LIST)),
      event_(event) {
  for (const auto& awaited : waitList_) queue_->context->requireOwns(*awaited);
}

void Enqueue::submit(cl_command_type type, Work work, bool blocking, Command command) {
  Queue& queue = *queue_;
  const auto event = std::make_shared<Event>();
  event->context = queue.context;
  event->queue = queue_;
  event->type = type;
  event->queuedAt = timeline().hostTime();

  command.kind = kindOf(type);
  command.stream = queue.label;
  command.site = callSite();
  command.mayOverlap = queuesMade > 1 || !isInOrder(queue) || isAnythingMapped();
  command.mayBeHeld |= command.kind == Command::Kind::Marker;
  command.after = {queue.lastBarrier};
  for (const auto& awaited : waitList_) command.after.push_back(awaited->command);
  // A marker or a barrier with no list waits for all that came before it.
  const bool awaitsEarlier = isInOrder(queue) || (!work && waitList_.empty());
  if (awaitsEarlier) command.after.insert(command.after.end(), queue.sinceBarrier.begin(), queue.sinceBarrier.end());
  command.work = [event, waitList = std::move(waitList_), work = std::move(work)](Command& running) {
    event->startedAt = event->endedAt = std::max(running.issuedAt, running.followsUntil);
    endEvent(*event, perform(*event, waitList, work, running), running);
    return event->endedAt;
  };
  event->command = scheduler().add(std::move(command));

  if (awaitsEarlier) queue.sinceBarrier.clear();
  if (isInOrder(queue) || type == CL_COMMAND_BARRIER) {
    queue.lastBarrier = event->command;
  } else {
    queue.sinceBarrier.push_back(event->command);
    if (std::has_single_bit(queue.sinceBarrier.size()))
      std::erase_if(queue.sinceBarrier, [](const CommandPtr& earlier) { return scheduler().isAwaited(*earlier); });
  }
  scheduler().run();
  if (blocking) {
    waitFor({event});
    requireNoFault(queue);
  }
  if (event_ != nullptr) *event_ = event->publish();
}

}  // namespace warpscope::opencl

#include <algorithm>
#include <utility>

#include "frontend/opencl/commands.hpp"

namespace warpscope::opencl {
namespace {

cl_ulong timestamp(double seconds) {
  // Programs take a time of 0 for a failure.
  constexpr cl_ulong kFirstNanosecond = 1'000'000'000;
  return kFirstNanosecond + static_cast<cl_ulong>(seconds * 1e9);
}

constexpr streams::Advice kAdviceForUserEvents{
    .forHost = "Call `clSetUserEventStatus` before waiting for the commands that the event holds back."};

CommandPtr makeGate() {
  static const auto label = std::make_shared<streams::Stream>(streams::Stream{"the host", &kAdviceForUserEvents});
  return scheduler().add({.kind = Command::Kind::Gate, .stream = label, .site = callSite()});
}

/// A query that finds a command complete is a wait for it.
cl_int statusSeenNow(const Event& event) {
  if (!event.queue || scheduler().query({&event.command, 1})) return event.status;
  if (!event.hasEnded()) return event.command->wasSetAside ? CL_RUNNING : CL_QUEUED;
  return timeline().hostTime() < event.startedAt ? CL_SUBMITTED : CL_RUNNING;
}

}  // namespace

void endEvent(Event& event, cl_int status, Command& command) {
  event.status = status;
  command.isSeenByHost = !event.callbacks.empty();
  for (auto& callback : std::exchange(event.callbacks, {})) {
    afterCall([callback = std::move(callback), status] { callback(status); });
  }
}

void waitFor(const Events& events) {
  std::vector<CommandPtr> commands;
  for (const auto& event : events) commands.push_back(event->command);
  const bool mayHang = !std::ranges::all_of(commands, [](const CommandPtr& command) { return command->finished; });
  scheduler().waitFor(commands, mayHang ? callSite() : nullptr);
  if (std::ranges::any_of(events, [](const auto& event) { return event->status != CL_COMPLETE; })) {
    throw ApiError{CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
  }
}

Events eventsFrom(cl_uint count, const cl_event* list, cl_int badList, cl_int badEvent) {
  Events events;
  for (cl_event event : listOf(count, list, "event_wait_list", badList)) events.push_back(Event::from(event, badEvent));
  return events;
}

Events someEventsFrom(cl_uint count, const cl_event* list) {
  requirePointer(list, "event_list");
  return eventsFrom(count, list, CL_INVALID_VALUE, CL_INVALID_EVENT);
}

}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_int clWaitForEvents(cl_uint count, const cl_event* list) {
  return call([&] {
    const Events events = someEventsFrom(count, list);
    for (const auto& event : events) events.front()->context->requireOwns(*event);
    waitFor(events);
  });
}

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return create(status, [&] {
    const auto event = std::make_shared<Event>();
    event->context = Context::from(context);
    event->status = CL_SUBMITTED;
    event->command = makeGate();
    return event->publish();
  });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return call([&] {
    const auto event = Event::from(handle);
    require(!event->queue, CL_INVALID_EVENT, "the event is a command's, and not from `clCreateUserEvent`");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative, not {}", status);
    require(!event->hasEnded(), CL_INVALID_OPERATION, "the event's status has been set before");
    endEvent(*event, status, *event->command);
    scheduler().open(event->command);
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int when, void(CL_CALLBACK* notify)(cl_event, cl_int, void*),
                          void* userData) {
  return call([&] {
    const auto event = Event::from(handle);
    require(notify != nullptr, CL_INVALID_VALUE, "the callback is null");
    require(when >= CL_COMPLETE && when <= CL_SUBMITTED, CL_INVALID_VALUE,
            "a callback is for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE, not {}", when);
    // The callback may use the event after the program has released it.
    event->retain();
    const auto callback = [=](cl_int status) {
      notify(handle, status < 0 ? status : when, userData);
      clReleaseEvent(handle);
    };
    if (event->status > when) {
      event->callbacks.emplace_back(callback);
    } else {
      // The callback may tell any thread that the command is done.
      if (when == CL_COMPLETE) scheduler().noteSeen(*event->command);
      afterCall([callback, status = event->status] { callback(status); });
    }
  });
}

cl_int clRetainEvent(cl_event event) {
  return call([&] { Event::from(event)->retain(); });
}

cl_int clReleaseEvent(cl_event event) {
  return call([&] { Event::from(event)->release(); });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info query, size_t room, void* value, size_t* size) {
  return call([&] {
    const auto event = Event::from(handle);
    const Answer answer(room, value, size);
    switch (query) {
      case CL_EVENT_COMMAND_QUEUE: return answer(event->queue ? event->queue->handle() : nullptr);
      case CL_EVENT_CONTEXT: return answer(event->context->handle());
      case CL_EVENT_COMMAND_TYPE: return answer(event->type);
      case CL_EVENT_COMMAND_EXECUTION_STATUS: return answer(statusSeenNow(*event));
      case CL_EVENT_REFERENCE_COUNT: return answer(event->references());
      default: Answer::unknown(query);
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info query, size_t room, void* value, size_t* size) {
  return call([&] {
    const auto event = Event::from(handle);
    const Answer answer(room, value, size);
    require(event->queue != nullptr, CL_PROFILING_INFO_NOT_AVAILABLE, "a user event has no times");
    require((event->queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0, CL_PROFILING_INFO_NOT_AVAILABLE,
            "the queue was made without CL_QUEUE_PROFILING_ENABLE");
    if (!scheduler().isAwaited(*event->command) && scheduler().checks()) {
      scheduler().findings().forTime(*event->command, "clGetEventProfilingInfo", callSite(),
                                     "Call `clWaitForEvents` on that event first.");
      if (statusSeenNow(*event) > CL_COMPLETE) throw ApiError{CL_PROFILING_INFO_NOT_AVAILABLE};
    }
    require(statusSeenNow(*event) == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
    switch (query) {
      case CL_PROFILING_COMMAND_QUEUED:
      case CL_PROFILING_COMMAND_SUBMIT: return answer(timestamp(event->queuedAt));
      case CL_PROFILING_COMMAND_START: return answer(timestamp(event->startedAt));
      case CL_PROFILING_COMMAND_END:
      case CL_PROFILING_COMMAND_COMPLETE: return answer(timestamp(event->endedAt));
      default: Answer::unknown(query);
    }
  });
}

#pragma once

#include "frontend/opencl/objects.hpp"

/// A command runs inside the call that enqueues it, unless it waits for a user event: then it runs inside the call
/// that sets that event. Its times are those of the simulated clock.
namespace warpscope::opencl {

struct Event;

struct Queue : ObjectOf<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
  static constexpr std::string_view kNoun = "command queue";

  std::shared_ptr<Context> context;
  cl_device_id device = nullptr;
  cl_command_queue_properties properties = 0;

  double busyUntil = 0;    ///< When all that has run so far ends.
  double closedUntil = 0;  ///< When the last barrier ends. In an in-order queue, every command is one.
  bool hasFault = false;   ///< A kernel faulted, and no call has said so yet.
};

struct Event : ObjectOf<Event, cl_event, CL_INVALID_EVENT> {
  static constexpr std::string_view kNoun = "event";

  std::shared_ptr<Context> context;
  std::shared_ptr<Queue> queue;  ///< Null for a user event.
  cl_command_type type = CL_COMMAND_USER;
  cl_int status = CL_QUEUED;
  double queuedAt = 0, startedAt = 0, endedAt = 0;
  std::vector<std::function<void(cl_int status)>> callbacks;  ///< For when it has ended.

  bool hasEnded() const { return status <= CL_COMPLETE; }
};

using Events = std::vector<std::shared_ptr<Event>>;

Events eventsFrom(cl_uint count, const cl_event* list, cl_int badList, cl_int badEvent);
/// For the calls whose list may not be empty.
Events someEventsFrom(cl_uint count, const cl_event* list);
void endEvent(Event& event, cl_int status);
/// Fails if one of them did.
void waitFor(const Events& events);
/// After a user event has ended.
void runUnblockedCommands();

/// What every clEnqueue call is given.
class Enqueue {
 public:
  /// Does the work, and gives the time at which it ends if it starts at `start`.
  using Work = std::function<double(double start)>;
  /// Thrown by the work of a kernel that a card would have stopped.
  struct Fault {};

  Enqueue(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* event);

  Queue& queue() const { return *queue_; }
  size_t device() const { return indexOf(queue_->device); }

  void submit(cl_command_type type, Work work, bool blocking = false);

 private:
  std::shared_ptr<Queue> queue_;
  Events waitList_;
  cl_event* event_;
};

}  // namespace warpscope::opencl

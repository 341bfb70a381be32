#pragma once

#include "frontend/opencl/objects.hpp"

/// Queues and events, as the scheduler's commands. Their times are those of the simulated clock.
namespace warpscope::opencl {

using streams::Command;
using streams::CommandPtr;

struct Event;

struct Queue : ObjectOf<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
  static constexpr std::string_view kNoun = "command queue";

  std::shared_ptr<Context> context;
  cl_device_id device = nullptr;
  cl_command_queue_properties properties = 0;

  std::shared_ptr<const streams::Stream> label;
  CommandPtr lastBarrier;                ///< In an in-order queue, every command is one.
  std::vector<CommandPtr> sinceBarrier;  ///< Those that a marker must wait for beside that.
  bool hasFault = false;                 ///< A kernel faulted, and no call has said so yet.
};

struct Event : ObjectOf<Event, cl_event, CL_INVALID_EVENT> {
  static constexpr std::string_view kNoun = "event";

  std::shared_ptr<Context> context;
  std::shared_ptr<Queue> queue;  ///< Null for a user event.
  cl_command_type type = CL_COMMAND_USER;
  CommandPtr command;
  cl_int status = CL_QUEUED;  ///< The program sees its end only when the simulated time has come.
  double queuedAt = 0, startedAt = 0, endedAt = 0;
  std::vector<std::function<void(cl_int status)>> callbacks;  ///< For when it has ended.

  bool hasEnded() const { return status <= CL_COMPLETE; }
};

using Events = std::vector<std::shared_ptr<Event>>;

Events eventsFrom(cl_uint count, const cl_event* list, cl_int badList, cl_int badEvent);
/// For the calls whose list may not be empty.
Events someEventsFrom(cl_uint count, const cl_event* list);
void endEvent(Event& event, cl_int status, Command& command);
/// Fails if one of them did.
void waitFor(const Events& events);
/// How findings name the queue that the program is making.
std::shared_ptr<const streams::Stream> labelNewQueue();

/// What every clEnqueue call is given.
class Enqueue {
 public:
  /// Does the work, adds to the command's footprint, and gives the time at which it ends if it starts at `start`.
  using Work = std::function<double(double start, Command& command)>;
  /// Thrown by the work of a kernel that a card would have stopped.
  struct Fault {};

  Enqueue(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* event);

  Queue& queue() const { return *queue_; }
  size_t device() const { return indexOf(queue_->device); }

  /// `command` has what only the caller can tell the scheduler.
  void submit(cl_command_type type, Work work, bool blocking = false, Command command = {});

 private:
  std::shared_ptr<Queue> queue_;
  Events waitList_;
  cl_event* event_;
};

}  // namespace warpscope::opencl

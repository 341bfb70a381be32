#include "frontend/opencl/commands.hpp"

namespace warpscope::opencl {
namespace {

void requireQueueProperties(cl_command_queue_properties properties) {
  require((properties & ~(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)) == 0, CL_INVALID_VALUE,
          "{:#x} has bits that are not properties of a queue in OpenCL 1.2", properties);
}

cl_command_queue makeQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties) {
  const auto queue = std::make_shared<Queue>();
  queue->context = Context::from(context);
  queue->context->requireDevice(device);
  requireQueueProperties(properties);
  queue->device = device;
  queue->properties = properties;
  queue->label = labelNewQueue();
  return queue->publish();
}

}  // namespace
}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* status) {
  return create(status, [&] { return makeQueue(context, device, properties); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* status) {
  return create(status, [&] {
    cl_command_queue_properties bits = 0;
    for (; properties != nullptr && properties[0] != 0; properties += 2) {
      require(properties[0] == CL_QUEUE_PROPERTIES, CL_INVALID_VALUE, "{:#x} is not a supported property",
              properties[0]);
      bits = properties[1];
    }
    require((bits & CL_QUEUE_ON_DEVICE) == 0, CL_INVALID_QUEUE_PROPERTIES, "there are no queues on the device");
    return makeQueue(context, device, bits);
  });
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties* before) {
  return call([&] {
    const auto queue = Queue::from(handle);
    requireQueueProperties(properties);
    if (before != nullptr) *before = queue->properties;
    queue->properties = enable != CL_FALSE ? queue->properties | properties : queue->properties & ~properties;
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
  return call([&] { Queue::from(queue)->retain(); });
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  return call([&] {
    const auto released = Queue::from(queue);
    released->release();
    // A driver lets a queue's work finish before it destroys the queue.
    if (released->references() == 0) scheduler().flushAllOutput();
  });
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info query, size_t room, void* value,
                             size_t* size) {
  return call([&] {
    const auto queue = Queue::from(handle);
    const Answer answer(room, value, size);
    switch (query) {
      case CL_QUEUE_CONTEXT: return answer(queue->context->handle());
      case CL_QUEUE_DEVICE: return answer(queue->device);
      case CL_QUEUE_REFERENCE_COUNT: return answer(queue->references());
      case CL_QUEUE_PROPERTIES: return answer(queue->properties);
      default: Answer::unknown(query);
    }
  });
}

cl_int clFlush(cl_command_queue queue) {
  return call([&] { Queue::from(queue); });
}

cl_int clFinish(cl_command_queue queue) {
  return call([&] { Enqueue(queue, 0, nullptr, nullptr).submit(CL_COMMAND_MARKER, {}, true); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return call([&] { Enqueue(queue, waitCount, waits, event).submit(CL_COMMAND_MARKER, {}); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return call([&] { Enqueue(queue, waitCount, waits, event).submit(CL_COMMAND_BARRIER, {}); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return call([&] {
    Enqueue command(queue, 0, nullptr, event);
    requirePointer(event, "event");
    command.submit(CL_COMMAND_MARKER, {});
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return call([&] { Enqueue(queue, 0, nullptr, nullptr).submit(CL_COMMAND_BARRIER, {}); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return call([&] {
    someEventsFrom(count, events);
    Enqueue(queue, count, events, nullptr).submit(CL_COMMAND_BARRIER, {});
  });
}

#include <image_layout.h>

#include <algorithm>

#include "frontend/opencl/buffer_access.hpp"
#include "frontend/opencl/commands.hpp"
#include "frontend/opencl/host_pointers.hpp"
#include "frontend/opencl/ranges.hpp"
#include "frontend/session/unwritten_bytes.hpp"
#include "sim/base/text.hpp"
#include "sim/streams/recorder.hpp"

namespace warpscope::opencl {
namespace {

using MemoryObjects = std::vector<std::shared_ptr<MemoryObject>>;

void requireArguments(const KernelObject& kernel, cl_device_id device) {
  const DeviceProfile& card = profileOf(device);
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const Parameter& parameter = kernel.signature.parameters[i];
    require(kernel.arguments[i].isSet, CL_INVALID_KERNEL_ARGS, "argument {} of `{}`, `{}`, has not been set", i,
            kernel.signature.name, parameter.name);
    const auto object = parameter.kind == Parameter::Kind::Constant ? kernel.arguments[i].memory.lock() : nullptr;
    if (object && object->size > card.constantMemoryBytes) {
      warnOfCall(
          fmt::format("`{}` is `__constant` and has {} bytes, where the {} promises {}. NVIDIA's driver runs it all "
                      "the same; others fail with CL_OUT_OF_RESOURCES",
                      parameter.name, grouped(object->size), card.name, grouped(card.constantMemoryBytes)),
          "Declare the argument `__global const`.");
    }
  }
  // A card's driver takes a byte or more for itself from a kernel that has `__local` arguments.
  const bool hasLocalArguments =
      std::ranges::any_of(kernel.arguments, [](const auto& given) { return given.localBytes != 0; });
  const size_t localBytes = kernel.localBytes(device), room = card.maxSharedBytesPerBlock - (hasLocalArguments ? 1 : 0);
  require(localBytes <= room, CL_OUT_OF_RESOURCES,
          "`{}` needs {} bytes of local memory, and the {} gives a work-group {}", kernel.signature.name,
          grouped(localBytes), card.name, grouped(room));
}

void reportOutsideImage(SystemCall& call) {
  ImageLayout image{};
  if (!call.read(std::as_writable_bytes(std::span(&image, 1)), call.argument<DeviceAddress>(0))) return;
  const bool isWrite = call.argument<int>(4) != 0;
  call.report({.kind = FindingKind::OutOfBounds,
               .message = fmt::format("{} of texel ({}, {}, {}), outside an image of {}x{}x{}",
                                      isWrite ? "write" : "read", call.argument<int>(1), call.argument<int>(2),
                                      call.argument<int>(3), image.width, image.height, image.slices),
               .fix = isWrite ? "Guard the write: the global size is often larger than the image."
                              : "Guard the read, or use a sampler that clamps, such as CLK_ADDRESS_CLAMP_TO_EDGE."});
}

BufferAccess accessTo(const MemoryObject* object) {
  if (object == nullptr || object->image) return BufferAccess::Any;
  if ((object->flags & CL_MEM_READ_ONLY) != 0) return BufferAccess::ReadOnly;
  return (object->flags & CL_MEM_WRITE_ONLY) != 0 ? BufferAccess::WriteOnly : BufferAccess::Any;
}

/// A kernel with the arguments that it had when it was enqueued.
class BoundKernel {
 public:
  BoundKernel(const KernelObject& kernel, cl_device_id device, const Range& range)
      : executable_(kernel.program->builds[device].executable),
        kernel_(kernel.load(device)),
        device_(indexOf(device)),
        grid_(range.grid()),
        block_(range.block()),
        parameters_(kernel_.parameterBytes) {
    MemoryObjects objects;
    for (const KernelObject::Argument& argument : kernel.arguments) {
      const auto& object = objects.emplace_back(argument.memory.lock());
      accesses_.push_back(accessTo(object.get()));
      if (object && object->hostPointer) object->hostPointer->upload(device_);
      if (object && std::ranges::count(objects_, object) == 0) objects_.push_back(object);
    }
    std::ranges::copy_if(objects_, std::back_inserter(staged_), [&](const auto& object) { return isStaged(*object); });
    size_t index = 0;
    for (; index < objects.size(); ++index) {
      const auto& object = objects[index];
      set(index, kernel.arguments[index].bytes);
      if (object && !object->image && !isStaged(*object)) setWord(index, object->address());
    }
    for (const size_t offset : range.offset) setWord(index++, offset);
    setWord(index, range.dimensions);
  }

  /// What the scheduler needs to know beforehand.
  Command describe() const {
    return {.kernel = kernel_.name, .mayStall = streams::mayWaitForOthers(kernel_), .mayBeHeld = true};
  }

  double operator()(double start, Command& command) const {
    Session& session = Session::instance();
    session.gpu(device_).addSystemCall("__warpscope_outside_image", reportOutsideImage);
    for (const auto& object : objects_) {
      if (object->hostPointer) object->hostPointer->noteKernel();
    }
    LaunchHooks hooks = scheduler().hooksFor(command);
    if (session.options().analysis == AnalysisLevel::All) hooks = checkingBufferAccess(std::move(hooks), accesses_);
    bool copied = true;
    for (const auto& part : staged_) copied &= session.memory().copy(part->proxy->base, part->address(), part->size);
    const LaunchOutcome outcome = session.launch(
        device_, kernel_, {.grid = grid_, .block = block_, .parameters = parameters_, .hooks = std::move(hooks)});
    if (!staged_.empty()) moveUsesToParents(command.footprint);
    for (const auto& part : staged_) {
      copied &= session.memory().copy(part->address(), part->proxy->base, part->size);
      if (isHostVisible(*part->allocation))
        handOverBytes(*part->proxy, part->proxy->base, part->size, command.site, "reaches the host's buffer");
    }
    if (outcome.fault != LaunchFault::None || !copied) throw Enqueue::Fault{};
    return session.timeline().runKernel(device_, start, outcome.estimatedSeconds, grid_.count());
  }

 private:
  void set(size_t index, std::span<const std::byte> bytes) {
    const KernelParameter& parameter = kernel_.parameters.at(index);
    std::copy_n(bytes.begin(), std::min<size_t>(bytes.size(), parameter.size), parameters_.begin() + parameter.offset);
  }
  void setWord(size_t index, uint64_t word) { set(index, std::as_bytes(std::span(&word, 1))); }

  /// The kernel's uses of a sub-buffer's copy are uses of the buffer.
  void moveUsesToParents(streams::Footprint& footprint) const {
    for (streams::Use& use : footprint.takeUses()) {
      const auto part = std::ranges::find(staged_, use.allocation, &MemoryObject::proxy);
      if (part != staged_.end()) {
        use.bytes = use.bytes.movedBy((*part)->address() - use.allocation->base);
        use.allocation = (*part)->allocation;
      }
      footprint.add(use);
    }
  }

  /// A kernel works on a copy of a sub-buffer, which has bounds of its own, unless another argument shares its bytes.
  bool isStaged(const MemoryObject& part) const {
    return part.parent && !part.image && std::ranges::none_of(objects_, [&](const auto& other) {
             return other.get() != &part && other->address() < part.address() + part.size &&
                    part.address() < other->address() + other->size;
           });
  }

  std::shared_ptr<Executable> executable_;
  const Kernel& kernel_;
  size_t device_;
  Dim3 grid_, block_;
  std::vector<std::byte> parameters_;
  MemoryObjects objects_, staged_;
  std::vector<BufferAccess> accesses_;
};

void enqueueKernel(Enqueue command, cl_command_type type, cl_kernel handle, Range range, const size_t* local) {
  const auto kernel = KernelObject::from(handle);
  cl_device_id device = command.queue().device;
  command.queue().context->requireOwns(*kernel);
  requireArguments(*kernel, device);
  // OpenCL 1.2 refuses a global size of 0, but NVIDIA's driver and the later versions run nothing.
  if (std::ranges::count(range.global, 0) != 0) {
    warnOfCall(fmt::format("`{}` does not run, since its global size is 0", kernel->signature.name),
               "Skip the launch when there is no work: other platforms of OpenCL 1.2 refuse it.");
    return command.submit(type, [](double start, Command& /*nothing*/) { return start; });
  }
  setLocalSize(range, local, *kernel, device);
  BoundKernel bound(*kernel, device, range);
  Command described = bound.describe();
  command.submit(type, std::move(bound), false, std::move(described));
}

}  // namespace
}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waitCount, const cl_event* waits,
                              cl_event* event) {
  return call([&] {
    enqueueKernel({queue, waitCount, waits, event}, CL_COMMAND_NDRANGE_KERNEL, kernel,
                  rangeFrom(dimensions, offset, global), local);
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waits,
                     cl_event* event) {
  const size_t one = 1;
  return call([&] { enqueueKernel({queue, waitCount, waits, event}, CL_COMMAND_TASK, kernel, {}, &one); });
}

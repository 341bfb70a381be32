#include "frontend/cuda/runtime/device_runtime.hpp"

#include <deque>
#include <utility>

#include "frontend/cuda/runtime/copy_checks.hpp"
#include "sim/base/text.hpp"
#include "sim/exec/device_heap.hpp"
#include "sim/streams/child_grids.hpp"

namespace warpscope::cuda {
namespace {

constexpr uint64_t kTailLaunchStream = 3, kFireAndForgetStream = 4;
constexpr size_t kMaxSynchronizationDepth = 24;
constexpr size_t kMaxParameterBufferBytes = 32764;

/// A thread's block, and its place there.
using ThreadId = std::pair<uint64_t, uint32_t>;

ThreadId threadOf(const SystemCall& call) { return {call.blockIndex(), call.threadIndex()}; }

constexpr streams::Advice kAdviceInKernel{
    .betweenStreams =
        "A child grid runs beside its parent, and sees only what its block did before the launch. Write what it reads "
        "before the launch, with `__syncthreads()` between. Move the code that needs its results into a kernel that is "
        "launched into `cudaStreamTailLaunch`.",
    .withinStream =
        "Children wait for each other only within one stream, and each block has a default stream of its own. Launch "
        "both into one stream, or the later one into `cudaStreamTailLaunch`."};

/// A launch of the host's whose kernel makes calls.
struct Root {
  LaunchHooks hooks;
  std::optional<streams::Family> family;  ///< Empty if nothing is checked. Then all the commands below are null.
};

/// Something that a kernel has asked for. An empty operation only gives order.
struct Work {
  Operation operation;
  CommandPtr command;
  CommandPtr completion;  ///< Of a grid: it follows the grid and all that the grid has launched.
};

/// A grid that is running, and the work that its threads have asked for.
struct Parent {
  Root& root;
  const Launch& launch;
  Seconds time;
  size_t depth;
  std::optional<streams::FamilyGrid> grid;
  std::deque<Work> children, tail;
  std::map<std::pair<uint64_t, uint64_t>, CommandPtr> streamEnds;  ///< By handle, and by block for a default stream.
  std::map<uint64_t, CommandPtr> events;
  std::vector<CommandPtr> launched;  ///< The ends of all its children.
  std::map<uint64_t, std::vector<CommandPtr>> launchedByBlock;
  std::map<DeviceAddress, Launch> described;  ///< By parameter buffer, until they are launched.
  size_t pendingLaunches = 0;                 ///< Among `children`.
  std::map<ThreadId, cudaError_t> lastErrors;
  std::map<ThreadId, ApiError> unretrievedLaunches;

  Device& device() const { return *launch.function.device; }
};

/// The innermost. Its launch holds the call lock, and system calls take turns.
Parent* parent = nullptr;

void reportUnretrievedLaunch(const Parent& grid) {
  if (grid.unretrievedLaunches.empty()) return;
  const ApiError& first = grid.unretrievedLaunches.begin()->second;
  session().addHostFinding({.kind = FindingKind::InvalidLaunch,
                            .message = first.why,
                            .notes = {"a thread of a kernel made that launch, and never calls cudaGetLastError"},
                            .fix = first.fix,
                            .kernel = grid.launch.function.kernel->name},
                           grid.launch.site, "its parent is launched here");
}

bool makesCalls(const Launch& launch) { return streams::callsHostFunction(*launch.function.kernel, "cuda"); }

/// Runs a grid, and puts what it has launched at the front of `work`.
Seconds runParent(const Work& next, std::deque<Work>& work, Root& root, Seconds time) {
  const auto& launch = std::get<Launch>(next.operation);
  Parent grid{root, launch, time, parent ? parent->depth + 1 : 0};
  LaunchHooks hooks = root.hooks;
  if (root.family) {
    grid.grid.emplace(*root.family, next.command, makesCalls(launch));
    hooks.observe = [&](const warpscope::Launch& facts) { return grid.grid->observe(facts); };
  }
  struct Restore {
    Parent* outer;
    ~Restore() { parent = outer; }
  };
  const Restore restore{std::exchange(parent, &grid)};
  time = runGrid(launch, time, std::move(hooks));
  reportUnretrievedLaunch(grid);

  if (root.family) {
    std::vector<CommandPtr> done = std::move(grid.launched);
    done.insert(done.end(), grid.grid->ends().begin(), grid.grid->ends().end());
    // Tail launches wait for the grid and its other children, and then for each other.
    for (Work& tail : grid.tail) {
      tail.command->after = std::exchange(done, {tail.completion ? tail.completion : tail.command});
    }
    next.completion->after = std::move(done);
    work.push_front({std::monostate(), next.completion});
  }
  for (auto* list : {&grid.tail, &grid.children})
    work.insert(work.begin(), std::move_iterator(list->begin()), std::move_iterator(list->end()));
  return time;
}

/// Not recursive, since a chain of tail launches may be as long as it likes.
Seconds runAll(std::deque<Work> work, Root& root, Device& device, Seconds time) {
  while (!work.empty() && device.fault == cudaSuccess) {
    const Work next = std::move(work.front());
    work.pop_front();
    if (root.family) streams::Family::start(*next.command);
    if (std::holds_alternative<Launch>(next.operation)) {
      time = runParent(next, work, root, time);
      continue;
    }
    Command unchecked;
    Command& command = root.family ? *next.command : unchecked;
    command.followsUntil = time;
    if (const auto* copy = std::get_if<Copy>(&next.operation)) time = executeCopy(*copy, device, command);
    if (const auto* fill = std::get_if<Fill>(&next.operation)) time = executeFill(*fill, device, command);
    if (root.family) root.family->finish(next.command);
  }
  return time;
}

Work makeWork(Operation operation, const Root& root, std::vector<CommandPtr> after) {
  using Kind = Command::Kind;
  if (!root.family) return {std::move(operation)};
  if (const auto* launch = std::get_if<Launch>(&operation)) {
    CommandPtr grid = root.family->makeCommand(Kind::Kernel, std::move(after), launch->function.kernel->name);
    return {std::move(operation), std::move(grid), root.family->makeCommand(Kind::Marker, {})};
  }
  const Kind kind = std::holds_alternative<Copy>(operation)   ? Kind::Copy
                    : std::holds_alternative<Fill>(operation) ? Kind::Fill
                                                              : Kind::Marker;
  return {std::move(operation), root.family->makeCommand(kind, std::move(after))};
}

/// Children run one after another in the order of their launch, which keeps whatever order streams and events ask for.
/// Their commands say which of that order the program may count on. Gives the command that the work ends with.
CommandPtr enqueue(const SystemCall& call, Operation operation, uint64_t stream, CommandPtr awaited = nullptr) {
  if (stream == kTailLaunchStream) {
    parent->tail.push_back(makeWork(std::move(operation), parent->root, {}));
    return nullptr;
  }
  if (!parent->grid) return parent->children.emplace_back(Work{std::move(operation)}).command;
  const uint64_t block = call.blockIndex();
  CommandPtr& last = parent->streamEnds[{stream, stream < kTailLaunchStream ? block : 0}];
  const Work& work = parent->children.emplace_back(makeWork(
      std::move(operation), parent->root, {parent->grid->cut(block, call.threadIndex()), last, std::move(awaited)}));
  const CommandPtr& end = work.completion ? work.completion : work.command;
  if (stream != kFireAndForgetStream) last = end;
  parent->launched.push_back(end);
  parent->launchedByBlock[block].push_back(end);
  return end;
}

void recordEvent(SystemCall& call) {
  parent->events[call.argument<uint64_t>(0)] = enqueue(call, std::monostate(), call.argument<uint64_t>(1));
}

void waitForEvent(SystemCall& call) {
  enqueue(call, std::monostate(), call.argument<uint64_t>(0), parent->events[call.argument<uint64_t>(1)]);
}

template <typename T>
void store(SystemCall& call, const T& value) {
  require(call.write(call.argument<DeviceAddress>(0), std::as_bytes(std::span(&value, 1))),
          "the pointer for its result is invalid");
}

DeviceAddress allocate(size_t size, std::string name = {}) {
  const Memory::Handle allocation =
      session().memory().allocate(std::max<size_t>(size, 1), MemoryKind::Heap, nullptr, std::move(name));
  return allocation ? allocation->base : 0;
}

/// From a kernel and, at the following arguments, a grid, a block and shared bytes.
Launch describeLaunch(const SystemCall& call, unsigned gridArgument) {
  return {.function = functionAt(parent->launch.function, call.argument<DeviceAddress>(0)),
          .shape = {call.argument<Dim3>(gridArgument), call.argument<Dim3>(gridArgument + 1),
                    call.argument<uint32_t>(gridArgument + 2)},
          .site = parent->launch.site};
}

/// From the manual's "Pending Kernel Launches". A card starts other children while their parent runs, so only tail
/// launches are certain to fill its buffer.
void requireRoomForLaunch(SystemCall& call, uint64_t stream) {
  const size_t limit = deviceLimit(parent->device(), cudaLimitDevRuntimePendingLaunchCount);
  constexpr const char* kFix =
      "launch fewer and larger grids, or raise cudaLimitDevRuntimePendingLaunchCount with cudaDeviceSetLimit";
  if (stream == kTailLaunchStream && parent->tail.size() >= limit) {
    throw ApiError{cudaErrorLaunchPendingCountExceeded,
                   fmt::format("the launch fails: {} tail launches are pending, which is the limit", grouped(limit)),
                   kFix};
  }
  if (stream == kTailLaunchStream) return;
  if (++parent->pendingLaunches != limit + 1) return;
  call.report({.kind = FindingKind::InvalidLaunch,
               .severity = Severity::Warning,
               .message = fmt::format("this grid launches more than the {} children that may be pending at once",
                                      grouped(limit)),
               .notes = {"on a card, the launches past that many fail unless earlier children have finished by then"},
               .fix = kFix});
}

void launchChild(SystemCall& call, Launch launch, DeviceAddress buffer, uint64_t stream) {
  Memory& memory = session().memory();
  const Kernel* kernel = launch.function.kernel;
  if (kernel != nullptr) launch.parameters.resize(kernel->parameterBytes);
  const bool hasArguments = launch.parameters.empty() || memory.read(launch.parameters, buffer);
  if (const Memory::Handle held = memory.find(buffer); held && held->kind == MemoryKind::Heap) memory.release(buffer);
  if (kernel == nullptr) fail(cudaErrorInvalidDeviceFunction, "the function is not a __global__ function");
  require(hasArguments, "the parameter buffer is too small for the kernel's arguments");
  requireValidShape(launch.function, launch.shape);
  requireRoomForLaunch(call, stream);
  launch.ranges = parent->launch.ranges;
  enqueue(call, std::move(launch), stream);
}

void getParameterBufferV2(SystemCall& call) {
  Launch launch = describeLaunch(call, 1);
  const DeviceAddress buffer =
      allocate(launch.function.kernel ? launch.function.kernel->parameterBytes : kMaxParameterBufferBytes);
  parent->described[buffer] = std::move(launch);
  call.setResult(buffer);
}

void launchDeviceV2(SystemCall& call) {
  auto entry = parent->described.extract(call.argument<DeviceAddress>(0));
  require(!entry.empty(), "the buffer is not from cudaGetParameterBufferV2");
  launchChild(call, std::move(entry.mapped()), entry.key(), call.argument<uint64_t>(1));
}

void synchronizeChildren(SystemCall& call) {
  call.report({.kind = FindingKind::Legacy,
               .severity = Severity::Note,
               .message = "`cudaDeviceSynchronize` in a kernel works here, but today's CUDA toolkit (13) refuses it",
               .fix = "move what follows into a kernel of its own, and launch that into cudaStreamTailLaunch"});
  if (parent->depth >= kMaxSynchronizationDepth)
    fail(cudaErrorSyncDepthExceeded, "grids wait for their children {} levels deep", parent->depth);
  const uint64_t block = call.blockIndex();
  // What the block did before this call is still unordered with its children.
  if (parent->grid) parent->grid->cut(block, call.threadIndex());
  parent->pendingLaunches = 0;
  runAll(std::exchange(parent->children, {}), parent->root, parent->device(), parent->time);
  if (parent->grid && parent->device().fault == cudaSuccess)
    parent->grid->resumeAfter(block, std::exchange(parent->launchedByBlock[block], {}));
  if (parent->device().fault != cudaSuccess) throw ApiError{parent->device().fault};
}

void returnText(SystemCall& call, const char* text) {
  const auto bytes = std::as_bytes(std::span(text, std::strlen(text) + 1));
  DeviceAddress& copy = parent->device().errorTexts[text];
  if (copy == 0) copy = allocate(bytes.size(), "an error's text");
  call.setResult(session().memory().write(copy, bytes) ? copy : 0);
}

void returnLastError(SystemCall& call, bool clear) {
  const auto last = parent->lastErrors.find(threadOf(call));
  if (last == parent->lastErrors.end()) return call.setResult(cudaSuccess);
  call.setResult(last->second);
  parent->unretrievedLaunches.erase(last->first);
  if (clear) parent->lastErrors.erase(last);
}

void mallocOnDevice(SystemCall& call) {
  const auto size = call.argument<size_t>(1);
  const DeviceAddress address = parent->device().gpu().heap().allocate(size);
  store(call, address);
  if (address == 0) fail(cudaErrorMemoryAllocation, "the device heap has no room for {} bytes", size);
}

void freeOnDevice(SystemCall& call) {
  const auto address = call.argument<DeviceAddress>(0);
  require(address == 0 || parent->device().gpu().heap().release(address),
          "the pointer is not from cudaMalloc in a kernel");
}

void getAttribute(SystemCall& call) {
  const auto value = deviceAttribute(deviceAt(call.argument<int>(2)), call.argument<cudaDeviceAttr>(1));
  require(value.has_value(), "there is no such attribute");
  store(call, *value);
}

void setConditional(SystemCall& call) {
  const auto condition = runtime().conditions.find(call.argument<cudaGraphConditionalHandle>(0));
  require(condition != runtime().conditions.end(), "the handle is not from cudaGraphConditionalHandleCreate");
  condition->second = call.argument<unsigned>(1);
}

void destroyHandle(SystemCall& /*call*/) {}
void createHandle(SystemCall& call) { store(call, newHandleNumber()); }

struct DeviceCall {
  const char* name;  ///< Without "cuda".
  void (*handler)(SystemCall&);
  bool returnsStatus = true;
};

constexpr DeviceCall kDeviceCalls[] = {
    {"GetParameterBuffer", [](SystemCall& call) { call.setResult(allocate(call.argument<size_t>(1))); }, false},
    {"GetParameterBufferV2", getParameterBufferV2, false},
    {"LaunchDevice",
     [](SystemCall& call) {
       launchChild(call, describeLaunch(call, 2), call.argument<DeviceAddress>(1), call.argument<uint64_t>(5));
     }},
    {"LaunchDeviceV2", launchDeviceV2},
    {"DeviceSynchronize", synchronizeChildren},
    {"GetLastError", [](SystemCall& call) { returnLastError(call, true); }, false},
    {"PeekAtLastError", [](SystemCall& call) { returnLastError(call, false); }, false},
    {"GetErrorName", [](SystemCall& call) { returnText(call, cudaGetErrorName(call.argument<cudaError_t>(0))); },
     false},
    {"GetErrorString", [](SystemCall& call) { returnText(call, cudaGetErrorString(call.argument<cudaError_t>(0))); },
     false},
    {"GetDevice", [](SystemCall& call) { store(call, parent->device().ordinal); }},
    {"GetDeviceCount", [](SystemCall& call) { store(call, static_cast<int>(devicesInView().size())); }},
    {"DeviceGetAttribute", getAttribute},
    {"DeviceGetLimit",
     [](SystemCall& call) { store(call, deviceLimit(parent->device(), call.argument<cudaLimit>(1))); }},
    {"RuntimeGetVersion", [](SystemCall& call) { store(call, int{CUDART_VERSION}); }},
    {"Malloc", mallocOnDevice},
    {"Free", freeOnDevice},
    {"MemcpyAsync",
     [](SystemCall& call) {
       enqueue(call, makeKernelsCopy(call.argument<void*>(0), call.argument<void*>(1), call.argument<size_t>(2)),
               call.argument<uint64_t>(4));
     }},
    {"MemsetAsync",
     [](SystemCall& call) {
       enqueue(call, makeFill({call.argument<void*>(0), 0, call.argument<unsigned>(1), 1, call.argument<size_t>(2), 1}),
               call.argument<uint64_t>(3));
     }},
    {"StreamCreateWithFlags", createHandle},
    {"EventCreateWithFlags", createHandle},
    {"StreamDestroy", destroyHandle},
    {"StreamWaitEvent", waitForEvent},
    {"EventRecord", recordEvent},
    {"EventDestroy", destroyHandle},
    {"GraphSetConditional", setConditional, false},
};

void serveThread(const DeviceCall& entry, SystemCall& call) {
  if (parent == nullptr)
    return call.fail(
        {.message = fmt::format("`cuda{}` works only in kernels launched by the CUDA runtime", entry.name)});
  try {
    entry.handler(call);
    if (entry.returnsStatus) call.setResult(cudaSuccess);
  } catch (const ApiError& error) {
    parent->lastErrors[threadOf(call)] = error.code;
    call.setResult(error.code);
    if (error.why.empty()) return;
    const bool isLaunch = std::string_view(entry.name).starts_with("Launch");
    if (isLaunch) parent->unretrievedLaunches[threadOf(call)] = error;
    call.report({.kind = isLaunch ? FindingKind::InvalidLaunch : FindingKind::ApiError,
                 .severity = Severity::Warning,
                 .message = isLaunch ? error.why
                                     : fmt::format("`cuda{}` returned {}: {}", entry.name, cudaGetErrorName(error.code),
                                                   error.why),
                 .fix = error.fix});
  }
}

}  // namespace

void provideDeviceRuntime(Device& device) {
  if (std::exchange(device.hasDeviceRuntime, true)) return;
  for (const DeviceCall& entry : kDeviceCalls) {
    // The last two are nvcc's spellings.
    for (const char* spelling : {"cuda{}", "__cudaCDP2{}", "__cudaCDP2{}_ptsz"}) {
      device.gpu().addSystemCall(fmt::format(fmt::runtime(spelling), entry.name),
                                 [&entry](SystemCall& call) { serveThread(entry, call); });
    }
  }
}

Seconds executeLaunch(const Launch& launch, Command& command) {
  LaunchHooks hooks = scheduler().hooksFor(command);
  if (!makesCalls(launch)) return runGrid(launch, command.followsUntil, std::move(hooks));

  Root root{hooks};
  if (hooks.stalled) {
    // Other launches run meanwhile, each with parents of its own.
    root.hooks.stalled = [&](Stall stall) {
      Parent* const stalled = std::exchange(parent, nullptr);
      const bool goesOn = hooks.stalled(stall);
      parent = stalled;
      return goesOn;
    };
  }
  if (scheduler().checks()) root.family.emplace(scheduler().findings(), command, kAdviceInKernel);
  return runAll({makeWork(launch, root, {})}, root, *launch.function.device, command.followsUntil);
}

}  // namespace warpscope::cuda

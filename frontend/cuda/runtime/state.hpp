#pragma once

// All that the runtime remembers, by owner: `Runtime` for the process, `Device` for each card, and `HostThread` for
// each of the program's threads. The session's call lock guards it.

#include <array>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "frontend/cuda/runtime/call_notes.hpp"
#include "frontend/cuda/runtime/handles.hpp"
#include "frontend/cuda/runtime/managed_hints.hpp"
#include "frontend/session/session.hpp"

namespace warpscope::cuda {

using streams::Command;
using streams::CommandPtr;
using streams::Seconds;

struct Array;
struct Binary;
struct Block;
struct Capture;
struct Device;
struct Graph;
struct GraphMemory;
struct MemoryPool;
struct Symbol;
struct TextureBinding;

/// Where a stream or an event stands in a graph that is being captured.
struct CapturePoint {
  std::shared_ptr<Capture> capture;  ///< Null outside a capture.
  std::vector<cudaGraphNode_t> after;
};

struct Stream {
  static constexpr int kGreatestPriority = -5;

  Device* device = nullptr;
  unsigned flags = cudaStreamDefault;
  int priority = 0;
  uint64_t id = newHandleNumber();
  std::string name;  ///< In findings. Empty for the legacy default stream.
  HostSite createdAt = nullptr;
  std::shared_ptr<const streams::Stream> label;
  CommandPtr last;
  CapturePoint point;
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> attributes;

  bool isLegacyDefault() const;
  /// Whether it takes turns with the legacy default stream.
  bool isBlocking() const { return (flags & cudaStreamNonBlocking) == 0; }
};

struct Event {
  Device* device = nullptr;
  unsigned flags = cudaEventDefault;
  CommandPtr recorded;  ///< Null until it is recorded.
  CapturePoint point;
};

/// The part of a device that a reset puts back to how it started.
struct DeviceState {
  /// A kernel's fault spoils the device until it is reset. The program learns of it when it next waits.
  cudaError_t fault = cudaSuccess;
  bool faultSeen = false;

  std::shared_ptr<Stream> defaultStream;
  // The last command of each other stream, by its id. The default stream's last already follows those left out.
  std::map<uint64_t, CommandPtr> blockingEnds, nonBlockingEnds;

  unsigned flags = 0;
  cudaFuncCache cachePreference = cudaFuncCachePreferNone;
  cudaSharedMemConfig bankWidth = cudaSharedMemBankSizeFourByte;
  std::map<cudaLimit, size_t> limits;
  std::set<cudaLimit> limitsInUse;                  ///< A kernel that needs one has been launched, so it cannot change.
  std::set<int> peers;                              ///< By index: the devices whose memory its kernels may use.
  bool hasDeviceRuntime = false;                    ///< Its kernels can make calls of their own.
  std::map<const char*, DeviceAddress> errorTexts;  ///< The copies that such calls have returned.
};

/// The memory that a device holds for graphs.
struct GraphMemoryUse {
  std::map<std::weak_ptr<GraphMemory>, uint64_t, std::owner_less<>> held;  ///< With their sizes.
  std::array<uint64_t, cudaGraphMemAttrReservedMemHigh + 1> attributes{};

  void update();
};

/// It stays at one address, since all that is made on it points to it.
struct Device : DeviceState {
  explicit Device(int number);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  int index;         ///< Among the session's devices.
  int ordinal = -1;  ///< The number that the program knows it by.
  const DeviceProfile* profile;
  uint64_t bytesInUse = 0;
  cudaMemPool_t defaultPool = nullptr, currentPool = nullptr;
  GraphMemoryUse graphMemory;

  Gpu& gpu() const;
  /// For a call that has waited for the device, and so learns of a fault.
  void requireNoFault();
  /// Fails with `code` if the card lacks the feature that this attribute of its profile stands for.
  void requireFeature(std::string_view attribute, const char* feature, cudaError_t code = cudaErrorNotSupported) const;
  void requireNoKnownFault() const;
};

/// The graph that holds each node, which the program names by its handle alone.
struct NodeOwners {
  std::map<cudaGraphNode_t, std::weak_ptr<Graph>> graphs;
  size_t sweepAt = 0;  ///< The size at which to drop the nodes of destroyed graphs.
};

/// The devices that CUDA_VISIBLE_DEVICES shows. A program may set that until it first needs a device.
struct VisibleDevices {
  std::vector<Device*> devices;     ///< By ordinal.
  cudaError_t error = cudaSuccess;  ///< Why there are none.
};

/// A handle is good on every device, so the tables are the process's. Each object names the device that it dies with.
struct Runtime {
  std::deque<Device> devices;
  VisibleDevices visible;

  Handles<cudaStream_t, Stream> streams{"stream"};
  Handles<cudaEvent_t, Event> events{"event"};
  Handles<cudaGraph_t, Graph> graphs{"graph", cudaErrorInvalidValue};
  Handles<cudaGraphExec_t, Graph> executables{"executable graph", cudaErrorInvalidValue};
  size_t streamsMade = 0, perThreadStreamsMade = 0;
  bool hasNonBlockingStream = false;
  NodeOwners nodeOwners;
  std::map<cudaGraphConditionalHandle, unsigned> conditions;
  size_t activeCaptures = 0;  ///< Spares ordinary programs a search through their streams at every call.

  std::map<DeviceAddress, std::shared_ptr<Block>> blocks;
  ManagedHints hints;
  Handles<cudaMemPool_t, MemoryPool> pools{"memory pool", cudaErrorInvalidValue};
  Handles<cudaArray_t, Array> arrays{"array"};
  Handles<cudaMipmappedArray_t, std::vector<cudaArray_t>> mipmaps{"mipmapped array"};
  std::map<uint64_t, std::shared_ptr<TextureBinding>> textures;  ///< And surfaces.

  // What the program registered as it started, and the driver's modules.
  std::list<std::shared_ptr<Binary>> binaries;
  std::map<const void*, std::shared_ptr<Symbol>> symbols;  ///< By host address.
  std::map<const void*, cudaTextureReadMode> readModes;    ///< Of texture references, from their templates.

  CallNotes notes;
  /// Lets the driver API destroy what it made in the device's primary context.
  std::function<void(Device&)> beforeReset;
};

/// It has no destructor, so that a static destructor can still make calls.
struct HostThread {
  int device = 0;  ///< An ordinal.
  cudaStreamCaptureMode captureMode = cudaStreamCaptureModeGlobal;
  std::array<cudaStream_t, RunOptions::kMaxDevices> perThreadStreams{};
};

inline Session& session() { return Session::instance(); }
inline streams::Scheduler& scheduler() { return session().scheduler(); }
Runtime& runtime();
HostThread& hostThread();

/// The calling thread's.
Device& currentDevice();
void setCurrentDevice(const Device& device);
Device& deviceAt(int ordinal);
/// Fails if there are none.
const std::vector<Device*>& devicesInView();

/// Takes the handles of the default streams too.
std::shared_ptr<Stream> streamFor(cudaStream_t handle);

/// Destroys everything that the program made on a device, and clears its fault.
void resetDevice(Device& device);

/// The answer of cudaDeviceGetAttribute; empty for a number that is no attribute.
std::optional<int> deviceAttribute(const Device& device, cudaDeviceAttr attribute);

// As cudaDeviceGetLimit and cudaDeviceSetLimit.
size_t deviceLimit(const Device& device, cudaLimit limit);
void setDeviceLimit(Device& device, cudaLimit limit, size_t value);

/// For the flags of a device and of a context, which are the same.
void requireDeviceFlags(unsigned flags);

}  // namespace warpscope::cuda

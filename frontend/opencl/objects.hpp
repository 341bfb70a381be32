#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>

#include "frontend/opencl/call.hpp"
#include "frontend/toolchain/opencl/compiler.hpp"
#include "sim/module.hpp"

/// The objects behind the API's handles. The call lock guards them all.
namespace warpscope::opencl {

/// Every handle points at one of these, through which the loader finds this platform's functions.
struct Dispatcher {
  const cl_icd_dispatch* table;
};
const cl_icd_dispatch& dispatchTable();

using Devices = std::vector<cl_device_id>;

cl_platform_id platformHandle();
/// Null stands for the only platform.
void requirePlatform(cl_platform_id platform);
Devices devicesOfType(cl_device_type type);
size_t indexOf(cl_device_id device);
const DeviceProfile& profileOf(cl_device_id device);

// The platform and its devices give the same.
std::string versionText();
std::string extensionsText();

struct ImageLimits {
  size_t side, volumeSide, layers, bufferTexels;
};
ImageLimits imageLimitsOf(const DeviceProfile& card);
/// Of a sub-buffer's origin, in bytes.
inline constexpr size_t kBaseAlignment = 512;
uint64_t maxAllocationBytes(cl_device_id device);

/// Lives while the program holds a reference to it, or while another object or a command needs it.
class Object : public std::enable_shared_from_this<Object> {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  /// Null unless `handle` is that of a living object.
  static std::shared_ptr<Object> find(const void* handle);
  [[noreturn]] static void refuse(const void* handle, cl_int code, std::string_view noun);

  void retain();
  cl_uint references() const { return references_; }

  std::vector<std::function<void()>> destructorCallbacks;  ///< They run last to first.

 protected:
  void* address();
  void release(cl_int code, std::string_view noun);

 private:
  Dispatcher* handle_ = nullptr;
  cl_uint references_ = 0;
  std::shared_ptr<Object> self_;
};

/// `Self` has the `kNoun` that messages call it by.
template <typename Self, typename Handle, cl_int kInvalid>
struct ObjectOf : Object {
  static std::shared_ptr<Self> from(Handle handle, cl_int code = kInvalid) {
    auto object = std::dynamic_pointer_cast<Self>(find(handle));
    if (!object) refuse(handle, code, Self::kNoun);
    return object;
  }

  Handle handle() { return static_cast<Handle>(address()); }
  /// Gives the program its first reference.
  Handle publish() {
    retain();
    return handle();
  }
  void release() { Object::release(kInvalid, Self::kNoun); }

 private:
  ObjectOf() = default;
  friend Self;
};

struct Context : ObjectOf<Context, cl_context, CL_INVALID_CONTEXT> {
  static constexpr std::string_view kNoun = "context";

  Devices devices;
  std::vector<cl_context_properties> properties;
  /// The program's callback for errors that no call is there to return, if it gave one.
  std::function<void(const char* text)> notify;

  void requireDevice(cl_device_id device) const;
  /// `object` has a context, which must be this one.
  template <typename T>
  void requireOwns(const T& object) const {
    require(object.context.get() == this, CL_INVALID_CONTEXT, "the {} belongs to another context", T::kNoun);
  }
};

struct Sampler : ObjectOf<Sampler, cl_sampler, CL_INVALID_SAMPLER> {
  static constexpr std::string_view kNoun = "sampler";

  std::shared_ptr<Context> context;
  cl_bool normalized = CL_TRUE;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;

  /// As a sampler_t in a kernel.
  uint64_t bits() const;
};

/// Bytes, rows and slices; or work-items along each axis.
using Size3 = std::array<size_t, 3>;

struct ImageShape {
  cl_image_format format{};
  size_t texelBytes = 0;
  Size3 size{};  ///< In texels. An array's layers are its slices.
  size_t rowPitch = 0, slicePitch = 0;
};

class HostPointer;
struct Mapping;

struct MemoryObject : ObjectOf<MemoryObject, cl_mem, CL_INVALID_MEM_OBJECT> {
  static constexpr std::string_view kNoun = "memory object";
  ~MemoryObject() override;

  std::shared_ptr<Context> context;
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  cl_mem_flags flags = 0;
  size_t size = 0;
  std::shared_ptr<HostPointer> hostPointer;  ///< With CL_MEM_USE_HOST_PTR.

  /// A sub-buffer, or an image of a buffer, lies in its parent's allocation.
  std::shared_ptr<MemoryObject> parent;
  size_t offset = 0;
  Memory::Handle allocation;
  /// What kernels are given in place of `address()`: an image's layout, or a copy that gives a sub-buffer its bounds.
  Memory::Handle proxy;

  std::optional<ImageShape> image;
  std::vector<std::shared_ptr<Mapping>> mappings;  ///< Those that the program has yet to unmap.
  HostSite releasedAt = nullptr;

  DeviceAddress address() const { return allocation->base + offset; }
  std::byte* bytes() const { return allocation->bytes + offset; }
};

std::shared_ptr<MemoryObject> bufferFrom(cl_mem handle);
std::shared_ptr<MemoryObject> imageFrom(cl_mem handle);
/// Checks the flags, and gives the object `size` bytes. CL_MEM_COPY_HOST_PTR is left to the caller.
std::shared_ptr<MemoryObject> makeMemoryObject(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer);
/// An object over `size` of the parent's bytes, with the flags that it inherits.
std::shared_ptr<MemoryObject> makeView(const std::shared_ptr<MemoryObject>& parent, cl_mem_flags flags, size_t offset,
                                       size_t size);
Memory::Handle allocate(size_t size, MemoryKind kind, HostSite site);
void requireValidFlags(cl_mem_flags flags);

// What is still watched when the program ends gets a warning.
void watchForLeak(const Memory::Handle& allocation);
void stopWatching(const Memory::Handle& allocation);

/// A program that has been built.
struct Executable {
  std::vector<Signature> signatures;
  std::string ptx;
  bool prints = false;
  /// By device, kernel and the sizes of that kernel's `__local` arguments.
  std::map<std::tuple<size_t, std::string, std::vector<size_t>>, std::unique_ptr<Module>> modules;
};

struct Program : ObjectOf<Program, cl_program, CL_INVALID_PROGRAM> {
  static constexpr std::string_view kNoun = "program";

  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options, log;
    std::shared_ptr<const Binary> binary;
    std::shared_ptr<Executable> executable;
  };

  std::shared_ptr<Context> context;
  std::optional<std::string> source;
  Devices devices;
  std::map<cl_device_id, Build> builds;
  size_t kernelCount = 0;  ///< Of the kernel objects that are attached.

  /// That of any device.
  Executable& executable() const;
};

/// The devices that a call names, which are all of `available` if it names none.
Devices chooseDevices(const Devices& available, cl_uint count, const cl_device_id* list);
std::shared_ptr<Program> makeProgram(cl_context context, cl_uint deviceCount, const cl_device_id* devices);

struct KernelObject : ObjectOf<KernelObject, cl_kernel, CL_INVALID_KERNEL> {
  static constexpr std::string_view kNoun = "kernel";
  KernelObject(std::shared_ptr<Program> program, Signature signature);
  ~KernelObject() override;

  struct Argument {
    bool isSet = false;
    std::vector<std::byte> bytes;
    size_t localBytes = 0;
    /// A kernel does not keep its memory objects alive. `bytes` outlasts one, so the launch can find the bug.
    std::weak_ptr<MemoryObject> memory;
  };

  std::shared_ptr<Program> program;
  std::shared_ptr<Context> context;
  Signature signature;
  std::vector<Argument> arguments;

  /// The simulator's kernel, for the `__local` sizes that are set now.
  const Kernel& load(cl_device_id device) const;
  size_t localBytes(cl_device_id device) const;
  size_t maxGroupSize(cl_device_id device) const;
};

}  // namespace warpscope::opencl

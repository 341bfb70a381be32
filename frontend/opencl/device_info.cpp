// What a device says of itself.

#include <algorithm>

#include "frontend/opencl/objects.hpp"
#include "frontend/system/installation.hpp"

namespace warpscope::opencl {
namespace {

constexpr cl_device_fp_config kIeeeArithmetic =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
constexpr cl_uint kNvidiaVendorId = 0x10DE;

/// The answers of type cl_uint, which cl_bool and the enumerations are too.
std::optional<cl_uint> smallNumber(const DeviceProfile& card, cl_device_info query) {
  if (query >= CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR && query <= CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE) return 1;
  if (query >= CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR && query <= CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE) return 1;
  switch (query) {
    case CL_DEVICE_VENDOR_ID: return kNvidiaVendorId;
    case CL_DEVICE_MAX_COMPUTE_UNITS: return card.smCount;
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return 3;
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return static_cast<cl_uint>(card.clockHz / 1e6);
    case CL_DEVICE_ADDRESS_BITS: return 64;
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return card.computeMajor >= 3 ? 256 : 128;
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_SAMPLERS: return 32;
    case CL_DEVICE_MAX_CONSTANT_ARGS: return 9;
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return 8 * kBaseAlignment;
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return sizeof(cl_long16);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return card.l2CacheBytes != 0 ? CL_READ_WRITE_CACHE : CL_NONE;
    case CL_DEVICE_LOCAL_MEM_TYPE: return CL_LOCAL;
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: return card.computeMajor;
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: return card.computeMinor;
    case CL_DEVICE_REGISTERS_PER_BLOCK_NV: return card.maxRegistersPerBlock;
    case CL_DEVICE_WARP_SIZE_NV: return kWarpSize;
    case CL_DEVICE_REFERENCE_COUNT:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    case CL_DEVICE_GPU_OVERLAP_NV: return CL_TRUE;
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return card.attribute("EccEnabled");
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV:
    case CL_DEVICE_INTEGRATED_MEMORY_NV:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return 0;
    // Queries of NVIDIA's extension that Khronos' headers do not name.
    case 0x4007: return card.attribute("AsyncEngineCount");
    case 0x4008: return card.attribute("PciBusId");
    case 0x4009: return card.attribute("PciDeviceId");
    case 0x400A: return card.attribute("PciDomainId");
    default: return std::nullopt;
  }
}

/// The answers of type size_t or cl_ulong, which bit fields are too.
std::optional<cl_ulong> largeNumber(const DeviceProfile& card, cl_device_info query) {
  switch (query) {
    case CL_DEVICE_TYPE: return CL_DEVICE_TYPE_GPU;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return card.maxThreadsPerBlock;
    case CL_DEVICE_MAX_PARAMETER_SIZE: return std::max<cl_ulong>(card.maxParameterBytes, 1024);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return card.globalMemoryBytes;
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return card.l2CacheBytes;
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return card.constantMemoryBytes;
    case CL_DEVICE_LOCAL_MEM_SIZE: return card.maxSharedBytesPerBlock;
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return imageLimitsOf(card).side;
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return imageLimitsOf(card).volumeSide;
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return imageLimitsOf(card).bufferTexels;
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return imageLimitsOf(card).layers;
    case CL_DEVICE_SINGLE_FP_CONFIG: return kIeeeArithmetic | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    case CL_DEVICE_DOUBLE_FP_CONFIG: return kIeeeArithmetic;
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return 1;
    case CL_DEVICE_EXECUTION_CAPABILITIES: return CL_EXEC_KERNEL;
    case CL_DEVICE_QUEUE_PROPERTIES: return CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return 1 << 20;
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    case CL_DEVICE_PARTITION_PROPERTIES:
    case CL_DEVICE_PARTITION_TYPE: return 0;
    default: return std::nullopt;
  }
}

void describeDevice(cl_device_id device, cl_device_info query, const Answer& answer) {
  const DeviceProfile& card = profileOf(device);
  if (const auto number = smallNumber(card, query)) return answer(*number);
  if (const auto number = largeNumber(card, query)) return answer(*number);
  switch (query) {
    case CL_DEVICE_NAME: return answer(card.productName);
    case CL_DEVICE_VENDOR: return answer("warpscope");
    case CL_DRIVER_VERSION: return answer(installation::version());
    case CL_DEVICE_PROFILE: return answer("FULL_PROFILE");
    case CL_DEVICE_VERSION: return answer(versionText());
    case CL_DEVICE_OPENCL_C_VERSION: return answer("OpenCL C 1.2 ");
    case CL_DEVICE_EXTENSIONS: return answer(extensionsText());
    case CL_DEVICE_BUILT_IN_KERNELS: return answer("");
    case CL_DEVICE_PLATFORM: return answer(platformHandle());
    case CL_DEVICE_PARENT_DEVICE: return answer(nullptr);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer(maxAllocationBytes(device));
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer(Size3{card.maxBlock.x, card.maxBlock.y, card.maxBlock.z});
    default: Answer::unknown(query);
  }
}

}  // namespace

ImageLimits imageLimitsOf(const DeviceProfile& card) {
  // A profile need not give these, and then has the least that the standard allows.
  const auto limit = [&](const char* attribute, int64_t least) {
    return static_cast<size_t>(std::max(card.attribute(attribute), least));
  };
  return {limit("MaxTexture2DLayeredWidth", 8192), limit("MaxTexture3DWidth", 2048),
          limit("MaxTexture2DLayeredLayers", 2048), limit("MaxTexture1DLinearWidth", 65536)};
}

uint64_t maxAllocationBytes(cl_device_id device) { return profileOf(device).globalMemoryBytes / 4; }

}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void* value, size_t* size) {
  return call([&] { describeDevice(device, query, {room, value, size}); });
}

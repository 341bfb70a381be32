// Tensor maps. What is accepted is what driver 580 accepted on an H100, in tests/tensors.

#include <cstring>

#include "frontend/cuda/driver/context.hpp"
#include "sim/ptx/tensor_map.hpp"

namespace warpscope::cuda {
namespace {

using ptx::TensorMap;

constexpr uint64_t kMostExtent = uint64_t{1} << 32, kStrideLimit = uint64_t{1} << 40;
constexpr uint32_t kMostBox = 256, kMostStep = 8;

/// A program may pass any number for an enumeration.
template <typename Enum>
uint32_t numberIn(const Enum& value) {
  uint32_t number = 0;
  std::memcpy(&number, &value, sizeof number);
  return number;
}

unsigned alignmentOfRows(const TensorMap& map) {
  return TensorMap::kChunkBytes * (map.get(TensorMap::kInterleave) == CU_TENSOR_MAP_INTERLEAVE_32B ? 2 : 1);
}

void placeTensor(TensorMap& map, const void* address) {
  if (addressOf(address) % alignmentOfRows(map) != 0)
    fail(cudaErrorInvalidValue, "the tensor's address is not a multiple of {} bytes", alignmentOfRows(map));
  map.setAddress(addressOf(address));
}

/// Gives the type of the elements.
ptx::Type setType(TensorMap& map, uint32_t type) {
  // The instruction that edits a map has the flushed single before the double.
  constexpr uint32_t kInMap[] = {0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 8, TensorMap::kSingle, TensorMap::kFlushedSingle};
  require(type < std::size(kInMap), "the data type is not one that compute capability 9.0 has");
  map.set(TensorMap::kType, kInMap[type]);
  map.set(TensorMap::kRoundsToTf32, type >= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 ? 1 : 0);
  return TensorMap::kTypes[kInMap[type]];
}

void setAxis(TensorMap& map, unsigned axis, uint64_t extent, uint32_t box, uint32_t step) {
  const auto setWithin = [&](TensorMap::Field field, const char* name, uint64_t value, uint64_t most) {
    if (value == 0 || value > most)
      fail(cudaErrorInvalidValue, "`{}[{}]` is {}, and must be from 1 to {}", name, axis, value, most);
    map.set(field, value - 1);
  };
  setWithin(TensorMap::extentField(axis), "globalDim", extent, kMostExtent);
  setWithin(TensorMap::boxField(axis), "boxDim", box, kMostBox);
  setWithin(TensorMap::stepField(axis), "elementStrides", step, kMostStep);
}

void setStride(TensorMap& map, unsigned axis, uint64_t stride) {
  if (stride % alignmentOfRows(map) != 0 || stride >= kStrideLimit) {
    fail(cudaErrorInvalidValue,
         "`globalStrides[{}]` is {}, and must be a multiple of {} below 2^40: it is the stride of dimension {}, in "
         "bytes",
         axis - 1, stride, alignmentOfRows(map), axis);
  }
  map.set(TensorMap::lowStrideField(axis), stride / TensorMap::kChunkBytes);
  map.set(TensorMap::highStrideField(axis), stride / TensorMap::kChunkBytes >> 32);
}

void checkBox(const TensorMap& map, unsigned elementBytes, const DeviceProfile& device) {
  const unsigned rowBytes = map.box(0) * elementBytes;
  if (rowBytes % TensorMap::kChunkBytes != 0)
    fail(cudaErrorInvalidValue, "a row of the box has {} bytes, and must have a multiple of 16", rowBytes);
  if (map.get(TensorMap::kSwizzle) != 0 && map.get(TensorMap::kInterleave) == 0 && rowBytes > map.swizzleBytes())
    fail(cudaErrorInvalidValue, "a row of the box has {} bytes, and this swizzle takes at most {}", rowBytes,
         map.swizzleBytes());
  uint64_t bytes = elementBytes;
  for (unsigned axis = 0; axis < map.axes(); ++axis) bytes *= map.box(axis) / map.step(axis);
  if (bytes > device.sharedBytesPerSm)
    fail(cudaErrorInvalidValue, "the box has {} bytes, and an SM's shared memory only {}", bytes,
         device.sharedBytesPerSm);
}

const DeviceProfile& deviceWithTensorMaps() {
  constexpr uint32_t kHopper = 90;
  const DeviceProfile& device = *currentContext().device->profile;
  if (device.computeCapability() < kHopper)
    fail(cudaErrorNotSupported, "tensor maps need compute capability 9.0, and the {} is older", device.productName);
  return device;
}

}  // namespace

extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* tensorMap, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* extents, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return inContext([&] {
    const DeviceProfile& device = deviceWithTensorMaps();
    require(tensorMap != nullptr, "the pointer for its result is null");
    require(extents != nullptr && strides != nullptr && box != nullptr && steps != nullptr,
            "one of its four arrays is null, which not even the strides of one dimension may be");
    require(rank >= 1 && rank <= TensorMap::kMostAxes, "a tensor has from 1 to 5 dimensions");
    require(numberIn(interleave) <= CU_TENSOR_MAP_INTERLEAVE_32B, "the interleave is not a CUtensorMapInterleave");
    require(numberIn(interleave) == CU_TENSOR_MAP_INTERLEAVE_NONE || rank >= 3,
            "an interleaved tensor has at least 3 dimensions");
    require(numberIn(swizzle) <= CU_TENSOR_MAP_SWIZZLE_128B, "the swizzle is not one that compute capability 9.0 has");
    require(numberIn(promotion) <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B, "the promotion is not a CUtensorMapL2promotion");
    require(numberIn(fill) <= CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA,
            "the fill is not a CUtensorMapFloatOOBfill");

    TensorMap map;
    const ptx::Type element = setType(map, numberIn(type));
    require(fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE || element.isFloat(), "only floats can be filled with NaN");
    map.set(TensorMap::kLastAxis, rank - 1);
    map.set(TensorMap::kInterleave, interleave);
    map.set(TensorMap::kSwizzle, swizzle);
    map.set(TensorMap::kPromotion, promotion);
    map.set(TensorMap::kFillsWithNan, fill);
    placeTensor(map, address);
    for (unsigned axis = 0; axis < rank; ++axis) setAxis(map, axis, extents[axis], box[axis], steps[axis]);
    for (unsigned axis = 1; axis < rank; ++axis) setStride(map, axis, strides[axis - 1]);
    checkBox(map, element.bytes(), device);

    // The driver takes a map at any address.
    void* const bytes = tensorMap;
    std::memset(bytes, 0, TensorMap::kBytes);
    std::memcpy(bytes, map.words.data(), sizeof map.words);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* tensorMap, void* address) {
  return inContext([&] {
    deviceWithTensorMaps();
    require(tensorMap != nullptr && address != nullptr, "the map or the address is null");
    void* const bytes = tensorMap;
    TensorMap map;
    std::memcpy(map.words.data(), bytes, sizeof map.words);
    placeTensor(map, address);
    std::memcpy(bytes, map.words.data(), sizeof map.words);
  });
}

}  // extern "C"
}  // namespace warpscope::cuda

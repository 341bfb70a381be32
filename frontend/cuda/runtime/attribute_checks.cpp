#include "frontend/cuda/runtime/attribute_checks.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace warpscope::cuda {
namespace {

/// For the attributes that streams and launches have in common. False for any other.
bool checkCommonAttribute(const Device& device, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  if (id == cudaLaunchAttributeAccessPolicyWindow) {
    const cudaAccessPolicyWindow& window = value.accessPolicyWindow;
    require(window.hitRatio >= 0 && window.hitRatio <= 1, "the hit ratio is not between 0 and 1");
    require(std::cmp_less_equal(window.num_bytes, device.profile->attribute("MaxAccessPolicyWindowSize")),
            "the window is larger than the device's accessPolicyMaxWindowSize");
  }
  if (id == cudaLaunchAttributeMemSyncDomain)
    require(static_cast<unsigned>(value.memSyncDomain) <= cudaLaunchMemSyncDomainRemote,
            "the domain is not a cudaLaunchMemSyncDomain");
  return id == cudaLaunchAttributeAccessPolicyWindow || id == cudaLaunchAttributePriority ||
         id == cudaLaunchAttributeMemSyncDomainMap || id == cudaLaunchAttributeMemSyncDomain;
}

void requireStreamAttribute(const Stream& stream, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  require(checkCommonAttribute(*stream.device, id, value) || id == cudaLaunchAttributeSynchronizationPolicy,
          "the attribute is not one that a stream has");
}

}  // namespace

void applyAttribute(LaunchShape& shape, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  if (checkCommonAttribute(currentDevice(), id, value)) return;
  switch (id) {
    case cudaLaunchAttributeCooperative: shape.cooperative = value.cooperative != 0; return;
    case cudaLaunchAttributeClusterDimension:
      shape.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
      if (shape.cluster == Dim3{0, 0, 0}) shape.cluster.reset();
      return;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
      shape.startsEarly =
          value.programmaticStreamSerializationAllowed != 0 && currentDevice().profile->attribute("ClusterLaunch") != 0;
      return;
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
      return require(
          static_cast<unsigned>(value.clusterSchedulingPolicyPreference) <= cudaClusterSchedulingPolicyLoadBalancing,
          "the policy is not a cudaClusterSchedulingPolicy");
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
      return require(value.sharedMemCarveout <= cudaSharedmemCarveoutMaxShared, "the carveout is not a percentage");
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent:
      failUnsupported("a launch attribute that records an event is not supported",
                      "call cudaEventRecord after the launch");
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributePreferredClusterDimension:
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
    case cudaLaunchAttributeNvlinkUtilCentricScheduling: return;
    default: fail(cudaErrorInvalidValue, "attribute {} is not one that a launch has", static_cast<int>(id));
  }
}

LaunchShape shapeOf(const cudaLaunchConfig_t& configuration) {
  LaunchShape shape{toDim3(configuration.gridDim), toDim3(configuration.blockDim), configuration.dynamicSmemBytes};
  require(configuration.attrs != nullptr || configuration.numAttrs == 0, "the list of attributes is null");
  for (const cudaLaunchAttribute& attribute : std::span(configuration.attrs, configuration.numAttrs))
    applyAttribute(shape, attribute.id, attribute.val);
  return shape;
}

void setStreamAttribute(Stream& stream, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  requireStreamAttribute(stream, id, value);
  require(id != cudaLaunchAttributeSynchronizationPolicy ||
              (value.syncPolicy >= cudaSyncPolicyAuto && value.syncPolicy <= cudaSyncPolicyBlockingSync),
          "the policy is not a cudaSynchronizationPolicy");
  if (id == cudaLaunchAttributePriority) stream.priority = std::clamp(value.priority, Stream::kGreatestPriority, 0);
  stream.attributes[id] = value;
}

cudaLaunchAttributeValue streamAttribute(Stream& stream, cudaLaunchAttributeID id) {
  requireStreamAttribute(stream, id, {});
  cudaLaunchAttributeValue value = stream.attributes[id];
  if (id == cudaLaunchAttributePriority) value.priority = stream.priority;
  return value;
}

}  // namespace warpscope::cuda

#include "frontend/opencl/objects.hpp"

namespace warpscope::opencl {
namespace {

cl_sampler makeSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
  const auto sampler = std::make_shared<Sampler>();
  sampler->context = Context::from(context);
  require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
          "{:#x} is not an addressing mode", addressing);
  require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE, "{:#x} is not a filter mode",
          filter);
  require(normalized <= CL_TRUE, CL_INVALID_VALUE, "`normalized_coords` is neither CL_TRUE nor CL_FALSE");
  sampler->normalized = normalized;
  sampler->addressing = addressing;
  sampler->filter = filter;
  return sampler->publish();
}

}  // namespace

uint64_t Sampler::bits() const {
  // OpenCL C has the modes in the same order as the API.
  constexpr uint64_t kNearest = 0x10, kLinear = 0x20;
  return normalized | (addressing - CL_ADDRESS_NONE) << 1 | (filter == CL_FILTER_LINEAR ? kLinear : kNearest);
}

}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* status) {
  return create(status, [&] { return makeSampler(context, normalized, addressing, filter); });
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* properties, cl_int* status) {
  return create(status, [&] {
    std::map<cl_sampler_properties, cl_uint> settings{{CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE},
                                                      {CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP},
                                                      {CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST}};
    for (; properties != nullptr && properties[0] != 0; properties += 2) {
      require(settings.contains(properties[0]), CL_INVALID_VALUE, "{:#x} is not a sampler's property", properties[0]);
      settings[properties[0]] = properties[1];
    }
    return makeSampler(context, settings[CL_SAMPLER_NORMALIZED_COORDS], settings[CL_SAMPLER_ADDRESSING_MODE],
                       settings[CL_SAMPLER_FILTER_MODE]);
  });
}

cl_int clRetainSampler(cl_sampler sampler) {
  return call([&] { Sampler::from(sampler)->retain(); });
}

cl_int clReleaseSampler(cl_sampler sampler) {
  return call([&] { Sampler::from(sampler)->release(); });
}

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info query, size_t room, void* value, size_t* size) {
  return call([&] {
    const auto sampler = Sampler::from(handle);
    const Answer answer(room, value, size);
    switch (query) {
      case CL_SAMPLER_REFERENCE_COUNT: return answer(sampler->references());
      case CL_SAMPLER_CONTEXT: return answer(sampler->context->handle());
      case CL_SAMPLER_NORMALIZED_COORDS: return answer(sampler->normalized);
      case CL_SAMPLER_ADDRESSING_MODE: return answer(sampler->addressing);
      case CL_SAMPLER_FILTER_MODE: return answer(sampler->filter);
      default: Answer::unknown(query);
    }
  });
}

// The handles of cuBLASLt, and their attributes.

#include "frontend/cuda/stand_ins/cublas_lt_objects.hpp"

#include <cstring>
#include <span>

namespace warpscope::cuda::blas {
namespace {

template <typename Handle, typename Object>
Handles<Handle, Object>& ltObjects() {
  static Handles<Handle, Object> known("cuBLASLt descriptor", cudaErrorInvalidValue);
  return known;
}

template <typename T>
std::span<std::byte> bytesOfMember(T& member) {
  return std::as_writable_bytes(std::span(&member, 1));
}

[[noreturn]] void refuseAttribute(int attribute) { ltKernels().refuse(fmt::format("for attribute {}", attribute)); }

std::span<std::byte> ltAttribute(LtLayout& layout, int attribute) {
  switch (attribute) {
    case CUBLASLT_MATRIX_LAYOUT_TYPE: return bytesOfMember(layout.type);
    case CUBLASLT_MATRIX_LAYOUT_ORDER: return bytesOfMember(layout.order);
    case CUBLASLT_MATRIX_LAYOUT_ROWS: return bytesOfMember(layout.rows);
    case CUBLASLT_MATRIX_LAYOUT_COLS: return bytesOfMember(layout.columns);
    case CUBLASLT_MATRIX_LAYOUT_LD: return bytesOfMember(layout.leading);
    case CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT: return bytesOfMember(layout.batches);
    case CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET: return bytesOfMember(layout.stride);
    default: refuseAttribute(attribute);
  }
}

std::span<std::byte> ltAttribute(LtDescription& description, int attribute) {
  switch (attribute) {
    case CUBLASLT_MATMUL_DESC_COMPUTE_TYPE: return bytesOfMember(description.compute);
    case CUBLASLT_MATMUL_DESC_SCALE_TYPE: return bytesOfMember(description.scaleType);
    case CUBLASLT_MATMUL_DESC_POINTER_MODE: return bytesOfMember(description.pointerMode);
    case CUBLASLT_MATMUL_DESC_TRANSA: return bytesOfMember(description.operationA);
    case CUBLASLT_MATMUL_DESC_TRANSB: return bytesOfMember(description.operationB);
    case CUBLASLT_MATMUL_DESC_EPILOGUE: return bytesOfMember(description.epilogue);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER: return bytesOfMember(description.bias);
    case CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE: return bytesOfMember(description.biasStride);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER: return bytesOfMember(description.aux);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD: return bytesOfMember(description.auxLeading);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE: return bytesOfMember(description.auxStride);
    case CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET: return bytesOfMember(description.smCount);
    case CUBLASLT_MATMUL_DESC_FAST_ACCUM: return bytesOfMember(description.accumulatesFast);
    case CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE: return bytesOfMember(description.biasType);
    default: refuseAttribute(attribute);
  }
}

std::span<std::byte> ltAttribute(LtPreference& preference, int attribute) {
  switch (attribute) {
    case CUBLASLT_MATMUL_PREF_SEARCH_MODE: return bytesOfMember(preference.searchMode);
    case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES: return bytesOfMember(preference.workspaceBytes);
    case CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK: return bytesOfMember(preference.reductionSchemes);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES:
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES:
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES:
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES:
      return bytesOfMember(preference.alignments[attribute - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES]);
    case CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT: return bytesOfMember(preference.waves);
    case CUBLASLT_MATMUL_PREF_IMPL_MASK: return bytesOfMember(preference.implementations);
    default: refuseAttribute(attribute);
  }
}

void requireAttributeSize(std::span<const std::byte> attribute, const void* value, size_t bytes) {
  require(value != nullptr, "the pointer to the attribute's value is null");
  if (bytes != attribute.size())
    fail(cudaErrorInvalidValue, "the attribute has {} bytes, and the size given is {}", attribute.size(), bytes);
}

void setLtAttribute(std::span<std::byte> attribute, const void* value, size_t bytes) {
  requireAttributeSize(attribute, value, bytes);
  std::memcpy(attribute.data(), value, bytes);
}

/// A size of 0 asks for the size.
void getLtAttribute(std::span<const std::byte> attribute, void* value, size_t bytes, size_t* written) {
  if (bytes == 0 || written != nullptr) out(written) = attribute.size();
  if (bytes == 0) return;
  requireAttributeSize(attribute, value, bytes);
  std::memcpy(value, attribute.data(), bytes);
}

template <typename Handle, typename Object>
void createLtObject(Handle* handle, const Object& object) {
  Handle& result = out(handle);
  result = ltObjects<Handle, Object>().add(std::make_shared<Object>(object));
}

}  // namespace

StandInLibrary& ltKernels() {
  static StandInLibrary library("cublasLt", "cuBLASLt");
  return library;
}

#define LT_OBJECT(Name, Object, Attribute)                                                                            \
  const Object& ltObject(cublasLt##Name##_t handle) { return ltObjects<cublasLt##Name##_t, Object>()[handle]; }       \
  extern "C" cublasStatus_t cublasLt##Name##Destroy(cublasLt##Name##_t object) {                                      \
    return serveBlas([&] {                                                                                            \
      if (object != nullptr) ltObjects<cublasLt##Name##_t, Object>().remove(object);                                  \
    });                                                                                                               \
  }                                                                                                                   \
  extern "C" cublasStatus_t cublasLt##Name##SetAttribute(cublasLt##Name##_t object, Attribute attribute,              \
                                                         const void* value, size_t bytes) {                           \
    return serveBlas([&] {                                                                                            \
      setLtAttribute(ltAttribute(ltObjects<cublasLt##Name##_t, Object>()[object], attribute), value, bytes);          \
    });                                                                                                               \
  }                                                                                                                   \
  extern "C" cublasStatus_t cublasLt##Name##GetAttribute(cublasLt##Name##_t object, Attribute attribute, void* value, \
                                                         size_t bytes, size_t* written) {                             \
    return serveBlas([&] {                                                                                            \
      getLtAttribute(ltAttribute(ltObjects<cublasLt##Name##_t, Object>()[object], attribute), value, bytes, written); \
    });                                                                                                               \
  }
LT_OBJECT(MatrixLayout, LtLayout, cublasLtMatrixLayoutAttribute_t)
LT_OBJECT(MatmulDesc, LtDescription, cublasLtMatmulDescAttributes_t)
LT_OBJECT(MatmulPreference, LtPreference, cublasLtMatmulPreferenceAttributes_t)
#undef LT_OBJECT

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return serveBlas([&] { cublasCreate(reinterpret_cast<cublasHandle_t*>(handle)); });
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return serveBlas([&] { cublasDestroy(reinterpret_cast<cublasHandle_t>(handle)); });
}

size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
const char* cublasLtGetStatusName(cublasStatus_t status) { return cublasGetStatusName(status); }
const char* cublasLtGetStatusString(cublasStatus_t status) { return cublasGetStatusString(status); }

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t leading) {
  return serveBlas([&] { createLtObject(layout, LtLayout{type, rows, columns, leading}); });
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* description, cublasComputeType_t compute,
                                        cudaDataType scaleType) {
  return serveBlas([&] { createLtObject(description, LtDescription{compute, scaleType}); });
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return serveBlas([&] { createLtObject(preference, LtPreference()); });
}

}  // extern "C"
}  // namespace warpscope::cuda::blas

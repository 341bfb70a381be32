// cuBLASLt's products and epilogues against plain loops, and its answers at the edges. blas_lt.txt is an H100's output.
#include <cublasLt.h>
#include <cuda_bf16.h>

#include <cmath>
#include <cstdio>
#include <vector>

constexpr int kM = 16, kN = 24, kK = 32, kRoom = 2048;

template <typename T>
struct Array {
  explicit Array(int seed) {
    cudaMallocManaged(&at, kRoom * sizeof(T));
    for (int i = 0; i < kRoom; ++i) at[i] = T((i * seed % 17 - 8) / 16.0f);
  }
  ~Array() { cudaFree(at); }
  T* at;
};

struct Case {
  const char* name;
  cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  float beta = 0;
  bool transposeA = false, transposeB = false, byRows = false;
  int batches = 1;
  int wrongK = 0, shortLeading = 0;
  bool wrongBias = false;  // The pointer is missing, or has no use.
};

double gelu(double x) { return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))); }

cublasLtMatrixLayout_t layoutOf(cudaDataType type, int rows, int columns, const Case& c, int missing = 0) {
  cublasLtMatrixLayout_t layout;
  cublasLtMatrixLayoutCreate(&layout, type, rows, columns, (c.byRows ? columns : rows) - missing);
  const int order = c.byRows ? CUBLASLT_ORDER_ROW : CUBLASLT_ORDER_COL;
  const int64_t stride = rows * columns;
  cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
  cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &c.batches, sizeof c.batches);
  cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride);
  return layout;
}

template <typename T>
void run(cublasLtHandle_t handle, cudaDataType type, const Case& c) {
  Array<T> A(3), B(5), C(7), D(2), bias(11), aux(13), oldBias(11), oldAux(13);
  cublasLtMatmulDesc_t description;
  cublasLtMatmulDescCreate(&description, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    cublasLtMatmulDescSetAttribute(description, attribute, &value, sizeof value);
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA, c.transposeA ? CUBLAS_OP_T : CUBLAS_OP_N);
  set(CUBLASLT_MATMUL_DESC_TRANSB, c.transposeB ? CUBLAS_OP_T : CUBLAS_OP_N);
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, c.epilogue);
  const bool hasBias = c.epilogue & CUBLASLT_EPILOGUE_BIAS || c.epilogue >= CUBLASLT_EPILOGUE_DGELU_BGRAD;
  if (hasBias != c.wrongBias) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.at);
  if (c.epilogue >= CUBLASLT_EPILOGUE_GELU_AUX && c.epilogue <= CUBLASLT_EPILOGUE_DGELU_BGRAD) {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux.at);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t{kM});
  }
  const auto a = layoutOf(type, c.transposeA ? kK : kM, c.transposeA ? kM : kK + c.wrongK, c, c.shortLeading);
  const auto b = layoutOf(type, c.transposeB ? kN : kK, c.transposeB ? kK : kN, c), d = layoutOf(type, kM, kN, c);
  cublasLtMatmulPreference_t preference;
  cublasLtMatmulPreferenceCreate(&preference);
  const size_t room = 32 << 20;
  void* workspace;
  cudaMalloc(&workspace, room);
  cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &room, sizeof room);
  cublasLtMatmulHeuristicResult_t choice;
  int count = 0;
  const int chosen = cublasLtMatmulAlgoGetHeuristic(handle, description, a, b, d, d, preference, 1, &choice, &count);
  const float alpha = 0.5f;
  const int status = cublasLtMatmul(handle, description, &alpha, A.at, a, B.at, b, &c.beta, C.at, d, D.at, d,
                                    count > 0 ? &choice.algo : nullptr, workspace, room, nullptr);
  cudaFree(workspace);

  bool right = true;
  const auto expect = [&](T value, double wanted) { right &= std::fabs(float(value) - wanted) <= 0.02 * (1 + std::fabs(wanted)); };
  const auto element = [&](const Array<T>& X, int batch, bool transposed, int rows, int columns, int row, int column) {
    return float(X.at[batch * rows * columns + (transposed != c.byRows ? row * columns + column : column * rows + row)]);
  };
  std::vector<double> sums(kRoom);
  for (int i = 0; status == 0 && i < c.batches * kM * kN; ++i) {
    const int batch = i / (kM * kN), row = i % kM, column = i / kM % kN;
    double x = c.beta * element(C, batch, false, kM, kN, row, column);
    for (int k = 0; k < kK; ++k) {
      const float left = element(A, batch, c.transposeA, kM, kK, row, k);
      const float right = element(B, batch, c.transposeB, kK, kN, k, column);
      x += alpha * left * right;
      if (c.epilogue == CUBLASLT_EPILOGUE_BGRADA && column == 0) sums[row] += left;
      if (c.epilogue == CUBLASLT_EPILOGUE_BGRADB && row == 0) sums[column] += right;
    }
    if (c.epilogue & CUBLASLT_EPILOGUE_BIAS) x += float(oldBias.at[row]);
    if (c.epilogue & CUBLASLT_EPILOGUE_RELU) x = std::fmax(x, 0);
    if ((c.epilogue & CUBLASLT_EPILOGUE_GELU_AUX) == CUBLASLT_EPILOGUE_GELU_AUX) expect(aux.at[i], x);
    if (c.epilogue & CUBLASLT_EPILOGUE_GELU) x = gelu(x);
    if ((c.epilogue & CUBLASLT_EPILOGUE_DGELU) == CUBLASLT_EPILOGUE_DGELU)
      x *= (gelu(float(oldAux.at[i]) + 1e-4) - gelu(float(oldAux.at[i]) - 1e-4)) / 2e-4;
    if (c.epilogue == CUBLASLT_EPILOGUE_DGELU_BGRAD) sums[row] += x;
    expect(element(D, batch, false, kM, kN, row, column), x);
  }
  const int gradients = c.epilogue == CUBLASLT_EPILOGUE_BGRADB ? kN : c.epilogue >= CUBLASLT_EPILOGUE_DGELU_BGRAD ? kM : 0;
  for (int i = 0; status == 0 && i < gradients; ++i) expect(bias.at[i], sums[i]);
  printf("%s, %zu bytes: heuristic %d with %d, product %d%s\n", c.name, sizeof(T), chosen, count, status,
         right ? "" : ", WRONG");
  cublasLtMatmulPreferenceDestroy(preference);
  cublasLtMatmulDescDestroy(description);
  for (const auto layout : {a, b, d}) cublasLtMatrixLayoutDestroy(layout);
}

int main() {
  cublasLtHandle_t handle;
  cublasLtCreate(&handle);
  const Case cases[] = {{"plain"},
                        {"added to C", CUBLASLT_EPILOGUE_DEFAULT, 2, true, true},
                        {"by rows", CUBLASLT_EPILOGUE_DEFAULT, 1, true, false, true},
                        {"batch", CUBLASLT_EPILOGUE_DEFAULT, 1, false, true, false, 2},
                        {"bias", CUBLASLT_EPILOGUE_BIAS, 1, true},
                        {"bias by rows", CUBLASLT_EPILOGUE_BIAS, 0, false, false, true},
                        {"ReLU", CUBLASLT_EPILOGUE_RELU_BIAS},
                        {"GELU", CUBLASLT_EPILOGUE_GELU_BIAS, 0, true},
                        {"GELU and its input", CUBLASLT_EPILOGUE_GELU_AUX_BIAS, 0, true},
                        {"GELU's gradient", CUBLASLT_EPILOGUE_DGELU},
                        {"GELU's and the bias's gradient", CUBLASLT_EPILOGUE_DGELU_BGRAD},
                        {"sums of A", CUBLASLT_EPILOGUE_BGRADA, 0, false, true},
                        {"sums of B", CUBLASLT_EPILOGUE_BGRADB, 1, false, true},
                        {"sums of B, not transposed", CUBLASLT_EPILOGUE_BGRADB},
                        {"sums of A, transposed", CUBLASLT_EPILOGUE_BGRADA, 0, true},
                        {"k differs", CUBLASLT_EPILOGUE_DEFAULT, 0, false, false, false, 1, 8},
                        {"short leading dimension", CUBLASLT_EPILOGUE_DEFAULT, 0, false, false, false, 1, 0, 8},
                        {"spare bias", CUBLASLT_EPILOGUE_DEFAULT, 0, false, false, false, 1, 0, 0, true},
                        {"GELU with a spare bias", CUBLASLT_EPILOGUE_GELU, 0, false, false, false, 1, 0, 0, true},
                        {"no bias", CUBLASLT_EPILOGUE_BIAS, 0, false, false, false, 1, 0, 0, true}};
  for (const Case& c : cases) {
    run<float>(handle, CUDA_R_32F, c);
    run<__nv_bfloat16>(handle, CUDA_R_16BF, c);
  }
  cublasLtMatmulDesc_t description;
  cublasLtMatmulDescCreate(&description, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  int64_t wide = 0;
  int value = 0;
  size_t written = 0;
  printf("too wide %d\n", cublasLtMatmulDescSetAttribute(description, CUBLASLT_MATMUL_DESC_TRANSA, &wide, sizeof wide));
  printf("get %d", cublasLtMatmulDescGetAttribute(description, CUBLASLT_MATMUL_DESC_EPILOGUE, &value, sizeof value, &written));
  printf(": %d in %zu bytes\n", value, written);
  printf("size %d", cublasLtMatmulDescGetAttribute(description, CUBLASLT_MATMUL_DESC_BIAS_POINTER, nullptr, 0, &written));
  printf(": %zu bytes\n", written);
  cublasLtMatmulDescDestroy(description);
  printf("destroy null %d\n", cublasLtMatmulDescDestroy(nullptr));
  cublasLtDestroy(handle);
}

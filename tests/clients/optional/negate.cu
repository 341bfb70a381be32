#include <ATen/core/Tensor.h>
#include <torch/library.h>

__global__ void negateEach(at::PackedTensorAccessor32<float, 1> values) { values[threadIdx.x] = -values[threadIdx.x]; }

void negate(at::Tensor x) { negateEach<<<1, x.numel()>>>(x.packed_accessor32<float, 1>()); }

TORCH_LIBRARY(negation, library) { library.def("negate(Tensor(a!) x) -> ()"); }
TORCH_LIBRARY_IMPL(negation, CUDA, library) { library.impl("negate", negate); }

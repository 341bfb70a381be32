from pathlib import Path

import pytest
import torch
from torch.utils.cpp_extension import load, load_inline

HEADERS = """
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
"""

SQUARE = """
template <typename T>
__global__ void square(const T* in, T* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * in[i];  // squares
}

torch::Tensor squared(torch::Tensor x, int n) {
  TORCH_CHECK(x.is_cuda(), "x must be on the device");
  const at::cuda::OptionalCUDAGuard guard(device_of(x));
  torch::Tensor out = torch::empty_like(x);
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "squared", [&] {
    square<<<(n + 63) / 64, 64, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<scalar_t>(),
                                                                       out.data_ptr<scalar_t>(), n);
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return out;
}
"""


def test_load_inline(warpscope):
    module = load_inline("squares", "torch::Tensor squared(torch::Tensor x, int n);", HEADERS + SQUARE,
                         functions=["squared"])
    lines = Path(__file__).read_text().split("\n")
    line = next(number for number, text in enumerate(lines, 1) if text.endswith("// squares"))
    for dtype in (torch.float, torch.half):
        x = torch.arange(100, device="cuda", dtype=dtype)
        with warpscope.observe() as report:
            assert module.squared(x, 100).equal(x * x)
        assert report.has_no_warnings_or_errors() and report.counter("global_store_requests", line) == 4

    [overrun, *_] = warpscope.launch(module.squared, x, 101).findings()
    assert (overrun.kind, overrun.file, overrun.line) == ("out-of-bounds", __file__, line)
    with warpscope.observe() as short:
        module.squared(x, 64).sum()
    assert short.has_finding("uninitialized-read")
    with pytest.raises(RuntimeError, match="must be on the device"):
        module.squared(x.cpu(), 100)


def test_load(warpscope):
    source = Path(__file__).with_name("negate.cu")
    load("negation", [str(source)], is_python_module=False)
    x = torch.arange(32.0, device="cuda")
    report = warpscope.launch(torch.ops.negation.negate, x)
    assert x.tolist() == [-i for i in range(32)] and report.has_no_errors() and report.launches() == 1

import json
import math
from pathlib import Path

import pytest
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


def line_of(marker):
    lines = Path(__file__).read_text().split("\n")
    return next(number for number, line in enumerate(lines, 1) if line.endswith(marker))


@triton.jit
def load_tile(x, offsets, n):
    return tl.load(x + offsets, mask=offsets < n, other=0.0)  # loads


@triton.jit
def sum_tiles(x, total, n, BLOCK: tl.constexpr, ATOMIC: tl.constexpr):
    part = tl.sum(load_tile(x, tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), n))  # sums
    if ATOMIC:
        tl.atomic_add(total, part)  # adds
    else:
        tl.store(total, tl.load(total) + part)  # races


def test_costs_are_at_the_users_lines(warpscope):
    x, total = torch.ones(1000, device="cuda"), torch.zeros(1, device="cuda")
    report = warpscope.launch(sum_tiles[8,], x, total, 1000, BLOCK=128, ATOMIC=True)
    assert total.item() == 1000 and report.has_no_warnings_or_errors()
    assert report.counter("global_load_sectors", line_of("# loads")) == 125
    assert report.counter("barriers", line_of("# sums")) > 0
    [kernel] = json.loads(report.json())["kernels"]
    assert kernel["kernel"] == "sum_tiles<BLOCK=128, ATOMIC=True>(fp32*, fp32*)"
    assert not kernel["occupancy"]["registers_estimated"]


def test_a_range_groups_launches(warpscope):
    with warpscope.observe() as report, torch.cuda.nvtx.range("summing"):
        sum_tiles[8,](torch.ones(1000, device="cuda"), torch.zeros(1, device="cuda"), 1000, BLOCK=128, ATOMIC=True)
    assert "summing" in report.text()


def test_an_overrun_names_the_tensor_and_its_origin(warpscope):
    x = torch.ones(1000, device="cuda")  # allocates
    report = warpscope.launch(sum_tiles[8,], x, torch.zeros(1, device="cuda"), 1001, BLOCK=128, ATOMIC=True)
    assert "`x[1000]`" in report.findings()[0].message
    assert all(report.has_finding("out-of-bounds", line_of(marker)) for marker in ("# loads", "# sums", "# allocates"))


def test_a_race_between_programs(warpscope):
    x = torch.ones(1000, device="cuda")
    report = warpscope.launch(sum_tiles[8,], x, torch.zeros(1, device="cuda"), 1000, BLOCK=128, ATOMIC=False)
    assert report.has_finding("data-race", line_of("# races"))


@triton.jit
def update(x, out, BLOCK: tl.constexpr, SPREADS: tl.constexpr):
    values = tl.load(x + tl.arange(0, BLOCK))
    tl.store(x + tl.arange(0, BLOCK), values * 2 + tl.sum(values))
    count = tl.load(out)  # reads the count
    tl.store(out, count + 1)
    if SPREADS:
        tl.store(out + 1 + tl.arange(0, 128), count)


def test_a_race_on_a_replicated_load_counts_only_if_the_replicas_use_it(warpscope):
    x, out = torch.ones(16, device="cuda"), torch.zeros(129, device="cuda")
    assert warpscope.launch(update[1,], x, out, 16, False).has_no_warnings_or_errors()
    assert x.tolist() == [18] * 16 and out[0] == 1
    assert warpscope.launch(update[1,], x, out, 16, True).has_finding("data-race", line_of("# reads the count"))


def test_a_sum_into_an_empty_tensor(warpscope):
    with warpscope.observe() as report:
        total = torch.empty(1, device="cuda")
        sum_tiles[1,](torch.ones(1000, device="cuda"), total, 1000, BLOCK=128, ATOMIC=False)
        total.sqrt()  # uses
    assert report.has_finding("uninitialized-read", line_of("# uses")) and not report.has_no_errors()


def test_a_tensor_on_the_cpu_is_refused():
    with pytest.raises(ValueError, match="cpu tensor"):
        sum_tiles[8,](torch.ones(1000), torch.zeros(1, device="cuda"), 1000, BLOCK=128, ATOMIC=True)


@triton.autotune([triton.Config({"STEP": step}) for step in (32, 1, 33)], key=[])
@triton.jit
def gather(x, out, STEP: tl.constexpr):
    offsets = tl.program_id(0) * 128 + tl.arange(0, 128)
    tl.store(out + offsets, tl.load(x + offsets * STEP))


def test_the_autotuner_checks_every_configuration_and_reports_the_fastest(warpscope):
    n = 1 << 16
    x, out = torch.ones(32 * n, device="cuda"), torch.empty(n, device="cuda")
    report = warpscope.launch(gather[n // 128,], x, out)
    assert gather.best_config.kwargs == {"STEP": 1} and report.launches() == 1
    assert report.sectors_per_request_at_most(4)
    assert "STEP=33" in report.has_no_errors().explanation
    assert 0.001 < triton.testing.do_bench(lambda: gather[n // 128,](x, out)) < 0.01
    assert math.isnan(triton.testing.do_bench(lambda: x + x))


@triton.jit
def multiply(a, b, c, K):
    total = tl.zeros((64, 64), tl.float32)
    for k in range(0, K, 64):
        total = tl.dot(a.load([0, k]), b.load([k, 0]), total)
    c.store([0, 0], total.to(tl.float16))


def test_tensor_cores_and_descriptors(warpscope):
    a, b = torch.randint(-3, 4, (64, 256), device="cuda").half(), torch.randint(-3, 4, (256, 64), device="cuda").half()
    c = torch.empty(64, 64, device="cuda", dtype=torch.half)
    report = warpscope.launch(multiply[1,], *(TensorDescriptor.from_tensor(t, [64, 64]) for t in (a, b, c)), 256)
    assert report.has_no_warnings_or_errors() and c.equal(a @ b)

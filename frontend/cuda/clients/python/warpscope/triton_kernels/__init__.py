"""Fits Triton to warpscope. Its compiler, driver and launchers run as they are, but load PTX and not machine code."""

from __future__ import annotations

import functools
import importlib
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from warpscope.library import cache_folder, library, library_folder, toolkit_folder
from warpscope.triton_kernels import description


def load_ptx(compiled_kernel: Any, triton_folder: Path) -> None:
    construct = compiled_kernel.__init__

    @functools.wraps(construct)
    def construct_with_ptx(self: Any, *arguments: Any, **options: Any) -> None:
        construct(self, *arguments, **options)
        if self.metadata.target.backend == "cuda":
            self.kernel = description.described_ptx(self, triton_folder).encode()

    compiled_kernel.__init__ = construct_with_ptx


def cache_by_file(source: Any) -> None:
    """Triton's cache would give a copied script the PTX, and so the source lines, of the original."""
    hash_of = source.hash
    source.hash = lambda self: hash_of(self) + os.path.abspath(inspect.getfile(self.fn.fn))


def estimated_milliseconds(work: Callable[[], object]) -> float:
    """The time of the kernels that `work` launches, starting with nothing in L2. It is 0 if there is no estimate."""
    library().warpscopeStartBenchmark()
    before = library().warpscopeKernelSeconds()
    work()
    return 1e3 * float(library().warpscopeKernelSeconds() - before)


def benchmark_once(testing: Any, autotuner: Any) -> None:
    """Estimates do not vary, so one run replaces the hundreds that Triton would time."""
    trials = 0

    def measure(work: Callable[[], object], grad_to_none: Any, quantiles: Any, return_mode: str) -> Any:
        def run() -> float:
            for tensor in grad_to_none or []:
                tensor.grad = None
            return estimated_milliseconds(work)

        tuned = trials
        time = run()
        # That run was spent on choosing a configuration.
        if trials != tuned:
            time = run()
        # PyTorch's own operations have no estimate. The autotuner must still be able to compare its trials.
        return testing._summarize_statistics([time if time > 0 or depth > 0 else float("nan")], quantiles, return_mode)

    def do_bench(fn: Callable[[], object], warmup: float = 25, rep: float = 100, grad_to_none: Any = None,
                 quantiles: Any = None, return_mode: str = "mean") -> Any:
        return measure(fn, grad_to_none, quantiles, return_mode)

    def do_bench_cudagraph(fn: Callable[[], object], rep: float = 20, grad_to_none: Any = None, quantiles: Any = None,
                           return_mode: str = "mean") -> Any:
        return measure(fn, grad_to_none, quantiles, return_mode)

    try_configuration = autotuner._bench
    depth = 0

    @functools.wraps(try_configuration)
    def try_unlisted(*arguments: Any, **options: Any) -> Any:
        nonlocal trials, depth
        trials += 1
        depth += 1
        library().warpscopeSetTrial(True)
        try:
            return try_configuration(*arguments, **options)
        finally:
            depth -= 1
            library().warpscopeSetTrial(depth > 0)

    testing.do_bench, testing.do_bench_cudagraph = do_bench, do_bench_cudagraph
    autotuner._bench = try_unlisted


def adapt(triton: Any) -> None:
    os.environ.setdefault("TRITON_CACHE_DIR", str(cache_folder() / "triton"))
    os.environ["TRITON_LIBCUDA_PATH"] = str(library_folder())
    # Only some of Triton's builds bring the cuda.h that its launchers include.
    importlib.import_module("triton.backends.nvidia.driver").include_dirs.append(str(toolkit_folder() / "include"))
    load_ptx(triton.compiler.CompiledKernel, Path(triton.__file__).parent)
    cache_by_file(triton.compiler.ASTSource)
    benchmark_once(triton.testing, triton.runtime.Autotuner)

"""Fits GPU packages to warpscope as they are imported. `warpscope run` puts this folder first on PYTHONPATH."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any


def adopt_runtime(extension: ModuleType) -> None:
    """CuPy's extensions each have NVIDIA's runtime built in, whose calls must go to warpscope's instead."""
    import ctypes
    ctypes.CDLL("libwarpscope.so").warpscopeAdoptRuntimeOf(os.fsencode(str(extension.__file__)))


def allocate_arrays_apart(cupy: ModuleType) -> None:
    """An overrun that stays inside a block of CuPy's pool could not be seen."""
    cupy.cuda.set_allocator(None)


def keep_lines(cuda: ModuleType) -> None:
    """Makes lineinfo=True the default of numba.cuda.jit. It does not change the code."""
    import functools
    jit = cuda.jit

    @functools.wraps(jit)
    def jit_with_lines(*arguments: Any, **options: Any) -> Any:
        options.setdefault("lineinfo", not options.get("debug"))
        return jit(*arguments, **options)

    setattr(cuda, "jit", jit_with_lines)


def adapted_by(name: str) -> Callable[[ModuleType], None]:
    """Every Python process runs this file, so the larger adapters are imported only when they are needed."""
    def adapt(module: ModuleType) -> None:
        importlib.import_module(name).adapt(module)

    return adapt


AFTER_IMPORT: dict[str, Callable[[ModuleType], None]] = {
    "cupy": allocate_arrays_apart,
    "numba.cuda": keep_lines,
    "torch": adapted_by("warpscope.pytorch"),
    "torch.utils.cpp_extension": adapted_by("warpscope.pytorch.extensions"),
    "triton": adapted_by("warpscope.triton_kernels"),
}


class WatchedLoader:
    """Stands in for a module's own loader, for one import."""

    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        if isinstance(self.loader, importlib.machinery.ExtensionFileLoader):
            adopt_runtime(module)
        self.loader.exec_module(module)
        if module.__name__ in AFTER_IMPORT:
            AFTER_IMPORT[module.__name__](module)


class Watcher:
    """Lets the other finders find a module, and then watches it load."""

    def find_spec(self, name: str, path: Sequence[str] | None,
                  target: ModuleType | None = None) -> importlib.machinery.ModuleSpec | None:
        if name not in AFTER_IMPORT and not name.startswith(("cupy.", "cupy_backends.")):
            return None
        for finder in sys.meta_path:
            spec = None if finder is self else finder.find_spec(name, path, target)
            if spec is None:
                continue
            if name in AFTER_IMPORT or isinstance(spec.loader, importlib.machinery.ExtensionFileLoader):
                setattr(spec, "loader", WatchedLoader(spec.loader))
            return spec
        return None


def run_hidden_sitecustomize() -> None:
    others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


# Where to look for NVIDIA's NVRTC.
os.environ["WARPSCOPE_PYTHON_PREFIX"] = sys.prefix
sys.meta_path.insert(0, Watcher())
run_hidden_sitecustomize()

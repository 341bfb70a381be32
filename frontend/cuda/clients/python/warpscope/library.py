"""The calls of libwarpscope.so that this package makes."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any


class CFinding(ctypes.Structure):
    _fields_ = [("kind", c_char_p), ("severity", c_char_p), ("message", c_char_p), ("file", c_char_p), ("line", c_uint)]


# The type of each call's result, and then those of its arguments.
SIGNATURES: dict[str, list[Any]] = {
    "warpscopeBeginObservation": [c_void_p],
    "warpscopeEndObservation": [None, c_void_p],
    "warpscopeReturnFindings": [None, c_void_p],
    "warpscopeFreeReport": [None, c_void_p],
    "warpscopeLaunchCount": [c_uint64, c_void_p],
    "warpscopeOccupancy": [c_double, c_void_p],
    "warpscopeCounter": [c_int, c_void_p, c_char_p, c_uint, POINTER(c_uint64)],
    "warpscopeFinding": [c_int, c_void_p, c_size_t, POINTER(CFinding)],
    "warpscopeReportText": [c_char_p, c_void_p],
    "warpscopeReportJson": [c_char_p, c_void_p],
    "warpscopeCheckFindings": [c_char_p, c_void_p, c_int],
    "warpscopeCheckHasFinding": [c_char_p, c_void_p, c_char_p, c_uint],
    "warpscopeCheckBudget": [c_char_p, c_void_p, c_char_p, c_double],
    "warpscopeStartBenchmark": [None],
    "warpscopeKernelSeconds": [c_double],
    "warpscopeSetTrial": [None, c_int],
    "warpscopeRootFolder": [c_char_p],
    "warpscopeCacheFolder": [c_char_p],
    "cudaGetErrorString": [c_char_p, c_int],
}


@functools.lru_cache(maxsize=None)
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL("libwarpscope.so")
    except OSError as error:
        raise RuntimeError("there is no simulated GPU in this process: start it with `warpscope run script.py`, or "
                           "`warpscope run pytest -- ARGUMENTS`") from error
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def call_cuda(name: str, *arguments: Any) -> None:
    """Makes a call of the CUDA runtime, and raises its error."""
    status = getattr(library(), name)(*arguments)
    if status != 0:
        raise RuntimeError(f"CUDA error: {library().cudaGetErrorString(status).decode()}")


def library_folder() -> Path:
    return Path(os.fsdecode(library().warpscopeRootFolder()), "lib", "warpscope")


def toolkit_folder() -> Path:
    """warpscope's own files, in the shape of a CUDA toolkit."""
    return library_folder() / "toolkit"


def cache_folder() -> Path:
    return Path(os.fsdecode(library().warpscopeCacheFolder()))

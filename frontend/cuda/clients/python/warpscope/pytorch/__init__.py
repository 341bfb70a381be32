"""Gives PyTorch's CPU build a CUDA device.

A tensor on that device lives in the simulated GPU's memory, so kernels take it as they would on a card. PyTorch's own
operations on it are carried out by their CPU kernels, in the library that is built from `backend/`.
"""

from __future__ import annotations

import ctypes
import fcntl
import hashlib
import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from warpscope.library import cache_folder, library, library_folder, toolkit_folder
from warpscope.pytorch import cuda_module


def build_backend(torch: Any) -> Path:
    """PyTorch's C++ interface changes with each release, so the library is built here, once for each installation."""
    sources = Path(__file__).parent / "backend"
    home = Path(torch.__file__).parent
    command = [*shlex.split(os.environ.get("CXX", "g++")), "-std=c++20", "-O1", "-shared", "-fPIC",
               f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}", str(sources / "backend.cpp"),
               "-isystem", str(toolkit_folder() / "include"), "-isystem", str(home / "include"),
               "-isystem", os.path.join(sysconfig.get_config_var("prefix"), "include"),
               f"-L{home / 'lib'}", "-lc10", "-ltorch_cpu", f"-L{library_folder()}", "-lwarpscope"]
    inputs = [torch.__version__, torch.version.git_version, command, *map(Path.read_bytes, sorted(sources.iterdir()))]
    built = cache_folder() / "pytorch" / f"backend-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}.so"
    built.parent.mkdir(exist_ok=True)
    with open(built.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not built.exists():
            print(f"warpscope: building the CUDA device for PyTorch {torch.__version__}, once", file=sys.stderr)
            draft = built.with_suffix(".draft")
            result = subprocess.run([*command, "-o", draft], capture_output=True, text=True, errors="replace")
            if result.returncode != 0:
                raise OSError(result.stderr)
            draft.rename(built)
    return built


def refuse_cuda(torch: Any, why: str) -> None:
    """A script that uses only the CPU still runs."""
    def refuse(*arguments: object) -> None:
        raise RuntimeError(f"warpscope: {why}")

    def is_available() -> bool:
        print(f"warpscope: note: PyTorch has no GPU, because {why}", file=sys.stderr)
        torch.cuda.is_available = lambda: False
        return False

    torch.cuda._lazy_init, torch.cuda.is_available = refuse, is_available


def adapt(torch: Any) -> None:
    if torch.version.cuda or torch.version.hip:
        return refuse_cuda(torch, f"PyTorch {torch.__version__} is a build for real GPUs, whose kernels are machine "
                                  "code; install PyTorch's CPU build instead")
    library()
    try:
        backend = ctypes.CDLL(str(build_backend(torch)))
    except OSError as error:
        return refuse_cuda(torch, f"the CUDA device for PyTorch {torch.__version__} could not be built:\n{error}")
    backend.warpscopeInstallBackend()
    cuda_module.fill(torch, backend)

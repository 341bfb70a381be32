"""The functions of `torch.cuda` that a CPU build leaves out. Most only pass on to `torch.accelerator`."""

from __future__ import annotations

import ctypes
import functools
from dataclasses import dataclass
from typing import Any

from warpscope.library import call_cuda, library

# Their numbers in cudaDeviceAttr.
ATTRIBUTES = {"major": 75, "minor": 76, "multi_processor_count": 16, "max_threads_per_multi_processor": 39,
              "max_threads_per_block": 1, "regs_per_multiprocessor": 82, "warp_size": 10, "L2_cache_size": 38,
              "shared_memory_per_block": 8, "shared_memory_per_block_optin": 97, "shared_memory_per_multiprocessor": 81,
              "clock_rate": 13, "memory_clock_rate": 36, "memory_bus_width": 37, "is_integrated": 18,
              "is_multi_gpu_board": 84}


@dataclass(frozen=True)
class DeviceProperties:
    name: str
    total_memory: int
    major: int
    minor: int
    multi_processor_count: int
    max_threads_per_multi_processor: int
    max_threads_per_block: int
    regs_per_multiprocessor: int
    warp_size: int
    L2_cache_size: int
    shared_memory_per_block: int
    shared_memory_per_block_optin: int
    shared_memory_per_multiprocessor: int
    clock_rate: int
    memory_clock_rate: int
    memory_bus_width: int
    is_integrated: int
    is_multi_gpu_board: int


def integer_from(call: str, *arguments: int) -> int:
    value = ctypes.c_int()
    call_cuda(call, ctypes.byref(value), *arguments)
    return value.value


@functools.lru_cache(maxsize=None)
def properties_of(device: int) -> DeviceProperties:
    values = {name: integer_from("cudaDeviceGetAttribute", number, device) for name, number in ATTRIBUTES.items()}
    name, memory = ctypes.create_string_buffer(256), ctypes.c_size_t()
    call_cuda("cuInit", 0)
    call_cuda("cuDeviceGetName", name, len(name), device)
    call_cuda("cuDeviceTotalMem", ctypes.byref(memory), device)
    return DeviceProperties(name.value.decode(), memory.value, **values)


def ignore(*arguments: object, **options: object) -> None:
    pass


def fill_devices(torch: Any, backend: ctypes.CDLL) -> None:
    cuda = torch.cuda
    version = integer_from("cudaRuntimeGetVersion")
    torch.version.cuda = f"{version // 1000}.{version % 1000 // 10}"
    cuda._initialized = True
    # torch.compile needs to hash these, which it cannot do with a function of ctypes.
    cuda.device_count = lambda: backend.warpscopeDeviceCount()
    cuda.is_available = lambda: backend.warpscopeDeviceCount() > 0
    cuda._get_device_properties = properties_of
    cuda.get_arch_list = lambda: [f"sm_{properties_of(device).major}{properties_of(device).minor}"
                                  for device in range(backend.warpscopeDeviceCount())]
    cuda._exchange_device = cuda._maybe_exchange_device = (
        lambda device: torch._C._accelerator_exchangeDevice(device) if device >= 0 else -1)
    torch._C._cuda_getDevice = torch._C._accelerator_getDeviceIndex
    torch._C._cuda_setDevice = torch._C._accelerator_setDeviceIndex
    torch._C._cuda_synchronize = lambda: torch.accelerator.synchronize()


def fill_streams(torch: Any) -> None:
    cuda = torch.cuda

    def index_of(device: Any) -> int:
        return int(cuda._get_device_index(device, optional=True))

    class Stream(torch.Stream):  # type: ignore[misc]
        def __new__(cls, device: Any = None, priority: int = 0, **identity: int) -> Any:
            if identity:
                return super().__new__(cls, **identity)
            return super().__new__(cls, torch.device("cuda", index_of(device)), priority=priority)

        @property
        def cuda_stream(self) -> int:
            return int(self.stream_id)

    class Event(torch.Event):  # type: ignore[misc]
        def __new__(cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> Any:
            return super().__new__(cls, "cuda", enable_timing=enable_timing)

    def stream_with(handle: int, device: Any) -> Stream:
        device_type = int(torch._C._autograd.DeviceType.CUDA)
        return Stream(stream_id=handle, device_index=index_of(device), device_type=device_type)

    cuda.Stream, cuda.Event = Stream, Event
    cuda.default_stream = lambda device=None: stream_with(0, device)
    cuda.current_stream = lambda device=None: stream_with(torch._C._cuda_getCurrentRawStream(index_of(device)), device)
    cuda.set_stream = lambda stream: None if stream is None else torch.accelerator.set_stream(stream)
    torch._C._cuda_getCurrentRawStream = lambda device: torch._C._accelerator_getStream(device).stream_id
    cuda.graphs._cuda_isCurrentStreamCapturing = lambda: False


def fill_memory(torch: Any, backend: ctypes.CDLL) -> None:
    cuda = torch.cuda

    def statistic(function: Any) -> Any:
        function.restype = ctypes.c_size_t
        return lambda device=None: function(cuda._get_device_index(device, optional=True))

    def mem_get_info(device: Any = None) -> tuple[int, int]:
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        with cuda.device(device):
            call_cuda("cudaMemGetInfo", ctypes.byref(free), ctypes.byref(total))
        return free.value, total.value

    new_storage = torch.UntypedStorage.__new__

    def new_storage_anywhere(cls: type, *contents: Any, **options: Any) -> Any:
        """Copying and loading tensors goes through this constructor, to which a CPU build's CUDA is unknown."""
        device = options.get("device")
        if device is None or torch.device(device).type != "cuda":
            return new_storage(cls, *contents, **options)
        given = contents[0] if contents else 0
        make = torch.empty if isinstance(given, int) else torch.tensor
        return make(given, dtype=torch.uint8, device=device).untyped_storage()

    torch.UntypedStorage.__new__ = new_storage_anywhere
    cuda.memory_allocated = cuda.memory_reserved = statistic(backend.warpscopeBytesInUse)
    cuda.max_memory_allocated = cuda.max_memory_reserved = statistic(backend.warpscopeMostBytesInUse)
    cuda.reset_peak_memory_stats = statistic(backend.warpscopeResetMostBytesInUse)
    cuda.mem_get_info = mem_get_info
    torch._C._cuda_emptyCache = ignore


def fill(torch: Any, backend: ctypes.CDLL) -> None:
    cuda = torch.cuda
    fill_devices(torch, backend)
    fill_streams(torch)
    fill_memory(torch, backend)
    # The CPU's generator draws the device's numbers too.
    cuda.default_generators = (torch.default_generator,) * 16
    cuda.random._lazy_call = lambda seed, **options: seed()
    cuda.nvtx.range_push = lambda name: library().nvtxRangePushA(name.encode())
    cuda.nvtx.range_pop = lambda: library().nvtxRangePop()
    cuda.nvtx.mark = ignore

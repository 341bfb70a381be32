"""Adds to a Triton kernel's PTX what Triton knows and the PTX does not say: names, callers and registers."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from warpscope.triton_kernels.replicas import harmless_updates

NOTE = "//@warpscope"

# .loc 2 263 15    // standard.py:263:15 @[ standard.py:293:36 @[ softmax.py:7:23 ] ]
LOCATION = re.compile(r"^\s*\.loc\s+(\d+) (\d+) (\d+)[ \t]*(?://(.*))?$", re.MULTILINE)
CALLER = re.compile(r"@\[ (.+?):(\d+):(\d+)(?= )")
FILE = re.compile(r'^\s*\.file\s+(\d+) "(.*)"', re.MULTILINE)


def ptx_column(column: int) -> int:
    """Triton counts columns from 0. PTX counts them from 1, and takes 0 for a whole line."""
    return column + 1 if column else 0


def with_callers(ptx: str, triton_folder: Path) -> str:
    """Triton names an inlined function's callers only in comments. Lines of its own library count as their call's."""
    paths = {number: Path(path) for number, path in FILE.findall(ptx)}
    own = {number for number, path in paths.items() if triton_folder in path.parents}
    numbers = {paths[number].name: number for number in sorted(paths, key=lambda number: number not in own)}

    def rewrite(found: re.Match[str]) -> str:
        frames = [(found[1], found[2], found[3])]
        frames += [(numbers[name], line, column) for name, line, column in CALLER.findall(found[4] or "")
                   if name in numbers]
        places = [f"{file} {line} {ptx_column(int(column))}" for file, line, column in reversed(frames)
                  if file not in own]
        callers = ["", *(f", function_name $L__func_begin0, inlined_at {place}" for place in places)]
        return "\n".join(f"\t.loc\t{place}{caller}" for place, caller in zip(places, callers))

    return LOCATION.sub(rewrite, ptx)


def parameters_of(name: str, kind: Any, has_tensor_maps: bool) -> Iterator[tuple[str, str]]:
    """The names and types of the PTX parameters that one argument becomes."""
    if isinstance(kind, tuple):
        for index, part in enumerate(kind):
            yield from parameters_of(f"{name}[{index}]", part, has_tensor_maps)
    elif descriptor := re.match(r"tensordesc<(\w+)\[(.*?)\]", kind):
        layout = [(f"{name}.{field}[{axis}]", "") for field in ("shape", "strides")
                  for axis in range(descriptor[2].count(",") + 1)]
        if has_tensor_maps:
            yield name, kind
        else:
            yield from [(name, "*" + descriptor[1]), *layout, (f"{name}.padding", "")]
        yield from layout
    elif kind != "constexpr":
        yield name, kind


def element_bytes(pointer: str) -> int:
    bits = re.search(r"\d+", pointer)
    return max(int(bits[0]) // 8, 1) if bits and pointer.startswith("*") else 0


def title_of(name: str, constants: Mapping[str, object], parameters: Sequence[tuple[str, str]]) -> str:
    """Names a kernel as C++ names a template's instance, so that each form of it is counted apart."""
    def text(value: object) -> str:
        value = getattr(value, "value", value)
        return re.sub(r"[^\w.+-]+", " ", str(getattr(value, "__name__", value))).strip()

    arguments = ", ".join(f"{key}={text(value)}" for key, value in constants.items())
    pointers = ", ".join(f"{kind[1:]}*" for _, kind in parameters if kind.startswith("*"))
    return f"{name}<{arguments}>({pointers})" if arguments else f"{name}({pointers})"


def elf_section(image: bytes, wanted: bytes) -> bytes:
    table, entry_bytes, count, names = struct.unpack_from("<Q10xHHH", image, 0x28)
    sections = [struct.unpack_from("<I20xQQ", image, table + index * entry_bytes) for index in range(count)]
    for name, offset, size in sections:
        if image.startswith(wanted + b"\0", sections[names][1] + name):
            return image[offset:offset + size]
    return b""


def register_use(cubin: bytes) -> tuple[int, int] | None:
    """The registers and the bytes of stack that ptxas gave each thread."""
    sized_record, registers, stack_bytes = 4, 0x2F, 0x12
    records, values, offset = elf_section(cubin, b".nv.info"), {stack_bytes: 0}, 0
    while offset < len(records):
        form, attribute, size = struct.unpack_from("<BBH", records, offset)
        offset += 4
        if form == sized_record:
            # Both attributes hold a function's symbol, and then their value.
            value = int.from_bytes(records[offset + 4:offset + size], "little")
            values[attribute] = max(values.get(attribute, 0), value)
            offset += size
    return (values[registers], values[stack_bytes]) if registers in values else None


def described_ptx(kernel: Any, triton_folder: Path) -> str:
    """`kernel` is a CompiledKernel."""
    if "ptx" not in kernel.asm:
        raise RuntimeError("warpscope runs a kernel's PTX, which Triton has not kept: unset TRITON_STORE_BINARY_ONLY")
    ptx: str = kernel.asm["ptx"]
    source, symbol, notes = kernel.src, kernel.name, []
    if use := register_use(kernel.asm["cubin"]):
        notes.append(f"{NOTE} registers {symbol} {use[0]} {use[1]}")
    notes += [f"{NOTE} replicas {load[0]} {ptx_column(load[1])} {store[0]} {ptx_column(store[1])}"
              for load, store in harmless_updates(kernel.asm.get("ttgir", ""))]
    # A kernel that was compiled from a file of IR has no Python function.
    if hasattr(source, "fn"):
        has_tensor_maps = bool(getattr(kernel.metadata, "tensordesc_meta", None))
        parameters = [parameter for name, kind in source.signature.items()
                      for parameter in parameters_of(name, kind, has_tensor_maps)]
        notes += [f"{NOTE} parameter {symbol} {index} {name} {element_bytes(kind)}"
                  for index, (name, kind) in enumerate(parameters)]
        constants = {parameter.name: source.constants[parameter.num,] for parameter in source.fn.params
                     if parameter.is_constexpr and (parameter.num,) in source.constants}
        notes.append(f"{NOTE} triton {symbol} {title_of(symbol, constants, parameters)}")
    return "\n".join([with_callers(ptx, triton_folder), *notes, ""])

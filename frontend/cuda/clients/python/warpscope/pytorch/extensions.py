"""Lets `torch.utils.cpp_extension` build CUDA extensions, with warpscope in place of nvcc."""

from __future__ import annotations

import ast
import functools
import inspect
import os
import tokenize
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from warpscope.library import cache_folder, toolkit_folder

# The headers in include/ stand in for what extensions use of these.
MISSING_LIBRARIES = ("c10_cuda", "torch_cuda")


def literals_in(path: str) -> Iterator[tuple[str, int]]:
    """A file's strings that have several lines and the same line breaks as in the file, each with its first line."""
    try:
        with tokenize.open(path) as file:
            tree = ast.parse(file.read())
    except (OSError, SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.end_lineno is not None:
            if 0 < node.value.count("\n") == node.end_lineno - node.lineno:
                yield node.value, node.lineno


def with_script_lines(source: str, scripts: Iterable[str], name: str) -> str:
    """Adds #line directives, so that code from a string in one of `scripts` is reported at that string's lines."""
    lines = source.split("\n")
    places: list[tuple[str, int] | None] = [None] * len(lines)
    literals = [(text, first, path) for path in scripts for text, first in literals_in(path) if text.strip()]
    # The longest come last, and win over any that they hold.
    for text, first, path in sorted(literals, key=lambda literal: len(literal[0])):
        if text not in source:
            continue
        start = source.count("\n", 0, source.index(text))
        for offset, line in enumerate(text.split("\n")):
            if line or 0 < offset < text.count("\n"):
                places[start + offset] = (os.path.abspath(path), first + offset)
    if not any(places):
        return source

    result: list[str] = []
    expected = None
    for number, (line, place) in enumerate(zip(lines, places), 1):
        file, at = place or (f"<{name}>", number)
        if (file, at) != expected and not (result and result[-1].endswith("\\")):
            quoted = file.replace("\\", "\\\\").replace('"', '\\"')
            result.append(f'#line {at} "{quoted}"')
        result.append(line)
        expected = (file, at + 1)
    return "\n".join(result)


def calling_scripts() -> set[str]:
    return {frame.filename for frame in inspect.stack(0) if "/lib/python3" not in frame.filename}


def keep_script_lines(extension: Any) -> None:
    load_inline = extension.load_inline

    @functools.wraps(load_inline)
    def load_with_lines(*arguments: Any, **options: Any) -> Any:
        call = inspect.signature(load_inline).bind(*arguments, **options)
        if sources := call.arguments.get("cuda_sources"):
            whole = sources if isinstance(sources, str) else "\n".join(sources)
            call.arguments["cuda_sources"] = with_script_lines(whole, calling_scripts(), call.arguments["name"])
        return load_inline(*call.args, **call.kwargs)

    extension.load_inline = load_with_lines


def leave_out_missing_libraries(extension: Any) -> None:
    link_flags, describe = extension._prepare_ldflags, extension.CUDAExtension

    @functools.wraps(describe)
    def describe_for_setuptools(*arguments: Any, **options: Any) -> Any:
        described = describe(*arguments, **options)
        described.libraries = [name for name in described.libraries if name not in MISSING_LIBRARIES]
        return described

    extension.CUDAExtension = describe_for_setuptools
    extension._prepare_ldflags = lambda *arguments, **options: [
        flag for flag in link_flags(*arguments, **options) if flag[2:] not in MISSING_LIBRARIES]


def adapt(extension: Any) -> None:
    os.environ.setdefault("TORCH_EXTENSIONS_DIR", str(cache_folder() / "pytorch" / "extensions"))
    extension.CUDA_HOME = str(toolkit_folder())
    first = [str(Path(__file__).parent / "include"), str(toolkit_folder() / "include")]
    include_paths = extension.include_paths
    extension.include_paths = lambda *arguments, **options: first + include_paths(*arguments, **options)
    leave_out_missing_libraries(extension)
    keep_script_lines(extension)

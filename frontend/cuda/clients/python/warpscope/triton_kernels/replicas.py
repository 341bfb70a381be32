"""Finds the updates in place whose races are harmless.

If a tile has fewer elements than its block has threads, or is a scalar, Triton has several threads load each element
and only one of them store it. Nothing orders that store after the other threads' loads. This is harmless if their
values are dropped, as in `tl.store(p, tl.load(p) + 1)`, and a bug if they go into a branch or a larger tile.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

# %x = tt.load %p, %mask : tensor<64x!tt.ptr<f32>, #blocked> loc(#loc7)
OPERATION = re.compile(r'^ *(?:(%[^=\n]*) = )?"?(\w+\.[\w.]+)"?(.*)$', re.MULTILINE)
VALUE = re.compile(r"%[\w.$-]+")
LOCATION = re.compile(r"^(#loc\d*) = (.*)$", re.MULTILINE)

# These keep each thread's values to itself, or else wait for all the threads first.
CONTAINED = re.compile(r"arith\.|math\.|tt\.(load|addptr|splat|broadcast|expand_dims|bitcast|fp_to_fp|clampf|mulhiui|"
                       r"precise_\w+|extern_elementwise|reshape|trans|join|split|reduce|scan)$")
WRITES = ("tt.store", "tt.atomic_rmw")


@dataclass
class Operation:
    name: str
    results: list[str]
    operands: list[str]
    text: str

    def pointer_layout(self) -> tuple[str, ...]:
        """The shape and the layout of a tile of pointers, which are empty for a scalar."""
        tile = re.search(r"tensor<([\dx]+)!tt\.ptr<\w+>, (.*?)>", self.text)
        return tile.groups() if tile else ()


def position_of(text: str, locations: dict[str, str]) -> tuple[int, int] | None:
    """The innermost line and column of an operation or a location."""
    if place := re.search(r'":(\d+):(\d+)\)$', text):
        return int(place[1]), int(place[2])
    inner = re.search(r"#loc\d*", text)
    return position_of(locations[inner[0]], locations) if inner and inner[0] in locations else None


def is_dropped_by_replicas(load: Operation, users: dict[str, list[Operation]]) -> bool:
    """Whether the value only reaches stores for which the same threads are switched off."""
    waiting, seen = list(load.results), set(load.results)
    while waiting:
        for user in users.get(waiting.pop(), []):
            if user.name in WRITES and user.pointer_layout() == load.pointer_layout():
                continue
            if not CONTAINED.match(user.name):
                return False
            waiting += set(user.results) - seen
            seen.update(user.results)
    return True


def harmless_updates(ttgir: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Gives the position of each such load, with that of a write through the same pointers."""
    locations = dict(LOCATION.findall(ttgir))
    operations = [Operation(name, VALUE.findall(results), VALUE.findall(text), text)
                  for results, name, text in OPERATION.findall(ttgir)]
    users: dict[str, list[Operation]] = {}
    for operation in operations:
        for operand in operation.operands:
            users.setdefault(operand, []).append(operation)
    for load in operations:
        if load.name != "tt.load":
            continue
        pointer = load.operands[0]
        writes = [user for user in users[pointer] if user.name in WRITES and user.operands[0] == pointer]
        for write in writes if writes and is_dropped_by_replicas(load, users) else []:
            read_at, written_at = position_of(load.text, locations), position_of(write.text, locations)
            if read_at and written_at:
                yield read_at, written_at

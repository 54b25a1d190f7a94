"""The values that a world returns. They are copies, so they stay valid after a step or a close."""

import ctypes
import math
import struct
from dataclasses import dataclass
from typing import Any, Optional, Union

from . import native

Vector = tuple[float, ...]
Cell = tuple[int, int]


def cell_of(word: int) -> Cell:
    return word & 0xFFFF, word >> 16


def new_array(code: str, rows: int, *columns: int) -> tuple[memoryview, int]:
    """Returns a zeroed buffer of that shape, and its address."""
    shape = [max(rows, 1), *columns]  # a memoryview cannot be cast to a shape with a 0 in it
    memory = bytearray(struct.calcsize(code) * math.prod(shape))
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    return memoryview(memory).cast(code, shape)[:rows], address


@dataclass(frozen=True)
class Boids:
    """Arrays with one row for each boid. numpy.asarray wraps any of them without a copy."""

    ids: memoryview  # uint64
    groups: memoryview  # uint32, indexing World.groups
    positions: memoryview  # float64, with a column for each dimension
    velocities: memoryview  # float32, with a column for each dimension
    tags: memoryview  # uint64

    def __len__(self) -> int:
        return len(self.ids)


def new_boids(count: int, dimensions: int) -> tuple[Boids, native.covey_boid_arrays]:
    arrays = {"ids": new_array("Q", count), "groups": new_array("I", count),
              "positions": new_array("d", count, dimensions),
              "velocities": new_array("f", count, dimensions), "tags": new_array("Q", count)}
    return (Boids(**{name: view for name, (view, _) in arrays.items()}),
            native.covey_boid_arrays(capacity=count, **{n: at for n, (_, at) in arrays.items()}))


@dataclass(frozen=True)
class Boid:
    group: str
    position: Vector
    velocity: Vector
    tag: int
    goal: Optional[Vector]  # the boid's own goal, or None if it uses its group's
    speed: Optional[float]  # the boid's own speed, or None if it uses its group's
    arrived: bool


@dataclass(frozen=True)
class Averages:
    count: int
    centre: Vector
    velocity: Vector
    age: int


@dataclass(frozen=True)
class Way:
    distance: float
    next: Cell


@dataclass(frozen=True)
class Arrived:
    tick: int
    boid: int
    group: str
    tag: int
    position: Vector


@dataclass(frozen=True)
class Caught:
    tick: int
    boid: int
    group: str
    tag: int
    position: Vector
    hunter: int


@dataclass(frozen=True)
class Removed:
    """A wall was built on the boid, which had no way out and has left the world."""

    tick: int
    boid: int
    group: str
    tag: int
    position: Vector


@dataclass(frozen=True)
class Unreachable:
    """The boid has no route to any of its goals."""

    tick: int
    boid: int
    group: str
    tag: int
    position: Vector


@dataclass(frozen=True)
class Path:
    tick: int
    request: int
    tag: int
    found: bool
    length: float
    cells: list[Cell]


@dataclass(frozen=True)
class Restarted:
    tick: int
    actor: str


@dataclass(frozen=True)
class Mail:
    tick: int
    sender: str
    type: str
    fields: dict[str, Any]


Event = Union[Arrived, Caught, Removed, Unreachable, Path, Restarted, Mail]

"""Columns of rotations in the smallest-three formats, which geometry.proto describes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import v1
from ._errors import invalid

# For each index of the largest component, those of the other three.
_OTHERS = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])


class Packer(NamedTuple):
    """In single precision, with halves rounded to even, as the engine does it."""

    size: int  # Bytes for each rotation.
    bits: int  # For each component.

    def pack(self, rotations: NDArray[np.float32]) -> bytes:
        """They have x, y, z, w along their last axis, at unit length."""
        rows = rotations.reshape(-1, 4)
        largest = np.abs(rows).argmax(axis=1)[:, None]
        scale = np.copysign(self._steps_in_one, np.take_along_axis(rows, largest, axis=1))
        others = np.take_along_axis(rows, _OTHERS[largest[:, 0]], axis=1)
        steps = np.rint(others * scale).clip(-self._middle, self._middle) + self._middle
        fields = np.hstack([steps.astype(np.int64), largest]) << self.bits * np.arange(4)
        words: NDArray[np.uint64] = fields.sum(axis=1).astype("<u8")
        return words.view(np.uint8).reshape(-1, 8)[:, : self.size].tobytes()

    def unpack(self, column: bytes) -> NDArray[np.float32]:
        """One row of x, y, z, w for each."""
        padded = np.zeros((len(column) // self.size, 8), np.uint8)
        padded[:, : self.size] = np.frombuffer(column, np.uint8).reshape(-1, self.size)
        words = padded.view("<i8")
        largest = words >> 3 * self.bits & 3
        steps = (words >> self.bits * np.arange(3) & (1 << self.bits) - 1) - self._middle
        others = steps.astype(np.float32) * (np.float32(1) / self._steps_in_one)
        x, y, z = np.square(others).T
        rows = np.empty((len(words), 4), np.float32)
        np.put_along_axis(rows, _OTHERS[largest[:, 0]], others, axis=1)
        np.put_along_axis(rows, largest, np.sqrt((1 - (x + y + z)).clip(0))[:, None], axis=1)
        return rows

    @property
    def _middle(self) -> int:
        return (1 << self.bits - 1) - 1

    @property
    def _steps_in_one(self) -> np.float32:
        return np.float32(math.sqrt(2) * self._middle)


_PACKERS: dict[int | str, Packer | None] = {
    v1.FLOAT32: None,
    v1.SMALLEST_THREE_32: Packer(size=4, bits=10),
    v1.SMALLEST_THREE_48: Packer(size=6, bits=15),
}


def packer_of(format: int | str) -> Packer | None:
    """None for plain floats."""
    if format not in _PACKERS:
        raise invalid(f"unknown-enum: rotation_format: this client does not know {format}")
    return _PACKERS[format]

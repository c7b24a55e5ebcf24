"""Arrays in: makes a v1.Block, with no loop over its rows."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack, get_args, is_typeddict

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from . import v1
from ._column import Column
from ._errors import invalid
from ._messages import message_of, unknown_field, wrong_type
from ._rotations import Packer, packer_of
from .v1 import _arrays


def make_block(**fields: Unpack[_arrays.Block]) -> v1.Block:
    """As `v1.Block(...)`, but each column is an array and each part with columns is a dict.

    An array has a row for each of `ids`, or is one row, which they all get. It is converted to its
    column's type.
    """
    format: int | str = fields.get("rotation_format") or v1.FLOAT32
    if isinstance(format, str):
        format = dict(v1.RotationFormat.items()).get(format, format)
    rows = _numbers(fields.get("ids", ()), Column("<u8"), "ids").size
    encoder = _BlockEncoder(rows, len(fields.get("bones", ())), packer_of(format))
    return message_of(v1.Block, encoder.encode_fields(fields, _arrays.Block, ""), "block")


@dataclass(frozen=True)
class _BlockEncoder:
    rows: int
    bones: int  # 0 for all of the rig's, whose number only the server knows.
    packer: Packer | None

    def encode_fields(self, fields: object, kind: Any, path: str) -> dict[str, Any]:
        """`kind` is one of the TypedDicts, whose annotations say how each field is encoded."""
        if not isinstance(fields, Mapping):
            raise wrong_type(path[:-1], fields, "a dict")
        if kind is _arrays.Entities:
            self = replace(self, rows=len(fields.get("names", ())))
        known = kind.__annotations__
        for name in fields.keys() - known.keys():
            raise unknown_field(f"{path}{name}", kind.__name__, name, known)
        return {name: self._encode(fields[name], known[name], path + name) for name in fields}

    def _encode(self, value: Any, kind: Any, path: str) -> Any:
        if is_typeddict(kind) and not isinstance(value, Message):
            return self.encode_fields(value, kind, f"{path}.")
        match get_args(kind):
            case [_, Column() as column]:
                return self._encode_column(value, column, path)
            case [item]:
                if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
                    raise wrong_type(path, value, "a list")
                return [self._encode(each, item, f"{path}[{i}]") for i, each in enumerate(value)]
        return value

    def _encode_column(self, value: object, column: Column, path: str) -> bytes:
        numbers = _numbers(value, column, path)
        row = column.shape
        if column.for_each:
            row = (self.bones or self._count_bones(numbers, column, path), *row)
        if numbers.shape not in (row, (self.rows, *row)) and (numbers.size or self.rows):
            raise invalid(
                f"wrong-length: {path}: its shape is {numbers.shape}; give {(self.rows, *row)}, "
                f"or {row or 'one number'} for every row"
            )
        if not self.rows:
            return b""
        numbers = np.broadcast_to(numbers, (self.rows, *row))
        if self.packer and column.packable:
            _check_unit_length(numbers, path)
            return self.packer.pack(numbers)
        return np.ascontiguousarray(numbers).tobytes()

    def _count_bones(self, numbers: NDArray[Any], column: Column, path: str) -> int:
        """Were it one row for all, an array with a rotation for each id would be sent ids² long."""
        if numbers.ndim == 3 or not self.rows:
            return numbers.shape[1] if numbers.ndim == 3 else 1
        raise invalid(
            f"wrong-length: {path}: its shape is {numbers.shape}; give ({self.rows}, bones, "
            f"{column.shape[0]}), or name the `bones` of one row for all"
        )


def _numbers(value: object, column: Column, path: str) -> NDArray[Any]:
    """Refuses what a cast would change in silence: fractions, and numbers out of range."""
    dtype = np.dtype(column.dtype)
    whole = dtype.kind != "f"
    try:
        numbers = np.asarray(value)
        if whole and numbers.dtype.kind in "fO" and isinstance(value, Sequence):
            # numpy takes a list of small and large ids for floats.
            numbers = np.array([operator.index(number) for number in value], dtype=object)
        elif numbers.size and numbers.dtype.kind not in ("biu" if whole else "biuf"):
            raise TypeError(f"it holds {numbers.dtype}")
    except (TypeError, ValueError) as failure:
        wanted = "whole numbers" if whole else "numbers"
        raise invalid(f"wrong-type: {path}: {failure}; give an array of {wanted}") from None
    if whole and numbers.size and not np.can_cast(numbers.dtype, dtype):
        least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
        for number in int(numbers.min()), int(numbers.max()):
            if not least <= number <= most:
                raise invalid(f"out-of-range: {path}: it has {number}; give {least} to {most}")
    try:
        with np.errstate(over="raise"):
            return numbers.astype(dtype, copy=False)
    except FloatingPointError:
        raise invalid(f"out-of-range: {path}: it has a number too large for {dtype}") from None


def _check_unit_length(rotations: NDArray[np.float32], path: str) -> None:
    """Any packed bytes are some rotation, so the server could not tell."""
    sound = abs(np.einsum("...i,...i", rotations, rotations) - 1) < 0.01
    if not sound.all():
        place = np.argwhere(~sound)[0].tolist()
        raise invalid(f"out-of-range: {path}{place}: its length is not 1; normalise it to pack it")

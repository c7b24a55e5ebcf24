"""Arrays out: reads a v1.ResultBlock, with no loop over its rows."""

import math
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from . import v1
from ._column import Column
from ._messages import Fields, message_of
from ._rotations import Packer, packer_of
from .v1._arrays import ResultArrays


def read_block(block: v1.ResultBlock | Fields) -> ResultArrays:
    """The columns of one of `Frame.blocks`, as arrays that outlive the frame.

    An array's axes are the sessions, the bones if the column has any, and then the components.
    Rotations are unpacked, and a matrix is by row and then column: `matrix @ point` moves a point.
    """
    block = message_of(v1.ResultBlock, block, "block")
    rows, packer = len(block.ids) // 8, packer_of(block.rotation_format)
    arrays: ResultArrays = _decode(block, ResultArrays, rows, packer)
    bones = arrays.bones or tuple(range(arrays.rotations.shape[1]))
    return replace(
        arrays,
        bones=bones,
        translated_bones=arrays.translated_bones or (bones if arrays.translations.size else ()),
        scaled_bones=arrays.scaled_bones or (bones if arrays.scales.size else ()),
    )


def _decode(value: Any, kind: Any, rows: int, packer: Packer | None) -> Any:
    """`kind` is one of the generated classes, or the annotation of one of their fields."""
    if isinstance(value, Message):
        fields = kind.__annotations__.items()
        return kind(
            **{name: _decode(getattr(value, name), of, rows, packer) for name, of in fields}
        )
    match get_args(kind):
        case [_, Column() as column]:
            return _decode_column(value, column, rows, packer)
        case [_, _]:  # tuple[int, ...] or tuple[str, ...]
            return tuple(value)
    return value


def _decode_column(data: bytes, column: Column, rows: int, packer: Packer | None) -> NDArray[Any]:
    if packer and column.packable:
        data = packer.unpack(data).tobytes()
    numbers = np.frombuffer(data, column.dtype)
    count = len(numbers) // math.prod(column.shape)
    outer = (rows, count // max(rows, 1)) if column.for_each else (count,)
    numbers = numbers.reshape(*outer, *column.shape)
    return numbers.swapaxes(-2, -1) if len(column.shape) == 2 else numbers

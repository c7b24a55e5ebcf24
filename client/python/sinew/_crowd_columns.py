"""Cuts a block into one for each scene, and joins the scenes' results into one for each rig."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from . import v1
from ._rotations import packer_of
from .v1._arrays import ResultArrays

Part = TypeVar("Part", bound=Message)
Rows = NDArray[np.intp]

# For each part of a pose: its column, the list of its bones, and its name in a Transform.
_POSE_PARTS = (
    ("rotations", "bones", "rotation"),
    ("translations", "translated_bones", "translation"),
    ("scales", "scaled_bones", "scale"),
)


def cut_rows(message: Part, count: int, picks: Sequence[Rows]) -> list[Part]:
    """For each of `picks`, a copy of a Block of `count` rows, or of a part of one, with those."""
    copies = [type(message)() for _ in picks]
    for field, value in message.ListFields():
        if isinstance(value, bytes):
            table = np.frombuffer(value, f"V{len(value) // count}")
            for copy, rows in zip(copies, picks, strict=True):
                setattr(copy, field.name, table[rows].tobytes())
        elif isinstance(value, Message):
            has_rows = not isinstance(value, v1.SessionUpdate | v1.Block.Entities)
            parts = cut_rows(value, count, picks) if has_rows else [value] * len(picks)
            for copy, part in zip(copies, parts, strict=True):
                getattr(copy, field.name).CopyFrom(part)
        elif isinstance(value, str | int | float):
            for copy in copies:
                setattr(copy, field.name, value)
        else:
            for item in value:
                items = cut_rows(item, count, picks) if field.message_type else [item] * len(picks)
                for copy, each in zip(copies, items, strict=True):
                    getattr(copy, field.name).append(each)
    return copies


def join_results(parts: Sequence[ResultArrays], rig: v1.Rig, output: v1.Output) -> ResultArrays:
    """The sessions of them all, by rising id."""
    if len(parts) == 1:
        return parts[0]
    for names in _POSE_PARTS:
        parts = _with_same_bones(parts, rig, output, *names)
    ids = np.concatenate([part.ids for part in parts])
    order = None if (ids[1:] > ids[:-1]).all() else ids.argsort(kind="stable")
    joined: ResultArrays = _join(parts, order)
    return joined


def _join(parts: Sequence[Any], order: Rows | None) -> Any:
    """`parts` are ResultArrays, or theirs that have `counts` of rows for each session."""
    joined = {}
    for name in (field.name for field in fields(parts[0])):
        values = [getattr(part, name) for part in parts]
        if hasattr(values[0], "counts"):
            joined[name] = _join(values, order)
        elif isinstance(values[0], np.ndarray):
            joined[name] = np.concatenate(values)
    entries = order
    if order is not None and len(counts := joined.get("counts", ())):
        lengths = counts.astype(np.intp)
        shifts = (lengths.cumsum() - lengths)[order] - (lengths[order].cumsum() - lengths[order])
        entries = np.repeat(shifts, lengths[order]) + np.arange(lengths.sum())
    for name, array in joined.items():
        if isinstance(array, np.ndarray):
            if order is not None and len(array):
                joined[name] = array[order if name == "counts" else entries]
            joined[name].flags.writeable = False
    return replace(parts[0], **joined)


def _with_same_bones(
    parts: Sequence[ResultArrays],
    rig: v1.Rig,
    output: v1.Output,
    column: str,
    listing: str,
    part_name: str,
) -> Sequence[ResultArrays]:
    """A MOVING block lists the bones that its own sessions have off rest."""
    lists = {getattr(part, listing) for part in parts}
    if len(lists) == 1:
        return parts
    bones = tuple(sorted(set().union(*lists)))
    rest = np.array([_at_rest(rig.bones[bone].rest, part_name) for bone in bones], np.float32)
    if part_name == "rotation" and (packer := packer_of(output.rotation_format)):
        rest = packer.unpack(packer.pack(rest))
    widened = []
    for part in parts:
        values = np.repeat(rest[None], len(part.ids), axis=0)
        values[:, np.searchsorted(bones, getattr(part, listing))] = getattr(part, column)
        changes: dict[str, Any] = {column: values, listing: bones}
        widened.append(replace(part, **changes))
    return widened


def _at_rest(rest: v1.Transform, part_name: str) -> NDArray[np.float64]:
    value = getattr(rest, part_name)
    if part_name != "rotation":
        is_unit_scale = part_name == "scale" and not rest.HasField("scale")
        return np.ones(3) if is_unit_scale else np.array([value.x, value.y, value.z])
    rotation = np.array([value.x, value.y, value.z, value.w])
    square = rotation @ rotation
    if square == 0:
        return np.array([0.0, 0, 0, 1])
    # As the engine does, which keeps the bits of one that is as near to unit length as floats get.
    return rotation if abs(square - 1) <= 1.8e-6 else rotation / np.sqrt(square)

"""Arrays out: reads a v1.ResultBlock, with no loop over its rows."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import v1
from ._rotations import packer_of


@dataclass(frozen=True, eq=False)
class PlayingArrays:
    """A v1.PlayingColumns. The sessions' entries follow one another, and `counts` says how many."""

    counts: NDArray[np.uint32]
    layers: NDArray[np.uint32]
    states: NDArray[np.uint32]
    clips: NDArray[np.uint32]
    seconds: NDArray[np.float32]
    weights: NDArray[np.float32]
    current: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class ResultArrays:
    """A v1.ResultBlock of n sessions, b bones and w world points.

    The arrays are read-only, and empty if the output did not ask for them.
    """

    rig: str
    bones: tuple[int, ...]
    """The b bones, as indices into Rig.bones."""
    world: tuple[str, ...]
    """The w bones and sockets."""
    ids: NDArray[np.uint64]
    """(n,)"""
    rotations: NDArray[np.float32]
    """(n, b, 4), in whichever format they came."""
    translations: NDArray[np.float32]
    """(n, b, 3)"""
    scales: NDArray[np.float32]
    """(n, b, 3)"""
    world_positions: NDArray[np.float64]
    """(n, w, 3)"""
    world_rotations: NDArray[np.float32]
    """(n, w, 4)"""
    world_scales: NDArray[np.float32]
    """(n, w, 3)"""
    root_positions: NDArray[np.float64]
    """(n, 3)"""
    skinning_matrices: NDArray[np.float32]
    """(n, the skins' bones, 4, 4), by row and then column: `matrix @ point` moves a point."""
    levels: NDArray[np.uint32]
    """(n,)"""
    checksums: NDArray[np.uint64]
    """(n,)"""
    playing: PlayingArrays


def read_block(block: v1.ResultBlock) -> ResultArrays:
    """The columns of one of `Frame.blocks`, as arrays that outlive the frame."""
    ids = np.frombuffer(block.ids, "<u8")

    def table(column: bytes, dtype: str, *shape: int) -> NDArray[Any]:
        numbers = np.frombuffer(column, dtype)
        return numbers.reshape(
            len(ids), len(numbers) // max(len(ids), 1) // math.prod(shape), *shape
        )

    packer = packer_of(block.rotation_format)
    floats = packer.unpack(block.rotations).tobytes() if packer else block.rotations
    rotations = table(floats, "<f4", 4)
    playing = block.playing
    return ResultArrays(
        rig=block.rig,
        bones=tuple(block.bones or range(rotations.shape[1])),
        world=tuple(block.world),
        ids=ids,
        rotations=rotations,
        translations=table(block.translations, "<f4", 3),
        scales=table(block.scales, "<f4", 3),
        world_positions=table(block.world_positions, "<f8", 3),
        world_rotations=table(block.world_rotations, "<f4", 4),
        world_scales=table(block.world_scales, "<f4", 3),
        root_positions=np.frombuffer(block.root_positions, "<f8").reshape(-1, 3),
        skinning_matrices=table(block.skinning_matrices, "<f4", 4, 4).swapaxes(2, 3),
        levels=np.frombuffer(block.levels, "<u4"),
        checksums=np.frombuffer(block.checksums, "<u8"),
        playing=PlayingArrays(
            counts=np.frombuffer(playing.counts, "<u4"),
            layers=np.frombuffer(playing.layers, "<u4"),
            states=np.frombuffer(playing.states, "<u4"),
            clips=np.frombuffer(playing.clips, "<u4"),
            seconds=np.frombuffer(playing.seconds, "<f4"),
            weights=np.frombuffer(playing.weights, "<f4"),
            current=np.frombuffer(playing.current, np.bool_),
        ),
    )

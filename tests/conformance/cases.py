"""The scene and the ticks of examples/conformance.

Each tick leaves something that no later one replaces, so the last checksum depends on them all.
"""

from dataclasses import dataclass, field
from typing import Any

import sinew
from sinew import v1

SCENE = v1.Scene(
    rigs={
        "arm": v1.Rig(
            bones=[
                {"name": "chest"},
                {"name": "shoulder", "parent": "chest", "rest": {"translation": {"x": 0.1}}},
                {"name": "elbow", "parent": "shoulder", "rest": {"translation": {"x": 0.3}}},
                {"name": "wrist", "parent": "elbow", "rest": {"translation": {"x": 0.25}}},
                {"name": "finger", "parent": "wrist", "rest": {"translation": {"x": 0.05}}},
            ],
            sets=[{"solvers": [{"limb": {"root": "shoulder", "tip": "wrist", "target": "hand"}}]}],
        )
    },
    # One name, so that no map has two keys, and every library writes the same bytes.
    output={"world": ["wrist"], "checksum": True},
)

# A double rounds each of these. The first is also negative to a signed type, and yet comes last.
CROWD = [2**64 - 2, 2**53 + 1, 2**53 + 3]


@dataclass(frozen=True)
class Case:
    name: str
    readable: v1.Tick = field(default_factory=v1.Tick)
    blocks: list[dict[str, Any]] = field(default_factory=list)  # For sinew.make_block.

    def tick(self, number: int) -> v1.Tick:
        tick = v1.Tick(number=number, blocks=[sinew.make_block(**block) for block in self.blocks])
        tick.MergeFrom(self.readable)
        return tick


def _spawned(rotation_format: str, **columns: object) -> dict[str, Any]:
    """A block of new sessions, which sends and gets its rotations in one format."""
    output = {
        "form": "BLOCKS",
        "rotation_format": rotation_format,
        "world": ["wrist", "finger"],
        "checksum": True,
    }
    shared = {"output": output}
    return {"spawn": "arm", "shared": shared, "rotation_format": rotation_format, **columns}


def _packed(rotation_format: str, ids: list[int], halfway: list[float]) -> dict[str, Any]:
    """`halfway` has a component that falls exactly between two steps, to be rounded to even."""
    return _spawned(
        rotation_format,
        ids=ids,
        bones=[0, 3, 4],
        # Each component is the largest once. Two of those are negative, and one has an equal.
        rotations=[
            [[0.9, -0.3, 0.1, 0.3], [0.2, -0.8, 0.4, -0.4], [0.1, -0.7, 0.1, 0.7]],
            [[-0.1, 0.5, 0.7, 0.5], [0.3, 0.1, -0.3, -0.9], halfway],
        ],
        targets=[{"slot": "hand", "positions": [[0.3, 0.1, -0.1], [-0.1, 0.2, 0.25]]}],
    )


CASES = [
    Case(
        "readable",
        v1.Tick(
            spawn=[{"id": 2**53 + 5, "rig": "arm"}],
            updates=[
                {
                    "id": 2**53 + 5,
                    "root": {"translation": {"x": 2, "z": -3}, "rotation": {"y": 0.6, "w": 0.8}},
                    "pose": {"bones": [0], "rotations": [0.1, 0.3, -0.3, 0.9]},
                    "targets": {"hand": v1.Target(position={"x": 2.1, "y": 0.2, "z": -3.25})},
                }
            ],
        ),
    ),
    Case(
        "columns",
        blocks=[
            _spawned(
                "FLOAT32",
                ids=CROWD,
                # As a float32, the first would be 3 cm out.
                root_positions=[[1000000.03, 0, -20], [-4, 0.5, 6], [7, -1, 8]],
                root_rotations=[[0, 0.8, 0, 0.6], [0.2, -0.4, 0.4, 0.8], [0, 0, 0, 1]],
                bones=[3, 0],
                rotations=[
                    [[0, 0, 0.6, 0.8], [0.1, 0.3, 0.3, 0.9]],
                    [[0, 0.28, 0, 0.96], [-0.2, 0.4, 0.4, 0.8]],
                    [[0.1, 0.5, -0.5, 0.7], [0.6, 0, 0, 0.8]],
                ],
                targets=[
                    {
                        "slot": "hand",
                        "positions": [[1000000.13, 0.2, -20.2], [-3.8, 0.7, 6.1], [7.3, -0.9, 8.1]],
                    }
                ],
            )
        ],
    ),
    Case(
        "packed_32",
        blocks=[_packed("SMALLEST_THREE_32", [32, 31], [0.13906895, 0, 0, 0.9902827])],
    ),
    Case(
        "packed_48",
        blocks=[_packed("SMALLEST_THREE_48", [48, 47], [0.1295046, 0, 0, 0.9915788])],
    ),
    Case(
        "bad_row",
        blocks=[
            {
                "ids": CROWD,
                "targets": [
                    {
                        "slot": "hand",
                        "positions": [[999999.83, 0.1, -20.2], [-4.2, 0.3, 6.1], [7.1, -1.3, 7.9]],
                    }
                ],
                "global_weights": [1, 1.5, 1],  # So the second row loses its target too.
            }
        ],
    ),
]

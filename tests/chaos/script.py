"""A match's ticks, and the frames that the embedded engine gives for them."""

import struct
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from cluster import BrokenPromiseError

import sinew
from sinew import v1

HISTORY_TICKS = 12

_ROW_LENGTH = 100
_MOST_MOVERS = 200  # In one tick.
_CHEST_HEIGHT = 1.3


@dataclass(frozen=True)
class Script:
    """Clips, fades and rays into the past make each frame depend on all the ticks before it."""

    scene: v1.Scene
    ticks: list[v1.Tick]
    frames: list[v1.Frame]

    def scene_named(self, id: str) -> v1.Scene:
        scene = v1.Scene()
        scene.CopyFrom(self.scene)
        scene.id = id
        return scene

    def check(self, number: int, frame: v1.Frame) -> None:
        if frame.number != number:
            raise BrokenPromiseError(f"frame {frame.number} came in place of frame {number}")
        if frame != self.frames[number - 1]:
            raise BrokenPromiseError(f"frame {number} differs from the embedded run's")


def write_script(programs: Path, seed: int, characters: int, length: int) -> Script:
    with tempfile.TemporaryDirectory() as folder:
        rig, scenario, recording = (Path(folder, name) for name in ("r.pb", "s.pb", "s.rec"))
        _run(programs, "import", "builtin:mannequin", "-o", rig)
        scene = _describe_scene(v1.Rig.FromString(rig.read_bytes()))
        ticks = list(_make_ticks(np.random.default_rng(seed), characters, length))
        scenario.write_bytes(v1.Scenario(scene=scene, ticks=ticks).SerializeToString())
        _run(programs, "run", scenario, "--threads", "1", "--record", recording)
        frames = list(_recorded_frames(recording.read_bytes()))

    assert len({frame.checksum for frame in frames}) == length
    assert not any(frame.problems for frame in frames)
    assert any(ray.outcome == v1.RayResult.HITBOX for frame in frames for ray in frame.rays)
    return Script(scene, ticks, frames)


def _run(programs: Path, *arguments: str | Path) -> None:
    done = subprocess.run(
        [programs / "sinew", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    if done.returncode != 0:
        raise BrokenPromiseError(f"sinew {arguments[0]} failed: {done.stderr.decode()}")


def _describe_scene(rig: v1.Rig) -> v1.Scene:
    rig.hitboxes.humanoid.SetInParent()
    rig.parameters.add(name="reaching")
    rig.sets.add(
        processors=[{"parameter": {"name": "reaching"}}],
        solvers=[{"limb": {"root": "rightUpperArm", "tip": "rightHand", "target": "hand"}}],
        fade_in_seconds=0.3,
        fade_out_seconds=0.3,
    )
    # A checksum covers every bone.
    output = v1.Output(form=v1.Output.BLOCKS, bones=v1.Output.NONE, checksum=True)
    return v1.Scene(rigs={"hero": rig}, output=output, history={"ticks": HISTORY_TICKS})


def _make_ticks(random: np.random.Generator, characters: int, length: int) -> Iterator[v1.Tick]:
    ids = np.arange(1, characters + 1)
    row, column = np.divmod(ids, _ROW_LENGTH)
    homes = 2.0 * np.column_stack([column, np.zeros(characters), row])
    spawn = sinew.make_block(
        ids=ids,
        spawn="hero",
        root_positions=homes,
        targets=[{"slot": "hand", "positions": homes + 1}],
        plays=[
            {"states": {"names": ["walk"], "indices": 0}, "at_seconds": random.random(characters)}
        ],
    )
    yield v1.Tick(blocks=[spawn])

    for number in range(2, length + 1):
        count = min(characters, _MOST_MOVERS)
        movers = random.choice(characters, count, replace=False)
        move = sinew.make_block(
            ids=ids[movers],
            targets=[{"slot": "hand", "positions": homes[movers] + random.random((count, 3))}],
            parameters=[{"name": "reaching", "values": random.random(count) < 0.6}],
        )
        x, _, z = homes[movers[0]]
        shot = v1.Ray(
            origin={"x": x, "y": _CHEST_HEIGHT, "z": z + 1},
            direction={"z": -1},
            tick=max(1, number - int(random.integers(HISTORY_TICKS + 1))),
            show_hit=True,
        )
        yield v1.Tick(blocks=[move], rays=[shot])


def _recorded_frames(recording: bytes) -> Iterator[v1.Frame]:
    """The envelope of each record is in solvers/format/seal.h."""
    head, tail = struct.Struct("<5xI3x"), 4
    offset = 0
    while offset < len(recording):
        (size,) = head.unpack_from(recording, offset)
        offset += head.size
        yield v1.Record.FromString(recording[offset : offset + size]).frame
        offset += size + tail

"""Walks a crowd on a cluster, and holds each walker's checksum to that of one embedded scene.

usage: walkers.py BIN ADDRESS [WALKERS [TICKS]]. The environment gives TLS and the token.
"""

import ctypes
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from google.protobuf import json_format
from numpy.typing import NDArray

import sinew
from sinew import v1

DT = 1 / 10
SIDE = 512  # Of the hills, in metres.


class Bytes(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t))


class Embedded:
    """A scene in this process, through libsinew."""

    def __init__(self, library: Path, description: v1.Scene) -> None:
        self._library = ctypes.CDLL(str(library))
        self._library.sinew_last_error.restype = ctypes.c_char_p
        self._scene = ctypes.c_void_p()
        wire, none = description.SerializeToString(), ctypes.c_size_t(0)
        size, scene = ctypes.c_size_t(len(wire)), ctypes.byref(self._scene)
        self._check(self._library.sinew_scene_create(wire, size, None, none, scene))

    def step(self, tick: v1.Tick) -> v1.Frame:
        wire, frame = tick.SerializeToString(), Bytes()
        size = ctypes.c_size_t(len(wire))
        self._check(self._library.sinew_scene_step(self._scene, wire, size, ctypes.byref(frame)))
        return v1.Frame.FromString(ctypes.string_at(frame.data, frame.size))

    def close(self) -> None:
        self._library.sinew_scene_destroy(self._scene)

    def _check(self, status: int) -> None:
        if status != 0:
            sys.exit(self._library.sinew_last_error().decode())


def describe(programs: Path) -> v1.Scene:
    command = [str(programs / "sinew"), "import", "builtin:mannequin", "--clips", "idle,walk,run"]
    rig = json_format.Parse(subprocess.check_output(command), v1.Rig())
    rig.animator.states.add(name="move", locomotion={"facing": "TRAVEL"})
    rig.sets.add(solvers=[{"humanoid": {"grounding": {}}}])
    along = np.arange(0, SIDE + 1, 4)
    hills = {
        "heights": np.outer(np.sin(along / 17), np.cos(along / 13)),
        "columns": len(along),
        "column_step": {"x": 4},
        "row_step": {"z": 4},
    }
    output = {"form": "BLOCKS", "bones": "NONE", "checksum": True, "events": True}
    fields = {"rigs": {"walker": rig}, "ground": {"height_fields": [hills]}, "output": output}
    return sinew.make(v1.Scene, fields)


def walk(count: int, ticks: int) -> Iterator[tuple[NDArray[np.float64], NDArray[np.float64]]]:
    """Each tick's positions and velocities."""
    random = np.random.default_rng(1)
    positions = random.uniform(50, SIDE - 50, (count, 3)) * [1, 0, 1]
    speeds, angles = random.uniform(0.3, 2, count), random.uniform(0, 2 * np.pi, count)
    for _ in range(ticks):
        angles += random.uniform(-0.1, 0.1, count)
        velocities = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], 1) * speeds[:, None]
        positions = positions + DT * velocities
        yield positions, velocities


def main(programs: Path, address: str, count: int = 200_000, ticks: int = 12) -> None:
    description, ids = describe(programs), np.arange(1, count + 1)
    embedded = Embedded(programs.parent / "lib/libsinew.so", description)
    expected: list[sinew.ResultArrays] = []
    for positions, velocities in walk(count, ticks):
        block = sinew.make_block(
            ids=ids, root_positions=positions, velocities=velocities, stand_on_ground=True
        )
        block.spawn = "" if expected else "walker"
        expected.append(sinew.read_block(embedded.step(v1.Tick(dt=DT, blocks=[block])).blocks[0]))
    embedded.close()

    # The three servers share this machine's cores, so each scene waits long for its turn.
    options = sinew.RemoteSceneOptions(client=sinew.ClientOptions.from_environment(), silence=60)
    seconds: list[float] = []
    footsteps = 0
    with sinew.Crowd.open(address, description, options) as crowd:
        for (positions, velocities), wanted in zip(walk(count, ticks), expected, strict=True):
            if len(seconds) == ticks // 2:
                crowd.spread(len(crowd.scene_sizes) + 1)
            start = time.monotonic()
            frame = crowd.step(ids, positions, velocities, dt=DT, stand_on_ground=True)
            seconds.append(time.monotonic() - start)
            if frame.problems:
                sys.exit(f"tick {frame.number}: {frame.problems[0].message}")
            walkers = frame.results["walker"]
            for name, ours, theirs in (
                ("checksums", walkers.checksums, wanted.checksums),
                ("footsteps", walkers.events.positions, wanted.events.positions),
            ):
                if not np.array_equal(ours, theirs):
                    sys.exit(f"tick {frame.number}: the {name} are not the embedded scene's")
            footsteps += len(walkers.events.indices)
        print(
            f"{count} walkers in {len(crowd.scene_sizes)} scenes had the embedded scene's "
            f"checksums and its {footsteps} footsteps on {ticks} ticks, while {crowd.moves} "
            f"changed scenes; the median tick took {np.median(seconds):.2f} s"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))

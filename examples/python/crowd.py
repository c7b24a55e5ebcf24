"""Marches a crowd through a server, as fast as it will go, and checks every hand of every frame.

The server plays the clips. Each tick moves every root, and the lantern that each right hand holds.
TLS and the token come from the variables that `sinew` reads. examples/node sends the same ticks.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

import sinew
from sinew import v1

DT = 1 / 60
WALKING_SPEED = 1.25  # That of the clip, in m/s.
ROW_LENGTH = 100
LANTERN = (-0.2, 1.2, 0.3)
SWING = 0.4
TOLERANCE = 1e-4  # In metres.


def describe_scene(mannequin: v1.Rig) -> v1.Scene:
    arm = v1.Limb(root="rightUpperArm", tip="rightHand", target="lantern")
    output = v1.Output(form=v1.Output.BLOCKS, world=["rightHand"])
    scene = v1.Scene(rigs={"walker": mannequin}, output=output)
    scene.rigs["walker"].sets.add(solvers=[v1.Solver(limb=arm)])
    return scene


class Crowd:
    """The game's side. All that it knows of its characters is in arrays."""

    def __init__(self, size: int) -> None:
        self.ids = np.arange(1, size + 1, dtype=np.uint64)
        row, column = np.divmod(np.arange(size), ROW_LENGTH)
        self._starts = 2.0 * np.column_stack([column, np.zeros(size), -row])
        self._phases = (0.618 * np.arange(size) % 1).astype(np.float32).astype(np.float64)

    def roots(self, number: int) -> NDArray[np.float64]:
        roots: NDArray[np.float64] = self._starts.copy()
        roots[:, 2] += WALKING_SPEED * DT * number
        return roots

    def lanterns(self, number: int) -> NDArray[np.float64]:
        lanterns = self.roots(number) + LANTERN
        strides = self._phases + DT * number
        lanterns[:, 1] += SWING * np.abs(strides - np.rint(strides))
        return lanterns

    def ticks(self, count: int) -> Iterator[v1.Tick]:
        """One that spawns the crowd, and `count` more."""
        spawn = sinew.make_block(
            ids=self.ids,
            spawn="walker",
            plays=[{"states": {"names": ["walk"], "indices": 0}, "at_seconds": self._phases}],
        )
        for number in range(1, count + 2):
            move = sinew.make_block(
                ids=self.ids,
                root_positions=self.roots(number),
                targets=[{"slot": "lantern", "positions": self.lanterns(number)}],
            )
            yield v1.Tick(dt=DT, blocks=[spawn, move] if number == 1 else [move])

    def worst_miss(self, frame: v1.Frame) -> float:
        """How far the worst hand is from its lantern, along any axis."""
        if frame.problems:
            sys.exit(f"error: {frame.problems[0].path}: {frame.problems[0].message}")
        hands = sinew.read_block(frame.blocks[0]).world_positions[:, 0]
        return float(np.abs(hands - self.lanterns(frame.number)).max())


def play(scene: sinew.RemoteScene, ticks: Iterator[v1.Tick], ahead: int) -> Iterator[v1.Frame]:
    """Keeps ticks in flight, so that the server works while Python does."""
    for tick in ticks:
        scene.send(tick)
        if scene.pending > ahead:
            yield scene.receive()
    while scene.pending:
        yield scene.receive()


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rig", type=Path, help="from `sinew import builtin:mannequin -o FILE.pb`")
    parser.add_argument("--server", action="append", required=True, help="repeat it for spares")
    parser.add_argument("--characters", type=int, default=10_000)
    parser.add_argument("--ticks", type=int, default=600)
    parser.add_argument("--ahead", type=int, default=8, help="ticks in flight; 0 waits for each")
    parser.add_argument("--save", type=Path, help="also write the run as a scenario, FILE.pb")
    arguments = parser.parse_args()
    if min(arguments.characters, arguments.ticks) < 1:
        parser.error("--characters and --ticks are from 1")
    return arguments


def main(arguments: argparse.Namespace) -> None:
    try:
        description = describe_scene(v1.Rig.FromString(arguments.rig.read_bytes()))
    except DecodeError:
        sys.exit(f"error: {arguments.rig} is no binary rig; `sinew import -o FILE.pb` writes one")
    crowd = Crowd(arguments.characters)
    if arguments.save:
        scenario = v1.Scenario(scene=description, ticks=crowd.ticks(arguments.ticks))
        arguments.save.write_bytes(scenario.SerializeToString())

    options = sinew.RemoteSceneOptions(client=sinew.ClientOptions.from_environment(), on_move=print)
    with sinew.RemoteScene.open(arguments.server, description, options) as scene:
        ticks = crowd.ticks(arguments.ticks)
        misses = [crowd.worst_miss(scene.step(next(ticks)))]
        start = time.perf_counter()
        misses += map(crowd.worst_miss, play(scene, ticks, arguments.ahead))
        rate = arguments.ticks / (time.perf_counter() - start)

    worst = np.max(misses)
    print(f"{arguments.characters} characters, {arguments.ticks} ticks: {rate:.1f} ticks a second")
    print(f"reach error: {1000 * worst:.5f} mm at worst (limit {1000 * TOLERANCE} mm)")
    if not worst <= TOLERANCE:
        sys.exit("error: a hand missed its lantern")


if __name__ == "__main__":
    try:
        main(read_arguments())
    except (sinew.Error, OSError) as failure:
        sys.exit(f"error: {failure}")

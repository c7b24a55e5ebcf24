"""Drives a player, and judges its frames.

A player holds RemoteScenes of one client. Each line of its input is a name for one of them, and a
command. It answers with a line: `OK RESULT`, or else `STATUS CODE LIMIT TEXT`. Messages are in
hexadecimal.

    open ADDRESS,... SCENE HEARTBEAT_MS SILENCE_MS GIVE_UP_MS SNAPSHOT_TICKS SNAPSHOT_BYTES
    send TICK
    receive    gives FRAME
    where      gives ADDRESS, and FROM,TO,TOOK_OVER,REPLAYED,STATUS,CODE,LIMIT for each move so far
    close
"""

import contextlib
import functools
import itertools
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from support import match_scene, match_ticks, run_in_process, wait_until

from sinew import v1

TICKS = match_ticks(40)
SILENCE = (
    0.6  # For a test that waits one out. The others have one that a busy machine cannot cause.
)

_names = itertools.count()


class PlayerError(Exception):
    def __init__(self, line):
        super().__init__(line)
        self.status, self.code, self.limit, _ = line.split(" ", 3)


@contextlib.contextmanager
def ends(status, code, match=None, limit=""):
    with pytest.raises(PlayerError, match=match) as caught:
        yield
    error = caught.value
    assert (error.status, error.code, error.limit) == (status, code, limit), error


class Move(NamedTuple):
    source: str
    target: str
    took_over: bool
    replayed: int
    status: str  # These three are its cause's. A drain has OK.
    code: str
    limit: str


class Player:
    def __init__(self, program):
        runner = {".py": [sys.executable], ".js": ["node"]}.get(Path(program).suffix, [])
        self._start = functools.partial(
            subprocess.Popen,
            [*runner, program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._process = self._start()

    def ask(self, *words):
        try:
            print(*words, file=self._process.stdin, flush=True)
            line = self._process.stdout.readline().removesuffix("\n")
            assert line, "the player has died"
        except BaseException:
            self._process.kill()  # Its answer must not go to the next question.
            self._process.wait()
            self._process = self._start()
            raise
        if not line.startswith("OK"):
            raise PlayerError(line)
        return line.removeprefix("OK").strip()

    def end(self):
        """Whatever its scenes have been through, nothing may hold up its exit."""
        self._process.communicate(timeout=30)
        assert self._process.returncode == 0


class Match:
    """One of the player's scenes, with the ticks that it was sent and the frames that it gave."""

    def __init__(
        self,
        player,
        *places,
        description=None,
        heartbeat=1,
        silence=30,
        give_up=30,
        snapshot_ticks=120,
        snapshot_bytes=1 << 26,
    ):
        self._ask = functools.partial(player.ask, next(_names))
        self._description = (description or match_scene("match")).SerializeToString()
        self._sent = []
        self.frames = []
        self._open = True
        addresses = ",".join(place.address for place in places)
        times = (round(1000 * seconds) for seconds in (heartbeat, silence, give_up))
        self._ask(
            "open", addresses, self._description.hex(), *times, snapshot_ticks, snapshot_bytes
        )

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        """Whether or not the scene has ended, its frames are those of an undisturbed run."""
        with contextlib.suppress(PlayerError, AssertionError if failure else PlayerError):
            self.close()
        if not failure and self.frames:
            ticks = tuple(self._sent[: len(self.frames)])
            assert self.frames == _undisturbed(self._description, ticks)

    def send_tick(self, tick):
        wire = tick.SerializeToString()
        self._ask("send", wire.hex())
        self._sent.append(wire)

    def send(self, last):
        """Sends the match's ticks up to that number."""
        for tick in TICKS[len(self._sent) : last]:
            self.send_tick(tick)

    def receive(self):
        """Takes every frame that is due."""
        while len(self.frames) < len(self._sent):
            self.frames.append(v1.Frame.FromString(bytes.fromhex(self._ask("receive"))))

    def play(self, last):
        self.send(last)
        self.receive()

    def finish(self):
        self.play(len(TICKS))
        with ends("FAILED_PRECONDITION", "no-frame-due"):
            self._ask("receive")

    def close(self):
        if self._open:
            self._open = False
            self._ask("close")

    @property
    def address(self):
        return self._ask("where").split()[0]

    @property
    def moves(self):
        rows = (move.split(",") for move in self._ask("where").split()[1:])
        return [Move(a, b, over == "1", int(count), *why) for a, b, over, count, *why in rows]

    def first_move(self):
        wait_until(lambda: self.moves)
        return self.moves[0]


@functools.cache
def _undisturbed(description, ticks):
    scene = v1.Scene.FromString(description)
    return run_in_process(v1.Scenario(scene=scene, ticks=map(v1.Tick.FromString, ticks)))

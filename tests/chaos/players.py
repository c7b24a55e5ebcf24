"""Clients that play a script through the proxy, and check each frame as it comes."""

import itertools
import threading
import time
from collections.abc import Callable
from typing import Any, Self

import grpc
from cluster import PATIENCE, BrokenPromiseError
from script import Script

import sinew
from sinew import v1

# The last two are how a call ends when a proxy resets it.
_WORTH_SENDING_AGAIN = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
)


class Player:
    """Plays its script on a thread, again and again, each time as a new scene."""

    def __init__(self, name: str, address: str, script: Script, period: float) -> None:
        self._name = name
        self._address = address
        self._script = script
        self._period = period
        self._frames = 0
        self._failure: Exception | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, failed: object, *_: object) -> None:
        self._stopping.set()
        if not failed:
            self._thread.join(PATIENCE)
            if self._thread.is_alive():
                raise BrokenPromiseError(f"{self._name} never had its last frames")
            self.frames()

    def frames(self) -> int:
        """How many it has had. It raises what has gone wrong, if anything has."""
        if self._failure:
            raise self._failure
        return self._frames

    def _run(self) -> None:
        for match in itertools.count(1):
            id = f"{self._name}-{match}"
            try:
                self._play(id)
            except Exception as failure:
                self._failure = BrokenPromiseError(f"scene {id}: {failure}")
            if self._failure or self._stopping.is_set():
                return

    def _play(self, id: str) -> None:
        raise NotImplementedError


class StreamPlayer(Player):
    """A RemoteScene, which keeps up to `ahead` more ticks in flight."""

    def __init__(
        self, name: str, address: str, script: Script, period: float, silence: float, ahead: int
    ) -> None:
        super().__init__(name, address, script, period)
        self.moves: list[sinew.SceneMove] = []
        self._ahead = ahead
        self._options = sinew.RemoteSceneOptions(
            silence=silence, give_up=PATIENCE, snapshot_ticks=20, on_move=self.moves.append
        )

    def _play(self, id: str) -> None:
        description = self._script.scene_named(id)
        numbers = itertools.count(1)
        with sinew.RemoteScene.open(self._address, description, self._options) as scene:

            def receive_until(pending: int) -> None:
                while scene.pending > pending:
                    self._script.check(next(numbers), scene.receive())
                    self._frames += 1

            for tick in self._script.ticks:
                scene.send(tick)
                receive_until(self._ahead)
                if self._stopping.wait(self._period):
                    break
            receive_until(0)


class PlainScene:
    """What any language has from the .proto files. All it does about a fault is to send again."""

    def __init__(self, id: str, address: str, script: Script) -> None:
        self.number = 0
        self.resent = 0
        self._id = id
        self._script = script
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
        self._channel = grpc.insecure_channel(address, options)

    def close(self) -> None:
        self._channel.close()

    def step(self) -> None:
        tick = v1.Tick(scene=self._id, number=self.number + 1)
        tick.MergeFrom(self._script.ticks[self.number])
        if self.number == 0:
            tick.open.CopyFrom(self._script.scene)
        frame = self._call("Step", tick.SerializeToString(), v1.Frame.FromString)
        frame.ClearField("draining")
        self.number += 1
        self._script.check(self.number, frame)

    def look(self) -> None:
        request = v1.GetSceneRequest(id=self._id).SerializeToString()
        found = self._call("GetScene", request, v1.GetSceneResponse.FromString).info.last_number
        if found != self.number:
            raise BrokenPromiseError(f"scene {self._id} is at tick {found}, not {self.number}")

    def _call(self, method: str, request: bytes, parse: Callable[[bytes], object]) -> Any:
        call = self._channel.unary_unary(f"/sinew.v1.IkService/{method}", None, parse)
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                return call(request, PATIENCE, [("sinew-scene", self._id)])
            except grpc.RpcError as error:
                if error.code() not in _WORTH_SENDING_AGAIN or time.monotonic() > deadline:
                    raise BrokenPromiseError(
                        f"{method} of {self._id} after tick {self.number}: {error.details()}"
                    ) from None
            self.resent += 1
            time.sleep(0.05)


class StepPlayer(Player):
    """A PlainScene that never pauses."""

    resent = 0

    def _play(self, id: str) -> None:
        scene = PlainScene(id, self._address, self._script)
        for _ in self._script.ticks:
            scene.step()
            self._frames += 1
            if self._stopping.wait(self._period):
                break
        scene.close()
        self.resent += scene.resent

"""A scene that outlives the servers that it runs on."""

import secrets
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Self

from . import v1
from ._errors import invalid
from ._failover_stream import FailoverStream
from ._messages import Fields, message_of
from ._options import RemoteSceneOptions

Addresses = str | Sequence[str]


def opening_of_scene(scene: v1.Scene | Fields) -> v1.Tick:
    scene = message_of(v1.Scene, scene, "scene")
    return v1.Tick(scene=scene.id or _made_up_id(), heartbeat=True, open=scene)


def opening_of_snapshot(id: str, snapshot: bytes) -> v1.Tick:
    if not snapshot:
        raise invalid("missing: snapshot: it is empty")
    return v1.Tick(scene=id or _made_up_id(), heartbeat=True, restore=snapshot)


def _made_up_id() -> str:
    return f"scene-{secrets.token_hex(8)}"


class SceneHandle:
    """What the plain scene and asyncio's have in common: all that does not wait."""

    def __init__(
        self,
        addresses: Addresses,
        opening: v1.Tick,
        options: RemoteSceneOptions,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        addresses = [addresses] if isinstance(addresses, str) else addresses
        self._failover = FailoverStream(addresses, opening, options, on_change)
        # Otherwise heartbeats would keep a forgotten scene on its server for good.
        weakref.finalize(self, self._failover.close).atexit = False  # type: ignore[misc]

    @property
    def id(self) -> str:
        """The scene's id, which is made up if it was given none."""
        return self._failover.id

    @property
    def address(self) -> str:
        """The one that it uses, or used last."""
        return self._failover.address

    @property
    def pending(self) -> int:
        """How many ticks were sent whose frames `receive` has not returned."""
        return self._failover.pending


class RemoteScene(SceneHandle):
    """Gives one frame for each tick, in order, with the same bits however often it has to move.

    It comes from `open` or `restore`. One thread may send while another receives. Once it has
    ended, `receive` hands out the frames that had arrived, and then raises the reason.
    """

    @classmethod
    def open(
        cls,
        addresses: Addresses,
        scene: v1.Scene | Fields,
        options: RemoteSceneOptions | None = None,
    ) -> Self:
        """Creates the scene at the first of `addresses` that takes it."""
        return cls(addresses, opening_of_scene(scene), options or RemoteSceneOptions())._started()

    @classmethod
    def restore(
        cls,
        addresses: Addresses,
        id: str,
        snapshot: bytes,
        options: RemoteSceneOptions | None = None,
    ) -> Self:
        """The same, from a snapshot."""
        opening = opening_of_snapshot(id, snapshot)
        return cls(addresses, opening, options or RemoteSceneOptions())._started()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def step(self, tick: v1.Tick | Fields) -> v1.Frame:
        """`send`, then `receive`."""
        self.send(tick)
        return self.receive()

    def send(self, tick: v1.Tick | Fields) -> None:
        """Waits neither for the frame nor for a server. The tick needs no `scene` or `number`."""
        tick = message_of(v1.Tick, tick, "tick")
        with self._failover.changed:
            self._until(self._failover.can_send)
            self._failover.send(tick)

    def receive(self) -> v1.Frame:
        """Waits for the next frame."""
        with self._failover.changed:
            self._until(self._failover.can_receive)
            return self._failover.receive()

    def ready(self, patience: float = 0) -> bool:
        """Whether `receive` would return at once. It waits up to `patience` seconds for that."""
        return self._until(self._failover.can_receive, min(patience, threading.TIMEOUT_MAX))

    def close(self) -> None:
        """Stops without waiting for frames, and deletes the scene unless another writer has it."""
        self._failover.close()
        if threading.current_thread() is not self._failover.thread:
            self._until(self._failover.has_finished)

    def _started(self) -> Self:
        try:
            self._until(self._failover.can_start)
            self._failover.start()
        except BaseException:
            self._failover.close()
            raise
        return self

    def _until(self, holds: Callable[[], bool], patience: float | None = None) -> bool:
        if patience != 0 and threading.current_thread() is self._failover.thread:
            raise invalid("conflict: on_move: it holds the scene up; send and receive outside it")
        with self._failover.changed:
            return self._failover.changed.wait_for(holds, patience)

"""`Client` and `RemoteScene` for asyncio. All else is as in `sinew`."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncGenerator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from . import _client, v1
from ._messages import Fields, message_of
from ._options import ClientOptions, RemoteSceneOptions
from ._remote_scene import Addresses, SceneHandle, opening_of_scene, opening_of_snapshot
from ._transport import Cancellation, Transport

__all__ = ["Client", "RemoteScene"]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


async def _until_cancelled(work: Callable[[Cancellation], _Result]) -> _Result:
    """Runs it in the default executor. A task that is cancelled cancels its calls."""
    cancellation = Cancellation()
    try:
        return await asyncio.to_thread(work, cancellation)
    finally:
        cancellation.set_result(None)


def _in_thread(
    method: Callable[Concatenate[_client.Client, _Arguments], _Result],
) -> Callable[Concatenate["Client", _Arguments], Coroutine[Any, Any, _Result]]:
    @functools.wraps(method)
    async def call(
        self: "Client", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        return await _until_cancelled(
            lambda cancellation: method(
                _client.Client(self._transport, cancellation), *args, **kwargs
            )
        )

    return call


class Client:
    """As `sinew.Client`. Each call runs in the loop's default executor."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    @classmethod
    async def connect(cls, address: str, options: ClientOptions | None = None) -> Self:
        """Returns once a Sinew server has answered at `address`: HOST:PORT or unix:PATH."""
        connect = functools.partial(Transport, address, options or ClientOptions())
        return cls(await _until_cancelled(connect))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Cancels its calls. Its scenes stay."""
        # Those calls may have every thread of the default executor.
        closer = ThreadPoolExecutor(1, "sinew-close")
        closed = closer.submit(self._transport.close)
        closer.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(closed))

    solve = _in_thread(_client.Client.solve)
    step = _in_thread(_client.Client.step)
    create_scene = _in_thread(_client.Client.create_scene)
    get_scene = _in_thread(_client.Client.get_scene)
    inspect_scene = _in_thread(_client.Client.inspect_scene)
    raycast = _in_thread(_client.Client.raycast)
    snapshot = _in_thread(_client.Client.snapshot)
    restore = _in_thread(_client.Client.restore)
    list_scenes = _in_thread(_client.Client.list_scenes)
    costliest_scenes = _in_thread(_client.Client.costliest_scenes)
    delete_scene = _in_thread(_client.Client.delete_scene)
    check_rig = _in_thread(_client.Client.check_rig)
    get_server_info = _in_thread(_client.Client.get_server_info)

    async def watch(
        self, request: v1.WatchRequest | Fields
    ) -> AsyncGenerator[v1.WatchResponse, None]:
        """Follows a scene that someone else ticks, until the generator is closed."""
        loop = asyncio.get_running_loop()
        answers = self._transport.watch(message_of(v1.WatchRequest, request, "request"))
        # Its waits have no end, so they must not use up the default executor.
        reader = ThreadPoolExecutor(1, "sinew-watch")
        try:
            while (answer := await loop.run_in_executor(reader, answers.read)) is not None:
                yield answer
        finally:
            answers.cancel()
            reader.shutdown(wait=False)


class RemoteScene(SceneHandle):
    """As `sinew.RemoteScene`, for the tasks of one loop.

    Calls act in the order that they start. A `send` that is cancelled has sent nothing, and a
    `receive` has lost no frame.
    """

    def __init__(
        self, addresses: Addresses, opening: v1.Tick, options: RemoteSceneOptions | None
    ) -> None:
        self._changed = asyncio.Event()
        # They are fair, so a task that comes later cannot take an earlier one's frame.
        self._sending, self._receiving = asyncio.Lock(), asyncio.Lock()
        in_loop = functools.partial(_call_soon, asyncio.get_running_loop())
        options = options or RemoteSceneOptions()
        if options.on_move:
            options = replace(options, on_move=functools.partial(in_loop, options.on_move))
        super().__init__(addresses, opening, options, functools.partial(in_loop, self._changed.set))

    @classmethod
    async def open(
        cls,
        addresses: Addresses,
        scene: v1.Scene | Fields,
        options: RemoteSceneOptions | None = None,
    ) -> Self:
        """Creates the scene at the first of `addresses` that takes it."""
        return await cls(addresses, opening_of_scene(scene), options)._started()

    @classmethod
    async def restore(
        cls,
        addresses: Addresses,
        id: str,
        snapshot: bytes,
        options: RemoteSceneOptions | None = None,
    ) -> Self:
        """The same, from a snapshot."""
        return await cls(addresses, opening_of_snapshot(id, snapshot), options)._started()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def step(self, tick: v1.Tick | Fields) -> v1.Frame:
        """`send`, then `receive`. If it is cancelled between them, the frame stays pending."""
        await self.send(tick)
        return await self.receive()

    async def send(self, tick: v1.Tick | Fields) -> None:
        """Waits neither for the frame nor for a server. The tick needs no `scene` or `number`."""
        tick = message_of(v1.Tick, tick, "tick")
        async with self._sending:
            await self._until(self._failover.can_send)
            self._failover.send(tick)

    async def receive(self) -> v1.Frame:
        """Waits for the next frame."""
        async with self._receiving:
            await self._until(self._failover.can_receive)
            return self._failover.receive()

    def ready(self) -> bool:
        """Whether `receive` would return at once."""
        return self._failover.can_receive()

    async def close(self) -> None:
        """Stops without waiting for frames, and deletes the scene unless another writer has it."""
        self._failover.close()
        await self._until(self._failover.has_finished)

    async def _started(self) -> Self:
        try:
            await self._until(self._failover.can_start)
            self._failover.start()
        except BaseException:
            self._failover.close()
            raise
        return self

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._changed.clear()
            await self._changed.wait()


def _call_soon(loop: asyncio.AbstractEventLoop, call: Callable[..., object], *args: object) -> None:
    with contextlib.suppress(RuntimeError):  # The loop has closed.
        loop.call_soon_threadsafe(call, *args)

"""Places a scene on one server, and opens the stream that ticks it."""

from typing import NamedTuple

from . import v1
from ._client import Client
from ._errors import Error, Status, quoted
from ._transport import Transport
from ._writer_stream import WriterStream


class TickWatermarks(NamedTuple):
    """How far the client has got, as tick numbers."""

    opening: int  # The last tick that the opening already includes.
    answered: int  # The last tick whose frame has arrived.
    sent: int  # The last tick that was sent to any server.


class Placement:
    """One attempt. Each has a connection of its own: the last one's may be what has failed."""

    def __init__(self, transport: Transport, opening: v1.Tick) -> None:
        self._transport = transport
        self._client = Client(transport)
        self._opening = opening
        self._id = opening.scene

    def check_free(self) -> None:
        """`create` alone would not do: a server takes another's equal opening for a retry."""
        try:
            self._last_number()
        except Error as failure:
            if failure.status == Status.NOT_FOUND:
                return
            raise
        raise Error(
            Status.ALREADY_EXISTS,
            f"scene-exists: there is already a scene {quoted(self._id)}; delete it, or choose "
            "another id",
        )

    def create(self) -> WriterStream:
        return WriterStream(self._transport, self._opening)

    def resume(self, watermarks: TickWatermarks) -> WriterStream:
        """Creates the scene, takes it over or replaces it. ABORTED if another has ticked it."""
        # It creates before it looks, since a proxy sends a look to the server that is being left.
        try:
            writer = self.create()
        except Error as failure:
            if failure.status != Status.ALREADY_EXISTS:
                raise
            writer = self._reclaim(watermarks)
        if writer.number == (watermarks.answered if writer.took_over else watermarks.opening):
            return writer
        # A tick that was held up on the old stream has arrived. The next attempt will see it.
        writer.cancel()
        raise Error(
            Status.UNAVAILABLE,
            f"conflict: the scene moved to tick {writer.number} as it was resumed",
        )

    def _reclaim(self, watermarks: TickWatermarks) -> WriterStream:
        found = self._last_number()
        if found > watermarks.sent:
            raise Error(
                Status.ABORTED,
                f"taken-over: scene {quoted(self._id)} is at tick {found}, and this writer sent "
                f"none past {watermarks.sent}; a scene has one writer",
            )
        heartbeat = v1.Tick(scene=self._id, heartbeat=True)
        if found == watermarks.answered:
            return WriterStream(self._transport, heartbeat, took_over=True)
        # Either frames were lost on the way, or this is a copy that an earlier move left behind.
        if not self._opening.HasField("open") and self._replace():
            return WriterStream(self._transport, heartbeat)
        self._client.delete_scene(self._id)
        return self.create()

    def _replace(self) -> bool:
        """False if the server lacks the room, which is that for two of the scene."""
        try:
            self._client.restore(self._id, self._opening.restore)
        except Error as failure:
            if failure.status == Status.RESOURCE_EXHAUSTED:
                return False
            raise
        return True

    def _last_number(self) -> int:
        # Casting no rays is the cheapest call that leaves the writer alone.
        return self._client.raycast(v1.RaycastRequest(id=self._id)).last_number

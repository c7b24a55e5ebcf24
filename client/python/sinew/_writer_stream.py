"""The stream that ticks a scene."""

import threading
from collections.abc import Iterator
from queue import Empty, SimpleQueue

from . import v1
from ._errors import Error, Status, is_transient
from ._transport import SizedFrame, Transport


class WriterStream:
    """Sending never waits, and frames are read as they come, so neither can hold up the other."""

    @staticmethod
    def place(transport: Transport, opening: v1.Tick, claim: v1.Claim) -> "WriterStream":
        """The server decides, by `claim`, whether to use `opening` or a copy that it has."""
        bare = v1.Tick(scene=opening.scene, heartbeat=True, claim=claim).SerializeToString()
        try:
            return WriterStream(transport, opening.scene, opening.SerializeToString() + bare)
        except Error as failure:
            if not claim.HasField("answered") or failure.limit != "memory_bytes":
                raise
            full = failure
        try:
            # The scene's own copy may be what fills the server. This takes it over or frees it.
            return WriterStream(transport, opening.scene, bare)
        except Error as failure:
            raise (full if is_transient(failure) else failure) from None

    def __init__(self, transport: Transport, scene: str, heartbeat: bytes) -> None:
        """Returns once `heartbeat` has been answered. No tick is then in flight."""
        self.connection = transport.connection
        self._transport = transport
        self._to_send: SimpleQueue[bytes | None] = SimpleQueue()
        self._received: SimpleQueue[SizedFrame | Error] = SimpleQueue()
        self._responses = transport.stream(self._ticks(), scene)
        threading.Thread(target=self._read, name="sinew-writer", daemon=True).start()
        try:
            frame = self._handshake(heartbeat)
        except Error:
            self._cancel()
            raise
        self.number = frame.number  # Of the scene's last tick so far.
        self.placement = frame.placement

    def send(self, tick: bytes) -> None:
        self._to_send.put(tick)

    def receive(self, patience: float) -> SizedFrame | None:
        """The next frame, or None if none came in time. An error ends the writer."""
        try:
            answer = self._received.get(timeout=max(patience, 0))
        except Empty:
            return None
        if isinstance(answer, Error):
            raise answer
        return answer

    def interrupt(self, reason: Error) -> None:
        """Has `receive` raise it. Any thread may call this."""
        self._received.put(reason)

    def discard(self) -> None:
        """Ends the stream, and leaves its connection."""
        self._cancel()
        self._transport.discard()

    def _cancel(self) -> None:
        self._responses.cancel()
        self._to_send.put(None)

    def _handshake(self, heartbeat: bytes) -> v1.Frame:
        patience = self._transport.options.call_timeout
        self.send(heartbeat)
        answer = self.receive(patience)
        if answer is None:
            raise silence(patience)
        if not answer.frame.heartbeat:
            raise not_a_frame()
        return answer.frame

    def _ticks(self) -> Iterator[bytes]:
        while (tick := self._to_send.get()) is not None:
            yield tick

    def _read(self) -> None:
        try:
            while (frame := self._responses.read()) is not None:
                self._received.put(frame)
            self.interrupt(Error(Status.UNAVAILABLE, "stream-closed: the server ended the stream"))
        except Error as failure:
            self.interrupt(failure)


def silence(patience: float) -> Error:
    return Error(Status.DEADLINE_EXCEEDED, f"timeout: no frame came for {patience:g} s")


def not_a_frame() -> Error:
    return Error(Status.DATA_LOSS, "malformed: the answer is not the frame that was due")

"""The stream that ticks a scene."""

import threading
from collections.abc import Iterator
from queue import Empty, SimpleQueue

from . import v1
from ._errors import Error, Status
from ._transport import Transport


class WriterStream:
    """Sending never waits, and frames are read as they come, so neither can hold up the other."""

    def __init__(
        self, transport: Transport, heartbeat: v1.Tick, *, took_over: bool = False
    ) -> None:
        """Returns once `heartbeat` has been answered. No tick is then in flight."""
        self.transport = transport
        self.took_over = took_over  # The scene is as it was left. Otherwise it is its opening.
        self._to_send: SimpleQueue[bytes | None] = SimpleQueue()
        self._received: SimpleQueue[v1.Frame | Error] = SimpleQueue()
        self._responses = transport.stream(self._ticks(), heartbeat.scene)
        threading.Thread(target=self._read, name="sinew-writer", daemon=True).start()
        try:
            self.number = self._handshake(heartbeat)  # Of the scene's last tick so far.
        except Error:
            self.cancel()
            raise

    def send(self, tick: bytes) -> None:
        self._to_send.put(tick)

    def receive(self, patience: float) -> v1.Frame | None:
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

    def cancel(self) -> None:
        """Ends the stream, and leaves the connection open."""
        self._responses.cancel()
        self._to_send.put(None)

    def discard(self) -> None:
        """Ends both."""
        self.cancel()
        self.transport.discard()

    def _handshake(self, heartbeat: v1.Tick) -> int:
        patience = self.transport.options.call_timeout
        self.send(heartbeat.SerializeToString())
        frame = self.receive(patience)
        if frame is None:
            raise silence(patience)
        if not frame.heartbeat:
            raise not_a_frame()
        return frame.number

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

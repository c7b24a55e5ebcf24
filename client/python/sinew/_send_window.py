"""Which ticks have been written and answered, so that each frame is handed out once."""

from collections import deque
from collections.abc import Callable
from time import monotonic

from . import v1
from ._connection import MOST_SHARED_MESSAGE_BYTES, MOST_SHARED_SNAPSHOT_BYTES
from ._errors import Error, Status, is_stall_or_crash
from ._tick_log import TickLog
from ._writer_stream import WriterStream, not_a_frame

_MOST_SUSPECTS = 8  # A server reads only a few ticks ahead of the frames that it has sent.


class SendWindow:
    """No method waits. The caller holds a lock."""

    def __init__(self, log: TickLog, stop_sharing: Callable[[], bool]) -> None:
        """`stop_sharing` is as in ServerSearch."""
        self.log = log
        self._stop_sharing = stop_sharing
        self.frames: deque[v1.Frame] = deque()
        self.writer: WriterStream | None = None
        self.sending = False  # New ticks go to the writer.
        self.outgrown = False  # They wait until the scene has left the connection that it shares.
        self.in_flight = 0  # Unanswered ticks and heartbeats on this writer.
        self.quiet_since = monotonic()
        # Each is the index in the log of the first tick that has not been:
        self.answered = 0  # answered on any writer,
        self.solved = 0  # answered on this one,
        self._written = 0  # written to this one.
        # The ticks before this index were in flight when that server stalled or died. They are sent
        # again one at a time, so that if another goes the same way, it is clear which is to blame.
        self._suspects_end = 0
        self._lost_server = 0

    @property
    def unanswered(self) -> int:
        return self.log.end - self.answered

    @property
    def answered_number(self) -> int:
        return self.log.number_before(self.answered)

    def note_suspects(self, cause: Error) -> None:
        """The writer has ended. It raises if one tick has now cost two servers in a row."""
        assert self.writer
        server, unexplained = self.writer.placement.server, is_stall_or_crash(cause)
        in_suspect = self.solved == self.answered < min(self._written, self._suspects_end)
        if unexplained and in_suspect and server != self._lost_server:
            raise Error(
                Status.FAILED_PRECONDITION,
                "poison-tick: two servers in a row stalled or died on tick "
                f"{self.log[self.answered].number}, so no other is sent it; if it is only slow, "
                f"raise `silence` ({cause})",
            )
        self._suspects_end = (
            min(self._written, self.answered + _MOST_SUSPECTS) if unexplained else 0
        )
        self._lost_server = server

    def adopt(self, writer: WriterStream) -> None:
        """Starts writing to `writer`, from the first tick that its scene lacks."""
        self.writer = writer
        took_over = writer.placement.took_over
        self.solved = self._written = self.answered if took_over else self.log.begin
        self.in_flight = 0
        self.outgrown = False
        self.quiet_since = monotonic()
        self.sending = True
        self.flush()

    def detach_writer(self) -> WriterStream | None:
        writer, self.writer, self.sending = self.writer, None, False
        return writer

    def flush(self) -> None:
        while self.writer and self.sending and self._written < self.log.end:
            one_at_a_time = self.answered < self._suspects_end and self.answered <= self._written
            if one_at_a_time and self.solved < self._written:
                return
            wire = self.log[self._written].wire
            if len(wire) > MOST_SHARED_MESSAGE_BYTES:
                self._outgrow()
            if self.outgrown or self.writer.connection.is_backed_up(self.in_flight, len(wire)):
                return
            self._write(wire)
            self._written += 1

    def send_heartbeat(self, *, snapshot: bool) -> None:
        self._write(v1.Tick(heartbeat=True, snapshot=snapshot).SerializeToString())

    def take(self, frame: v1.Frame, wire_bytes: int) -> bool:
        """Records a frame from the writer, and says whether it is new to the caller."""
        solved = self.solved + (not frame.heartbeat)
        if not self.in_flight or solved > self._written:
            raise not_a_frame()
        if frame.number != self.log.number_before(solved):
            raise not_a_frame()
        self.solved = solved
        self.in_flight -= 1
        self.quiet_since = monotonic()
        snapshot = frame.snapshot
        if wire_bytes > (MOST_SHARED_SNAPSHOT_BYTES if snapshot else MOST_SHARED_MESSAGE_BYTES):
            self._outgrow()

        is_new = solved > self.answered
        if snapshot:
            if not (is_new and self.log[self.answered].caller_wants_snapshot):
                frame.ClearField("snapshot")
            self.log.truncate(solved, snapshot)
        if is_new:
            self.answered = solved
            frame.ClearField("draining")
            self.frames.append(frame)
        self.flush()
        return is_new

    def _outgrow(self) -> None:
        """For a scene whose messages have turned out large. Ticks wait if it has to move."""
        assert self.writer
        if self._stop_sharing() and not self.writer.connection.try_to_keep():
            self.outgrown = True
            self.send_heartbeat(snapshot=False)  # Its frame wakes the scene's thread.

    def _write(self, tick: bytes) -> None:
        assert self.writer
        if not self.in_flight:
            self.quiet_since = monotonic()
        self.in_flight += 1
        self.writer.send(tick)

"""Which ticks have been written and answered, so that each frame is handed out once."""

from collections import deque
from time import monotonic

from . import v1
from ._placement import TickWatermarks
from ._tick_log import TickLog
from ._writer_stream import WriterStream, not_a_frame


class SendWindow:
    """No method waits. The caller holds a lock."""

    def __init__(self, log: TickLog) -> None:
        self.log = log
        self.frames: deque[v1.Frame] = deque()
        self.writer: WriterStream | None = None
        self.sending = False  # New ticks go to the writer.
        self.in_flight = 0  # Unanswered ticks and heartbeats on this writer.
        self.quiet_since = monotonic()
        # Each is the index in the log of the first tick that has not been:
        self.answered = 0  # answered on any writer,
        self.solved = 0  # answered on this one,
        self._written = 0  # written to this one,
        self._ever_written = 0  # written to any.

    @property
    def unanswered(self) -> int:
        return self.log.end - self.answered

    @property
    def watermarks(self) -> TickWatermarks:
        indices = self.log.begin, self.answered, self._ever_written
        return TickWatermarks(*map(self.log.number_before, indices))

    def adopt(self, writer: WriterStream) -> None:
        """Starts writing to `writer`, from the first tick that its scene lacks."""
        self.writer = writer
        self.solved = self._written = self.answered if writer.took_over else self.log.begin
        self.in_flight = 0
        self.quiet_since = monotonic()
        self.sending = True
        self.flush()

    def detach_writer(self) -> WriterStream | None:
        writer, self.writer, self.sending = self.writer, None, False
        return writer

    def flush(self) -> None:
        while self.sending and self._written < self.log.end:
            self._write(self.log[self._written].wire)
            self._written += 1
        self._ever_written = max(self._ever_written, self._written)

    def send_heartbeat(self, *, snapshot: bool) -> None:
        self._write(v1.Tick(heartbeat=True, snapshot=snapshot).SerializeToString())

    def take(self, frame: v1.Frame) -> bool:
        """Records a frame from the writer, and says whether it is new to the caller."""
        solved = self.solved + (not frame.heartbeat)
        if not self.in_flight or solved > self._written:
            raise not_a_frame()
        if frame.number != self.log.number_before(solved):
            raise not_a_frame()
        self.solved = solved
        self.in_flight -= 1
        self.quiet_since = monotonic()

        is_new = solved > self.answered
        if snapshot := frame.snapshot:
            if not (is_new and self.log[self.answered].caller_wants_snapshot):
                frame.ClearField("snapshot")
            self.log.truncate(solved, snapshot)
        if is_new:
            self.answered = solved
            frame.ClearField("draining")
            self.frames.append(frame)
        return is_new

    def _write(self, tick: bytes) -> None:
        assert self.writer
        if not self.in_flight:
            self.quiet_since = monotonic()
        self.in_flight += 1
        self.writer.send(tick)

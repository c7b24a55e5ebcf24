"""Which ticks have been written and answered, so that each frame is handed out once."""

from collections import deque
from time import monotonic

from . import v1
from ._link import Link, not_a_frame
from ._placement import Standing
from ._tick_log import TickLog


class Ledger:
    """It never waits, and its user holds a lock."""

    def __init__(self, log: TickLog) -> None:
        self.log = log
        self.frames: deque[v1.Frame] = deque()
        self.link: Link | None = None
        self.flowing = False  # New ticks go to the link.
        self.owed = 0  # Frames that the link owes, heartbeats' included.
        self.quiet_since = monotonic()
        # Each is the place in the log of the first tick that has not been:
        self.answered = 0  # answered on any link,
        self.solved = 0  # answered on this one,
        self._written = 0  # written to this one,
        self._ever_written = 0  # written to any.

    @property
    def unanswered(self) -> int:
        return self.log.end - self.answered

    @property
    def standing(self) -> Standing:
        places = self.log.begin, self.answered, self._ever_written
        return Standing(*map(self.log.number_before, places))

    def adopt(self, link: Link) -> None:
        """Starts writing to `link`, from the first tick that its scene lacks."""
        self.link = link
        self.solved = self._written = self.answered if link.took_over else self.log.begin
        self.owed = 0
        self.quiet_since = monotonic()
        self.flowing = True
        self.flush()

    def unlink(self) -> Link | None:
        link, self.link, self.flowing = self.link, None, False
        return link

    def flush(self) -> None:
        while self.flowing and self._written < self.log.end:
            self._write(self.log[self._written].wire)
            self._written += 1
        self._ever_written = max(self._ever_written, self._written)

    def beat(self, *, snapshot: bool) -> None:
        self._write(v1.Tick(heartbeat=True, snapshot=snapshot).SerializeToString())

    def take(self, frame: v1.Frame) -> bool:
        """Books a frame from the link, and says whether it is new to the caller."""
        solved = self.solved + (not frame.heartbeat)
        if not self.owed or solved > self._written:
            raise not_a_frame()
        if frame.number != self.log.number_before(solved):
            raise not_a_frame()
        self.solved = solved
        self.owed -= 1
        self.quiet_since = monotonic()

        is_new = solved > self.answered
        if snapshot := frame.snapshot:
            if not (is_new and self.log[self.answered].caller_wants_snapshot):
                frame.ClearField("snapshot")
            self.log.shorten(solved, snapshot)
        if is_new:
            self.answered = solved
            frame.ClearField("draining")
            self.frames.append(frame)
        return is_new

    def _write(self, tick: bytes) -> None:
        assert self.link
        if not self.owed:
            self.quiet_since = monotonic()
        self.owed += 1
        self.link.send(tick)

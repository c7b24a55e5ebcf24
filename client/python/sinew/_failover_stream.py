"""The thread that keeps a scene alive, for plain code and for asyncio alike."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import monotonic

from . import v1
from ._client import Client
from ._errors import Error, Status, may_pass, quoted
from ._ledger import Ledger
from ._link import Link, silence
from ._options import RemoteSceneOptions, SceneMove
from ._search import ServerSearch
from ._tick_log import TickLog

_logger = logging.getLogger("sinew")


@dataclass
class _Outage:
    """A move that has not yet led to a new frame."""

    cause: Error | None
    address: str
    since: float
    answered: int
    replayed: int = 0


class Keeper:
    """Takes frames, sends heartbeats and recovers. Its thread alone replaces the link.

    No method waits. A caller waits for one of the predicates, on `changed` or through `on_change`,
    and then acts.
    """

    def __init__(
        self,
        addresses: Sequence[str],
        opening: v1.Tick,
        options: RemoteSceneOptions,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self.id = opening.scene
        self.changed = threading.Condition()  # Its lock guards the ledger and the end.
        self._options = options
        self._on_change = on_change
        self._search = ServerSearch(addresses, options)
        self._ledger = Ledger(TickLog(opening, options))
        self._outage: _Outage | None = None
        self._leave_at = 0.0  # When a draining server may be left, or when leaving it began.
        self._opened = self._finished = False
        self._end: Error | None = None
        self._closing = threading.Event()
        self.thread = threading.Thread(target=self._run, name="sinew-scene", daemon=True)
        self.thread.start()

    # ---- For the caller

    def can_start(self) -> bool:
        return self._opened or self._finished

    def start(self) -> None:
        if not self._opened:
            self._check_alive()

    def can_send(self) -> bool:
        with self.changed:
            return bool(self._end) or self._ledger.unanswered < self._options.ticks_ahead

    def send(self, tick: v1.Tick) -> None:
        with self.changed:
            self._check_alive()
            self._ledger.log.add(tick)
            self._ledger.flush()

    def can_receive(self) -> bool:
        with self.changed:
            return bool(self._end or self._ledger.frames or not self._ledger.unanswered)

    def receive(self) -> v1.Frame:
        with self.changed:
            if self._ledger.frames:
                return self._ledger.frames.popleft()
            self._check_alive()
        raise Error(
            Status.FAILED_PRECONDITION, "no-frame-due: send a tick before receiving its frame"
        )

    def close(self) -> None:
        self._stop(Error(Status.FAILED_PRECONDITION, "scene-closed: it was closed; open another"))
        self._closing.set()

    def has_finished(self) -> bool:
        return self._finished

    @property
    def pending(self) -> int:
        with self.changed:
            return self._ledger.unanswered + len(self._ledger.frames)

    @property
    def address(self) -> str:
        return self._search.address

    def _check_alive(self) -> None:
        if self._end:
            raise Error(self._end.status, self._end.message)

    # ---- For either

    def _stop(self, reason: Error) -> None:
        with self.changed:
            self._end = self._end or reason
            if link := self._ledger.link:
                link.interrupt(self._end)
        self._search.called_off.set()
        self._notify()

    def _notify(self) -> None:
        with self.changed:
            self.changed.notify_all()
        self._on_change()

    # ---- For its own thread

    def _run(self) -> None:
        try:
            self._open()
            while not self._end:
                self._serve_or_recover()
                self._report_if_caught_up()
        except Error as failure:
            self._stop(failure)
        except Exception as fault:
            self._stop(Error(Status.INTERNAL, f"the scene's thread failed: {fault!r}"))
            raise
        finally:
            try:
                self._clean_up()
            finally:
                self._finished = True
                self._notify()

    def _open(self) -> None:
        link = self._search.first_home(self._ledger.log.opening)
        self._search.reset()
        self._ledger.log.opening_number = link.number
        self._adopt(link)
        self._opened = True
        self._notify()

    def _serve_or_recover(self) -> None:
        try:
            self._serve()
            return
        except Error as failure:
            if self._end or not (may_pass(failure) or _is_short_of_memory(failure)):
                raise
            cause = failure
        self._recover(cause)

    def _serve(self) -> None:
        """Waits for one frame, or until it is time for a heartbeat. An error ends the link."""
        assert self._ledger.link
        frame = self._ledger.link.receive(self._time_to_spare())
        if frame is None:
            self._on_quiet()
            return
        draining = frame.draining
        with self.changed:
            is_new = self._ledger.take(frame)
        if is_new:
            self._notify()
        if draining:
            self._on_draining()

    def _time_to_spare(self) -> float:
        with self.changed:
            quiet = monotonic() - self._ledger.quiet_since
            if self._ledger.owed:
                return self._search.patience - quiet
            # The caller may send meanwhile, and then an answer is owed.
            return min(self._options.heartbeat - quiet, self._search.patience)

    def _on_quiet(self) -> None:
        with self.changed:
            quiet = monotonic() - self._ledger.quiet_since
            if self._ledger.owed and quiet >= self._search.patience:
                raise silence(self._search.patience)
            if not self._ledger.owed and quiet >= self._options.heartbeat:
                self._ledger.beat(snapshot=False)

    def _on_draining(self) -> None:
        """Holds new ticks back, takes a snapshot and looks for another server.

        The old one is kept until there is one, since it serves until its grace time is over.
        """
        ledger = self._ledger
        with self.changed:
            if ledger.flowing and monotonic() >= self._leave_at:
                ledger.flowing = False
                self._leave_at = monotonic()
                ledger.beat(snapshot=True)
            if ledger.flowing or ledger.owed:
                return
            standing = ledger.standing
        if not self._outage:
            self._search.reset()
        outage = self._outage or _Outage(None, self.address, self._leave_at, ledger.answered)
        if link := self._search.better_home(ledger.log.opening, standing):
            self._outage = outage
            self._adopt(link)
            return
        # Most of the time goes to ticks, however long the attempts take.
        spent = monotonic() - self._leave_at
        self._leave_at = monotonic() + max(4 * spent, self._options.heartbeat / 4)
        with self.changed:
            ledger.flowing = True
            ledger.flush()

    def _recover(self, cause: Error) -> None:
        ledger = self._ledger
        with self.changed:
            since = ledger.quiet_since if ledger.owed else monotonic()
            self._drop_link()
            standing = ledger.standing
        again = self._outage is not None
        if not again:
            self._search.reset()
            self._outage = _Outage(cause, self.address, since, ledger.answered)
        self._adopt(self._search.next_home(ledger.log.opening, standing, cause, rest=again))

    def _adopt(self, link: Link) -> None:
        with self.changed:
            self._drop_link()
            self._ledger.adopt(link)
        self._leave_at = monotonic()
        if self._outage:
            self._outage.replayed += self._ledger.answered - self._ledger.solved

    def _drop_link(self) -> None:
        if link := self._ledger.unlink():
            link.discard()

    def _report_if_caught_up(self) -> None:
        outage, ledger = self._outage, self._ledger
        if not outage or not ledger.link:
            return
        with self.changed:
            if ledger.solved < min(ledger.log.end, outage.answered + 1):
                return
        self._outage = None
        self._search.reset()
        move = SceneMove(
            cause=outage.cause,
            from_address=outage.address,
            to_address=self.address,
            took_over=ledger.link.took_over,
            replayed=outage.replayed,
            pause=monotonic() - outage.since,
        )
        try:
            if self._options.on_move:
                self._options.on_move(move)
        except Exception:
            _logger.exception("on_move failed for scene %s, which goes on", quoted(self.id))

    def _clean_up(self) -> None:
        """The scene stays until the caller closes it, to be looked at after an error."""
        with self.changed:
            link = self._ledger.unlink()
        if not link:
            return
        link.cancel()
        self._closing.wait()
        with Client(link.transport) as client:
            if self._end and self._end.status in (Status.ABORTED, Status.NOT_FOUND):
                return
            try:
                client.delete_scene(self.id)
            except Error as failure:
                _logger.warning("scene %s is left to its lease: %s", quoted(self.id), failure)


def _is_short_of_memory(failure: Error) -> bool:
    """Any other limit that ends a stream is the tick's own fault, and would on every server."""
    return failure.status == Status.RESOURCE_EXHAUSTED and "memory_bytes" in failure.message

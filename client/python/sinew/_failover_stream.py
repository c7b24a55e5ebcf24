"""A stream of ticks that fails over from one server to the next. Both RemoteScenes use it."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import monotonic

from . import v1
from ._errors import Error, Status, is_full, is_transient, quoted
from ._options import RemoteSceneOptions, SceneMove
from ._send_window import SendWindow
from ._server_search import ServerSearch
from ._tick_log import TickLog
from ._writer_stream import WriterStream, silence

_logger = logging.getLogger("sinew")


@dataclass
class _Outage:
    """A move that has not yet led to a new frame."""

    cause: Error | None
    address: str
    since: float
    answered: int
    replayed: int = 0


class FailoverStream:
    """Takes frames, sends heartbeats and recovers. Its thread alone replaces the writer.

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
        self.changed = threading.Condition()  # Its lock guards the window and the end.
        self._options = options
        self._on_change = on_change
        self._search = ServerSearch(addresses, options)
        self._window = SendWindow(TickLog(opening, options), self._search.stop_sharing)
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
            return bool(self._end) or self._window.unanswered < self._options.ticks_ahead

    def send(self, tick: v1.Tick) -> None:
        with self.changed:
            self._check_alive()
            self._window.log.add(tick)
            self._window.flush()

    def can_receive(self) -> bool:
        with self.changed:
            return bool(self._end or self._window.frames or not self._window.unanswered)

    def receive(self) -> v1.Frame:
        with self.changed:
            if self._window.frames:
                return self._window.frames.popleft()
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
            return self._window.unanswered + len(self._window.frames)

    @property
    def address(self) -> str:
        return self._search.address

    def _check_alive(self) -> None:
        if self._end:
            raise Error(self._end.status, self._end.message, self._end.limit)

    # ---- For either

    def _stop(self, reason: Error) -> None:
        with self.changed:
            self._end = self._end or reason
            if writer := self._window.writer:
                writer.interrupt(self._end)
        self._search.cancelled.set()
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
        writer = self._search.find_first_server(self._window.log.opening)
        self._search.reset()
        self._window.log.opening_number = writer.number
        self._adopt(writer)
        self._opened = True
        self._notify()

    def _serve_or_recover(self) -> None:
        try:
            self._serve()
            return
        except Error as failure:
            if self._end or not (is_transient(failure) or is_full(failure)):
                raise
            cause = failure
        self._recover(cause)

    def _serve(self) -> None:
        """Waits for one frame, or until it is time for a heartbeat. An error ends the writer."""
        assert self._window.writer
        answer = self._window.writer.receive(self._time_to_next_timer())
        if answer is None:
            self._on_quiet()
            return
        draining = answer.frame.draining
        with self.changed:
            is_new = self._window.take(*answer)
        if is_new:
            self._notify()
        if draining:
            self._on_draining()
        if self._window.outgrown:
            self._leave_shared_connection()

    def _time_to_next_timer(self) -> float:
        with self.changed:
            quiet = monotonic() - self._window.quiet_since
            if self._window.in_flight:
                return self._search.patience - quiet
            # The caller may send meanwhile, and then a tick is in flight.
            return min(self._options.heartbeat - quiet, self._search.patience)

    def _on_quiet(self) -> None:
        with self.changed:
            quiet = monotonic() - self._window.quiet_since
            if self._window.in_flight and quiet >= self._search.patience:
                raise silence(self._search.patience)
            if not self._window.in_flight and quiet >= self._options.heartbeat:
                self._window.send_heartbeat(snapshot=False)

    def _on_draining(self) -> None:
        """Holds new ticks back, takes a snapshot and looks for another server.

        The old one is kept until there is one, since it serves until its grace time is over.
        """
        window = self._window
        with self.changed:
            if window.sending and monotonic() >= self._leave_at:
                window.sending = False
                self._leave_at = monotonic()
                window.send_heartbeat(snapshot=True)
            if window.sending or window.in_flight:
                return
            answered = window.answered_number
            self._retire_connection()
        if not self._outage:
            self._search.reset()
        outage = self._outage or _Outage(None, self.address, self._leave_at, window.answered)
        if writer := self._search.find_other_server(window.log.opening, answered):
            self._outage = outage
            self._adopt(writer)
            return
        # Most of the time goes to ticks, however long the attempts take.
        spent = monotonic() - self._leave_at
        self._leave_at = monotonic() + max(4 * spent, self._options.heartbeat / 4)
        with self.changed:
            window.sending = True
            window.flush()

    def _leave_shared_connection(self) -> None:
        """Takes the scene over on a connection of its own. Failing that, it stays."""
        window = self._window
        with self.changed:
            if window.in_flight:
                return
            answered = window.answered_number
        outcome = self._search.reconnect(window.log.opening, answered)
        if isinstance(outcome, WriterStream):
            self._adopt(outcome)
            return
        with self.changed:
            window.outgrown = False
            window.flush()

    def _recover(self, cause: Error) -> None:
        window = self._window
        with self.changed:
            window.note_suspects(cause)
            since = window.quiet_since if window.in_flight else monotonic()
            self._retire_connection()
            self._drop_writer()
            answered = window.answered_number
        again = self._outage is not None
        if not again:
            self._search.reset()
            self._outage = _Outage(cause, self.address, since, window.answered)
        self._adopt(
            self._search.find_next_server(window.log.opening, answered, cause, back_off=again)
        )

    def _adopt(self, writer: WriterStream) -> None:
        with self.changed:
            self._drop_writer()
            self._window.adopt(writer)
        self._leave_at = monotonic()
        if self._outage:
            self._outage.replayed += self._window.answered - self._window.solved

    def _retire_connection(self) -> None:
        assert self._window.writer
        self._window.writer.connection.retire()

    def _drop_writer(self) -> None:
        if writer := self._window.detach_writer():
            writer.discard()

    def _report_if_caught_up(self) -> None:
        outage, window = self._outage, self._window
        if not outage or not window.writer:
            return
        with self.changed:
            if window.solved < min(window.log.end, outage.answered + 1):
                return
        self._outage = None
        self._search.reset()
        move = SceneMove(
            cause=outage.cause,
            from_address=outage.address,
            to_address=self.address,
            took_over=window.writer.placement.took_over,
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
            self._drop_writer()
        if self._opened:
            self._closing.wait()
        if self._end and self._end.status == Status.ABORTED:
            return
        if (failure := self._search.delete(self.id)) and self._opened:
            _logger.warning("scene %s is left to its lease: %s", quoted(self.id), failure)

"""All that it takes to build a scene again: where it started, and the ticks since."""

from typing import NamedTuple

from . import v1
from ._errors import Error, Status, invalid, quoted
from ._options import RemoteSceneOptions


class Entry(NamedTuple):
    wire: bytes
    caller_wants_snapshot: bool
    number: int


class TickLog:
    """A tick's index counts all that were added before it, and stays as older ones are dropped.

    Its number does not serve for that, since a number can come twice.
    """

    def __init__(self, opening: v1.Tick, options: RemoteSceneOptions) -> None:
        self.opening = opening  # A heartbeat that has `scene`, and `open` or `restore`.
        self.opening_number = 0  # The tick that its scene has reached, which a server tells.
        self.begin = 0
        self._options = options
        self._entries: list[Entry] = []
        self._ticks_since_snapshot = 0
        self._bytes_since_snapshot = 0

    @property
    def end(self) -> int:
        return self.begin + len(self._entries)

    def __getitem__(self, index: int) -> Entry:
        return self._entries[index - self.begin]

    def number_before(self, index: int) -> int:
        """The scene's last number when the tick at `index` is next."""
        return self.opening_number if index == self.begin else self[index - 1].number

    def add(self, tick: v1.Tick) -> None:
        """Numbers the tick, and keeps its bytes. A refusal changes nothing."""
        self._check(tick)
        wire = tick.SerializeToString()
        added = v1.Tick(number=tick.number or self.number_before(self.end) + 1)
        self._ticks_since_snapshot += 1
        self._bytes_since_snapshot += len(wire)
        if (
            tick.snapshot
            or self._ticks_since_snapshot >= self._options.snapshot_ticks
            or self._bytes_since_snapshot >= self._options.snapshot_bytes
        ):
            added.snapshot = True
            self._ticks_since_snapshot = self._bytes_since_snapshot = 0
        # Messages that are joined parse as one, so the caller's stays as it is.
        self._entries.append(Entry(wire + added.SerializeToString(), tick.snapshot, added.number))

    def truncate(self, index: int, snapshot: bytes) -> None:
        """Drops the ticks before `index` for the snapshot that they led to."""
        self.opening_number = self.number_before(index)
        self.opening = v1.Tick(scene=self.opening.scene, heartbeat=True, restore=snapshot)
        del self._entries[: index - self.begin]
        self.begin = index

    def _check(self, tick: v1.Tick) -> None:
        """A server would end the stream for any of these."""
        if not isinstance(tick, v1.Tick):
            raise TypeError(f"a scene takes a sinew.v1.Tick, not a {type(tick).__name__}")
        for name, given in (
            ("open", tick.HasField("open")),
            ("restore", tick.restore),
            ("claim", tick.HasField("claim")),
            ("heartbeat", tick.heartbeat),
            ("repeat", tick.repeat > 1),
        ):
            if given:
                raise invalid(
                    f"conflict: {name}: a RemoteScene takes only single ticks for the scene that "
                    "it has open; leave it out"
                )
        if tick.scene not in ("", self.opening.scene):
            raise invalid(
                f"conflict: scene: this is {quoted(self.opening.scene)}, not {quoted(tick.scene)}"
            )
        last = self.number_before(self.end)
        if tick.number not in (0, last, last + 1):
            fault = "is too old" if tick.number < last else "leaves a gap"
            raise Error(
                Status.FAILED_PRECONDITION,
                f"tick-out-of-order: number: tick {tick.number} {fault}; expected {last + 1}",
            )

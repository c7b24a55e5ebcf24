"""One gRPC channel, and the process's list of those that RemoteScenes share.

A server reads many small scenes' ticks from one socket more cheaply than from one each. A scene
that doubts a connection retires it: those that are on it stay, and no other joins. It closes when
the last has left.
"""

import os
import threading
from collections.abc import Callable, Hashable

import grpc

_MOST_SCENES = 100  # HTTP/2 asks every server and proxy to allow so many streams at once.
_ALWAYS_IN_FLIGHT = 16
# A larger message would hold up the other scenes of its connection. Snapshots come seldom.
MOST_SHARED_MESSAGE_BYTES = 128 << 10
MOST_SHARED_SNAPSHOT_BYTES = 1 << 20

_lock = threading.RLock()
_joinable: dict["Connection", Hashable] = {}  # With the key of each.


class Connection:
    """Each of its users makes one call at a time. Any thread may use it."""

    @staticmethod
    def join(key: Hashable, open_channel: Callable[[], grpc.Channel]) -> "Connection":
        """One that was opened with the same `key` and has room, or else a new one to share."""
        key = key, os.getpid()  # A channel does not survive a fork.
        with _lock:
            for connection, its_key in _joinable.items():
                if its_key == key and connection._users < _MOST_SCENES:
                    connection._users += 1
                    return connection
            # A channel connects at its first call, so this does not wait.
            connection = Connection(open_channel())
            _joinable[connection] = key
            return connection

    def __init__(self, channel: grpc.Channel) -> None:
        """No other can join it."""
        self.channel = channel
        self.answered = False  # Whether a Sinew server has answered on it.
        self._users = 1

    @property
    def is_shared(self) -> bool:
        return self._users > 1

    def is_backed_up(self, in_flight: int, tick_bytes: int) -> bool:
        """Whether a scene with so many ticks of about that size in flight must wait for a frame.

        A proxy stops reading a whole connection while it has no room for one stream's backlog.
        """
        large = in_flight * tick_bytes > MOST_SHARED_MESSAGE_BYTES // 2
        return in_flight >= _ALWAYS_IN_FLIGHT and large and self.is_shared

    def retire(self) -> None:
        with _lock:
            _joinable.pop(self, None)

    def try_to_keep(self) -> bool:
        """Retires it if it has just one user, and says whether it did."""
        with _lock:
            if not self.is_shared:
                self.retire()
            return not self.is_shared

    def leave(self) -> bool:
        """Whether that was the last user, who must close the channel."""
        with _lock:
            last = self.try_to_keep()
            self._users -= 1
            return last

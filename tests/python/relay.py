"""A relay of plaintext HTTP/2 on loopback, which fails as networks and proxies do."""

import contextlib
import socket
import struct
import threading
import time

_PREFACE_BYTES = 24
_HEAD = struct.Struct(">HBBBI")  # The length, in two parts; the type, the flags and the stream.
_DATA, _HEADERS, _RST_STREAM, _SETTINGS, _GOAWAY = 0, 1, 3, 4, 7
_END_STREAM = _ACK = 1
_MAX_CONCURRENT_STREAMS = 3


class Link:
    """One connection. `tap` gets it, and each piece of a message, before the server does."""

    def __init__(self, near, far, tap, max_streams):
        self._near, self._far, self._tap = near, far, tap
        self._max_streams = max_streams
        self._to_client = threading.Lock()
        self._stream = 0
        self._held = None
        self._dropped = None
        for end, carry in (near, self._carry_calls), (far, self._carry_answers):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=carry, daemon=True).start()

    def cut(self):
        """A server that it has been muted for does not notice."""
        _hang_up(self._near)
        if self._held is None:
            _hang_up(self._far)

    def mute(self, *, only_frames=False):
        if self._dropped is None:
            self._dropped = []
        if not only_frames and self._held is None:
            self._held = []

    def holds(self, data):
        return data in b"".join(self._held)

    def deliver(self):
        """The server gets what was sent while it was muted, but no word that the client left."""
        self._far.sendall(b"".join(self._held))

    def deliver_until_refused(self):
        """The same, and waits for the server to end the call."""
        self._dropped.clear()
        self.deliver()
        while not any(frame[3] == _HEADERS and frame[4] & _END_STREAM for frame in self._dropped):
            time.sleep(0.005)

    def reset_stream(self, code):
        with self._to_client, contextlib.suppress(OSError):
            self._near.sendall(_HEAD.pack(0, 4, _RST_STREAM, 0, self._stream) + code.to_bytes(4))

    def close(self):
        for end in self._near, self._far:
            _hang_up(end)
            end.close()

    def _carry_calls(self):
        with contextlib.suppress(OSError):
            self._far.sendall(_read(self._near, _PREFACE_BYTES))
            for kind, stream, frame in _frames(self._near):
                if kind == _DATA:
                    self._stream = stream
                    self._tap(self, frame)
                if self._held is None:
                    self._far.sendall(frame)
                elif kind not in (_RST_STREAM, _GOAWAY):
                    self._held.append(frame)
        if self._held is None:
            _hang_up(self._far)

    def _carry_answers(self):
        with contextlib.suppress(OSError):
            for kind, _, frame in _frames(self._far):
                if kind == _SETTINGS and not frame[4] & _ACK and self._max_streams:
                    frame = _with_setting(frame, _MAX_CONCURRENT_STREAMS, self._max_streams)
                if self._dropped is None:
                    with self._to_client:
                        self._near.sendall(frame)
                else:
                    self._dropped.append(frame)
        if self._dropped is None:
            _hang_up(self._near)


class Relay:
    """While it has no `server`, it closes each new connection."""

    def __init__(self, server):
        self.server = server
        self.refusals = 0
        self.links = []
        self.max_streams = None  # What new connections are told that they may have at once.
        self.tap = lambda link, data: None
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _hang_up(self._listener)
        self._listener.close()
        for link in list(self.links):
            link.close()

    def cut(self):
        for link in list(self.links):
            link.cut()

    def mute(self, *, only_frames=False):
        """The connections that are open stay open, and pass nothing on. New ones work."""
        for link in list(self.links):
            link.mute(only_frames=only_frames)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if far := self._connect():
                    link = Link(near, far, lambda *seen: self.tap(*seen), self.max_streams)
                    self.links.append(link)
                else:
                    self.refusals += 1
                    near.close()

    def _connect(self):
        if server := self.server:
            with contextlib.suppress(ConnectionError):
                return socket.create_connection(("127.0.0.1", int(server.address.split(":")[1])))
        return None


def _read(source, count):
    data = b""
    while len(data) < count:
        if not (more := source.recv(count - len(data))):
            raise ConnectionError
        data += more
    return data


def _frames(source):
    while True:
        head = _read(source, _HEAD.size)
        high, low, kind, _, stream = _HEAD.unpack(head)
        yield kind, stream, head + _read(source, high << 8 | low)


def _with_setting(frame, name, value):
    settings = frame[_HEAD.size :] + struct.pack(">HI", name, value)
    return _HEAD.pack(0, len(settings), _SETTINGS, 0, 0) + settings


def _hang_up(connection):
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)

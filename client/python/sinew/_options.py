"""Settings. Every duration is in seconds."""

import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from ._errors import Error, invalid, quoted
from ._files import FilePath, read_small_file

_YEAR = 365 * 24 * 3600


@dataclass(frozen=True, kw_only=True)
class TlsOptions:
    """The files are PEM, and are read again for each connection."""

    ca: FilePath | None = None
    """The authorities to trust. Default: gRPC's."""
    certificate: FilePath | None = None
    """The client's own, for mutual TLS."""
    key: FilePath | None = None
    """Of `certificate`."""
    server_name: str | None = None
    """In the server's certificate. Default: the address's host."""

    def __post_init__(self) -> None:
        for name in "ca", "certificate", "key":
            # grpcio's own options take the contents, and a key must not reach a repr.
            path = getattr(self, name)
            if not isinstance(path, str | os.PathLike | None) or "-----" in str(path):
                raise invalid(f"bad-certificate: tls.{name}: it is not a path; give a PEM file's")
        if (self.certificate is None) != (self.key is None):
            raise invalid("bad-certificate: tls: `certificate` and `key` go together; give both")


@dataclass(frozen=True, kw_only=True)
class ClientOptions:
    """How a client reaches a server, and proves who it is."""

    connect_timeout: float = 5
    """For a server that does not answer. One that refuses the connection fails at once."""
    call_timeout: float = 300
    """For each call but `watch`."""
    tls: TlsOptions | None = None
    """Any turns TLS on."""
    token: str = field(default="", repr=False)
    """A bearer token. No error quotes it."""
    plaintext_token: bool = False
    """Lets the token go beyond loopback without TLS."""

    def __post_init__(self) -> None:
        _check_durations(connect_timeout=self.connect_timeout, call_timeout=self.call_timeout)
        if not isinstance(self.tls, TlsOptions | None):
            raise TypeError("tls: give TlsOptions() to turn it on, or None")
        if not isinstance(self.token, str) or not re.fullmatch("[!-~]{0,4096}", self.token):
            raise invalid(
                "bad-token: a token is one word of up to 4096 printable ASCII characters; give it "
                "alone, without its tenant and rights"
            )

    @classmethod
    def from_environment(cls) -> Self:
        """Reads the variables that the command line does: SINEW_TOKEN, SINEW_TLS_CA and so on."""
        tls = TlsOptions(
            ca=os.getenv("SINEW_TLS_CA") or None,
            certificate=os.getenv("SINEW_TLS_CERT") or None,
            key=os.getenv("SINEW_TLS_KEY") or None,
            server_name=os.getenv("SINEW_TLS_NAME") or None,
        )
        token_file = os.getenv("SINEW_TOKEN_FILE")
        return cls(
            tls=tls if _is_on("SINEW_TLS") or tls != TlsOptions() else None,
            token=_read_token(token_file) if token_file else os.getenv("SINEW_TOKEN", "").strip(),
            plaintext_token=_is_on("SINEW_PLAINTEXT_TOKEN"),
        )


@dataclass(frozen=True, kw_only=True)
class SceneMove:
    """One interruption that a scene has come through. As a string, it is one line for a log."""

    cause: Error | None
    """None: the server was draining."""
    from_address: str
    to_address: str
    """Behind a proxy, both are the proxy's address."""
    took_over: bool
    """The scene was found as it had been left, and was not restored."""
    replayed: int
    """Ticks that were solved again, and whose frames were dropped."""
    pause: float
    """From the first sign of trouble until the next frame, or until all is ready for a tick."""

    def __str__(self) -> str:
        how = "taken over" if self.took_over else "restored"
        why = f"was lost: {quoted(self.cause)}" if self.cause else "was draining"
        return (
            f"{how} at {quoted(self.to_address)} after a pause of {1000 * self.pause:.0f} ms, with "
            f"{self.replayed} ticks replayed; {quoted(self.from_address)} {why}"
        )


@dataclass(frozen=True, kw_only=True)
class RemoteSceneOptions:
    """How a scene keeps itself alive."""

    client: ClientOptions = field(default_factory=ClientOptions)
    """`silence` takes the place of its timeouts."""
    heartbeat: float = 1
    """While paused. Keep it well under a proxy's idle timeout and the server's grace time."""
    silence: float = 2
    """A connection that owes an answer for this long is dropped. It doubles until a new frame."""
    give_up: float = 30
    """No attempt to find a server starts later than this after the last one was lost."""
    snapshot_ticks: int = 120
    snapshot_bytes: int = 64 << 20
    """A snapshot is taken after so many ticks, or so many bytes of them."""
    ticks_ahead: int = 256
    """`send` waits while this many ticks have no answer."""
    on_move: Callable[[SceneMove], object] | None = None
    """Called on the scene's own thread, which it holds up; or, with asyncio, in the loop."""

    def __post_init__(self) -> None:
        _check_durations(heartbeat=self.heartbeat, silence=self.silence, give_up=self.give_up)
        if inspect.iscoroutinefunction(self.on_move):
            raise invalid("wrong-type: on_move: nothing would await it; give a plain function")
        for name in ("snapshot_ticks", "snapshot_bytes", "ticks_ahead"):
            if not getattr(self, name) >= 1:
                raise invalid(f"out-of-range: {name}: it is {getattr(self, name)}; give 1 or more")


def _check_durations(**durations: float) -> None:
    for name, seconds in durations.items():
        if not 0.001 <= seconds <= _YEAR:
            raise invalid(f"out-of-range: {name}: it is {seconds}; give seconds, 0.001 to a year")


def _is_on(variable: str) -> bool:
    word = os.getenv(variable, "").lower()
    if word not in ("", "0", "false", "no", "off", "1", "true", "yes", "on"):
        raise invalid(f"wrong-type: {variable}: it is neither on nor off; set it to 1 or 0")
    return word in ("1", "true", "yes", "on")


def _read_token(path: str) -> str:
    # The error leaves the path out, since it may be a token in the wrong variable.
    place = "bad-token: SINEW_TOKEN_FILE"
    token = read_small_file(path, place).decode("utf-8-sig", "replace").strip()
    if not token:
        raise invalid(f"{place}: the file is empty; put one token in it")
    return token

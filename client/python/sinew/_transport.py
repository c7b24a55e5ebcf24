"""The gRPC side of a client."""

import functools
import itertools
import secrets
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import quote

import grpc
from google.protobuf.message import Message

from . import v1
from ._access import find_destination, load_credentials, why_not_connected
from ._connection import Connection
from ._errors import Error, Status, from_grpc
from ._options import ClientOptions

Answer = TypeVar("Answer", bound=Message)
_Item = TypeVar("_Item")

Cancellation = Future[None]  # Once it is done, the calls that were given it are cancelled.

_SERVICE = "/sinew.v1.IkService/"
_HOUR_MS = 3_600_000
# A longer id could overflow the metadata, and the server's reason for refusing it would be lost.
_MOST_ID_BYTES = 1024


class SizedFrame(NamedTuple):
    frame: v1.Frame
    wire_bytes: int

    @staticmethod
    def parse(wire: bytes) -> "SizedFrame":
        return SizedFrame(v1.Frame.FromString(wire), len(wire))


class ResponseStream(Generic[_Item]):
    """Of a streaming call. One thread reads them, and any may cancel it."""

    def __init__(self, call: grpc.Call, explain: Callable[[Error], Error] | None = None) -> None:
        self._call = call
        self._explain = explain

    def read(self) -> _Item | None:
        """Waits for the next. None is the end of a call that went well."""
        try:
            return next(self._call, None)
        except grpc.RpcError as failure:
            end = from_grpc(failure)
        raise self._explain(end) if self._explain else end

    def cancel(self) -> None:
        self._call.cancel()


class Transport:
    """A connection to a Sinew server that has answered."""

    def __init__(
        self,
        address: str,
        options: ClientOptions,
        cancellation: Cancellation | None = None,
        *,
        share: bool = False,
    ) -> None:
        """With `share`, it may use the connection of others with the same address and access."""
        self.options = options
        key = address, options.token, options.tls, options.connect_timeout
        open_channel = functools.partial(_open_channel, address, options)
        for attempt in itertools.count():
            self._closed = False
            self.connection = (
                Connection.join(key, open_channel) if share else Connection(open_channel())
            )
            try:
                self._greet(cancellation)
            except Error as failure:
                self.connection.retire()
                self.close()
                # Others may have taken all the streams that the connection is allowed.
                if self.connection.answered:
                    share = False
                elif attempt or not _may_be_stray_errno(failure):
                    raise why_not_connected(failure, address, options) from None
            else:
                return

    def call(
        self,
        method: str,
        request: Message,
        answer: type[Answer],
        scene: str = "",
        timeout: float | None = None,
        cancellation: Cancellation | None = None,
    ) -> Answer:
        rpc = self._open().unary_unary(_SERVICE + method, None, answer.FromString)
        sent = (
            request.SerializeToString(),
            timeout or self.options.call_timeout,
            self._headers(scene),
        )
        response: Answer
        try:
            if cancellation is None:
                response = rpc(*sent)
            else:
                call = rpc.future(*sent)
                cancellation.add_done_callback(lambda _: call.cancel())
                response = call.result()
        except grpc.RpcError as failure:
            raise from_grpc(failure) from None
        except grpc.FutureCancelledError:
            raise Error(Status.CANCELLED, "cancelled: the call was cancelled") from None
        except ValueError:
            self._open()  # Another thread may have closed it just now.
            raise
        return response

    def stream(self, ticks: Iterator[bytes], scene: str) -> ResponseStream[SizedFrame]:
        """A thread of gRPC's takes the ticks."""
        rpc = self._open().stream_stream(_SERVICE + "Stream", None, SizedFrame.parse)
        name = secrets.token_hex(8)
        call = rpc(ticks, metadata=[*self._headers(scene), ("sinew-stream", name)])
        return ResponseStream(call, lambda end: self._why_ended(scene, name, end))

    def watch(self, request: v1.WatchRequest) -> ResponseStream[v1.WatchResponse]:
        rpc = self._open().unary_stream(_SERVICE + "Watch", None, v1.WatchResponse.FromString)
        return ResponseStream(rpc(request.SerializeToString(), metadata=self._headers(request.id)))

    def close(self) -> None:
        """Unless others have the connection, it cancels its calls, and waits for them."""
        if self._leave():
            self.connection.channel.close()

    def discard(self) -> None:
        """Closes it without waiting, which a write that is stuck in a full socket would prolong."""
        if self._leave():
            close = self.connection.channel.close
            threading.Thread(target=close, name="sinew-discard", daemon=True).start()

    def _leave(self) -> bool:
        was_open, self._closed = not self._closed, True
        return was_open and self.connection.leave()

    def _greet(self, cancellation: Cancellation | None) -> None:
        """Asks whether a Sinew server is there, unless that is known."""
        if not self.connection.answered:
            self.call(
                "GetServerInfo",
                v1.GetServerInfoRequest(),
                v1.GetServerInfoResponse,
                timeout=self.options.connect_timeout,
                cancellation=cancellation,
            )
            self.connection.answered = True

    def _why_ended(self, scene: str, name: str, end: Error) -> Error:
        """`end`, unless that is a proxy's reset in place of the server's error."""
        if "RST_STREAM" not in end.message:
            return end
        headers = [*self._headers(scene), ("sinew-recall", name)]
        try:
            # A call that is closed from its first byte gives the proxy nothing to reset.
            rpc = self.connection.channel.unary_stream(_SERVICE + "Stream", None, None)
            next(rpc(b"", self.options.connect_timeout, headers), None)
        except grpc.RpcError as failure:
            recalled = from_grpc(failure)
            return recalled if recalled.code else end
        except ValueError:
            pass  # Another thread has closed the connection.
        return end

    def _open(self) -> grpc.Channel:
        if self._closed:
            raise Error(Status.FAILED_PRECONDITION, "client-closed: it was closed; connect again")
        return self.connection.channel

    def _headers(self, scene: str) -> list[tuple[str, str]]:
        headers = []
        if self.options.token:
            headers.append(("authorization", "Bearer " + self.options.token))
        if 0 < len(scene.encode()) <= _MOST_ID_BYTES:
            headers.append(("sinew-scene", quote(scene, safe="")))
        return headers


def _may_be_stray_errno(failure: Error) -> bool:
    """Where there is no /sys, gRPC 1.51 can take Abseil's ENOENT for connect()'s, once."""
    return failure.status == Status.UNAVAILABLE and "No such file or directory" in failure.message


def _open_channel(address: str, options: ClientOptions) -> grpc.Channel:
    destination = find_destination(address, options)
    arguments: dict[str, int | str] = {
        "grpc.max_receive_message_length": -1,
        # gRPC sends even loopback calls to $http_proxy.
        "grpc.enable_http_proxy": int(not destination.local),
        # gRPC's own sharing would pass one client's reconnection delay on to the next.
        "grpc.use_local_subchannel_pool": 1,
        # Retries copy every message, and whether a tick is safe to repeat is for the caller to say.
        "grpc.enable_retries": 0,
        # Only TCP_USER_TIMEOUT ends a write that is stuck in a full socket. gRPC sets it to the
        # keepalive timeout, if there are pings at all.
        "grpc.keepalive_time_ms": 2 * _HOUR_MS,
        "grpc.keepalive_timeout_ms": min(max(int(1000 * options.call_timeout), 1000), _HOUR_MS),
    }
    if options.tls is None:
        return grpc.insecure_channel(destination.uri, list(arguments.items()))
    if options.tls.server_name:
        arguments["grpc.ssl_target_name_override"] = options.tls.server_name
    credentials = load_credentials(options.tls)
    return grpc.secure_channel(destination.uri, credentials, list(arguments.items()))

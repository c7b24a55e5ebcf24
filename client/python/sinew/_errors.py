"""The one exception, and what its statuses mean for a scene."""

import json
import re
from contextlib import suppress

import grpc
from google.protobuf.message import DecodeError

from . import v1

Status = grpc.StatusCode

# The last three are how a stream ends when a proxy resets it.
_OF_THE_WAY = (
    Status.UNAVAILABLE,
    Status.DEADLINE_EXCEEDED,
    Status.CANCELLED,
    Status.INTERNAL,
    Status.UNKNOWN,
)


class Error(Exception):
    """A refusal or a failure: the server's, gRPC's or the client's own."""

    def __init__(self, status: grpc.StatusCode, message: str, limit: str = "") -> None:
        super().__init__(status, message, limit)
        self.status = status
        self.message = message
        self.limit = limit  # The one that a server refused the call at, such as "memory_bytes".
        found = re.match(r"([a-z-]+): ", message)
        self.code = found[1] if found else ""  # Stable, such as "unknown-bone". gRPC's have none.

    def __str__(self) -> str:
        return self.message


def invalid(message: str) -> Error:
    return Error(Status.INVALID_ARGUMENT, message)


def from_grpc(failure: grpc.RpcError) -> Error:
    trailer = dict(failure.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    error = Error(failure.code(), failure.details() or failure.code().name)
    with suppress(DecodeError):  # A proxy may give details of other types.
        for info in (detail.value for detail in v1.ErrorDetails.FromString(trailer).details):
            if info.domain == "sinew":
                error.code, error.limit = info.reason, info.metadata.get("limit", "")
    return error


def is_transient(failure: Error) -> bool:
    """Whether the network or the server caused it, so that another attempt may succeed."""
    if failure.status == Status.NOT_FOUND:
        return failure.code != "scene-deleted"
    if failure.status == Status.RESOURCE_EXHAUSTED:
        return not failure.code  # gRPC resets a stream, any stream, when its buffers are full.
    return failure.status in _OF_THE_WAY


def is_full(failure: Error) -> bool:
    """Any other limit that ends a stream is the tick's own fault, and would on every server."""
    return failure.limit in ("memory_bytes", "load_percent")


def has_ended_elsewhere(failure: Error) -> bool:
    """Another writer has the scene, or it was deleted."""
    return failure.status == Status.ABORTED or failure.code == "scene-deleted"


def is_stall_or_crash(failure: Error) -> bool:
    """A stream ended so, and its server gave no reason."""
    return failure.code in ("", "timeout") and failure.status != Status.RESOURCE_EXHAUSTED


def quoted(text: object) -> str:
    """For a user's text in an error."""
    return json.dumps(str(text)[:200], ensure_ascii=False)

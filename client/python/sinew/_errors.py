"""The one exception, and what its statuses mean for a scene."""

import json
import re

import grpc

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

    def __init__(self, status: grpc.StatusCode, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message

    @property
    def code(self) -> str:
        """The stable code that starts the message, such as "unknown-bone". gRPC's have none."""
        found = re.match(r"([a-z-]+): ", self.message)
        return found[1] if found else ""

    def __str__(self) -> str:
        return self.message


def invalid(message: str) -> Error:
    return Error(Status.INVALID_ARGUMENT, message)


def from_grpc(failure: grpc.RpcError) -> Error:
    return Error(failure.code(), failure.details() or failure.code().name)


def is_transient(failure: Error) -> bool:
    """Whether the network or the server caused it, so that another attempt may succeed."""
    if failure.status == Status.NOT_FOUND:
        return failure.code != "scene-deleted"
    return failure.status in _OF_THE_WAY


def quoted(text: object) -> str:
    """For a user's text in an error."""
    return json.dumps(str(text)[:200], ensure_ascii=False)

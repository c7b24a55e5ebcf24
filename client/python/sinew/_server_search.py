"""Tries a scene's addresses in turn until one takes it."""

import random
import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from time import monotonic
from typing import TypeVar

from . import v1
from ._access import find_destination
from ._client import Client
from ._connection import MOST_SHARED_SNAPSHOT_BYTES
from ._errors import (
    Error,
    Status,
    has_ended_elsewhere,
    invalid,
    is_stall_or_crash,
    is_transient,
    quoted,
)
from ._options import RemoteSceneOptions
from ._transport import Transport
from ._writer_stream import WriterStream

_Result = TypeVar("_Result")

_FIRST_BACKOFF = 0.02
_LONGEST_BACKOFF = 1.0


class ServerSearch:
    """A search lasts from the loss of a server until the scene has made progress on another.

    Its waits grow all that time, however many servers take the scene and lose it again.
    """

    def __init__(self, addresses: Sequence[str], options: RemoteSceneOptions) -> None:
        if not addresses:
            raise invalid("bad-address: give at least one")
        # A mistake in a spare address must not wait for the day that it is needed.
        for address in addresses:
            find_destination(address, options.client)
        self.cancelled = threading.Event()
        self._addresses = tuple(addresses)
        self._options = options
        self._random = random.Random()  # The caller may have seeded the module's.
        self._identity = secrets.token_hex(16)
        self._epoch = 0
        self._shares = True
        self._holders: set[int] = set()  # The addresses that may have a copy.
        self._current = self._next = 0
        self.reset()

    @property
    def address(self) -> str:
        """The last that took the scene."""
        return self._addresses[self._current]

    def reset(self) -> None:
        """Starts the clock and the waits again."""
        self.patience = self._options.silence  # How long an answer may take.
        self._failures: dict[str, Error] = {}
        self._deadline = monotonic() + self._options.give_up
        self._backoff = _FIRST_BACKOFF

    def find_first_server(self, opening: v1.Tick) -> WriterStream:
        """Creates the scene. A refusal ends the search, unless it says that a server is full."""
        worth_waiting = False
        while True:
            for _ in self._addresses:
                outcome = self._attempt(opening, None)
                if isinstance(outcome, WriterStream):
                    return outcome
                if is_transient(outcome):
                    worth_waiting = True
                elif outcome.status != Status.RESOURCE_EXHAUSTED:
                    raise outcome
                if self._is_over():
                    break
            if not worth_waiting:
                raise self._failures[self._addresses[self._next - 1]]
            worth_waiting = False
            self._back_off()
            if self._is_over():
                raise self._give_up(opening.scene, None)

    def find_next_server(
        self, opening: v1.Tick, answered: int, cause: Error, back_off: bool
    ) -> WriterStream:
        """Resumes the scene, in as many rounds as there is time for. It may `back_off` first."""
        self._note_loss(cause)
        while True:
            if back_off:
                self._back_off()
            if self._is_over():
                raise self._give_up(opening.scene, cause)
            if writer := self._round(opening, answered):
                return writer
            back_off = True

    def find_other_server(self, opening: v1.Tick, answered: int) -> WriterStream | None:
        """One round, for a scene whose server is draining."""
        self._note_loss(None)
        return self._round(opening, answered)

    def reconnect(self, opening: v1.Tick, answered: int) -> WriterStream | Error:
        """Tries only the address in use."""
        self._next = self._current
        return self._attempt(opening, answered)

    def stop_sharing(self) -> bool:
        """From now on, each attempt has a connection of its own. False if that was so already."""
        shared, self._shares = self._shares, False
        return shared

    def delete(self, id: str) -> Error | None:
        """On every server that may have a copy. The error is that of the last one to take it."""

        def delete_copy(transport: Transport) -> None:
            Client(transport).delete_scene(id, self._identity)
            transport.discard()

        failures = {}
        for index in sorted(self._holders, key=lambda index: index != self._current):
            try:
                self._call_at(index, self._options.silence, delete_copy)
            except Error as failure:
                failures[index] = failure
        return failures.get(self._current)

    def _note_loss(self, cause: Error | None) -> None:
        """A connection that broke is tried first. After any other loss, the others are."""
        silent = cause is not None and cause.status == Status.DEADLINE_EXCEEDED
        if silent:
            self._double_patience()
        move_on = cause is None or silent or cause.status == Status.RESOURCE_EXHAUSTED
        self._next = (self._current + move_on) % len(self._addresses)

    def _round(self, opening: v1.Tick, answered: int) -> WriterStream | None:
        """Unlike the first search, it goes on after a refusal: one server may be misconfigured."""
        for _ in self._addresses:
            outcome = self._attempt(opening, answered)
            if isinstance(outcome, WriterStream):
                return outcome
            if has_ended_elsewhere(outcome):
                raise outcome
            if self._is_over():
                break
        return None

    def _attempt(self, opening: v1.Tick, answered: int | None) -> WriterStream | Error:
        """Tries the next address. `answered` is as in Claim."""
        index, self._next = self._next, (self._next + 1) % len(self._addresses)
        address = self._addresses[index]
        patience = min(max(self._deadline - monotonic(), self._options.silence), self.patience)
        if self._shares and opening.ByteSize() > MOST_SHARED_SNAPSHOT_BYTES:
            self.stop_sharing()

        def place(transport: Transport) -> WriterStream:
            self._epoch += 1
            claim = v1.Claim(identity=self._identity, epoch=self._epoch, answered=answered)
            try:
                return WriterStream.place(transport, opening, claim)
            except Error as failure:
                if is_transient(failure):  # Only the answer may have been lost.
                    self._holders.add(index)
                raise

        try:
            writer = self._call_at(index, patience, place)
        except Error as failure:
            if failure.status == Status.DEADLINE_EXCEEDED:
                self._double_patience()
            self._failures[address] = failure
            return failure
        self._failures.pop(address, None)
        self._holders.add(index)
        self._current = index
        return writer

    def _call_at(
        self, index: int, patience: float, call: Callable[[Transport], _Result]
    ) -> _Result:
        """Makes `call` on a connection to that address, which is the call's if it succeeds.

        If it gets no answer beside other scenes, it is made again alone: their connection may be
        dead, or have no stream left.
        """
        silence = self._options.silence
        client = replace(self._options.client, connect_timeout=silence, call_timeout=patience)
        share = self._shares
        while True:
            transport = Transport(self._addresses[index], client, share=share)
            beside_others = transport.connection.is_shared
            try:
                return call(transport)
            except Error as failure:
                # A new connection may reach another server at the same address.
                if is_transient(failure) or failure.status == Status.RESOURCE_EXHAUSTED:
                    transport.connection.retire()
                transport.discard()
                if not (beside_others and is_transient(failure) and is_stall_or_crash(failure)):
                    raise
            share = False

    def _back_off(self) -> None:
        """For a random time, so that a dead server's scenes spread."""
        self.cancelled.wait(self._backoff * self._random.uniform(0.5, 1))
        self._backoff = min(2 * self._backoff, _LONGEST_BACKOFF)

    def _is_over(self) -> bool:
        return self.cancelled.is_set() or monotonic() >= self._deadline

    def _double_patience(self) -> None:
        self.patience = min(2 * self.patience, max(self._options.give_up, self._options.silence))

    def _give_up(self, id: str, cause: Error | None) -> Error:
        text = f"gave-up: scene {quoted(id)} has had no server for {self._options.give_up:g} s"
        if cause:
            text += f", since: {cause}"
        for address, failure in self._failures.items():
            text += f". At {quoted(address)}: {failure}"
        return Error(Status.UNAVAILABLE, text.replace("\n", "; "))

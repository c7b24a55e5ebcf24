"""Servers that die, freeze, drain and refuse."""

import contextlib

import pytest
from match import SILENCE, TICKS, PlayerError, ends
from support import wait_until

from sinew import v1


def padded(mebibytes):
    """A tick that changes nothing."""
    return v1.Tick(blocks=[v1.Block(rotations=bytes(mebibytes << 20))])


def test_it_starts_on_the_first_server_that_takes_it(open_match, start_server, start_relay, spare):
    full = start_server("--max-scenes", "1")
    with full.connect() as client:
        client.create_scene(v1.Scene(id="filler"))
    with open_match(start_relay(None), full, spare) as match:
        match.finish()
        assert match.address == spare.address
    with ends("RESOURCE_EXHAUSTED", "limit-exceeded", limit="scenes"):
        open_match(full)
    with ends("UNAVAILABLE", "gave-up", "hung-up"):
        open_match(start_relay(None), give_up=0.05)


@pytest.mark.parametrize(
    ("options", "replayed"), [({}, 25), ({"snapshot_ticks": 10}, 5), ({"snapshot_bytes": 1}, 0)]
)
def test_a_kill_is_replayed_from_the_last_snapshot(open_match, server, spare, options, replayed):
    with open_match(server, spare, **options) as match:
        match.play(25)
        server.kill()
        match.finish()
        assert match.first_move()[:5] == (
            server.address,
            spare.address,
            False,
            replayed,
            "UNAVAILABLE",
        )


def test_it_outlives_two_kills_with_ticks_in_flight(open_match, start_server, server, spare):
    last = start_server()
    with open_match(server, spare, last, snapshot_ticks=4) as match:
        match.send(15)
        server.kill()
        match.play(22)
        match.send(35)
        spare.kill()
        match.finish()
        assert match.address == last.address


def test_a_freeze_moves_it_and_no_copy_outlives_close(open_match, server, spare):
    with open_match(server, spare, silence=SILENCE) as match:
        match.play(10)
        with server.frozen():
            match.finish()
        assert match.first_move().code == "timeout"
        assert server.scene_ids() == spare.scene_ids() == ["match"]
        match.close()
    assert server.scene_ids() == spare.scene_ids() == []
    with open_match(server, spare) as again:
        again.play(1)


def test_a_write_that_is_stuck_in_a_full_socket_does_not_hold_it(open_match, server, spare):
    with open_match(server, spare, silence=2 * SILENCE, snapshot_bytes=1) as match:
        match.send_tick(padded(4))  # This widens the server's window past what the sockets hold.
        match.receive()
        with server.frozen():
            match.send_tick(padded(8))
            match.receive()


@pytest.mark.parametrize("shares_a_store", [False, True])
@pytest.mark.parametrize("in_flight", [0, 20])
def test_a_drain_moves_it_with_nothing_replayed(
    open_match, start_server, store, shares_a_store, in_flight
):
    flags = store if shares_a_store else ()
    old, new = start_server(*flags), start_server(*flags)
    with open_match(old, new, heartbeat=0.02) as match:
        match.play(10)
        old.process.terminate()
        match.send(10 + in_flight)
        assert match.first_move() == (old.address, new.address, False, 0, "OK", "", "")
        assert old.process.wait() == 0
        match.finish()
        match.close()
    with open_match(new) as again:  # The drain has left no copy in the store.
        again.play(1)


def test_it_stays_on_a_draining_server_until_there_is_another(
    open_match, start_relay, server, spare
):
    way = start_relay(None)
    with open_match(server, way, heartbeat=0.02) as match:
        match.play(10)
        server.process.terminate()
        wait_until(lambda: way.refusals)
        match.play(20)
        assert not match.moves
        way.server = spare
        assert match.first_move()[1:5] == (way.address, False, 0, "OK")
        match.finish()


@pytest.mark.parametrize("has_a_store", [False, True])
def test_it_comes_through_a_restart_of_its_only_server(
    open_match, start_server, start_relay, store, has_a_store
):
    flags = store if has_a_store else ()
    old = start_server(*flags, "--drain-grace-seconds", "1")
    way = start_relay(old)
    with open_match(way, heartbeat=0.02) as match:
        match.play(10)
        old.process.terminate()
        match.send(20)
        assert old.process.wait() == 0
        way.server = start_server(*flags)
        match.finish()
        match.close()
    with open_match(way) as again:
        again.play(1)


def test_it_gives_up_with_the_cause_and_the_last_errors(open_match, relay):
    with open_match(relay, give_up=1) as match:
        match.play(1)
        relay.server = None
        relay.cut()
        with ends("UNAVAILABLE", "gave-up", f'since: .*At "{relay.address}"'):
            match.play(2)
        with ends("UNAVAILABLE", "gave-up"):
            match.send(3)


def test_a_server_that_is_short_of_memory_moves_it(open_match, start_server, spare):
    with open_match(start_server("--max-memory-bytes", "4MiB"), spare) as match:
        match.play(3)
        match.send_tick(padded(5))
        match.finish()
        assert match.first_move()[4:] == ("RESOURCE_EXHAUSTED", "limit-exceeded", "memory_bytes")
        assert match.address == spare.address


def test_any_other_limit_ends_it_with_its_code_and_name(open_match, start_server, spare):
    with open_match(start_server("--max-message-bytes", "1MiB"), spare) as match:
        match.play(3)
        match.send_tick(padded(1))
        with ends("RESOURCE_EXHAUSTED", "limit-exceeded", limit="message_bytes"):
            match.receive()
        assert spare.scene_ids() == []


class Ambush:
    """Strikes a server as tick 8 is on its way there."""

    def __init__(self, relay, strike):
        self.address, self.server = relay.address, relay.server
        self.strikes = 0
        self._strike = strike
        relay.tap = self._tap

    def _tap(self, link, data):
        if TICKS[7].blocks[0].targets[0].positions in data:
            self.strikes += 1
            self._strike(self.server, link)


STRIKES = {"kills": lambda server, _: server.kill(), "stalls": lambda _, link: link.mute()}


@pytest.mark.parametrize("strike", STRIKES)
def test_a_tick_that_costs_two_servers_reaches_no_third(
    open_match, start_server, start_relay, strike
):
    ways = [Ambush(start_relay(start_server()), STRIKES[strike]) for _ in range(3)]
    with open_match(*ways, silence=SILENCE if strike == "stalls" else 30) as match:
        match.play(4)
        with contextlib.suppress(PlayerError):  # The scene may end before all are sent.
            match.send(12)
        with ends("FAILED_PRECONDITION", "poison-tick", "on tick 8,"):
            match.receive()
        assert len(match.frames) == 7
    assert [way.strikes for way in ways] == [1, 1, 0]
    if strike == "stalls":
        assert [way.server.scene_ids() for way in ways] == [[], [], []]


def test_a_tick_that_costs_one_server_is_sent_to_the_next(open_match, relay, spare):
    way = Ambush(relay, STRIKES["kills"])
    with open_match(way, spare) as match:
        match.finish()
    assert way.strikes == 1


def test_a_tick_is_not_blamed_for_cuts_on_the_way_to_one_server(open_match, relay):
    way = Ambush(relay, lambda _, link: way.strikes <= 3 and link.cut())
    with open_match(way) as match:
        match.finish()
    assert way.strikes > 3

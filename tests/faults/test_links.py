"""Connections that break, fall silent, are reset and deliver late."""

import random
import time

import pytest
from match import SILENCE, TICKS, ends
from support import match_scene, match_ticks, refused, wait_until

from sinew import make_block, v1

ENHANCE_YOUR_CALM = 11


def stall_the_next_claim(relay):
    """Gives a list, which the link that carries it will be put in."""
    stalled = []

    def tap(link, data):
        if b"match" in data and not stalled:
            link.mute()
            stalled.append(link)

    relay.tap = tap
    return stalled


def test_after_a_cut_it_takes_the_scene_over_as_it_stands(open_match, relay, spare):
    with open_match(relay, spare) as match:
        match.play(10)
        relay.cut()
        assert match.first_move()[:4] == (relay.address, relay.address, True, 0)
        match.finish()


def test_after_a_silence_it_takes_the_scene_over_as_it_stands(open_match, relay):
    with open_match(relay, silence=SILENCE) as match:
        match.play(10)
        relay.mute()
        match.finish()
        # A busy machine may cause other silences.
        wait_until(
            lambda: (True, 0, "DEADLINE_EXCEEDED", "timeout") in [m[2:6] for m in match.moves]
        )


@pytest.mark.parametrize(("snapshot_ticks", "replayed"), [(100, 10), (8, 2)])
def test_frames_that_were_lost_are_solved_again(open_match, relay, snapshot_ticks, replayed):
    with open_match(relay, snapshot_ticks=snapshot_ticks) as match:
        match.play(10)
        relay.mute(only_frames=True)
        match.send(13)
        wait_until(lambda: relay.server.last_numbers() == [13])
        relay.cut()
        match.finish()
        assert match.first_move()[2:4] == (False, replayed)


def test_lost_frames_are_solved_again_on_a_server_with_no_room_for_two_copies(
    open_match, start_server, start_relay
):
    server = start_server("--max-memory-bytes", "16MiB")
    way = start_relay(server)
    with open_match(way, snapshot_ticks=2) as match, server.connect() as client:
        match.send_tick(match_ticks(1, size=200)[0])
        match.play(4)
        snapshot = client.snapshot("match").snapshot
        with refused("limit-exceeded", "memory_bytes"):
            for copy in range(1000):
                client.restore(f"the copy {copy}", snapshot)
        way.mute(only_frames=True)
        match.send(5)
        wait_until(lambda: server.last_numbers()[0] == 5)
        way.cut()
        match.play(8)


def test_it_takes_the_scene_over_on_a_server_with_no_room_to_read_its_snapshot(
    open_match, start_server, start_relay
):
    server = start_server("--max-memory-bytes", "16MiB")
    way = start_relay(server)
    with open_match(way, give_up=5, snapshot_ticks=2) as match, server.connect() as client:
        match.send_tick(match_ticks(1, size=1200)[0])
        match.play(4)
        client.create_scene(match_scene("other"))
        with refused("limit-exceeded", "memory_bytes"):
            for first in range(1, 10_000, 10):
                crowd = make_block(ids=range(first, first + 10), spawn="hero")
                client.step(v1.Tick(scene="other", blocks=[crowd]))
        way.cut()
        match.play(5)
        assert match.first_move().took_over


def test_it_comes_through_cuts_at_seeded_moments(open_match, relay):
    seeded = random.Random(1)
    with open_match(relay, snapshot_ticks=6) as match:
        for last in range(2, 40, 2):
            match.send(last)
            time.sleep(seeded.uniform(0, 0.003))
            relay.cut()
            if last % 4 == 0:
                match.receive()
        match.finish()
        assert len(match.moves) >= 5


def test_a_stream_that_is_reset_for_lack_of_room_is_opened_again(open_match, relay):
    with open_match(relay) as match:
        match.play(10)
        relay.links[-1].reset_stream(ENHANCE_YOUR_CALM)
        assert match.first_move()[2:] == (True, 0, "RESOURCE_EXHAUSTED", "", "")
        match.send(30)
        relay.links[-1].reset_stream(ENHANCE_YOUR_CALM)
        match.finish()


def test_it_restores_a_scene_whose_lease_ran_out(open_match, relay, server):
    description = match_scene("match")
    description.lease_seconds = 0.1
    with open_match(relay, description=description) as match:
        match.play(10)
        relay.server = None
        relay.cut()
        wait_until(lambda: not server.scene_ids())
        relay.server = server
        match.finish()
        assert match.first_move().replayed == 10


@pytest.mark.parametrize("ticks_before", [0, 10])
def test_a_take_over_that_arrives_late_does_not_end_it(open_match, relay, ticks_before):
    with open_match(relay, silence=SILENCE) as match:
        match.play(ticks_before)
        stalled = stall_the_next_claim(relay)
        relay.cut()
        match.play(20)
        match.first_move()
        moves = match.moves
        stalled[0].deliver_until_refused()
        match.finish()
        assert match.moves == moves


def test_ticks_that_arrive_late_on_an_old_stream_change_nothing(open_match, relay):
    with open_match(relay) as match:
        match.play(10)
        old = relay.links[-1]
        old.mute()
        match.send(13)
        wait_until(lambda: old.holds(TICKS[10].blocks[0].targets[0].positions))
        old.cut()
        match.play(20)
        old.deliver()
        match.finish()
        assert len(match.moves) == 1


def test_an_opening_that_arrives_after_close_creates_nothing(open_match, relay, server, spare):
    stalled = stall_the_next_claim(relay)
    with open_match(relay, spare, silence=SILENCE) as match:
        match.play(3)
    stalled[0].deliver_until_refused()
    assert server.scene_ids() == []


def test_an_open_that_fails_leaves_no_scene(open_match, relay, server):
    def lose_the_answer(link, data):
        if b"hero" in data:
            link.mute(only_frames=True)

    relay.tap = lose_the_answer
    with ends("UNAVAILABLE", "gave-up", "timeout"):
        open_match(relay, silence=SILENCE, give_up=SILENCE / 2)
    assert server.scene_ids() == []


def test_close_deletes_it_though_its_connection_is_dead(open_match, relay, server):
    with open_match(relay) as match:
        match.play(3)
        relay.mute()
        match.close()
    assert server.scene_ids() == []


def test_a_stream_that_fails_behind_haproxy_keeps_its_reason(
    open_match, start_relay, start_proxy, server
):
    way = start_relay(start_proxy(server))
    with open_match(way) as match, server.connect() as client:
        match.play(3)
        way.cut()
        match.play(6)
        client.delete_scene("match")
        with ends("NOT_FOUND", "scene-deleted"):
            match.play(7)

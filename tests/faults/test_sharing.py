"""Scenes of one process, which share a connection."""

import contextlib

import pytest
from match import SILENCE, ends
from support import match_scene, match_ticks, wait_until

from sinew import v1


@pytest.fixture
def open_matches(open_match):
    with contextlib.ExitStack() as stack:

        def open_some(ids, *places, **options):
            return [
                stack.enter_context(open_match(*places, description=match_scene(id), **options))
                for id in ids
            ]

        yield open_some


def play(matches, last):
    for match in matches:
        match.send(last)
    for match in matches:
        match.receive()


def padded(kibibytes):
    """A tick that changes nothing."""
    return v1.Tick(blocks=[v1.Block(rotations=b"pad!" * (kibibytes << 8))])


def test_the_end_of_one_scene_leaves_the_others_on_their_connection(relay, server, open_matches):
    closed, deleted, *others = open_matches("abcd", relay)
    play([closed, deleted, *others], 5)
    closed.close()
    assert server.scene_ids() == ["b", "c", "d"]
    with server.connect() as client:
        client.delete_scene("b")
    with ends("NOT_FOUND", "scene-deleted"):
        deleted.play(6)
    play(others + open_matches("e", relay), 40)
    assert [match.moves for match in others] == [[], []]
    assert len(relay.links) == 1


def test_a_connection_takes_a_hundred_scenes(open_match, relay):
    with contextlib.ExitStack() as stack:
        for count in range(1, 103):
            stack.enter_context(open_match(relay, description=v1.Scene(id=str(count))))
            assert len(relay.links) == 1 + (count > 100)


def test_scenes_past_a_lower_limit_on_streams_still_open(relay, open_matches):
    relay.max_streams = 2
    play(open_matches("abcd", relay, silence=SILENCE), 10)


def test_after_a_cut_they_share_a_new_connection(relay, open_matches):
    matches = open_matches("abcd", relay)
    play(matches, 10)
    relay.cut()
    assert [match.first_move()[2:4] for match in matches] == [(True, 0)] * 4
    play(matches, 40)
    assert len(relay.links) == 2


@pytest.mark.parametrize("signal", ["kill", "terminate"])
def test_they_move_to_the_spare_together(start_relay, server, spare, open_matches, signal):
    way = start_relay(spare)
    matches = open_matches("abcd", server, way, heartbeat=0.02)
    play(matches, 10)
    getattr(server.process, signal)()
    assert [match.first_move().target for match in matches] == [way.address] * 4
    play(matches, 40)
    assert len(way.links) == 1


def test_a_scene_opens_and_another_closes_though_the_connection_is_dead(
    relay, server, spare, open_matches
):
    # The one that stays has no heartbeat due, so it does not notice.
    _, closed = open_matches("ab", relay, silence=SILENCE, heartbeat=60)
    relay.mute()
    closed.close()
    assert server.scene_ids() == ["a"]
    open_matches("c", relay, silence=SILENCE, heartbeat=60)
    relay.mute()
    (late,) = open_matches("d", relay, spare, silence=SILENCE)
    assert late.address == relay.address


def test_a_large_tick_goes_by_a_connection_of_its_own(relay, open_matches):
    small, large = open_matches("ab", relay)
    play([small, large], 3)
    carriers = set()
    relay.tap = lambda link, data: b"pad!pad!" in data and carriers.add(link)
    large.send_tick(padded(200))
    play([small, large], 40)
    assert carriers == {relay.links[1]}
    relay.links[1].mute()
    play(open_matches("c", relay), 3)
    assert len(relay.links) == 2
    assert small.moves == large.moves == []
    relay.cut()


def test_so_do_large_frames_after_the_first(open_match, relay, open_matches):
    open_matches("a", relay)
    with open_match(relay, description=match_scene("crowd", bones="ALL")) as crowd:
        crowd.send_tick(match_ticks(1, size=500)[0])
        crowd.receive()
        wait_until(lambda: len(relay.links) == 2)
        relay.links[0].mute()
        crowd.send_tick(v1.Tick())
        crowd.receive()
        assert crowd.moves == []
    relay.cut()


def test_a_large_scene_stays_if_it_can_get_no_other_connection(relay, server, open_matches):
    matches = open_matches("ab", relay)
    play(matches, 3)
    relay.server = None
    matches[1].send_tick(padded(200))
    play(matches, 40)
    assert relay.refusals > 0
    relay.server = server


def test_a_scene_that_gets_no_frames_keeps_its_backlog_off_the_connection(relay, open_matches):
    stalled, other = open_matches("ab", relay)
    sent = bytearray()
    relay.tap = lambda _, data: sent.extend(data)
    relay.mute(only_frames=True)
    for _ in range(40):
        stalled.send_tick(padded(8))
    wait_until(lambda: len(sent) > 16 * 8192)
    other.send_tick(v1.Tick(vectors={"marker": v1.Vec3()}))
    wait_until(lambda: b"marker" in sent)
    assert len(sent) < 17 * 8192
    relay.cut()
    stalled.receive()

"""Other scenes of the same id, other writers, and copies that a move has left behind."""

import pytest
from match import SILENCE, ends
from support import match_scene, match_ticks, run_in_process, wait_until

from sinew import RemoteScene, RemoteSceneOptions, v1

RIVALS_TICKS = match_ticks(30, size=2)


@pytest.mark.parametrize("rivals_ticks", [0, 3, 10, 25], ids=["new", "behind", "level", "ahead"])
def test_another_match_of_its_id_on_the_spare_is_no_concern_of_either(
    open_match, server, spare, rivals_ticks
):
    description, moves = match_scene("match"), []
    options = RemoteSceneOptions(silence=30, on_move=moves.append)
    with RemoteScene.open(spare.address, description, options) as rival:
        frames = [rival.step(tick) for tick in RIVALS_TICKS[:rivals_ticks]]
        with open_match(server, spare) as match:
            match.play(10)
            server.kill()
            match.finish()
            match.close()
        frames += [rival.step(tick) for tick in RIVALS_TICKS[rivals_ticks:]]
    assert not moves
    assert frames == run_in_process(v1.Scenario(scene=description, ticks=RIVALS_TICKS))


def test_a_plain_scene_of_its_id_on_the_spare_is_left_alone(open_match, server, spare):
    with spare.connect() as rival:
        rival.create_scene(match_scene("match"))
        with open_match(server, spare) as match:
            match.play(10)
            server.kill()
            match.play(20)
            assert rival.step(v1.Tick(scene="match")).number == 1
            match.finish()
            match.close()
        assert spare.last_numbers() == [1]


def test_it_does_not_start_over_anothers_scene_nor_delete_it(open_match, server):
    with server.connect() as rival:
        rival.create_scene(match_scene("match"))
        with ends("ALREADY_EXISTS", "scene-exists"):
            open_match(server)
        assert rival.step(v1.Tick(scene="match")).number == 1


@pytest.mark.parametrize("ticks_elsewhere", [0, 10])
def test_a_copy_that_it_left_behind_is_used_only_if_it_is_up_to_date(
    open_match, relay, server, spare, ticks_elsewhere
):
    with open_match(relay, spare) as match:
        match.play(10)
        relay.server = None
        relay.cut()
        assert match.first_move().target == spare.address
        match.play(10 + ticks_elsewhere)
        relay.server = server
        spare.kill()
        match.finish()
        wait_until(lambda: len(match.moves) == 2)
        assert match.moves[1].took_over == (ticks_elsewhere == 0)
        assert server.last_numbers() == [40]


def test_a_copy_that_it_left_behind_does_not_come_back_from_the_store(
    open_match, start_server, start_relay, store
):
    old, new = start_server(*store), start_server(*store)
    way = start_relay(old)
    with open_match(way, new) as match:
        match.play(10)
        way.server = None
        way.cut()
        match.play(20)
        old.process.terminate()
        assert old.process.wait() == 0
        match.finish()
        match.close()
    with open_match(new) as again:
        again.play(1)


@pytest.mark.parametrize("in_touch", [True, False])
def test_another_writer_ends_it_and_keeps_the_scene(open_match, relay, server, spare, in_touch):
    with server.connect() as rival, open_match(relay, spare) as match:
        match.play(10)
        if not in_touch:
            relay.mute()
        rival.step(v1.Tick(scene="match"))
        if not in_touch:
            relay.cut()
        with ends("ABORTED", "taken-over"):
            match.play(11)
        match.close()
        assert (server.last_numbers(), spare.scene_ids()) == ([11], [])


@pytest.mark.parametrize("in_touch", [True, False])
@pytest.mark.parametrize("ticks", [0, 10])
def test_a_scene_that_is_deleted_stays_deleted(open_match, relay, server, spare, in_touch, ticks):
    with server.connect() as client, open_match(relay, spare) as match:
        match.play(ticks)
        if not in_touch:
            relay.mute()
        client.delete_scene("match")
        if not in_touch:
            relay.cut()
        with ends("NOT_FOUND", "scene-deleted"):
            match.play(ticks + 1)
        assert server.scene_ids() == spare.scene_ids() == []


def test_a_deletion_holds_on_every_server_of_the_store(
    open_match, start_server, start_relay, store
):
    first, second = start_server(*store), start_server(*store)
    way = start_relay(first)
    with first.connect() as client, open_match(way, second, silence=SILENCE) as match:
        match.play(10)
        way.mute()
        client.delete_scene("match")
        first.kill()
        with ends("NOT_FOUND", "scene-deleted"):
            match.play(11)
        assert second.scene_ids() == []


def test_a_tick_cannot_bring_a_claim_of_its_own(open_match, server):
    with open_match(server) as match:
        with ends("INVALID_ARGUMENT", "conflict", "conflict: claim"):
            match.send_tick(v1.Tick(claim={"identity": "mine", "epoch": 9}))
        match.finish()

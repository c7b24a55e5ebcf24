"""Whatever happens to its servers, a scene gives the frames of `sinew run`, each once."""

import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from support import match_frames, match_scene, match_ticks, refused, wait_until

import sinew
from sinew import RemoteScene, RemoteSceneOptions, v1

TICKS = match_ticks(40)


class Match:
    """A scene, with all the frames that it has given and the moves that it has made."""

    def __init__(self, *places, description=None, **options):
        self.frames = []
        self.moves = []
        self._sent = 0
        self.scene = RemoteScene.open(
            [place.address for place in places],
            description or match_scene(),
            RemoteSceneOptions(**{"silence": 30, "on_move": self.moves.append} | options),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.scene.close()

    def send(self, last):
        for tick in TICKS[self._sent : last]:
            self.scene.send(tick)
        self._sent = last

    def play(self, last):
        self.send(last)
        while self.scene.pending:
            self.frames.append(self.scene.receive())

    def finish(self):
        self.play(len(TICKS))
        assert self.frames == match_frames(len(TICKS))

    def first_move(self):
        wait_until(lambda: self.moves)
        return self.moves[0]


def test_it_starts_on_the_first_server_that_takes_it(start_server, start_relay, server):
    full = start_server("--max-scenes", "1")
    with Match(full), Match(start_relay(None), full, server) as match:
        assert match.scene.address == server.address
        match.finish()


def test_a_drain_moves_it_with_ticks_in_flight_and_nothing_replayed(start_server, server):
    first = start_server()
    with Match(first, server, heartbeat=0.02) as match:
        match.play(10)
        first.process.terminate()
        match.send(30)
        move = match.first_move()
        match.finish()
    assert (move.cause, move.replayed, move.took_over) == (None, 0, False)
    assert (move.from_address, move.to_address) == (first.address, server.address)
    assert str(move).endswith("was draining")
    assert first.process.wait() == 0


def test_it_stays_on_a_draining_server_until_there_is_another(start_server, start_relay, server):
    first, spare = start_server(), start_relay(None)
    with Match(first, spare, heartbeat=0.02) as match:
        match.play(10)
        first.process.terminate()
        wait_until(lambda: spare.refusals)
        match.play(20)
        assert not match.moves
        spare.server = server
        assert match.first_move().to_address == spare.address
        match.finish()


@pytest.mark.parametrize(
    ("options", "replayed"), [({}, 25), ({"snapshot_ticks": 10}, 5), ({"snapshot_bytes": 1}, 0)]
)
def test_after_a_kill_it_replays_from_its_last_snapshot(start_server, server, options, replayed):
    first = start_server()
    with Match(first, server, **options) as match:
        match.play(25)
        first.kill()
        match.finish()
        move = match.first_move()
    assert (move.replayed, move.to_address) == (replayed, server.address)
    assert move.cause.status == grpc.StatusCode.UNAVAILABLE


def test_it_outlives_two_kills_with_ticks_in_flight(start_server, server):
    first, second = start_server(), start_server()
    with Match(first, second, server, snapshot_ticks=4) as match:
        match.play(5)
        match.send(20)
        first.kill()
        match.play(22)
        match.send(35)
        second.kill()
        match.finish()
        assert match.scene.address == server.address


def test_a_write_that_is_stuck_in_a_full_socket_does_not_hold_it(start_server, start_relay, server):
    first, spare = start_server(), start_relay(None)  # Or a slow start would move the scene early.
    with Match(first, spare, silence=0.3) as match:
        match.play(39)
        first.process.send_signal(signal.SIGSTOP)
        spare.server = server
        heavy = v1.Tick(blocks=TICKS[39].blocks, remove_entities=["x" * 250] * 30_000)
        assert match.scene.step(heavy).checksum == match_frames(40)[39].checksum
        assert match.first_move().cause.code == "timeout"


def test_only_a_limit_on_memory_moves_it(start_server, server):
    large = v1.Tick(blocks=[v1.Block(rotations=bytes(5 << 20))])
    with Match(start_server("--max-memory-bytes", "4MiB"), server) as match:
        match.play(3)
        assert match.scene.step(large).number == 4
        assert "memory_bytes" in match.first_move().cause.message
        assert match.scene.address == server.address
    with Match(start_server("--max-message-bytes", "4MiB"), server) as match:
        with refused("limit-exceeded", "message_bytes"):
            match.scene.step(large)
        assert not match.moves


def test_it_takes_the_scene_over_when_a_relay_stops_forwarding(start_relay, server):
    relay = start_relay(server)
    with Match(relay, silence=0.3) as match:
        match.play(10)
        relay.mute()
        match.finish()
    # A busy machine may cause other silences.
    assert ("timeout", True, 0) in [(m.cause.code, m.took_over, m.replayed) for m in match.moves]


@pytest.mark.parametrize(("snapshot_ticks", "replayed"), [(100, 10), (8, 2)])
def test_frames_that_were_lost_are_solved_again(start_relay, server, snapshot_ticks, replayed):
    relay = start_relay(server)
    with Match(relay, snapshot_ticks=snapshot_ticks) as match:
        match.play(10)
        relay.mute(only_frames=True)
        match.send(13)
        with sinew.Client.connect(server.address) as client:
            wait_until(lambda: client.get_scene(match.scene.id).info.last_number == 13)
        relay.cut()
        match.finish()
        assert (match.first_move().took_over, match.first_move().replayed) == (False, replayed)


def test_it_comes_through_cuts_at_seeded_moments(start_relay, server):
    relay = start_relay(server)
    seeded = random.Random(1)
    with Match(relay, snapshot_ticks=6) as match:
        for last in range(4, 40, 4):
            match.send(last)
            match.scene.ready(seeded.uniform(0, 0.002))
            relay.cut()
            match.play(last)
        match.finish()
        assert match.moves


def test_it_restores_a_scene_whose_lease_ran_out(start_relay, server):
    relay = start_relay(server)
    description = match_scene()
    description.lease_seconds = 0.1
    with Match(relay, description=description) as match:
        match.play(10)
        relay.server = None
        relay.cut()
        wait_until(lambda: match.scene.id not in server.scene_ids())
        relay.server = server
        match.finish()
        assert match.first_move().replayed == 10


@pytest.mark.parametrize("connected", [True, False])
def test_another_writer_ends_it_and_keeps_the_scene(start_relay, server, connected):
    relay = start_relay(server)
    with sinew.Client.connect(server.address) as client:
        with Match(relay) as match:
            match.play(10)
            if not connected:
                relay.mute()
            client.step(v1.Tick(scene=match.scene.id))
            if not connected:
                relay.cut()
            with refused("taken-over"):
                wait_until(lambda: raise_if_ended(match.scene))
        assert client.get_scene(match.scene.id).info.last_number == 11


def raise_if_ended(scene):
    try:
        scene.receive()
    except sinew.Error as error:
        if error.code != "no-frame-due":
            raise


def test_a_scene_that_is_deleted_stays_deleted(server):
    with Match(server) as match, sinew.Client.connect(server.address) as client:
        match.play(3)
        client.delete_scene(match.scene.id)
        with refused("scene-deleted"):
            match.play(4)
        assert match.scene.id not in server.scene_ids()


def test_a_stream_that_fails_behind_haproxy_keeps_its_reason(start_relay, start_proxy, server):
    relay = start_relay(start_proxy(server))
    with Match(relay) as match, sinew.Client.connect(server.address) as client:
        match.play(3)
        relay.cut()
        match.play(6)  # Which needs the scene-exists that its opening is refused with.
        assert match.frames == match_frames(40)[:6]
        client.delete_scene(match.scene.id)
        with refused("scene-deleted"):
            match.play(7)


def test_a_slow_server_is_waited_for_when_it_is_asked_why_a_stream_was_reset():
    def stream(_, context):
        if "sinew-recall" not in dict(context.invocation_metadata()):
            context.abort(grpc.StatusCode.INTERNAL, "Received RST_STREAM with error code 8")
        time.sleep(1.5)
        context.abort(grpc.StatusCode.NOT_FOUND, "scene-deleted: it was deleted")

    def raycast(_, context):
        context.abort(grpc.StatusCode.NOT_FOUND, "unknown-scene: there is none")

    methods = {
        "Raycast": grpc.unary_unary_rpc_method_handler(raycast),
        "GetServerInfo": grpc.unary_unary_rpc_method_handler(lambda *_: b""),
        "Stream": grpc.stream_stream_rpc_method_handler(stream),
    }
    service = grpc.method_handlers_generic_handler("sinew.v1.IkService", methods)
    slow = grpc.server(ThreadPoolExecutor(2), [service])
    address = f"127.0.0.1:{slow.add_insecure_port('127.0.0.1:0')}"
    slow.start()
    try:
        with refused("scene-deleted"):
            RemoteScene.open(address, v1.Scene(), RemoteSceneOptions(silence=30, give_up=1))
    finally:
        slow.stop(None)


def test_it_gives_up_with_the_cause_and_keeps_the_frames_that_came(start_relay, server):
    relay = start_relay(server)
    with Match(relay, give_up=1) as match:
        match.send(1)
        assert match.scene.ready(30)
        relay.mute()
        match.send(2)
        relay.server = None
        relay.cut()
        with refused("gave-up", f'since: .*At "{relay.address}"'):
            match.play(2)
        with refused("gave-up"):
            match.send(3)
    assert match.frames == match_frames(40)[:1]


def test_with_no_server_send_waits_at_its_limit_until_it_is_closed(start_relay, server):
    relay = start_relay(server)
    with ThreadPoolExecutor(1) as pool, Match(relay, ticks_ahead=3) as match:
        relay.server = None
        relay.cut()
        sending = pool.submit(match.send, 10)
        wait_until(lambda: match.scene.pending == 3)
        assert not match.scene.ready(0.02)
        assert match.scene.pending == 3
    with refused("scene-closed"):
        sending.result()


def test_on_move_is_refused_a_wait_that_only_its_own_thread_could_end(start_relay, server, caplog):
    relay = start_relay(server)
    with Match(relay, on_move=lambda move: match.scene.step(TICKS[0])) as match:
        relay.cut()
        wait_until(lambda: "conflict: on_move" in caplog.text)
        match.finish()


def test_a_fault_in_on_move_is_logged_and_the_scene_goes_on(start_relay, server, caplog):
    relay = start_relay(server)
    with Match(relay, on_move=lambda move: 1 / 0) as match:
        relay.cut()
        match.finish()
    assert "ZeroDivisionError" in caplog.text

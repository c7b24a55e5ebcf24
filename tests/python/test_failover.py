"""What only Python's RemoteScene does as it moves. tests/faults has what all the clients do."""

import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from support import match_frames, match_scene, match_ticks, refused, wait_until

from sinew import Client, RemoteScene, RemoteSceneOptions, v1

TICKS = match_ticks(40)


def open_scene(place, **options):
    options = RemoteSceneOptions(silence=30, **options)
    return RemoteScene.open(place.address, match_scene(), options)


@pytest.fixture
def start_mock():
    """Starts a server that has only these methods, and gives its address."""
    servers = []

    def start(**methods):
        methods["GetServerInfo"] = grpc.unary_unary_rpc_method_handler(lambda *_: b"")
        service = grpc.method_handlers_generic_handler("sinew.v1.IkService", methods)
        servers.append(mock := grpc.server(ThreadPoolExecutor(2), [service]))
        port = mock.add_insecure_port("127.0.0.1:0")
        mock.start()
        return f"127.0.0.1:{port}"

    yield start
    for mock in servers:
        mock.stop(None)


def test_a_slow_server_is_waited_for_when_it_is_asked_why_a_stream_was_reset(start_mock):
    def stream(_, context):
        if "sinew-recall" not in dict(context.invocation_metadata()):
            context.abort(grpc.StatusCode.INTERNAL, "Received RST_STREAM with error code 8")
        time.sleep(1.5)
        context.abort(grpc.StatusCode.NOT_FOUND, "scene-deleted: it was deleted")

    address = start_mock(Stream=grpc.stream_stream_rpc_method_handler(stream))
    with refused("scene-deleted"):
        RemoteScene.open(address, v1.Scene(), RemoteSceneOptions(silence=30, give_up=1))


@pytest.mark.parametrize("trailer", [b"", b"\xff", b"\x1a\x05\x12\x03\x0a\x01x"])
def test_a_limit_is_read_only_from_sinews_own_details(start_mock, trailer):
    def step(_, context):
        context.set_trailing_metadata([("grpc-status-details-bin", trailer)])
        context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "limit-exceeded: `memory_bytes`")

    with Client.connect(start_mock(Step=grpc.unary_unary_rpc_method_handler(step))) as client:
        with refused("limit-exceeded") as caught:
            client.step(v1.Tick(scene="any"))
        assert caught.value.limit == ""


def test_with_no_server_send_waits_at_its_limit_until_it_is_closed(start_relay, server):
    relay = start_relay(server)
    with ThreadPoolExecutor(1) as pool, open_scene(relay, ticks_ahead=3) as scene:
        relay.server = None
        relay.cut()
        sending = pool.submit(lambda: list(map(scene.send, TICKS)))
        wait_until(lambda: scene.pending == 3)
        assert not scene.ready(0.02)
        assert scene.pending == 3
    with refused("scene-closed"):
        sending.result()


def test_a_move_reads_as_one_line(start_relay, server):
    relay, moves = start_relay(server), []
    with open_scene(relay, on_move=moves.append):
        relay.cut()
        wait_until(lambda: moves)
    assert str(moves[0]).startswith(f'taken over at "{relay.address}" after a pause of')
    assert "\n" not in str(moves[0])


@pytest.mark.parametrize("logged", ["conflict: on_move", "ZeroDivisionError"])
def test_a_wait_or_a_fault_in_on_move_is_logged_and_the_scene_goes_on(
    start_relay, server, caplog, logged
):
    def on_move(_):
        return 1 / 0 if logged == "ZeroDivisionError" else scene.step(TICKS[0])

    relay = start_relay(server)
    with open_scene(relay, on_move=on_move) as scene:
        relay.cut()
        wait_until(lambda: logged in caplog.text)
        assert list(map(scene.step, TICKS)) == match_frames(40)

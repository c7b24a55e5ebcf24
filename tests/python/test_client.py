import contextlib
import pickle
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import grpc
from support import match_frames, match_scene, match_ticks, refused, wait_until

from sinew import Client, v1
from sinew.v1 import service_pb2


def test_it_has_a_method_for_each_rpc_but_the_stream():
    rpcs = service_pb2.DESCRIPTOR.services_by_name["IkService"].methods
    names = {re.sub(r"\B(?=[A-Z])", "_", rpc.name).lower() for rpc in rpcs}
    assert names - set(dir(Client)) == {"stream"}


def test_it_lists_the_costliest_scenes(server):
    with server.connect() as client:
        for id, size in ("a", 1), ("b", 400), ("c", 100):
            client.step(v1.Tick(open=match_scene(id), blocks=match_ticks(1, size)[0].blocks))
        assert [info.id for info in client.costliest_scenes("memory", count=2)] == ["b", "c"]
        wait_until(lambda: client.costliest_scenes()[0].cpu_share > 0)
        with refused("out-of-range", "by"):
            client.costliest_scenes("size")


def test_each_call_reaches_its_scene(server):
    first, second = match_ticks(2)
    expected = match_frames(40)[:2]
    with Client.connect(server.address) as client:
        assert client.get_server_info().version == version("sinew-client")
        assert client.check_rig(match_scene().rigs["hero"]).slots == ["hand"]
        scenario = v1.Scenario(scene=match_scene(), ticks=[first, second])
        assert list(client.solve(scenario).frames) == expected

        assert client.step(v1.Tick(open=match_scene("é 1"), blocks=first.blocks)) == expected[0]
        assert client.get_scene("é 1").info.session_count == 3
        assert client.raycast(v1.RaycastRequest(id="é 1")).last_number == 1
        look = client.inspect_scene("é 1", v1.Output(world=["head"]), sessions=[2])
        assert [(each.id, list(each.world)) for each in look.sessions] == [(2, ["head"])]

        assert client.restore("é 2", client.snapshot("é 1").snapshot) == 1
        assert client.step(v1.Tick(scene="é 2", blocks=second.blocks)) == expected[1]
        with contextlib.closing(client.watch(v1.WatchRequest(id="é 2"))) as answers:
            assert next(answers).info.last_number == 2
            client.delete_scene("é 2")
            with refused("scene-deleted") as caught:
                next(answers)
    assert pickle.loads(pickle.dumps(caught.value)).status == grpc.StatusCode.NOT_FOUND
    with refused("client-closed"):
        client.get_server_info()


def test_it_lists_every_page_of_scenes_over_a_unix_socket(start_server, tmp_path_factory):
    server = start_server("--listen", f"unix:{tmp_path_factory.mktemp('s')}/sinew.sock")
    ids = [f"{i:03}" for i in range(101)]
    with Client.connect(server.address) as client:
        for id in ids:
            client.create_scene(v1.Scene(id=id))
    assert server.scene_ids() == ids


def test_loopback_goes_through_no_proxy(server, start_relay, monkeypatch):
    monkeypatch.setenv("grpc_proxy", f"http://{start_relay(None).address}")
    monkeypatch.setenv("no_grpc_proxy", "")
    with Client.connect(server.address) as client:
        assert client.get_server_info().threads == 1


def test_a_port_with_no_server_is_unreachable():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with refused("unreachable", "is sinewd running"):
            Client.connect(f"127.0.0.1:{held.getsockname()[1]}")


def test_a_stray_errno_is_given_one_more_try():
    faults = ["ipv4:127.0.0.1:1: No such file or directory"] * 3

    def answer(_request, context):
        if faults:
            context.abort(grpc.StatusCode.UNAVAILABLE, faults.pop())
        return b""

    methods = {"GetServerInfo": grpc.unary_unary_rpc_method_handler(answer)}
    service = grpc.method_handlers_generic_handler("sinew.v1.IkService", methods)
    with ThreadPoolExecutor(1) as threads:
        server = grpc.server(threads, [service])
        address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        server.start()
        with refused("unreachable"):
            Client.connect(address)
        assert len(faults) == 1
        Client.connect(address).close()
        server.stop(None).wait()

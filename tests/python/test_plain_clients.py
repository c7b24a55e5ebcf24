"""What a client that knows nothing of claims or details relies on, as 0.1.0's do."""

import grpc
from support import match_frames, match_scene, match_ticks, refused

from sinew import v1

TICKS = match_ticks(40)


def test_a_scene_is_opened_taken_over_replaced_and_deleted_by_its_id_alone(server):
    def first_frame(tick):
        with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
            stream = channel.stream_stream(
                "/sinew.v1.IkService/Stream", v1.Tick.SerializeToString, v1.Frame.FromString
            )
            (frame,) = stream(iter([tick]), metadata=[("sinew-scene", "plain")])
            return frame

    opening = v1.Tick(heartbeat=True, open=match_scene("plain"))
    with server.connect() as client:
        with refused("unknown-scene"):
            client.raycast(v1.RaycastRequest(id="plain"))
        assert first_frame(opening) == v1.Frame(heartbeat=True)
        assert first_frame(opening) == v1.Frame(heartbeat=True)  # Its answer may have been lost.
        snapshot = client.snapshot("plain").snapshot
        assert first_frame(v1.Tick(scene="plain", blocks=TICKS[0].blocks)) == match_frames(40)[0]

        with refused("scene-exists"):
            client.step(opening)
        assert client.raycast(v1.RaycastRequest(id="plain")).last_number == 1
        assert first_frame(v1.Tick(scene="plain", heartbeat=True)).number == 1

        assert client.restore("plain", snapshot) == 0
        assert first_frame(v1.Tick(scene="plain", blocks=TICKS[0].blocks)) == match_frames(40)[0]
        client.delete_scene("plain")
        assert first_frame(opening).number == 0
        client.delete_scene("plain")


def test_a_refusal_names_its_code_and_its_limit_in_its_text(start_server):
    large = v1.Tick(open={"id": "large"}, blocks=[v1.Block(rotations=bytes(5 << 20))])
    with start_server("--max-memory-bytes", "4MiB").connect() as client:
        with refused("limit-exceeded", "^limit-exceeded: .*`memory_bytes`") as caught:
            client.step(large)
        assert caught.value.status == grpc.StatusCode.RESOURCE_EXHAUSTED
